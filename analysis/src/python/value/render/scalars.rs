//! Numbers and strings as Python's `repr` writes them.

use std::fmt::Write;

use crate::words::is_among;

pub(crate) fn float_repr(value: f64) -> String {
    if value.is_nan() {
        "nan".to_owned()
    } else if value.is_infinite() {
        value.to_string()
    } else if value != 0.0 && !(1e-4..1e16).contains(&value.abs()) {
        scientific(&format!("{value:e}"))
    } else if value.fract() == 0.0 {
        format!("{value}.0")
    } else {
        value.to_string()
    }
}

/// Turns Rust's `1.5e-7` into Python's `1.5e-07`.
pub(crate) fn scientific(text: &str) -> String {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (sign, digits) = exponent.strip_prefix('-').map_or(('+', exponent), |digits| ('-', digits));
    format!("{mantissa}e{sign}{digits:0>2}")
}

/// Control and invisible characters are escaped, so the result is safe to show in a terminal.
pub(crate) fn write_str_repr(out: &mut String, text: &str) {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(quote);
    for letter in text.chars() {
        // Writing to a string cannot fail.
        let _ = match letter {
            '\n' | '\r' | '\t' | '\\' => write!(out, "{}", letter.escape_default()),
            _ if letter == quote => write!(out, "\\{quote}"),
            _ if !is_invisible(letter) => out.write_char(letter),
            '\0'..='\u{ff}' => write!(out, "\\x{:02x}", u32::from(letter)),
            _ => write!(out, "\\u{:04x}", u32::from(letter)),
        };
    }
    out.push(quote);
}

fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || letter.is_whitespace() && letter != ' '
        || matches!(u32::from(letter), 0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0xfeff)
}

/// Whether the text can be written as a keyword argument or as the target of an assignment.
pub fn is_identifier(text: &str) -> bool {
    const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else \
        except finally for from global if import in is lambda nonlocal not or pass raise return try while \
        with yield";
    text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && text.chars().all(|letter| letter.is_alphabetic() || letter.is_ascii_digit() || letter == '_')
        && !is_among(text, KEYWORDS)
}
