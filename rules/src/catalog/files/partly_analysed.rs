use trainlint_analysis::TextRange;
use trainlint_analysis::python::syntax::Tree;

use crate::engine::rule::rule;
use crate::{Finding, Rule};

pub(crate) static RULE: Rule = rule!("partly-analysed", Info);

/// Reports the stretch `skipped` on its first line, so that the editor does not underline all of it.
pub(crate) fn finding(tree: &Tree, skipped: TextRange) -> Finding {
    let text = tree.text(skipped);
    let first_line = TextRange::at(
        skipped.start(),
        text.lines().next().unwrap_or_default().len().try_into().unwrap_or_default(),
    );
    let message = match text.lines().count() {
        1 => "This line has a syntax error, so it was not checked".to_owned(),
        count => format!("The {count} lines from here have a syntax error, so they were not checked"),
    };
    Finding::new(&RULE, tree.location(first_line), message)
}
