//! What the pointer is on: a finding, a config's key or a crash in a log.

use std::cmp::Reverse;

use tower_lsp::lsp_types::{
    Hover, HoverContents, MarkupContent, MarkupKind, Position, Range, TextDocumentPositionParams,
};
use trainlint_rules::crashes::{Evidence, Link};
use trainlint_rules::{Finding, Lang};

use super::commands::{self, SHOW_RULE};
use super::documents::{Document, Kind};
use super::options::Options;
use super::snapshot::Snapshot;
use super::{configs, convert, logs, plain};

/// Besides those that people only report. The rule's page has them all.
const MAX_CRASHES: usize = 3;

/// Markdown about a range.
pub type Section = (Range, String);

pub fn at(snapshot: &Snapshot, place: &TextDocumentPositionParams) -> Option<Hover> {
    let document = snapshot.documents.get(&place.text_document.uri)?;
    let sections = match document.kind {
        Kind::Python | Kind::Cell => {
            let mut sections = about_findings(snapshot, document, place.position);
            sections.extend(configs::hover(snapshot, document, place.position));
            sections
        }
        Kind::Log => Vec::from_iter(logs::hover(snapshot, document, place.position)),
        Kind::Other => Vec::new(),
    };
    let (ranges, texts): (Vec<Range>, Vec<String>) = sections.into_iter().unzip();
    let markdown = texts.join("\n\n---\n\n");
    let contents = if snapshot.options.markdown_hovers {
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: plain::text(&markdown) }
    };
    // The editor keeps the hover up within this range, so it is where all the sections hold.
    let range = ranges.into_iter().reduce(|a, b| Range::new(a.start.max(b.start), a.end.min(b.end)))?;
    Some(Hover { contents: HoverContents::Markup(contents), range: Some(range) })
}

fn about_findings(snapshot: &Snapshot, document: &Document, position: Position) -> Vec<Section> {
    let mut findings = snapshot.findings_in(document);
    findings.retain(|(range, _)| convert::holds(*range, position));
    findings.sort_by_key(|(_, finding)| (Reverse(finding.severity), finding.rule.name));
    findings.dedup_by_key(|(_, finding)| finding.rule);
    findings.iter().map(|(range, finding)| (*range, about_finding(finding, &snapshot.options))).collect()
}

/// The editor shows the finding's own message, its evidence and its quick fixes next to this.
/// VS Code scrolls after a dozen lines, so the fix comes before the crashes, whose length varies most.
fn about_finding(finding: &Finding, options: &Options) -> String {
    let (rule, lang) = (finding.rule, options.lang);
    let page = commands::link(options, lang.pick("More", "详细说明"), SHOW_RULE, rule.name)
        .unwrap_or_else(|| format!("(`trainlint rule {}`)", rule.name));
    let mut parts = vec![
        format!("{} {}", lang.pick("**Why it is risky.**", "**风险：**"), rule.why(lang)),
        format!("{} {} {page}", lang.pick("**How to fix it.**", "**修复：**"), rule.remedy(lang)),
    ];
    let (reported, mut links): (Vec<_>, Vec<_>) =
        finding.crashes().into_iter().partition(|link| link.evidence == Evidence::Folklore);
    links.truncate(MAX_CRASHES);
    links.extend(reported);
    for evidence in [Evidence::Confirmed, Evidence::Suggested, Evidence::Folklore] {
        parts.extend(signatures(&links, evidence, lang));
    }
    parts.join("\n\n")
}

/// The crash texts that are linked with this much evidence, under words that claim no more than it shows.
fn signatures(links: &[Link], evidence: Evidence, lang: Lang) -> Option<String> {
    let linked = links.iter().filter(|link| link.evidence == evidence);
    let lines: Vec<_> = linked.map(|link| link.crash.signature.as_str()).collect();
    let lead = match evidence {
        Evidence::Confirmed => lang.pick("**Seen to crash with:**", "**已知会导致的报错：**"),
        Evidence::Suggested => lang.pick("**Related crash:**", "**可能相关的报错：**"),
        Evidence::Folklore => lang.pick(
            "**People report it with this crash,** though no report shows that it is the cause:",
            "**有人把它和下面的报错联系在一起**，但没有报告证实它就是原因：",
        ),
    };
    (!lines.is_empty()).then(|| format!("{lead}\n```text\n{}\n```", lines.join("\n")))
}
