//! Keeps the comments inside the text that a fix replaces.

use trainlint_analysis::TextRange;
use trainlint_analysis::python::syntax::{Layout, Tree};

use super::container::line_around;
use crate::Edit;

/// Moves each comment that `edits` would drop to a line of its own, above its top-level statement.
pub(super) fn keep(tree: &Tree, edits: &mut Vec<Edit>) -> Option<()> {
    let text = tree.source.text();
    if !edits.iter().any(|edit| edit.location.text().contains('#')) {
        return Some(());
    }
    let mut moved = Vec::new();
    for comment in Layout::of(text)?.comments() {
        let range = TextRange::new(comment.start.try_into().ok()?, comment.end.try_into().ok()?);
        let is_replaced = edits.iter().any(|edit| edit.location.range.contains_range(range));
        if !is_replaced || edits.iter().any(|edit| edit.text.contains(&text[range])) {
            continue;
        }
        let statement = tree.body.iter().map(|&id| tree[id].range).rfind(|it| it.start() <= range.start())?;
        moved.push((line_around(text, statement.start()).start(), format!("{}\n", &text[range])));
    }
    // From the last, since each goes in front of what is already written at its place.
    for (start, line) in moved.into_iter().rev() {
        match edits.iter_mut().find(|edit| edit.location.range.start() == start) {
            Some(edit) => edit.text.insert_str(0, &line),
            None => edits.push(Edit::replace(tree.location(TextRange::empty(start)), line)),
        }
    }
    Some(())
}
