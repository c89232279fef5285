//! The characters that input methods and web pages put into code in place of ASCII.

/// The ASCII character that someone meant who typed or pasted this one, such as `,` for `，`.
pub fn ascii_lookalike(character: char) -> Option<char> {
    // The block of full-width forms repeats ASCII in order.
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from_u32(character as u32 - FULL_WIDTH_OFFSET),
        '、' => Some(','),
        '。' => Some('.'),
        '【' => Some('['),
        '】' => Some(']'),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '‐' | '‑' | '–' | '−' => Some('-'),
        '×' => Some('*'),
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => None,
    }
}

/// Whether it shows as a space or as nothing.
pub fn is_invisible(character: char) -> bool {
    let is_format = matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
    );
    is_format || character.is_whitespace() || character.is_control()
}
