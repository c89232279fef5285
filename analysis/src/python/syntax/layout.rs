//! Where a text's comments and strings are, and where a comment could be added.

use std::ops::Range;

use text_size::TextRange;

use crate::source::text_range;
use crate::source::tokens::{Kind, Token, tokens};

pub struct Layout<'t> {
    text: &'t str,
    comments: Vec<Range<usize>>,
    long_strings: Vec<Range<usize>>,
}

impl<'t> Layout<'t> {
    /// `None` if the text is past the limits of the parser.
    pub fn of(text: &'t str) -> Option<Self> {
        let tokens = tokens(text).ok()?;
        let ranges = |keep: &dyn Fn(&Token) -> bool| {
            tokens.iter().filter(|it| keep(it)).map(|it| it.range.clone()).collect()
        };
        let is_long_string = |token: &Token| {
            matches!(token.kind, Kind::String { .. }) && text[token.range.clone()].contains('\n')
        };
        Some(Self {
            text,
            comments: ranges(&|token| token.kind == Kind::Comment),
            long_strings: ranges(&is_long_string),
        })
    }

    pub(super) fn is_in_string(&self, offset: usize) -> bool {
        offset > 0 && covers(&self.long_strings, offset - 1) && covers(&self.long_strings, offset)
    }

    /// Each comment, from its `#` to its last visible character.
    pub fn comments(&self) -> impl Iterator<Item = Range<usize>> {
        self.comments.iter().map(|comment| self.trimmed(comment.clone()))
    }

    /// The line that holds `offset`, without its line end or trailing spaces. Lines that a backslash or
    /// a string joins count as one, since only the last of them can take a comment.
    pub fn joined_line(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.as_bytes().split_at(offset);
        let start = memchr::memrchr_iter(b'\n', before).find(|&at| self.ends_line(at));
        let end =
            memchr::memchr_iter(b'\n', after).map(|length| offset + length).find(|&at| self.ends_line(at));
        self.trimmed(start.map_or(0, |at| at + 1)..end.unwrap_or(self.text.len()))
    }

    fn ends_line(&self, line_feed: usize) -> bool {
        let line = self.text[..line_feed].trim_end_matches('\r');
        let is_continued = line.ends_with('\\') && !covers(&self.comments, line.len() - 1);
        !is_continued && !covers(&self.long_strings, line_feed)
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.start + self.text[range].trim_end().len()
    }
}

/// The range of each string literal, with its prefix and quotes. Those inside an f-string are not listed.
pub fn string_literals(text: &str) -> Vec<TextRange> {
    let strings =
        tokens(text).into_iter().flatten().filter(|token| matches!(token.kind, Kind::String { .. }));
    strings.map(|token| text_range(token.range)).collect()
}

fn covers(sorted: &[Range<usize>], offset: usize) -> bool {
    sorted.get(sorted.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
}
