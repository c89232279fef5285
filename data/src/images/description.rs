//! What `PIL.Image.open` learns of an image, which is what its header says.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use ::png::{BitDepth, ColorType};
use ::tiff::tags::{PhotometricInterpretation, SampleFormat, Tag};
use memchr::memmem;

use super::{ImageFormat, Size, Undecodable, bmp, catching, format_of, jpeg, read_mask, unrecognised};
use crate::file;

/// Formats that Pillow or a plug-in reads, and that are not recognised here.
const RARE_EXTENSIONS: &str = "blp bw cur dcm dcx dib emf eps fits heic heif icb icns im j2c j2k jp2 jpc jpf jpx jxl \
                               msp pcd pcx pfm psd ras rgb rgba sgi tga vda vst wmf xbm xpm";
const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";
/// More than the header and the palette of any BMP.
const START_BYTES: u64 = 2048;

#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub size: Size,
    /// Pillow's name for the format, such as `PNG`.
    pub format: &'static str,
    /// Pillow's name for the kind of pixel, such as `RGB`.
    pub mode: &'static str,
    /// Its EXIF orientation swaps the width and the height.
    pub sideways: bool,
    /// It opens, but its pixels end early.
    pub is_truncated: bool,
}

impl Description {
    fn new(size: Size, format: &'static str, mode: &'static str) -> Self {
        Self { size, format, mode, sideways: false, is_truncated: false }
    }
}

pub fn describe(path: &Path) -> Result<Description, Undecodable> {
    let mut file = BufReader::new(file::open(path).map_err(Undecodable::Io)?);
    let mut start = Vec::new();
    file.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(Undecodable::Io)?;
    file.seek_relative(-(start.len() as i64)).map_err(Undecodable::Io)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    catching(|| match format_of(&start) {
        Some(ImageFormat::Png) => of_png(path, file),
        Some(ImageFormat::Jpeg) => of_jpeg(path, file),
        Some(ImageFormat::Tiff) => of_tiff(file),
        Some(ImageFormat::Bmp) => {
            let (size, mode) = bmp::size_and_mode(&start)?;
            Ok(Description::new(size, "BMP", mode))
        }
        Some(ImageFormat::WebP) => of_webp(&start),
        Some(other) => Err(Undecodable::Unsupported(format!("{other:?}").to_uppercase())),
        None if RARE_EXTENSIONS.split_whitespace().any(|rare| rare == extension) => {
            Err(Undecodable::Unsupported(extension.to_uppercase()))
        }
        None => Err(unrecognised(&start)),
    })
}

fn of_png(path: &Path, mut file: BufReader<File>) -> Result<Description, Undecodable> {
    let mut decoder = ::png::Decoder::new(&mut file);
    let header = decoder.read_header_info()?;
    let mode = match (header.color_type, header.bit_depth) {
        (ColorType::Grayscale, BitDepth::One) => "1",
        (ColorType::Grayscale, BitDepth::Sixteen) => "I;16",
        (ColorType::Grayscale, _) => "L",
        (ColorType::Indexed, _) => "P",
        (ColorType::Rgb, _) => "RGB",
        (ColorType::GrayscaleAlpha, BitDepth::Eight) => "LA",
        (ColorType::GrayscaleAlpha | ColorType::Rgba, _) => "RGBA",
    };
    let size = Size::new(header.width, header.height);
    // A file that lacks its last chunk may still have all its pixels.
    let is_truncated = !ends_with(&mut file, PNG_END)
        && size.is_quick_to_decode()
        && matches!(read_mask(path), Err(Undecodable::Truncated));
    Ok(Description { is_truncated, ..Description::new(size, "PNG", mode) })
}

fn of_jpeg(path: &Path, mut file: BufReader<File>) -> Result<Description, Undecodable> {
    let (header, channels) = jpeg::header_and_channels(&mut file)?;
    let mode = match channels {
        1 => "L",
        4 => "CMYK",
        _ => "RGB",
    };
    let pixels_start = file.stream_position().map_err(Undecodable::Io)? as usize;
    // Cameras append data to an image, so its end may be anywhere after the header.
    let lacks_end = |bytes: Vec<u8>| {
        bytes.get(pixels_start..).is_some_and(|rest| memmem::find(rest, jpeg::END_OF_IMAGE).is_none())
    };
    let is_truncated = !ends_with(&mut file, jpeg::END_OF_IMAGE) && file::read(path).is_ok_and(lacks_end);
    Ok(Description { sideways: header.sideways, is_truncated, ..Description::new(header.size, "JPEG", mode) })
}

fn of_tiff(file: BufReader<File>) -> Result<Description, Undecodable> {
    use PhotometricInterpretation::{BlackIsZero, CMYK, RGB, RGBPalette, WhiteIsZero, YCbCr};

    let mut tiff = ::tiff::decoder::Decoder::new(file)?;
    let (width, height) = tiff.dimensions()?;
    let mut first = |tag| tiff.find_tag_unsigned_vec::<u16>(tag).map(|all| all?.first().copied());
    let colour = first(Tag::PhotometricInterpretation)?.and_then(PhotometricInterpretation::from_u16);
    let (channels, bits) =
        (first(Tag::SamplesPerPixel)?.unwrap_or(1), first(Tag::BitsPerSample)?.unwrap_or(1));
    let number = first(Tag::SampleFormat)?.and_then(SampleFormat::from_u16).unwrap_or(SampleFormat::Uint);
    let is_grey = matches!(colour, Some(BlackIsZero | WhiteIsZero));
    let mode = match (colour, channels, bits, number) {
        (_, 1, 1, _) if is_grey => "1",
        (_, 1, ..=8, _) if is_grey => "L",
        (_, 1, 16, SampleFormat::Uint) if is_grey => "I;16",
        (_, 1, 16 | 32, SampleFormat::Uint | SampleFormat::Int) if is_grey => "I",
        (_, 1, 32, SampleFormat::IEEEFP) if is_grey => "F",
        (_, 2, 8, _) if is_grey => "LA",
        (Some(RGBPalette), 1, ..=8, _) => "P",
        (Some(RGB | YCbCr), 3, 8, SampleFormat::Uint) => "RGB",
        (Some(RGB), 4, 8, SampleFormat::Uint) if first(Tag::ExtraSamples)? != Some(0) => "RGBA",
        (Some(CMYK), 4, 8, _) => "CMYK",
        _ => return Err(Undecodable::Unsupported(format!("{channels} channels of {bits} bits"))),
    };
    Ok(Description::new(Size::new(width, height), "TIFF", mode))
}

/// The first chunk is lossy, lossless or extended, and each of the last two has a flag for transparency.
fn of_webp(start: &[u8]) -> Result<Description, Undecodable> {
    let size = imagesize::blob_size(start).map_err(|error| Undecodable::Unsupported(error.to_string()))?;
    let flags = match start.get(12..16) {
        Some(b"VP8L") => start.get(24),
        Some(b"VP8X") => start.get(20),
        _ => None,
    };
    let mode = if flags.is_some_and(|flags| flags & 0x10 != 0) { "RGBA" } else { "RGB" };
    Ok(Description::new(Size::new(size.width, size.height), "WEBP", mode))
}

fn ends_with(file: &mut BufReader<File>, end: &[u8]) -> bool {
    file.seek(SeekFrom::End(-(end.len() as i64))).is_ok() && file.fill_buf().is_ok_and(|last| last == end)
}
