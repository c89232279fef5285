//! Turns tokens into those of CPython's grammar, with its operators, line ends and indents.

use std::ops::Range;

use text_size::TextRange;

use super::{SyntaxError, SyntaxErrorKind, line_number, numbers};
use crate::python::syntax::compact::is_keyword;
use crate::source::tokens::{self, Scanner, Token, has_prefix, indent_width, line_end};
use crate::source::{is_invisible, text_range};

pub(super) const NEVER_CLOSED: &str = "was never closed";

/// CPython's own limit.
const MAX_BRACKETS: usize = 200;

/// More would tell nothing new, and some cost a count of the lines above them.
pub(super) const MAX_ERRORS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    String,
    /// A keyword or an operator.
    Symbol,
    Newline,
    Indent,
    Dedent,
    End,
    /// Its error has been recorded.
    Invalid,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme<'t> {
    pub kind: Kind,
    pub is_in_brackets: bool,
    /// Empty for those that stand for layout.
    pub text: &'t str,
    pub range: TextRange,
}

pub(super) struct Lexed<'t> {
    /// The last is [`Kind::End`].
    pub lexemes: Vec<Lexeme<'t>>,
    pub errors: Vec<SyntaxError>,
}

/// `None` if the text is past the limits of the tokenizer.
pub(super) fn module(text: &str) -> Option<Lexed<'_>> {
    Lexer::new(text, 0, false).run()
}

/// The expression of an f-string, which reads as if it stood in brackets.
pub(super) fn field(text: &str, range: Range<usize>) -> Option<Lexed<'_>> {
    Lexer::new(&text[..range.end], range.start, true).run()
}

struct Lexer<'t> {
    text: &'t str,
    scanner: Scanner<'t>,
    is_field: bool,
    /// Where the current logical line starts, until its first token is met.
    line_start: Option<usize>,
    /// The offsets of the open brackets.
    brackets: Vec<usize>,
    /// The width of each open block with tabs of 8 columns and of 1. Both must tell the same story.
    indents: Vec<(usize, usize)>,
    out: Lexed<'t>,
}

impl<'t> Lexer<'t> {
    fn new(text: &'t str, start: usize, is_field: bool) -> Self {
        Self {
            text,
            scanner: Scanner::new(text, start),
            is_field,
            line_start: (!is_field).then_some(start),
            brackets: Vec::new(),
            indents: Vec::new(),
            out: Lexed { lexemes: Vec::with_capacity((text.len() - start) / 5), errors: Vec::new() },
        }
    }

