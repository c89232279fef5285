//! Confines a syntax error to the top-level statement or the method that holds it.
//!
//! tree-sitter's own recovery lets an unclosed bracket wreck everything after it. So the text is cut
//! by indentation, each piece is parsed alone, and the pieces that fail are left out.

use std::ops::Range;

use text_size::TextRange;

use super::concrete::{Concrete, try_parse};
use super::grammar::Budget;
use super::layout::Layout;
use crate::source::{Unreadable, text_range};

/// Parses the text with each broken piece replaced by zeros, and returns those pieces too.
pub(super) fn parse_around_errors(
    text: &str,
    noticed: usize,
    budget: &mut Budget,
) -> Result<(Concrete, Vec<TextRange>), Unreadable> {
    let lines = code_lines(text, &Layout::of(text).ok_or(Unreadable::TooTangled)?);
    // While someone types there is one error, and trying only its piece saves a whole parse.
    for suspect in [noticed..noticed, 0..text.len()] {
        let mut broken = Vec::new();
        find_broken(text, &lines, &suspect, budget, &mut broken)?;
        let mut mended = text.to_owned();
        for range in &broken {
            // One long number, so that the statements around it end where the piece does.
            mended.replace_range(range.clone(), &"0".repeat(range.len()));
        }
        if !broken.is_empty()
            && let Some(concrete) = try_parse(&mended, budget)?
        {
            return Ok((concrete, broken.into_iter().map(text_range).collect()));
        }
    }
    Err(Unreadable::TooTangled)
}

struct Line<'a> {
    indent: usize,
    /// From its first character to its last.
    range: Range<usize>,
    text: &'a str,
    in_string: bool,
}

fn code_lines<'a>(text: &'a str, layout: &Layout) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut offset = 0;
    for whole in text.split_inclusive('\n') {
        let indent = whole.len() - whole.trim_ascii_start().len();
        let (start, code) = (offset + indent, whole.trim_ascii());
        let in_string = layout.is_in_string(start);
        if !code.is_empty() && (in_string || !code.starts_with('#')) {
            lines.push(Line { indent, range: start..start + code.len(), text: code, in_string });
        }
        offset += whole.len();
    }
    lines
}

fn find_broken(
    text: &str,
    lines: &[Line],
    suspect: &Range<usize>,
    budget: &mut Budget,
    broken: &mut Vec<Range<usize>>,
) -> Result<(), Unreadable> {
    let Some(indent) = lines.first().map(|line| line.indent) else { return Ok(()) };
    for piece in lines.chunk_by(|previous, line| continues(previous, line, indent)) {
        let range = piece[0].range.start..piece[piece.len() - 1].range.end;
        let is_suspect = range.start <= suspect.end && suspect.start <= range.end;
        if !is_suspect || try_parse(&text[range.start - piece[0].indent..range.end], budget)?.is_some() {
            continue;
        }
        match class_body(text, piece, budget)? {
            Some(body) => find_broken(text, body, suspect, budget, broken)?,
            None => broken.push(range),
        }
    }
    Ok(())
}

/// Whether `line` belongs to the same statement as the line before it.
fn continues(previous: &Line, line: &Line, indent: usize) -> bool {
    let first_word = line.text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    line.in_string
        || line.indent > indent
        || line.text.starts_with([')', ']', '}'])
        || matches!(first_word, "elif" | "else" | "except" | "finally")
        || previous.text.ends_with('\\')
        || (previous.indent == indent && previous.text.starts_with('@'))
}

/// The lines under the header, if the piece is a class whose header is sound.
fn class_body<'a, 't>(
    text: &str,
    piece: &'a [Line<'t>],
    budget: &mut Budget,
) -> Result<Option<&'a [Line<'t>]>, Unreadable> {
    let Some(header) = piece.iter().position(|line| !line.text.starts_with('@')) else { return Ok(None) };
    let body = &piece[header + 1..];
    if !piece[header].text.starts_with("class ") || body.is_empty() {
        return Ok(None);
    }
    let head = &text[piece[0].range.start - piece[0].indent..piece[header].range.end];
    let alone = format!("{head}\n{}0", " ".repeat(piece[0].indent + 1));
    Ok(try_parse(&alone, budget)?.map(|_| body))
}
