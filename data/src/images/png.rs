use std::io::{BufRead, BufReader, Cursor};

use flate2::bufread::ZlibDecoder;
use png::{ColorType, Decoder, DecodingError};

use super::png_rows::Rows;
use super::{Counter, MAX_BUFFER_BYTES, Mask, Size, Undecodable};

/// The first column, the step between columns, the first row and the step between rows of each pass.
const ADAM7: &[[u32; 4]] =
    &[[0, 8, 0, 8], [4, 8, 0, 8], [0, 4, 4, 8], [2, 4, 0, 4], [0, 2, 2, 4], [1, 2, 0, 2], [0, 1, 1, 2]];
const ONE_PASS: &[[u32; 4]] = &[[0, 1, 0, 1]];

const SIGNATURE_BYTES: usize = 8;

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
        Ok(_) | Err(Undecodable::Truncated) => counter.finish(size),
        Err(error) => Err(error),
    }
}

/// The contents of the `IDAT` chunks, as far as the file goes.
fn image_data(file: &[u8]) -> Vec<u8> {
    let (mut data, mut rest) = (Vec::new(), &file[SIGNATURE_BYTES..]);
    while let Some((&[a, b, c, d, ref kind @ ..], after)) = rest.split_first_chunk::<8>() {
        let (contents, after) = after.split_at(after.len().min(u32::from_be_bytes([a, b, c, d]) as usize));
        if kind == b"IDAT" {
            data.extend(contents);
        }
        // Like Pillow, this passes over the chunk's CRC.
        rest = after.get(4..).unwrap_or_default();
    }
    data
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
