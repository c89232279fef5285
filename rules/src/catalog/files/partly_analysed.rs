use trainlint_analysis::TextRange;
use trainlint_analysis::python::syntax::Tree;

use crate::engine::rule::rule;
use crate::engine::syntax::unchecked;
use crate::{Finding, Rule};

pub(crate) static RULE: Rule = rule!("partly-analysed", Info);

pub(crate) fn finding(tree: &Tree, skipped: TextRange) -> Finding {
    let (location, message) = unchecked(tree, skipped);
    Finding::new(&RULE, location, message)
}

/// Removes the notes that the finding of a syntax error already gives.
pub(crate) fn remove_repeated(findings: &mut Vec<Finding>) {
    if findings.iter().all(|finding| *finding.rule != RULE) {
        return;
    }
    let others = findings.iter().filter(|finding| *finding.rule != RULE);
    let places =
        others.flat_map(|other| other.related.iter().map(|it| &it.location).chain([&other.location]));
    let shown: Vec<_> = places.cloned().collect();
    findings.retain(|finding| *finding.rule != RULE || !shown.contains(&finding.location));
}
