use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::{ImageDecoder, ImageError};

use super::{Counter, Expansion, MAX_BUFFER_BYTES, Mask, Size, Undecodable};

const FILE_HEADER_BYTES: usize = 14;
const CORE_HEADER_BYTES: usize = 12;
const PIXELS_OFFSET_AT: usize = 10;
const COLOURS_USED_AT: usize = 46;

pub(super) fn decode(bytes: Vec<u8>) -> Result<Mask, Undecodable> {
    let (indexed, expansion) = with_identity_palette(&bytes).unzip();
    let is_indexed = indexed.is_some();
    let decoder = BmpDecoder::new(Cursor::new(indexed.unwrap_or(bytes)))?;
    let (width, height) = decoder.dimensions();
    let size = Size::new(width, height).within_limit()?;
    if decoder.total_bytes() > MAX_BUFFER_BYTES as u64 {
        return Err(Undecodable::TooLarge(size));
    }
    let mut channels = usize::from(decoder.color_type().channel_count());
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut samples)?;
    if is_indexed {
        samples = samples.into_iter().step_by(channels).collect();
        channels = 1;
    }
    let mut counter = Counter::new(channels);
    counter.add_bytes(&samples);
    Ok(Mask { expansion: expansion.unwrap_or_default(), ..counter.finish(size)? })
}

/// From the start of a file. Pillow drops a palette that maps each index to its own grey, or to black and white.
pub(super) fn size_and_mode(start: &[u8]) -> Result<(Size, &'static str), Undecodable> {
    let decoder = BmpDecoder::new(Cursor::new(start))?;
    let (width, height) = decoder.dimensions();
    let mode = match with_identity_palette(start) {
        Some((_, Expansion::Greys(greys))) if greys == [0, 255] => "1",
        Some((_, Expansion::Greys(greys)))
            if greys.len() > 2
                && greys.iter().copied().zip(0..=u8::MAX).all(|(grey, index)| grey == index) =>
        {
            "L"
        }
        Some(_) => "P",
        None if decoder.color_type().has_alpha() => "RGBA",
        None => "RGB",
    };
    Ok((Size::new(width, height), mode))
}

/// The same image, with a full palette in which each index is its own grey; `None` if it has no palette.
/// The decoder can return indices itself, but only for uncompressed images of 8 bits.
fn with_identity_palette(bytes: &[u8]) -> Option<(Vec<u8>, Expansion)> {
    let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let info_bytes = number(FILE_HEADER_BYTES)?;
    let (bits_at, entry_bytes) = if info_bytes == CORE_HEADER_BYTES { (24, 3) } else { (28, 4) };
    let bits = *bytes.get(bits_at).filter(|bits| (1..=8).contains(*bits))?;

    let mut image = bytes.get(..FILE_HEADER_BYTES.checked_add(info_bytes)?)?.to_vec();
    if info_bytes != CORE_HEADER_BYTES {
        image.get_mut(COLOURS_USED_AT..COLOURS_USED_AT + 4)?.fill(0);
    }
    image.extend((0..=u8::MAX >> (8 - bits)).flat_map(|index| std::iter::repeat_n(index, entry_bytes)));
    let pixels_offset = (image.len() as u32).to_le_bytes();
    image[PIXELS_OFFSET_AT..FILE_HEADER_BYTES].copy_from_slice(&pixels_offset);
    image.extend(bytes.get(number(PIXELS_OFFSET_AT)?..)?);

    let palette = bytes.get(FILE_HEADER_BYTES + info_bytes..number(PIXELS_OFFSET_AT)?).unwrap_or_default();
    let entries = || palette.chunks_exact(entry_bytes).take(1 << bits);
    // Only in this format does OpenCV keep a palette of greys to one channel.
    let is_grey = entries().all(|colour| colour[0] == colour[1] && colour[1] == colour[2]);
    Some((
        image,
        if is_grey {
            Expansion::Greys(entries().map(|colour| colour[0]).collect())
        } else {
            Expansion::Colours
        },
    ))
}

impl From<ImageError> for Undecodable {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => Self::from_stream(&error),
            ImageError::Unsupported(error) => Self::Unsupported(error.to_string()),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
