use std::io::Cursor;

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{
    ByteOrder, CompressionMethod, PhotometricInterpretation, PlanarConfiguration, SampleFormat, Tag,
};
use tiff::{ColorType, TiffError};

use super::{Counter, Expansion, Library, MAX_BUFFER_BYTES, Mask, Refusal, Size, Undecodable};

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

pub(super) fn decode(mut bytes: Vec<u8>) -> Result<Mask, Undecodable> {
    let mut tiff = open(&bytes)?;
    let photometric = tiff.find_tag_unsigned::<u16>(Tag::PhotometricInterpretation)?;
    let bits = tiff.find_tag_unsigned_vec::<u8>(Tag::BitsPerSample)?.and_then(|bits| bits.first().copied());
    let is_palette = photometric == Some(PhotometricInterpretation::RGBPalette.to_u16());
    let is_inverted = photometric == Some(PhotometricInterpretation::WhiteIsZero.to_u16());
    // The decoder refuses palettes, and inverts wide samples that Pillow leaves alone.
    if is_palette || (is_inverted && bits > Some(8)) {
        let directory = tiff.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
        let order = tiff.byte_order();
        relabel_as_grey(&mut bytes, directory, order).ok_or(Undecodable::Truncated)?;
    }
    count(open(&bytes)?, is_palette)
}

fn open(bytes: &[u8]) -> Result<Tiff<'_>, TiffError> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_BUFFER_BYTES;
    limits.intermediate_buffer_size = MAX_BUFFER_BYTES;
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

/// Rewrites the photometric interpretation in the `directory`, so that samples come out as they are stored.
fn relabel_as_grey(bytes: &mut [u8], directory: usize, order: ByteOrder) -> Option<()> {
    let encode = if order == ByteOrder::BigEndian { u16::to_be_bytes } else { u16::to_le_bytes };
    let is_big_tiff = bytes.get(2..4)? == encode(43);
    let (count_bytes, entry_bytes, value_at) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let mut entries = bytes.get_mut(directory + count_bytes..)?.chunks_exact_mut(entry_bytes);
    let entry = entries.find(|entry| entry[..2] == encode(Tag::PhotometricInterpretation.to_u16()))?;
    entry[2..4].copy_from_slice(&encode(tiff::tags::Type::SHORT.to_u16()));
    entry[value_at..][..2].copy_from_slice(&encode(PhotometricInterpretation::BlackIsZero.to_u16()));
    Some(())
}

fn count(mut tiff: Tiff, is_palette: bool) -> Result<Mask, Undecodable> {
    let (width, height) = tiff.dimensions()?;
    let size = Size::new(width, height).within_limit()?;
    let colour = tiff.colortype()?;
    let (bits, channels) = (colour.bit_depth(), u32::from(colour.num_samples()));
    let is_grey = matches!(colour, ColorType::Gray(_)) && !is_palette;
    let mut counter = if is_grey { Counter::for_grey(bits) } else { Counter::new(channels as usize) };

    let is_planar =
        tiff.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(PlanarConfiguration::Planar.to_u16());
    let planes =
        if is_planar { tiff.find_tag_unsigned(Tag::SamplesPerPixel)?.unwrap_or(1).max(1) } else { 1 };
    let chunks = match tiff.get_chunk_type() {
        ChunkType::Strip => tiff.strip_count()?,
        ChunkType::Tile => tiff.tile_count()?,
    } / planes;
    for chunk in 0..chunks {
        if planes > 1 {
            let read = |plane| tiff.read_chunk(plane * chunks + chunk).map(widen);
            let planes = (0..channels).map(read).collect::<Result<Vec<_>, _>>()?;
            let pixels = 0..planes.iter().map(Vec::len).min().unwrap_or_default();
            let woven = pixels.flat_map(|pixel| planes.iter().map(move |plane| plane[pixel]));
            counter.add(&Vec::from_iter(woven), |value| value);
            continue;
        }
        match tiff.read_chunk(chunk)? {
            DecodingResult::U8(samples) if bits == 8 => counter.add_bytes(&samples),
            DecodingResult::U8(rows) if channels == 1 && matches!(bits, 1 | 2 | 4) => {
                let width = tiff.chunk_data_dimensions(chunk).0 as usize;
                for row in rows.chunks((width * usize::from(bits)).div_ceil(8)) {
                    counter.add_packed(row, bits, width);
                }
            }
            DecodingResult::U8(_) => return Err(Undecodable::Unsupported(format!("{colour:?}"))),
            samples => counter.add(&widen(samples), |value| value),
        }
    }
    let compression = tiff.find_tag_unsigned(Tag::Compression)?.and_then(CompressionMethod::from_u16);
    let lossy = matches!(compression, Some(CompressionMethod::JPEG | CompressionMethod::ModernJPEG));
    let expansion = if is_palette { Expansion::Colours } else { Expansion::of_grey(bits) };
    Ok(Mask { lossy, expansion, refusals: refusals(&mut tiff, bits, channels)?, ..counter.finish(size)? })
}

