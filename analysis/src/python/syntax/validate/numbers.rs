//! Checks the spelling of a number.

use std::ops::Range;

use super::{SyntaxError, SyntaxErrorKind};
use crate::source::text_range;

/// `token` is what the tokenizer took for a number, which may be more or less than Python would.
pub(super) fn check(text: &str, token: Range<usize>) -> Result<(), SyntaxError> {
    let number = &text.as_bytes()[token.start..];
    let (name, length) = match number {
        [b'0', b'x' | b'X', ..] => ("hexadecimal", prefixed_end(number, 16)),
        [b'0', b'o' | b'O', ..] => ("octal", prefixed_end(number, 8)),
        [b'0', b'b' | b'B', ..] => ("binary", prefixed_end(number, 2)),
        _ => decimal_end(number),
    };
    let (literal, rest) = number.split_at(length);
    let range = text_range(token.start..token.end.max(token.start + length));
    let is_integer = literal.iter().all(|&byte| byte.is_ascii_digit() || byte == b'_');
    if is_integer && literal[0] == b'0' && literal.iter().any(|byte| matches!(byte, b'1'..=b'9')) {
        let message = "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers";
        return Err(SyntaxError::new(range, message).of_kind(SyntaxErrorKind::LeadingZeros));
    }
    // `1if a else 2` has always been allowed.
    let starts_keyword = || {
        ["and", "else", "for", "if", "in", "is", "not", "or"].iter().any(|it| rest.starts_with(it.as_bytes()))
    };
    let is_bare_prefix = length == 1 && name != "decimal";
    let error = SyntaxError::new(range, "");
    match rest {
        [digit @ b'0'..=b'9', ..] if name != "imaginary" => {
            let message = format!("invalid digit '{}' in {name} literal", char::from(*digit));
            Err(SyntaxError { message, ..error })
        }
        [next, ..]
            if is_bare_prefix || ((next.is_ascii_alphanumeric() || *next == b'_') && !starts_keyword()) =>
        {
            let is_long =
                next.eq_ignore_ascii_case(&b'l') && !rest.get(1).is_some_and(u8::is_ascii_alphabetic);
            let kind = if is_long { SyntaxErrorKind::Obsolete } else { SyntaxErrorKind::Other };
            Err(SyntaxError { message: format!("invalid {name} literal"), kind, ..error })
        }
        _ => Ok(()),
    }
}

/// The end of the digits from `at`, among which single underscores may stand.
fn digits_end(number: &[u8], mut at: usize, radix: u32) -> usize {
    let is_digit = |at: usize| number.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    while is_digit(at) {
        at += if number.get(at + 1) == Some(&b'_') && is_digit(at + 2) { 2 } else { 1 };
    }
    at
}

/// 1 if no digit follows the prefix, since only its zero is then a number.
fn prefixed_end(number: &[u8], radix: u32) -> usize {
    let start = 2 + usize::from(number.get(2) == Some(&b'_'));
    let end = digits_end(number, start, radix);
    if end > start || number.get(start).is_some_and(u8::is_ascii_digit) { end } else { 1 }
}

fn decimal_end(number: &[u8]) -> (&'static str, usize) {
    let mut at = digits_end(number, 0, 10);
    if number.get(at) == Some(&b'.') {
        at = digits_end(number, at + 1, 10);
    }
    if matches!(number.get(at), Some(b'e' | b'E')) {
        let start = at + 1 + usize::from(matches!(number.get(at + 1), Some(b'+' | b'-')));
        let end = digits_end(number, start, 10);
        at = if end > start { end } else { at };
    }
    if matches!(number.get(at), Some(b'j' | b'J')) { ("imaginary", at + 1) } else { ("decimal", at) }
}
