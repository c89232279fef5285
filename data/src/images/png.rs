use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::Crc;
use flate2::bufread::ZlibDecoder;
use png::{ColorType, Decoder, DecodingError};

use super::png_rows::Rows;
use super::{Counter, Expansion, Library, MAX_BUFFER_BYTES, Mask, Refusal, Size, Undecodable};

/// The first column, the step between columns, the first row and the step between rows of each pass.
const ADAM7: &[[u32; 4]] =
    &[[0, 8, 0, 8], [4, 8, 0, 8], [0, 4, 4, 8], [2, 4, 0, 4], [0, 2, 2, 4], [1, 2, 0, 2], [0, 1, 1, 2]];
const ONE_PASS: &[[u32; 4]] = &[[0, 1, 0, 1]];

const SIGNATURE_BYTES: usize = 8;

/// `PngImagePlugin.MAX_TEXT_CHUNK`
const PILLOW_MAX_TEXT_BYTES: u64 = 1 << 20;
/// Keeps a file of nothing but packed text from taking minutes.
const MAX_UNPACKED_CHUNKS: usize = 64;

pub(super) fn decode(bytes: Vec<u8>) -> Result<Mask, Undecodable> {
    let mut decoder = Decoder::new(Cursor::new(&bytes));
    let header = decoder.read_header_info()?;
    let size = Size::new(header.width, header.height).within_limit()?;
    if header.raw_row_length() > MAX_BUFFER_BYTES {
        return Err(Undecodable::TooLarge(size));
    }
    let (colour, bits) = (header.color_type, header.bit_depth as u8);
    let mut counter =
        if colour == ColorType::Grayscale { Counter::for_grey(bits) } else { Counter::new(colour.samples()) };

    let compressed = image_data(&bytes);
    let mut stream = BufReader::with_capacity(1 << 16, ZlibDecoder::new(&*compressed));
    let passes = if header.interlaced { ADAM7 } else { ONE_PASS };
    // The order of pixels does not matter to a count, so the passes are never woven together.
    for (width, height) in pass_sizes(passes, header.width, header.height) {
        let mut rows = Rows::new(header.raw_row_length_from_width(width) - 1, header.bytes_per_pixel());
        for _ in 0..height {
            let row = rows.read(&mut stream).map_err(|error| Undecodable::from_stream(&error))?;
            match (bits, colour) {
                (8, _) => counter.add_bytes(row),
                (16, ColorType::Grayscale) => {
                    counter.add(row.as_chunks().0, |pair| u16::from_be_bytes(pair).into())
                }
                // Pillow keeps only the high byte where there are several channels.
                (16, _) => counter.add(row.as_chunks().0, |[high, _]| high.into()),
                _ => counter.add_packed(row, bits, width as usize),
            }
        }
    }
    // Reading on verifies the checksum. A file that ends just before it has all its pixels.
    match stream.fill_buf().map_err(|error| Undecodable::from_stream(&error)) {
        Ok(_) | Err(Undecodable::Truncated) => {}
        Err(error) => return Err(error),
    }
    let expansion = if colour == ColorType::Indexed { Expansion::Colours } else { Expansion::of_grey(bits) };
    let refusals = Vec::from_iter(pillows_refusal(&bytes).map(|refusal| (Library::Pillow, refusal)));
    let palette = chunks(&bytes).find(|chunk| colour == ColorType::Indexed && chunk.kind == b"PLTE");
    let palette =
        palette.map(|chunk| chunk.contents.as_chunks().0.iter().map(|it| it.map(i64::from)).collect());
    Ok(Mask { expansion, refusals, palette, ..counter.finish(size)? })
}

struct Chunk<'a> {
    kind: &'a [u8],
    contents: &'a [u8],
    checksum: Option<u32>,
}

/// The chunks, as far as the file goes.
fn chunks(file: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = &file[SIGNATURE_BYTES..];
    std::iter::from_fn(move || {
        let (&[a, b, c, d, ref kind @ ..], after) = rest.split_first_chunk::<8>()?;
        let (contents, after) = after.split_at(after.len().min(u32::from_be_bytes([a, b, c, d]) as usize));
        rest = after.get(4..).unwrap_or_default();
        Some(Chunk { kind, contents, checksum: after.first_chunk().copied().map(u32::from_be_bytes) })
    })
}

/// Like Pillow, this passes over the checksums of these chunks.
fn image_data(file: &[u8]) -> Vec<u8> {
    chunks(file)
        .filter(|chunk| chunk.kind == b"IDAT")
        .map(|chunk| chunk.contents)
        .collect::<Vec<_>>()
        .concat()
}

/// Pillow verifies each chunk before the pixels, and limits the text of any.
fn pillows_refusal(file: &[u8]) -> Option<Refusal> {
    let name = |chunk: Chunk| chunk.kind.escape_ascii().to_string();
    let damaged = chunks(file).take_while(|chunk| chunk.kind != b"IDAT").find(|chunk| !chunk.is_intact());
    if let Some(chunk) = damaged {
        return Some(Refusal::BadChecksum(name(chunk)));
    }
    let is_large = |packed: &[u8]| {
        let mut text = ZlibDecoder::new(packed).take(PILLOW_MAX_TEXT_BYTES + 1);
        io::copy(&mut text, &mut io::sink()).is_ok_and(|length| length > PILLOW_MAX_TEXT_BYTES)
    };
    let texts = chunks(file).take_while(|chunk| chunk.kind != b"IEND").filter(|chunk| chunk.kind != b"IDAT");
    texts
        .take(MAX_UNPACKED_CHUNKS)
        .find(|chunk| chunk.packed_text().is_some_and(is_large))
        .map(|chunk| Refusal::LargeChunk(name(chunk)))
}

impl Chunk<'_> {
    fn is_intact(&self) -> bool {
        let mut crc = Crc::new();
        crc.update(self.kind);
        crc.update(self.contents);
        self.checksum == Some(crc.sum())
    }

    /// The compressed part of a text or a colour profile. It follows a keyword and a few more fields.
    fn packed_text(&self) -> Option<&[u8]> {
        let after_keyword = self.contents.splitn(2, |&byte| byte == 0).nth(1)?;
        match (self.kind, after_keyword) {
            (b"zTXt" | b"iCCP", [0, packed @ ..]) => Some(packed),
            (b"iTXt", [1..=255, 0, fields @ ..]) => fields.splitn(3, |&byte| byte == 0).nth(2),
            _ => None,
        }
    }
}

fn pass_sizes(passes: &[[u32; 4]], width: u32, height: u32) -> impl Iterator<Item = (u32, u32)> {
    let size = move |&[column, column_step, row, row_step]: &[u32; 4]| {
        (width.saturating_sub(column).div_ceil(column_step), height.saturating_sub(row).div_ceil(row_step))
    };
    passes.iter().map(size).filter(|&(columns, _)| columns > 0)
}

impl From<DecodingError> for Undecodable {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => Self::from_stream(&error),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
