//! Turns a stream of bytes into blocks of text.

use std::io::{self, Chain, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use trainlint_analysis::source::{guess_encoding, unmarked_utf16};

use super::window::BLOCK_BYTES;

const SNIFFED_BYTES: u64 = 512;

/// Guessing is slow, and this much of a block settles it.
const GUESSED_BYTES: usize = 4096;

pub struct Decoder<R> {
    reader: DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>,
    is_utf16: bool,
    /// The end of the last block, which may hold half a character.
    pending: Vec<u8>,
}

impl<R: Read> Decoder<R> {
    pub fn new(mut reader: R) -> io::Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(SNIFFED_BYTES).read_to_end(&mut start)?;
        let utf16 = match Encoding::for_bom(&start) {
            Some((encoding, _)) => (encoding != UTF_8).then_some(encoding),
            None => unmarked_utf16(&start),
        };
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(utf16).utf8_passthru(true).strip_bom(true);
        let reader = builder.build(Cursor::new(start).chain(reader));
        Ok(Self { reader, is_utf16: utf16.is_some(), pending: Vec::new() })
    }

    pub fn is_utf16(&self) -> bool {
        self.is_utf16
    }

    pub fn next_block(&mut self) -> io::Result<Option<String>> {
        let mut bytes = std::mem::take(&mut self.pending);
        bytes.reserve(BLOCK_BYTES);
        if self.reader.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes)? == BLOCK_BYTES {
            // No encoding but UTF-16 has a byte below `0` inside a character.
            let end = bytes.iter().rposition(|&byte| byte < b'0').map_or(bytes.len(), |last| last + 1);
            self.pending = bytes.split_off(end);
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        Ok(Some(String::from_utf8(bytes).unwrap_or_else(|error| decode_mixed(error.as_bytes()))))
    }
}

/// Each line is UTF-8 if it can be, since Python and the libraries under it may write different encodings.
fn decode_mixed(bytes: &[u8]) -> String {
    let lines = || bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    let mut sample = Vec::new();
    for line in lines().filter(|line| str::from_utf8(line).is_err()) {
        sample.extend(line);
        if sample.len() > GUESSED_BYTES {
            break;
        }
    }
    let encoding = guess_encoding(&sample);
    let decode = |line| match str::from_utf8(line) {
        Ok(text) => text.into(),
        Err(_) => encoding.decode_without_bom_handling(line).0,
    };
    lines().map(decode).collect()
}
