//! The place in the lexemes, and the errors so far. Each rule of the grammar is a method in another file.

use text_size::{TextRange, TextSize};

use super::lexer::{Kind, Lexeme, MAX_ERRORS};
use super::{SyntaxError, SyntaxErrorKind};

/// Bounds the stack. CPython allows 200 brackets within 100 blocks.
const MAX_DEPTH: usize = 500;

/// A rule did not match. The reason is among the parser's errors.
pub(super) struct Rejected;

pub(super) type Parsed<T = ()> = Result<T, Rejected>;

#[derive(Default)]
pub(super) struct Errors {
    /// Each with the offset that the parser had reached.
    pub grammar: Vec<(TextSize, SyntaxError)>,
    /// Those that CPython finds only once the whole text has parsed.
    pub compiler: Vec<SyntaxError>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    Module,
    Class,
    Function,
    AsyncFunction,
}

/// What the statements at hand lie in.
#[derive(Clone, Copy, Default)]
pub(super) struct Enclosure {
    pub scope: Scope,
    pub is_in_loop: bool,
}

pub(super) struct Parser<'t> {
    pub text: &'t str,
    pub lexemes: Vec<Lexeme<'t>>,
    pub position: usize,
    pub errors: Errors,
    pub enclosure: Enclosure,
    /// Whether the statements so far are only a docstring and imports from `__future__`.
    pub is_in_preamble: bool,
    /// Under [`Self::matches`], where no effort goes into a better message.
    pub is_trying: bool,
    depth: usize,
    is_too_deep: bool,
}

impl<'t> Parser<'t> {
    /// `None` if the text nests too deeply to be judged.
    pub fn module(text: &'t str, lexemes: Vec<Lexeme<'t>>) -> Option<Errors> {
        let mut parser = Self {
            text,
            lexemes,
            position: 0,
            errors: Errors::default(),
            enclosure: Enclosure::default(),
            is_in_preamble: true,
            is_trying: false,
            depth: 0,
            is_too_deep: false,
        };
        parser.statements();
        (!parser.is_too_deep).then_some(parser.errors)
    }

    pub fn current(&self) -> Lexeme<'t> {
        self.lexemes[self.position]
    }

    pub fn peek(&self) -> Lexeme<'t> {
        self.lexemes[(self.position + 1).min(self.lexemes.len() - 1)]
    }

    pub fn previous(&self) -> Lexeme<'t> {
        self.lexemes[self.position.saturating_sub(1)]
    }

    /// From the start of `first` to the end of what has been read.
    pub fn since(&self, first: TextRange) -> TextRange {
        first.cover(self.previous().range)
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.lexemes[self.position].text == text
    }

    pub fn is_at_kind(&self, kind: Kind) -> bool {
        self.lexemes[self.position].kind == kind
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_at_kind(Kind::End) || self.is_too_deep || self.errors.grammar.len() >= MAX_ERRORS
    }

    pub fn advance(&mut self) -> Lexeme<'t> {
        let lexeme = self.current();
        self.position += usize::from(lexeme.kind != Kind::End);
        lexeme
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.step_if(self.is_at(text))
    }

    pub fn eat_kind(&mut self, kind: Kind) -> bool {
        self.step_if(self.is_at_kind(kind))
    }

    /// It must branch. With `position += usize::from(is_there)`, an optimised build by Rust 1.95 loses the step:
    /// its `SimplifyComparisonIntegral` pass drops a comparison that is both added and branched on.
    fn step_if(&mut self, is_there: bool) -> bool {
        if is_there {
            self.position += 1;
        }
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { self.unexpected() }
    }

    pub fn expect_kind(&mut self, kind: Kind) -> Parsed<Lexeme<'t>> {
        if self.is_at_kind(kind) { Ok(self.advance()) } else { self.unexpected() }
    }

    /// Items with commas between them, and perhaps after them, and then the bracket `closing`.
    pub fn list_until(&mut self, closing: &str, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        while !self.is_at(closing) {
            item(self)?;
            if !self.eat(",") {
                break;
            }
        }
        self.expect(closing)
    }

    /// Whether `rule` matches here. Nothing is read, and no error is kept.
    pub fn matches<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> bool {
        let (position, compiler) = (self.position, self.errors.compiler.len());
        let was_trying = std::mem::replace(&mut self.is_trying, true);
        let is_match = rule(self).is_ok();
        (self.position, self.is_trying) = (position, was_trying);
        self.errors.compiler.truncate(compiler);
        is_match
    }

    /// Runs a rule that may lead back to itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            self.is_too_deep = true;
            return Err(Rejected);
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    pub fn within<T>(&mut self, enclosure: Enclosure, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.enclosure, enclosure);
        let result = rule(self);
        self.enclosure = outer;
        result
    }

    pub fn reject<T>(&mut self, error: SyntaxError) -> Parsed<T> {
        // What follows an error of the lexer is no new one.
        if !self.is_trying && !self.is_at_kind(Kind::Invalid) {
            self.errors.grammar.push((self.current().range.start(), error));
        }
        Err(Rejected)
    }

    pub fn fail<T>(&mut self, range: TextRange, message: impl Into<String>) -> Parsed<T> {
        self.reject(SyntaxError::new(range, message))
    }

    pub fn fail_here<T>(&mut self, message: &str) -> Parsed<T> {
        self.fail(self.current().range, message)
    }

    /// The current lexeme fits no rule.
    pub fn unexpected<T>(&mut self) -> Parsed<T> {
        let Lexeme { kind, text, range, .. } = self.current();
        let error = match kind {
            Kind::Indent => SyntaxError::indentation(range, "unexpected indent")
                .of_kind(SyntaxErrorKind::UnexpectedIndent),
            Kind::Dedent => SyntaxError::indentation(range, "unexpected unindent"),
            _ if text == "<>" => {
                return self.obsolete(range, "invalid syntax.  Maybe you meant '!=' instead of '<>'?");
            }
            // `x.cuda(async=True)` is from the time before `async` became a keyword.
            _ if matches!(text, "`" | "async") => return self.obsolete(range, "invalid syntax"),
            _ => SyntaxError::new(range, "invalid syntax"),
        };
        self.reject(error)
    }

    pub fn obsolete<T>(&mut self, range: TextRange, message: impl Into<String>) -> Parsed<T> {
        self.reject(SyntaxError::new(range, message).of_kind(SyntaxErrorKind::Obsolete))
    }

    /// Records an error of text that does parse.
    pub fn forbid(&mut self, range: TextRange, message: impl Into<String>) {
        if self.errors.compiler.len() < MAX_ERRORS {
            self.errors.compiler.push(SyntaxError::new(range, message));
        }
    }
}
