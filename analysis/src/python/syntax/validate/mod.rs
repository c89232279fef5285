//! Says why CPython would refuse a text, in its words and at its place.
//!
//! tree-sitter cannot: its grammar accepts Python 2, any indentation and arguments in any order, and where
//! it does fail it gives no reason. So this walks the tokens once by CPython's own grammar, and builds no
//! tree. It is apart from [`super::parse`], which keeps a faulty statement whenever it can be understood.
//!
//! Text that any Python from 3.7 to 3.13 compiles has no error, and the wording is that of 3.13. What needs
//! a table of symbols, such as a name that is used before its `global`, is not looked for.

mod arguments;
mod atoms;
mod compound;
mod expressions;
mod lexer;
mod numbers;
mod parser;
mod patterns;
mod statements;
mod strings;
mod targets;

use std::fmt;

use text_size::{TextRange, TextSize};

use self::parser::Parser;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// `SyntaxError`, `IndentationError` or `TabError`.
    pub class: &'static str,
    pub message: String,
    pub range: TextRange,
    pub kind: SyntaxErrorKind,
}

/// What more is known of an error than its message says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyntaxErrorKind {
    /// The range is one character, which has no place outside strings and comments.
    Character,
    /// The range is a string literal, in which a backslash starts a malformed escape or hides the last quote.
    Backslash,
    /// The range is the indentation of a line that no block was opened for.
    UnexpectedIndent,
    /// The range is an integer such as `007`.
    LeadingZeros,
    /// Two items stand side by side in brackets, with this gap between them.
    MissingComma(TextRange),
    /// This argument has no keyword, and follows one that has. CPython points at the end of the call.
    PositionalArgument(TextRange),
    /// A form of Python 2, or of Python 3 before 3.7.
    Obsolete,
    Other,
}

/// The error that CPython would raise, and then the others: at most one of the grammar for each statement.
/// A text that is nested past the parser's limits has none.
pub fn validate(text: &str) -> Vec<SyntaxError> {
    let Some(lexed) = lexer::module(text) else { return Vec::new() };
    let Some(parsed) = Parser::module(text, lexed.lexemes) else { return Vec::new() };
    let is_grammar_first = match (parsed.grammar.first(), lexed.errors.first()) {
        (Some((reached, grammar)), Some(lexical)) => precedes(text, *reached, grammar, lexical),
        _ => false,
    };
    let grammar = parsed.grammar.into_iter().map(|(_, error)| error).collect();
    let mut stages = [lexed.errors, grammar, parsed.compiler];
    if is_grammar_first {
        stages.swap(0, 1);
    }
    stages.concat()
}

/// After an error of grammar CPython reads the remaining tokens, and prefers most errors that it meets there.
/// `reached` is how far its parser had got.
fn precedes(text: &str, reached: TextSize, grammar: &SyntaxError, lexical: &SyntaxError) -> bool {
    let start = lexical.range.start();
    if lexical.message.ends_with(lexer::NEVER_CLOSED) {
        return reached < start || !text[TextRange::new(start, reached)].contains('\n');
    }
    let is_of_layout = lexical.class != "SyntaxError" || &text[lexical.range] == "\\";
    reached < start && (is_of_layout || grammar.kind == SyntaxErrorKind::UnexpectedIndent)
}

impl SyntaxError {
    fn new(range: TextRange, message: impl Into<String>) -> Self {
        Self { class: "SyntaxError", message: message.into(), range, kind: SyntaxErrorKind::Other }
    }

    fn indentation(range: TextRange, message: impl Into<String>) -> Self {
        Self { class: "IndentationError", ..Self::new(range, message) }
    }

    fn of_kind(self, kind: SyntaxErrorKind) -> Self {
        Self { kind, ..self }
    }
}

/// The last line of Python's traceback.
impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.class, self.message)
    }
}

/// Counts from 1.
fn line_number(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
}
