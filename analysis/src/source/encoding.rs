//! Works out how a file's bytes spell its text, and changes them without respelling the rest.

use std::ops::Range;
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::bytes::Regex;

use super::{Replacement, Unreadable, Unwritable};

/// PEP 263: a comment on the first or second line.
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\A(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
        .expect("the pattern is valid")
});

/// How a file spells its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileEncoding {
    encoding: &'static Encoding,
    /// The length of its byte order mark.
    mark: usize,
    is_guessed: bool,
}

impl FileEncoding {
    /// UTF-8 with no byte order mark.
    pub const PLAIN: Self = Self { encoding: &encoding_rs::UTF_8_INIT, mark: 0, is_guessed: false };

    /// What the bytes say of themselves, by a byte order mark or Python's coding line, or else a guess.
    pub fn of(bytes: &[u8]) -> Self {
        let stated = |encoding| Self { encoding, ..Self::PLAIN };
        if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
            return Self { mark, ..stated(encoding) };
        }
        if let Some(encoding) = unmarked_utf16(bytes) {
            return stated(encoding);
        }
        // An editor's buffer is UTF-8 whatever its coding line says, and so is many a converted file.
        if str::from_utf8(bytes).is_ok() {
            return Self::PLAIN;
        }
        declared(bytes).map_or_else(|| Self { is_guessed: true, ..stated(guess_encoding(bytes)) }, stated)
    }

    pub fn name(self) -> &'static str {
        self.encoding.name()
    }

    pub fn is_plain(self) -> bool {
        self == Self::PLAIN
    }

    pub fn is_utf8(self) -> bool {
        self.encoding == UTF_8
    }

    pub fn has_byte_order_mark(self) -> bool {
        self.mark > 0
    }

    /// Whether the file does not state it, so that its text beyond ASCII may have been misread.
    pub fn is_guessed(self) -> bool {
        self.is_guessed
    }
}

/// The likeliest encoding of text that is not UTF-16.
pub fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, far more slowly.
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A few characters fit many encodings, and most of our users' are Chinese.
    detector.guess(Some(b"cn"), Utf8Detection::Deny)
}

/// UTF-16 with no byte order mark shows in the zero half of each ASCII character.
pub fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = bytes.chunks_exact(2).take(256);
    let little = pairs.clone().filter(|pair| matches!(pair, [1..0x80, 0])).count();
    let big = pairs.clone().filter(|pair| matches!(pair, [0, 1..0x80])).count();
    if little.max(big) <= pairs.len() / 4 {
        return None;
    }
    Some(if little > big { UTF_16LE } else { UTF_16BE })
}

/// The text of `bytes`, without a byte order mark.
pub(super) fn decode(bytes: Vec<u8>) -> Result<(String, FileEncoding), Unreadable> {
    // Nearly every file is plain UTF-8, which needs no copy.
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') && !text.contains('\0') => {
            return Ok((text, FileEncoding::PLAIN));
        }
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let found = FileEncoding::of(&bytes);
    let (text, is_damaged) = found.encoding.decode_without_bom_handling(&bytes[found.mark..]);
    if text.contains('\0') || (is_damaged && !found.encoding.is_ascii_compatible()) {
        return Err(Unreadable::NotText);
    }
    Ok((text.into_owned(), found))
}

/// Applies `replacements`, which are sorted ranges of the decoded text. No other byte changes.
pub(super) fn splice(bytes: &[u8], replacements: &[Replacement]) -> Result<Vec<u8>, Unwritable> {
    let FileEncoding { mut encoding, mark, .. } = FileEncoding::of(bytes);
    // Python will read the new text as the coding line says, though the old text did not depend on it.
    if bytes.is_ascii() {
        encoding = declared(bytes).unwrap_or(encoding);
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut read, mut decoded) = (mark, 0);
    let mut byte_offset = |text_offset: usize| {
        while decoded < text_offset && read < bytes.len() {
            decoded += decoder.decode_to_utf8(&bytes[read..=read], &mut [0; 16], false).2;
            read += 1;
        }
        // A damaged character is only seen to end with the byte after it.
        read.saturating_sub(decoded.saturating_sub(text_offset))
    };
    let (mut spliced, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for replacement in replacements {
        spliced.extend(&bytes[copied..byte_offset(replacement.range.start().into()).max(copied)]);
        spliced.extend(encode(&replacement.text, encoding)?);
        copied = byte_offset(replacement.range.end().into());
    }
    spliced.extend(&bytes[copied..]);
    Ok(spliced)
}

/// Where the coding line has the name of its encoding.
pub(super) fn declared_name(bytes: &[u8]) -> Option<Range<usize>> {
    Some(CODING_LINE.captures(bytes)?.get(1)?.range())
}

/// The encoding that the coding line names, if the bytes are valid in it.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    named_by_coding_line(bytes).filter(|encoding| is_valid(bytes, encoding))
}

/// Whether the coding line names an encoding in which the bytes are not valid.
pub(super) fn belies_coding_line(bytes: &[u8]) -> bool {
    !bytes.is_ascii() && named_by_coding_line(bytes).is_some_and(|encoding| !is_valid(bytes, encoding))
}

fn is_valid(bytes: &[u8], encoding: &'static Encoding) -> bool {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some()
}

fn named_by_coding_line(bytes: &[u8]) -> Option<&'static Encoding> {
    let name = str::from_utf8(&bytes[declared_name(bytes)?]).ok()?.to_ascii_lowercase();
    let label = match name.replace('_', "-").as_str() {
        "ascii" | "us-ascii" => return None,
        "cp936" | "ms936" => "gbk".to_owned(),
        "cp932" => "shift_jis".to_owned(),
        "cp949" => "euc-kr".to_owned(),
        "cp950" => "big5".to_owned(),
        other => other.replace("latin-", "latin"),
    };
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

fn encode(text: &str, encoding: &'static Encoding) -> Result<Vec<u8>, Unwritable> {
    // encoding_rs follows the web, where UTF-16 is never written.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Ok(text.encode_utf16().flat_map(unit).collect());
    }
    match encoding.encode(text) {
        (bytes, _, false) => Ok(bytes.into_owned()),
        _ => Err(Unwritable::Encoding(encoding.name())),
    }
}