/// Each library knows only some types of pixel.
fn refusals(tiff: &mut Tiff, bits: u8, channels: u32) -> Result<Vec<(Library, Refusal)>, TiffError> {
    let format = tiff.find_tag_unsigned_vec(Tag::SampleFormat)?.and_then(|formats| formats.first().copied());
    let kind = match format.and_then(SampleFormat::from_u16) {
        Some(SampleFormat::Int) => "int",
        Some(SampleFormat::IEEEFP) => "float",
        _ => "uint",
    };
    let in_pillow = match (kind, bits) {
        ("uint", ..=16) => true,
        _ if channels > 1 => false,
        ("uint", 32) => tiff.byte_order() == ByteOrder::LittleEndian,
        ("int", ..=32) | ("float", 32) => true,
        _ => false,
    };
    let in_opencv = matches!((kind, bits), ("uint", ..=16) | ("int", ..=32) | ("float", 32 | 64));
    let name =
        if channels > 1 { format!("{channels} channels of {kind}{bits}") } else { format!("{kind}{bits}") };
    let verdicts = [(Library::Pillow, in_pillow), (Library::OpenCv, in_opencv)];
    let refusing = verdicts.into_iter().filter(|(_, is_known)| !is_known);
    Ok(refusing.map(|(library, _)| (library, Refusal::PixelType(name.clone()))).collect())
}

fn widen(samples: DecodingResult) -> Vec<i64> {
    fn each<T>(samples: Vec<T>, value: impl Fn(T) -> i64) -> Vec<i64> {
        samples.into_iter().map(value).collect()
    }
    // As `Tensor.long()` does it on x86.
    let truncate = |value: f64| if value.is_finite() { value as i64 } else { i64::MIN };
    match samples {
        DecodingResult::U8(samples) => each(samples, i64::from),
        // Pillow reads signed bytes as unsigned.
        DecodingResult::I8(samples) => each(samples, |value| value.cast_unsigned().into()),
        DecodingResult::U16(samples) => each(samples, i64::from),
        DecodingResult::I16(samples) => each(samples, i64::from),
        // Pillow's only integers of 32 bits are signed.
        DecodingResult::U32(samples) => each(samples, |value| value.cast_signed().into()),
        DecodingResult::I32(samples) => each(samples, i64::from),
        DecodingResult::U64(samples) => each(samples, u64::cast_signed),
        DecodingResult::I64(samples) => samples,
        DecodingResult::F16(samples) => each(samples, |value| truncate(value.into())),
        DecodingResult::F32(samples) => each(samples, |value| truncate(value.into())),
        DecodingResult::F64(samples) => each(samples, truncate),
    }
}

impl From<TiffError> for Undecodable {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => Self::from_stream(&error),
            TiffError::UnsupportedError(error) => Self::Unsupported(error.to_string()),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
