//! SARIF 2.1.0, which GitHub code scanning and other dashboards read.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use trainlint_analysis::source::Location;
use trainlint_rules::{Finding, Fix, Lang, Rule, Severity};

use super::with_cell;
use crate::cli::paths;

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// What URIs are relative to, where that is not the working folder.
const ROOT: &str = "%SRCROOT%";

pub fn log(findings: &[Finding], lang: Lang) -> Value {
    let rules: BTreeMap<_, _> = findings.iter().map(|finding| (finding.rule.name, finding.rule)).collect();
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "trainlint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.values().map(|rule| descriptor(rule, lang)).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    if let Some(root) = paths::checkout() {
        let folder = format!("{}/", paths::display(root).trim_end_matches('/'));
        log["runs"][0]["originalUriBaseIds"] = json!({ROOT: {"uri": file_uri(&folder)}});
    }
    log
}

fn descriptor(rule: &Rule, lang: Lang) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": message(rule.summary(lang)),
        "fullDescription": message(rule.why(lang)),
        "help": {"text": message(rule.remedy(lang))["text"], "markdown": without_placeholders(&rule.reference(lang))},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Finding) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        let text = with_cell(&related.location, &related.message);
        json!({"id": id, "physicalLocation": physical(&related.location), "message": message(&text)})
    });
    json!({
        "ruleId": finding.rule.name,
        "level": level(finding.severity),
        "message": message(&with_cell(&finding.location, &finding.message)),
        "locations": [{"physicalLocation": physical(&finding.location)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "fixes": finding.fixes.iter().filter_map(fix).collect::<Vec<_>>(),
    })
}

/// `None` in a notebook, where the edits are to cells and not to the file.
fn fix(fix: &Fix) -> Option<Value> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for edit in &fix.edits {
        let fitted = edit.fitted();
        let replacement =
            json!({"deletedRegion": region(&fitted.location)?, "insertedContent": {"text": fitted.text}});
        by_file.entry(edit.location.path()).or_default().push(replacement);
    }
    let change =
        |(path, replacements)| json!({"artifactLocation": artifact(path), "replacements": replacements});
    let changes: Vec<_> = by_file.into_iter().map(change).collect();
    Some(json!({"description": message(&fix.title), "artifactChanges": changes}))
}

fn physical(location: &Location) -> Value {
    json!({"artifactLocation": artifact(location.path()), "region": region(location).unwrap_or(json!({"startLine": 1}))})
}

fn region(location: &Location) -> Option<Value> {
    let (start, end) = (location.start(), location.end());
    let region = json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column});
    start.cell.is_none().then_some(region)
}

fn artifact(path: &Path) -> Value {
    let shown = paths::in_checkout(path);
    match paths::checkout() {
        _ if Path::new(&shown).is_absolute() => json!({"uri": file_uri(&shown)}),
        Some(_) => json!({"uri": utf8_percent_encode(&shown, RESERVED).to_string(), "uriBaseId": ROOT}),
        None => json!({"uri": utf8_percent_encode(&shown, RESERVED).to_string()}),
    }
}

fn file_uri(absolute: &str) -> String {
    format!("file:///{}", utf8_percent_encode(absolute.strip_prefix('/').unwrap_or(absolute), RESERVED))
}

/// Even in plain text, `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = without_placeholders(text);
    let unlinked = || text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": if text.contains("](") { unlinked() } else { text }})
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.name() }
}
