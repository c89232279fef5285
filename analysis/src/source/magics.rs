//! Hides the syntax that IPython adds to Python. Offsets do not move.

use std::ops::Range;

use text_size::TextRange;

use super::tokens::{Kind, Scanner};

/// The cell magics whose body runs as Python.
const PYTHON_CELL_MAGICS: [&str; 8] =
    ["capture", "debug", "prun", "pypy", "python", "python3", "time", "timeit"];

/// The line magics that people write without their `%`.
const BARE_MAGICS: [&str; 12] =
    ["cat", "cd", "conda", "cp", "env", "load_ext", "ls", "matplotlib", "mkdir", "mv", "pip", "rm"];

/// Whether the cell is Python, and not the input of a magic such as `%%bash` or `%%writefile`.
pub(super) fn is_python_cell(code: &str) -> bool {
    let first = code.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let magic = first.and_then(|line| line.strip_prefix("%%")?.split_whitespace().next());
    magic.is_none_or(|name| PYTHON_CELL_MAGICS.contains(&name))
}

/// Overwrites each magic, shell line and help request in `cells` with `_`, a name of unknown value.
pub(super) fn hide(text: &str, cells: impl Iterator<Item = TextRange>) -> String {
    let mut hidden = text.to_owned();
    for cell in cells {
        let (mut at, end) = (usize::from(cell.start()), usize::from(cell.end()));
        while at < end {
            let rest = text[at..end].trim_ascii_start();
            at = end - rest.len();
            let (length, cover) = statement(rest);
            if let Some((range, mark)) = cover {
                overwrite(&mut hidden, at + range.start..at + range.end, mark);
            }
            at += length;
        }
    }
    hidden
}

/// A stretch that is not Python, and the text that starts the spaces which take its place.
type Cover = (Range<usize>, &'static str);

/// The length of the statement that starts `code`, and the part of it to hide.
fn statement(code: &str) -> (usize, Option<Cover>) {
    if code.starts_with(['%', '!', '?']) || is_bare_magic(code) {
        return magic(code, 0);
    }
    let mut scanner = Scanner::new(code, 0);
    let (mut brackets, mut last, mut end) = (0_usize, Kind::LineEnd, code.len());
    while let Ok(Some(token)) = scanner.next_token() {
        let at = token.range.start;
        match token.kind {
            Kind::Mark(b'%' | b'!') if brackets == 0 && last == Kind::Mark(b'=') => return magic(code, at),
            Kind::LineEnd if brackets == 0 => {
                end = at;
                break;
            }
            Kind::LineEnd | Kind::Comment => continue,
            // Left open, triple quotes would swallow later cells. `?` keeps them a syntax error of this one.
            Kind::Mark(quote @ (b'"' | b'\'')) if code.as_bytes()[at..].starts_with(&[quote; 3]) => {
                return (code.len(), Some((at..code.len(), "?")));
            }
            Kind::Mark(b'(' | b'[' | b'{') => brackets += 1,
            Kind::Mark(b')' | b']' | b'}') => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        last = token.kind;
    }
    (end, (last == Kind::Mark(b'?')).then_some((0..end, "_")))
}

/// As [`statement`], for one whose magic is at `start`.
fn magic(code: &str, start: usize) -> (usize, Option<Cover>) {
    const TIME: &str = "%time ";
    let end = start + line_length(&code[start..]);
    // `%time` runs the rest of its line as if it stood alone, so only the magic's own name goes.
    let timed = code[start..end].strip_prefix(TIME).unwrap_or_default().trim_start();
    let first_word = timed.split([' ', ':']).next().unwrap_or_default();
    let is_simple_statement = timed.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !["for", "if", "while", "with"].contains(&first_word);
    let cover = match start {
        _ if !is_simple_statement => (start..end, "_"),
        0 => (0..TIME.len(), "_;"),
        _ => (start..start + TIME.len(), ""),
    };
    (end, Some(cover))
}

fn is_bare_magic(code: &str) -> bool {
    BARE_MAGICS.iter().filter_map(|name| code.strip_prefix(name)?.strip_prefix(' ')).any(|argument| {
        let mut characters = argument.chars();
        match (characters.next(), characters.next()) {
            (Some('/' | '.' | '~' | '-'), Some(second)) => !matches!(second, '=' | ' '),
            (first, _) => first.is_some_and(char::is_alphabetic),
        }
    })
}

/// Up to the first line end that no backslash escapes.
fn line_length(code: &str) -> usize {
    let mut ends = code.match_indices('\n').map(|(at, _)| code[..at].trim_end_matches('\r'));
    ends.find(|line| !line.ends_with('\\')).unwrap_or(code).len()
}

fn overwrite(text: &mut String, range: Range<usize>, mark: &str) {
    let blank = |byte| if matches!(byte, b'\r' | b'\n') { char::from(byte) } else { ' ' };
    let blanked: String =
        mark.chars().chain(text[range.clone()].bytes().skip(mark.len()).map(blank)).collect();
    text.replace_range(range, &blanked);
}
