//! Windows paths in strings that are not raw.

use trainlint_analysis::source::Location;

use crate::{Edit, Fix};

/// A one-line string literal, read as if each of its backslashes separated two folders.
pub(crate) struct Backslashed<'t> {
    prefix: &'t str,
    quote: &'t str,
    /// What stands between the quotes.
    pub text: &'t str,
}

impl<'t> Backslashed<'t> {
    /// `None` if it is raw, is bytes, or has an escape that was clearly meant as one.
    pub fn new(literal: &'t str) -> Option<Self> {
        let (prefix, quoted) = literal.split_at(literal.find(['\'', '"'])?);
        let quote = &quoted[..1];
        let text = quoted[1..].strip_suffix(quote)?;
        if prefix.contains(['r', 'R', 'b', 'B']) || text.contains(['\'', '"', '\n']) {
            return None;
        }
        let this = Self { prefix, quote, text };
        if this.escaped_names().any(is_meant) { None } else { Some(this) }
    }

    /// The name after each backslash that is not doubled.
    pub fn escaped_names(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let names = self.text.split(r"\\").flat_map(|part| part.split('\\').skip(1));
        names.map(|name| name.split('/').next().unwrap_or_default())
    }

    pub fn has_drive(&self) -> bool {
        matches!(self.text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
    }

    /// Makes each backslash stand for itself.
    pub fn edit(&self, literal: Location) -> Edit {
        let Self { prefix, quote, text } = self;
        if !text.contains(r"\\") && !text.ends_with('\\') && !prefix.contains(['u', 'U']) {
            return Edit::before(literal, "r");
        }
        let parts: Vec<_> = text.split(r"\\").map(|part| part.replace('\\', r"\\")).collect();
        Edit::replace(literal, format!("{prefix}{quote}{}{quote}", parts.join(r"\\")))
    }

    pub fn fix_title(edits: &[Edit]) -> &'static str {
        match edits {
            [only] if only.text == "r" => "Make it a raw string",
            [_] => "Double the backslashes",
            _ => "Keep the backslashes of these paths",
        }
    }
}

/// A line feed, tab or return is meant unless a word goes on through it: `\n`, `\t%d`, `\nDone`, but `\new`.
fn is_meant(name: &str) -> bool {
    match name.as_bytes() {
        [b'n' | b't' | b'r', rest @ ..] => !matches!(rest, [b'a'..=b'z' | b'_', ..]),
        [b'u', digits @ ..] => digits.get(..4).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit)),
        _ => false,
    }
}

/// For the `literals` that Python refuses. `None` if the first is not a path.
pub(super) fn fix(literals: impl Iterator<Item = Location>) -> Option<Fix> {
    let (mut edits, mut is_safe) = (Vec::new(), true);
    for literal in literals {
        let Some(path) = Backslashed::new(literal.text()) else { break };
        is_safe &= path.has_drive();
        edits.push(path.edit(literal.clone()));
    }
    if edits.is_empty() {
        return None;
    }
    edits.sort_by_key(|edit| edit.location.range.start());
    Some(Fix::new(Backslashed::fix_title(&edits), is_safe, edits))
}
