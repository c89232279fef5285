//! Adds to and removes from a dict or list as it is written, keeping its layout and comments.

use std::collections::BTreeSet;

use trainlint_analysis::config::DELETE_KEY;
use trainlint_analysis::python::syntax::{ArgKind, ExprId, ExprKind, Tree};
use trainlint_analysis::{TextRange, TextSize};

use super::literal::{INDENT, Literal, Style};
use crate::Edit;

/// A `dict(...)`, `{...}` or `[...]` in the checked file, and the changes to make to it.
pub(super) struct Container<'t> {
    tree: &'t Tree,
    pub id: ExprId,
    /// Its arguments, pairs or items.
    parts: Vec<TextRange>,
    removed: BTreeSet<usize>,
    pub added: Literal,
}

impl<'t> Container<'t> {
    pub fn new(tree: &'t Tree, id: ExprId) -> Option<Self> {
        let parts = match &tree[id].kind {
            ExprKind::Call { args, .. } => args.iter().map(|arg| arg.range).collect(),
            ExprKind::List(items) => items.iter().map(|&item| tree[item].range).collect(),
            ExprKind::Dict(items) => items
                .iter()
                .map(|&(key, value)| tree[key.unwrap_or(value)].range.cover(tree[value].range))
                .collect(),
            _ => return None,
        };
        Some(Self { tree, id, parts, removed: BTreeSet::new(), added: Literal::empty() })
    }

    pub fn is_dict(tree: &Tree, id: ExprId) -> bool {
        match &tree[id].kind {
            ExprKind::Call { callee, .. } => {
                matches!(&tree[*callee].kind, ExprKind::Name(name) if name == "dict")
            }
            kind => matches!(kind, ExprKind::Dict(_)),
        }
    }

    /// Removes the part that holds `range`.
    pub fn remove(&mut self, range: TextRange) -> Option<()> {
        self.removed.insert(self.parts.iter().position(|part| part.contains_range(range))?);
        Some(())
    }

    pub fn edits(mut self) -> Vec<Edit> {
        let mut added = self.added.entries().to_vec();
        let mut edits = Vec::new();
        if added.first().is_some_and(|(key, _)| key == DELETE_KEY) && self.starts_with_a_key() {
            let first = self.parts[0];
            let text = self.render(&[added.remove(0)], first) + &self.separator(first);
            edits.push(self.edit(TextRange::empty(first.start()), text));
        }
        if !added.is_empty() {
            edits.push(match self.removed.pop_first() {
                Some(index) => self.edit(self.parts[index], self.render(&added, self.parts[index])),
                None => self.append(&added),
            });
        }
        edits.extend(self.removals());
        edits
    }

    fn append(&self, added: &[(String, Literal)]) -> Edit {
        let closer = self.tree[self.id].range.end() - TextSize::of(')');
        let Some(&last) = self.parts.last() else {
            return self.edit(TextRange::empty(closer), self.render(added, TextRange::empty(closer)));
        };
        let line = self.line_around(last.end());
        let rest_of_line = &self.text()[TextRange::new(last.end(), line.end())];
        let inline = format!(", {}", self.render(added, last));
        if self.starts_line(last) && closer > line.end() && rest_of_line.trim_start().starts_with(',') {
            // After the comma and any comment.
            let text = format!("\n{}{},", self.indent_at(last), self.render(added, last));
            return self.edit(TextRange::empty(line.end()), text);
        }
        let text = if self.starts_line(last) {
            self.separator(last) + &self.render(added, last)
        } else if !inline.contains('\n') && Style::fits(&self.text()[line], &inline) {
            inline
        } else {
            let indent = format!("{}{INDENT}", self.indent_at(self.tree[self.id].range));
            let style = Style { indent: &indent, braces: self.braces() };
            added
                .iter()
                .map(|(key, value)| format!(",\n{indent}{}", value.render(&style.key(key), style)))
                .collect()
        };
        self.edit(TextRange::empty(last.end()), text)
    }

    /// One edit for each run of removed parts, which takes one comma with each part.
    fn removals(&self) -> impl Iterator<Item = Edit> {
        let starts = self.removed.iter().filter(|&&index| index == 0 || !self.removed.contains(&(index - 1)));
        starts.map(|&first| {
            let next = (first..self.parts.len()).find(|index| !self.removed.contains(index));
            let (start, end) =
                (self.parts[first].start(), self.parts[next.unwrap_or(self.parts.len()) - 1].end());
            let has_comment = |range: TextRange| self.text()[range].contains('#');
            let forward = next.map(|next| TextRange::new(start, self.parts[next].start()));
            let backward =
                first.checked_sub(1).map(|previous| TextRange::new(self.parts[previous].end(), end));
            let range = forward.or(backward).filter(|&range| !has_comment(range)).unwrap_or_else(|| {
                let after = &self.text()[usize::from(end)..];
                let tail = after.trim_start_matches(' ').strip_prefix(',').unwrap_or(after);
                TextRange::new(start, end + TextSize::of(after) - TextSize::of(tail))
            });
            self.edit(range, String::new())
        })
    }

    /// The entries, laid out like the part `beside`.
    fn render(&self, entries: &[(String, Literal)], beside: TextRange) -> String {
        let style = Style { indent: self.indent_at(beside), braces: self.braces() };
        let parts: Vec<_> = entries.iter().map(|(key, value)| value.render(&style.key(key), style)).collect();
        parts.join(&self.separator(beside))
    }

    fn separator(&self, beside: TextRange) -> String {
        if self.starts_line(beside) { format!(",\n{}", self.indent_at(beside)) } else { ", ".to_owned() }
    }

    fn braces(&self) -> Option<char> {
        let is_double = self.parts.first().is_some_and(|&part| self.text()[part].starts_with('"'));
        match self.tree[self.id].kind {
            ExprKind::Dict(_) if is_double => Some('"'),
            ExprKind::Dict(_) => Some('\''),
            _ => None,
        }
    }

    fn starts_with_a_key(&self) -> bool {
        match &self.tree[self.id].kind {
            ExprKind::Call { args, .. } => {
                args.first().is_some_and(|arg| matches!(arg.kind, ArgKind::Keyword(_)))
            }
            ExprKind::Dict(items) => items.first().is_some_and(|(key, _)| key.is_some()),
            _ => false,
        }
    }

    fn starts_line(&self, part: TextRange) -> bool {
        self.line_around(part.start()).start() + TextSize::of(self.indent_at(part)) == part.start()
    }

    fn indent_at(&self, range: TextRange) -> &'t str {
        indent_at(self.text(), range.start())
    }

    fn line_around(&self, offset: TextSize) -> TextRange {
        line_around(self.text(), offset)
    }

    fn text(&self) -> &'t str {
        self.tree.source.text()
    }

    fn edit(&self, range: TextRange, text: String) -> Edit {
        Edit::replace(self.tree.location(range), text)
    }
}

/// The line that holds `offset`, without its line end.
pub(super) fn line_around(text: &str, offset: TextSize) -> TextRange {
    let (before, after) = text.split_at(offset.into());
    let head = before.rsplit('\n').next().unwrap_or_default();
    let tail = after.split(['\r', '\n']).next().unwrap_or_default();
    TextRange::new(offset - TextSize::of(head), offset + TextSize::of(tail))
}

pub(super) fn indent_at(text: &str, offset: TextSize) -> &str {
    let line = &text[line_around(text, offset)];
    &line[..line.len() - line.trim_start().len()]
}
