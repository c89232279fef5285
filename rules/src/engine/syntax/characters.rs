//! Full-width punctuation and invisible characters in code.

use trainlint_analysis::source::{Location, ascii_lookalike, is_invisible};

use crate::{Edit, Fix};

pub(super) fn describe(character: char) -> Option<String> {
    Some(match (character, ascii_lookalike(character)) {
        ('\u{a0}', _) => "a no-break space, as copied from a web page".to_owned(),
        ('\u{3000}', _) => "a full-width space".to_owned(),
        _ if is_invisible(character) => "it cannot be seen in most editors".to_owned(),
        (_, ascii) => format!("Python needs the ASCII `{}`", ascii.filter(|&ascii| ascii != '`')?),
    })
}

/// Replaces each of the `refused` characters, which are in order. `None` if the first has no replacement.
pub(super) fn fix(refused: impl Iterator<Item = Location>) -> Option<Fix> {
    let (mut edits, mut is_safe) = (Vec::new(), true);
    // A string or a comment that one of them opens, and its line. What it holds is text, and stays.
    let mut open = None;
    for location in refused {
        let (character, line) = (location.text().chars().next()?, location.start().line);
        let ascii = ascii_lookalike(character);
        match (open.filter(|&(_, start)| start == line), ascii) {
            (Some((quote, _)), _) if ascii != Some(quote) || quote == '#' => continue,
            (Some(_), _) => open = None,
            (None, Some(opening @ ('\'' | '"' | '#'))) => open = Some((opening, line)),
            (None, None) if !is_invisible(character) && edits.is_empty() => return None,
            (None, None) if !is_invisible(character) => continue,
            (None, _) => {}
        }
        // `1。` may be a number or the end of a sentence.
        let is_doubtful =
            matches!(character, '。' | '×') || (ascii == Some(',') && ends_statement(&location));
        is_safe &= !is_doubtful;
        edits.push(Edit::replace(location, String::from_iter(ascii)));
    }
    let title = match edits.as_slice() {
        [only] if only.text.is_empty() => "Remove the character".to_owned(),
        [only] if only.text == " " => "Replace it with a plain space".to_owned(),
        [_] => "Replace it with the ASCII character".to_owned(),
        _ => format!("Replace the {} characters with ASCII", edits.len()),
    };
    Some(Fix::new(title, is_safe, edits))
}

/// Whether the comma follows a whole top-level statement, where an ASCII one would quietly make a tuple.
fn ends_statement(comma: &Location) -> bool {
    let (before, after) = comma.source.text().split_at(comma.range.start().into());
    let line = before.rsplit('\n').next().unwrap_or_default();
    let rest = after[comma.text().len()..].lines().next().unwrap_or_default().trim();
    let count = |marks: &str| line.chars().filter(|&it| marks.contains(it)).count();
    (rest.is_empty() || rest.starts_with('#'))
        && !line.starts_with(char::is_whitespace)
        && count("([{（【") <= count(")]}）】")
}