    fn run(mut self) -> Option<Lexed<'t>> {
        while self.out.errors.len() < MAX_ERRORS
            && let Some(token) = self.scanner.next_token().ok()?
        {
            self.token(token);
        }
        self.finish();
        Some(self.out)
    }

    fn token(&mut self, Token { kind, range }: Token) {
        match kind {
            tokens::Kind::Comment | tokens::Kind::LineEnd => return self.line_end(range),
            _ => {}
        }
        if let Some(start) = self.line_start.take() {
            self.indent(start..range.start);
        }
        match kind {
            tokens::Kind::Word if is_keyword(&self.text[range.clone()]) => self.push(Kind::Symbol, range),
            tokens::Kind::Word => self.push(Kind::Name, range),
            tokens::Kind::String { .. } => self.push(Kind::String, range),
            tokens::Kind::Number => match numbers::check(self.text, range.clone()) {
                Ok(()) => self.push(Kind::Number, range),
                Err(error) => self.refuse(error),
            },
            tokens::Kind::Mark(mark) if range.len() == 1 && !mark.is_ascii_control() => {
                self.mark(mark, range.start);
            }
            _ => self.refuse(invalid_character(self.text, range)),
        }
    }

    /// A comment ends its line too.
    fn line_end(&mut self, range: Range<usize>) {
        if self.is_field || !self.brackets.is_empty() {
            return;
        }
        if self.line_start.replace(range.end).is_none() {
            let start = self.text[..range.start].trim_end_matches('\r').len();
            self.push_layout(Kind::Newline, text_range(start..start));
        }
    }

    fn indent(&mut self, margin: Range<usize>) {
        let line = &self.text[margin.clone()];
        let new = (indent_width(line, 8), indent_width(line, 1));
        let range = text_range(margin.clone());
        let innermost = |indents: &[(usize, usize)]| indents.last().copied().unwrap_or_default();
        let mut is_consistent = new.1 > innermost(&self.indents).1;
        if new.0 > innermost(&self.indents).0 {
            self.indents.push(new);
            self.push_layout(Kind::Indent, range);
        } else {
            let kept = self.indents.partition_point(|outer| outer.0 <= new.0);
            let level = innermost(&self.indents[..kept]);
            if level.0 != new.0 {
                let message = "unindent does not match any outer indentation level";
                self.out.errors.push(SyntaxError::indentation(range, message));
                // The lines that follow it at the same width are no new errors.
                self.indents[kept] = new;
                return self.dedent_to(kept + 1, margin.end);
            }
            is_consistent = level.1 == new.1;
            self.dedent_to(kept, margin.end);
        }
        if !is_consistent {
            let error = SyntaxError::new(range, "inconsistent use of tabs and spaces in indentation");
            self.out.errors.push(SyntaxError { class: "TabError", ..error });
        }
    }

    fn dedent_to(&mut self, levels: usize, at: usize) {
        while self.indents.len() > levels {
            self.indents.pop();
            self.push_layout(Kind::Dedent, text_range(at..at));
        }
    }

    fn mark(&mut self, mark: u8, at: usize) {
        let here = text_range(at..at + 1);
        match mark {
            b'"' | b'\'' => return self.unterminated_string(at),
            // Python 3.7 lets it pass.
            b'\\' if at + 1 == self.text.len() && !self.is_field => return,
            b'\\' => {
                let message = "unexpected character after line continuation character";
                return self.refuse(SyntaxError::new(here, message));
            }
            b'(' | b'[' | b'{' => {
                self.brackets.push(at);
                if self.brackets.len() > MAX_BRACKETS {
                    return self.refuse(SyntaxError::new(here, "too many nested parentheses"));
                }
            }
            b')' | b']' | b'}' => {
                if let Err(message) = self.close(mark, at) {
                    return self.refuse(SyntaxError::new(here, message));
                }
            }
            _ => {}
        }
        let end = at + operator_length(&self.text.as_bytes()[at..]);
        self.scanner = Scanner::new(self.text, end);
        self.push(Kind::Symbol, at..end);
    }

    fn close(&mut self, mark: u8, at: usize) -> Result<(), String> {
        let closing = char::from(mark);
        let start = self.brackets.pop().ok_or_else(|| format!("unmatched '{closing}'"))?;
        let opening = char::from(self.text.as_bytes()[start]);
        if matches!((opening, closing), ('(', ')') | ('[', ']') | ('{', '}')) {
            return Ok(());
        }
        let mut message =
            format!("closing parenthesis '{closing}' does not match opening parenthesis '{opening}'");
        if self.text[start..at].contains('\n') {
            message += &format!(" on line {}", line_number(self.text, start));
        }
        Err(message)
    }

    fn unterminated_string(&mut self, quote: usize) {
        let bytes = self.text.as_bytes();
        let prefix = self.out.lexemes.pop_if(|last| {
            usize::from(last.range.end()) == quote && tokens::is_string_prefix(last.text.as_bytes())
        });
        let start = prefix.map_or(quote, |prefix| prefix.range.start().into());
        let is_triple = bytes[quote..].starts_with(&[bytes[quote]; 3]);
        let mut end = if is_triple { self.last_line_end() } else { line_end(bytes, quote) };
        while end < self.last_line_end() && self.text[..end].trim_end_matches('\r').ends_with('\\') {
            end = line_end(bytes, end + 1);
        }
        let is_formatted = has_prefix(&self.text[start..], b"ft");
        let message = format!(
            "unterminated {}{}string literal (detected at line {})",
            if is_triple { "triple-quoted " } else { "" },
            if is_formatted { "f-" } else { "" },
            line_number(self.text, end),
        );
        let escaped_quote = memchr::memmem::find(&bytes[quote..end], &[b'\\', bytes[quote]]);
        let error = match escaped_quote {
            Some(length) if !is_triple => {
                let hint = if is_formatted { "" } else { "; perhaps you escaped the end quote?" };
                SyntaxError::new(text_range(start..quote + length + 2), message + hint)
                    .of_kind(SyntaxErrorKind::Backslash)
            }
            _ => SyntaxError::new(text_range(start..quote + 1), message),
        };
        self.scanner = Scanner::new(self.text, end);
        self.refuse(error);
    }

    fn finish(&mut self) {
        let end = self.last_line_end();
        if let Some(&start) = self.brackets.last() {
            let message = format!("'{}' {NEVER_CLOSED}", &self.text[start..=start]);
            self.refuse(SyntaxError::new(text_range(start..start + 1), message));
        }
        if !self.is_field && self.line_start.is_none() {
            if end < self.text.len() && self.text[..end].ends_with('\\') {
                self.refuse(SyntaxError::new(text_range(end - 1..end), "unexpected EOF while parsing"));
            }
            self.push_layout(Kind::Newline, text_range(end..end));
        }
        self.dedent_to(0, end);
        self.push_layout(Kind::End, text_range(end..end));
    }

    fn last_line_end(&self) -> usize {
        self.text.strip_suffix('\n').map_or(self.text, |text| text.trim_end_matches('\r')).len()
    }

    fn push_layout(&mut self, kind: Kind, range: TextRange) {
        self.out.lexemes.push(Lexeme { kind, is_in_brackets: false, text: "", range });
    }

    fn push(&mut self, kind: Kind, range: Range<usize>) {
        let is_in_brackets = self.is_field || !self.brackets.is_empty();
        let text = &self.text[range.clone()];
        self.out.lexemes.push(Lexeme { kind, is_in_brackets, text, range: text_range(range) });
    }

    fn refuse(&mut self, error: SyntaxError) {
        self.push_layout(Kind::Invalid, error.range);
        self.out.errors.push(error);
    }
}

fn invalid_character(text: &str, range: Range<usize>) -> SyntaxError {
    let character = text[range.clone()].chars().next().unwrap_or_default();
    let code = u32::from(character);
    let message = if is_invisible(character) {
        format!("invalid non-printable character U+{code:04X}")
    } else {
        format!("invalid character '{character}' (U+{code:04X})")
    };
    SyntaxError::new(text_range(range), message).of_kind(SyntaxErrorKind::Character)
}

fn operator_length(text: &[u8]) -> usize {
    match text {
        [b'.', b'.', b'.', ..] => 3,
        [first @ (b'*' | b'/' | b'<' | b'>'), second, rest @ ..] if first == second => {
            2 + usize::from(rest.starts_with(b"="))
        }
        [b'-' | b'<', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^@<>=!:".contains(first) => 2,
        _ => 1,
    }
}
