//! Silencing a finding with an ignore comment.

use std::sync::Arc;

use trainlint_analysis::config::is_data_file;
use trainlint_analysis::source::Location;

use crate::catalog::files::{unreadable_file, unused_ignore};
use crate::engine::ignores::Ignores;
use crate::{Edit, Finding, Fix};

/// The edit that makes a comment silence the rules named `rules` on the line where `location` starts.
pub fn ignore_on_line(location: &Location, rules: &[&str]) -> Option<Edit> {
    Ignores::read(&location.source)?.edit(location.range.start(), rules)
}

pub fn can_be_ignored(finding: &Finding) -> bool {
    ![&unreadable_file::RULE, &unused_ignore::RULE].contains(&finding.rule)
        && !is_data_file(finding.location.path())
}

/// Replaces the fixes of one file's findings with the comments that silence them.
pub fn with_ignores_as_fixes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let source = findings.first().map(|finding| Arc::clone(&finding.location.source));
    let ignores = source.as_ref().and_then(Ignores::read);
    for finding in &mut findings {
        let ignores = ignores.as_ref().filter(|_| can_be_ignored(finding));
        let edit =
            ignores.and_then(|ignores| ignores.edit(finding.location.range.start(), &[finding.rule.name]));
        finding.fixes = edit.map(|edit| Fix::new("Ignore on this line", true, [edit])).into_iter().collect();
    }
    findings
}
