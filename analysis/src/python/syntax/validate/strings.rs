//! What stands inside string literals: escapes, and the fields of f-strings.

use std::ops::Range;

use super::lexer::{self, Kind, Lexeme};
use super::parser::{Parsed, Parser, Rejected};
use super::targets::Expr;
use super::{SyntaxError, SyntaxErrorKind};
use crate::source::text_range;
use crate::source::tokens::{Scanner, delimiters, has_prefix};

impl Parser<'_> {
    /// Adjacent literals.
    pub fn strings(&mut self) -> Parsed<Expr> {
        let (first, mut noun, mut is_mixed) = (self.current(), "literal", false);
        while self.is_at_kind(Kind::String) {
            let literal = self.current();
            if !literal.text.starts_with(['"', '\'']) || literal.text.contains('\\') {
                self.string(literal)?;
            }
            if has_prefix(literal.text, b"ft") {
                noun = "f-string expression";
            }
            is_mixed |= has_prefix(literal.text, b"b") != has_prefix(first.text, b"b");
            self.position += 1;
        }
        if is_mixed {
            return self.fail_here("cannot mix bytes and nonbytes literals");
        }
        Ok(Expr::other(noun, self.since(first.range)))
    }

    fn string(&mut self, literal: Lexeme) -> Parsed {
        let (opening, closing) = delimiters(literal.text.as_bytes());
        let inside = usize::from(literal.range.start()) + opening..usize::from(literal.range.end()) - closing;
        if has_prefix(literal.text, b"u") && has_prefix(literal.text, b"r") {
            return self.obsolete(literal.range, "invalid syntax");
        }
        if has_prefix(literal.text, b"b") && !literal.text.is_ascii() {
            return self.fail(literal.range, "bytes can only contain ASCII literal characters");
        }
        if has_prefix(literal.text, b"ft") {
            return self.formatted(literal, inside, false).map(drop);
        }
        self.escapes(literal, inside)
    }

    fn escapes(&mut self, literal: Lexeme, part: Range<usize>) -> Parsed {
        if has_prefix(literal.text, b"r") {
            return Ok(());
        }
        match malformed_escape(&self.text[part], has_prefix(literal.text, b"b")) {
            Some(message) => {
                self.reject(SyntaxError::new(literal.range, message).of_kind(SyntaxErrorKind::Backslash))
            }
            None => Ok(()),
        }
    }

    /// The text and fields of an f-string, or of a format specifier. Gives where they end, which for a
    /// specifier is at its field's `}`.
    fn formatted(&mut self, literal: Lexeme, inside: Range<usize>, is_specifier: bool) -> Parsed<usize> {
        let bytes = &self.text.as_bytes()[..inside.end];
        let (mut at, mut text_start) = (inside.start, inside.start);
        loop {
            at += match bytes[at..] {
                [b'{', b'{', ..] | [b'}', b'}', ..] if !is_specifier => 2,
                [b'\\', b'\\', ..] => 2,
                [b'\\', b'N', b'{', ..] if !has_prefix(literal.text, b"r") => {
                    memchr::memchr(b'}', &bytes[at..]).map_or(3, |length| length + 1)
                }
                [b'}', ..] if !is_specifier => {
                    return self.fail(text_range(at..at + 1), "f-string: single '}' is not allowed");
                }
                [] | [b'}', ..] => {
                    self.escapes(literal, text_start..at)?;
                    return Ok(at);
                }
                [b'{', ..] => {
                    self.escapes(literal, text_start..at)?;
                    text_start = self.nested(|this| this.field(literal, at + 1..inside.end))?;
                    text_start - at
                }
                _ => 1,
            };
        }
    }

    /// From after a field's `{`. Gives the offset after its `}`.
    fn field(&mut self, literal: Lexeme, rest: Range<usize>) -> Parsed<usize> {
        let text = &self.text[..rest.end];
        let unclosed = SyntaxError::new(text_range(rest.end..rest.end + 1), "f-string: expecting '}'");
        let Ok(Some(mut end)) = Scanner::new(text, rest.start).field_end() else {
            return self.reject(unclosed);
        };
        let mut lexed = lexer::field(text, rest.start..end).ok_or(Rejected)?;
        if !lexed.errors.is_empty() {
            return self.reject(lexed.errors.swap_remove(0));
        }
        let outer = (std::mem::replace(&mut self.lexemes, lexed.lexemes), std::mem::take(&mut self.position));
        let result = self.field_expression(&text[end..=end]);
        (self.lexemes, self.position) = outer;
        result?;
        if text[end..].starts_with(':') {
            end = self.formatted(literal, end + 1..rest.end, true)?;
        }
        if end == rest.end { self.reject(unclosed) } else { Ok(end + 1) }
    }

    /// `value`, `value=` or `value!r`, which the mark `after` follows.
    fn field_expression(&mut self, after: &str) -> Parsed {
        let first = self.current();
        if matches!(first.text, "" | "!" | "=") {
            let mark = if first.text.is_empty() { after } else { first.text };
            return self.fail_here(&format!("f-string: valid expression required before '{mark}'"));
        }
        if !first.starts_expression() && first.text != "yield" {
            return self.fail_here("f-string: expecting a valid expression after '{'");
        }
        let value = self.yield_or_tuple()?;
        self.check_value(value);
        let mut expected = if self.eat("=") { "'!', or ':', or '}'" } else { "'=', or '!', or ':', or '}'" };
        if self.eat("!") {
            let conversion = self.current();
            if conversion.kind == Kind::End {
                return self
                    .fail_here("f-string: conversion type must come right after the exclamanation mark");
            }
            if !matches!(conversion.text, "s" | "r" | "a") {
                let found = conversion.text;
                return self.fail_here(&format!(
                    "f-string: invalid conversion character '{found}': expected 's', 'r', or 'a'"
                ));
            }
            (self.position, expected) = (self.position + 1, "':' or '}'");
        }
        if self.is_at_kind(Kind::End) {
            Ok(())
        } else {
            self.fail_here(&format!("f-string: expecting {expected}"))
        }
    }
}

