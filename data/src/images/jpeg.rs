use std::io::{BufRead, Cursor, Seek};

use image::metadata::Orientation;
use memchr::memmem;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Counter, Header, MAX_BUFFER_BYTES, Mask, Size, Undecodable};

const START_OF_SCAN: &[u8] = b"\xff\xda";
pub(super) const END_OF_IMAGE: &[u8] = b"\xff\xd9";

pub(super) fn decode(bytes: Vec<u8>) -> Result<Mask, Undecodable> {
    // The decoder would make up the rest of the image. Pillow refuses such a file.
    let last_scan = memmem::rfind(&bytes, START_OF_SCAN);
    if last_scan.is_none_or(|start| memmem::find(&bytes[start..], END_OF_IMAGE).is_none()) {
        return Err(Undecodable::Truncated);
    }
    let (decoder, size) = open(Cursor::new(&bytes), ColorSpace::RGB)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let (mut decoder, channels) =
        if is_grey { (open(Cursor::new(&bytes), ColorSpace::Luma)?.0, 1) } else { (decoder, 3) };
    if decoder.output_buffer_size().is_none_or(|length| length > MAX_BUFFER_BYTES) {
        return Err(Undecodable::TooLarge(size));
    }
    let mut counter = Counter::new(channels);
    counter.add_bytes(&decoder.decode()?);
    Ok(Mask { lossy: true, ..counter.finish(size)? })
}

pub(super) fn header_and_channels(file: impl BufRead + Seek) -> Result<(Header, u8), Undecodable> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};

    let (decoder, size) = open(file, ColorSpace::RGB)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let sideways = matches!(orientation, Some(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
    Ok((Header { size, sideways }, decoder.info().map_or(3, |info| info.components)))
}

fn open<R: BufRead + Seek>(file: R, output: ColorSpace) -> Result<(JpegDecoder<R>, Size), Undecodable> {
    let any = usize::from(u16::MAX);
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(any).set_max_height(any);
    let mut decoder = JpegDecoder::new_with_options(file, options.jpeg_set_out_colorspace(output));
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, Size::new(width, height)))
}

impl From<DecodeErrors> for Undecodable {
    fn from(error: DecodeErrors) -> Self {
        Self::Corrupt(error.to_string().trim().to_owned())
    }
}
