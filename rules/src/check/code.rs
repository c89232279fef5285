//! Runs the rules for Python code.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use trainlint_analysis::TextRange;
use trainlint_analysis::python::semantic::Program;
use trainlint_analysis::source::{Source, Unreadable};
use trainlint_analysis::workspace::Reader;

use crate::catalog::files::partly_analysed;
use crate::engine::code::triggers::{self, Scanner};
use crate::engine::code::{Check, Context};
use crate::settings::Settings;
use crate::{Edit, Finding, all_rules};

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
    let of_rules = all_rules().filter_map(|rule| rule.code).flat_map(|check| check.triggers);
    Scanner::new(of_rules.copied().chain([&triggers::CODE]))
});

pub(super) fn check(
    reader: &Reader,
    source: &Source,
    settings: &Settings,
) -> Result<Vec<Finding>, Unreadable> {
    let present = SCANNER.scan(source.text());
    let applies =
        |check: &Check| present.has(&triggers::CODE) && check.triggers.iter().all(|it| present.has(it));
    let enabled = all_rules().filter(|rule| settings.is_enabled(rule)).filter_map(|rule| rule.code);
    let checks: Vec<_> = enabled.filter(|check| settings.unfiltered || applies(check)).collect();
    if checks.is_empty() {
        return Ok(Vec::new());
    }
    let program = Program::new(reader);
    let context = Context::new(program.file(source.path())?, settings);
    let tree = context.file.tree();

    let is_wanted = |&skipped: &TextRange| {
        let present = SCANNER.scan(tree.text(skipped));
        checks.iter().flat_map(|check| check.triggers).any(|trigger| present.has(trigger))
    };
    let mut findings: Vec<_> =
        tree.errors().filter(is_wanted).map(|it| partly_analysed::finding(tree, it)).collect();
    findings.extend(checks.iter().flat_map(|check| (check.run)(&context)));

    for finding in findings.iter_mut().filter(|it| it.safe_fix().is_some() && context.may_be_caught(it)) {
        finding.fixes.iter_mut().for_each(|fix| fix.safe = false);
    }

    findings.sort_by_key(|finding| {
        (finding.location.range.start(), finding.rule.name, std::cmp::Reverse(finding.severity))
    });
    // One place may be reached through several calls, and one cause may show in several places.
    findings.dedup_by(|later, first| later.rule == first.rule && later.location == first.location);
    let mut cures = FxHashSet::default();
    findings.retain(|finding| {
        let describe =
            |edit: &Edit| (edit.location.path().to_owned(), edit.location.range, edit.text.clone());
        let cure = finding.fixes.first().map(|fix| fix.edits.iter().map(describe).collect::<Vec<_>>());
        cure.is_none_or(|edits| cures.insert((finding.rule.name, finding.severity.name(), edits)))
    });
    Ok(findings)
}