/// CPython's message for the first escape in `text` that it cannot decode.
fn malformed_escape(text: &str, is_bytes: bool) -> Option<String> {
    let mut at = 0;
    while let Some(skipped) = memchr::memchr(b'\\', text.as_bytes().get(at..)?) {
        let start = at + skipped;
        at = start + 2;
        let Some((length, reason)) = escape_fault(&text[start + 1..], is_bytes) else { continue };
        if is_bytes {
            return Some(format!("(value error) invalid \\x escape at position {start}"));
        }
        // The codec is given ASCII, in which any other character is an escape of ten bytes.
        let before = text[..start].replace("\r\n", "\n");
        let widths = before.chars().map(|character| if character.is_ascii() { 1 } else { 10 });
        let respelled =
            before.as_bytes().windows(2).filter(|pair| matches!(pair, [b'\\', 0x80..=0xff])).count();
        let first = widths.sum::<usize>() + "u005c".len() * respelled;
        let last = first + length;
        return Some(format!(
            "(unicode error) 'unicodeescape' codec can't decode bytes in position {first}-{last}: {reason}"
        ));
    }
    None
}

/// For the text after a backslash: how much of it the codec reads before it gives up, and why it does.
fn escape_fault(escape: &str, is_bytes: bool) -> Option<(usize, &'static str)> {
    let (digits, reason) = match escape.as_bytes() {
        [b'x', ..] => (2, r"truncated \xXX escape"),
        _ if is_bytes => return None,
        [b'u', ..] => (4, r"truncated \uXXXX escape"),
        [b'U', ..] => (8, r"truncated \UXXXXXXXX escape"),
        [b'N', b'{', name @ ..] if name.contains(&b'}') => return None,
        [b'N', ..] => return Some((1, r"malformed \N character escape")),
        _ => return None,
    };
    let found = escape[1..].bytes().take(digits).take_while(u8::is_ascii_hexdigit).count();
    if found < digits {
        return Some((1 + found, reason));
    }
    let code = u32::from_str_radix(&escape[1..=digits], 16).ok()?;
    (code > u32::from(char::MAX)).then_some((1 + digits, "illegal Unicode character"))
}
