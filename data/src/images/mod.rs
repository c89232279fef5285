//! Counts the values of one mask, as `numpy.array(PIL.Image.open(path))` would hold them.
//! [`Mask::as_read_by`] gives those of OpenCV.

mod bands;
mod bmp;
mod counter;
mod description;
mod grey;
mod jpeg;
mod library;
mod png;
mod png_rows;
mod tiff;

pub use image::ImageFormat;
use std::fmt;
use std::io::{BufRead, BufReader};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

pub use self::bands::{Bands, read_bands};
pub use self::counter::{Channels, Colour};
use self::counter::{Counter, MAX_VALUES};
pub use self::description::{Description, describe};
use self::library::Expansion;
pub use self::library::{Library, Refusal};
use crate::file;

/// Six times the size at which Pillow refuses an image.
const MAX_PIXELS: u64 = 1 << 30;
/// So many pixels are decoded in a second or two, and in 256 MiB.
const MAX_QUICK_PIXELS: u64 = 1 << 26;
/// The most that is unpacked at once: a row of a PNG, a strip of a TIFF, a whole BMP or JPEG.
const MAX_BUFFER_BYTES: usize = 1 << 30;

#[derive(Clone, Debug)]
pub struct Mask {
    pub size: Size,
    /// Each value with its pixels, in order. Empty for a mask of colours.
    pub counts: Vec<(i64, u64)>,
    pub channels: Channels,
    pub lossy: bool,
    /// Grey of 2 or 4 bits, which readers stretch to 0..=255.
    pub stretched: bool,
    expansion: Expansion,
    refusals: Vec<(Library, Refusal)>,
    /// Each colour with its pixels, in order, for a mask of a few colours.
    colours: Option<Vec<(Colour, u64)>>,
    /// That of a PNG.
    palette: Option<Vec<Colour>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u64,
    height: u64,
}

impl Size {
    fn new(width: impl TryInto<u64>, height: impl TryInto<u64>) -> Self {
        Self { width: width.try_into().unwrap_or(u64::MAX), height: height.try_into().unwrap_or(u64::MAX) }
    }

    fn within_limit(self) -> Result<Self, Undecodable> {
        let fits = self.width.saturating_mul(self.height) <= MAX_PIXELS;
        if fits { Ok(self) } else { Err(Undecodable::TooLarge(self)) }
    }

    pub fn width(self) -> u64 {
        self.width
    }

    pub fn height(self) -> u64 {
        self.height
    }

    pub fn is_quick_to_decode(self) -> bool {
        self.width.saturating_mul(self.height) <= MAX_QUICK_PIXELS
    }

    pub fn turned(self) -> Self {
        Self { width: self.height, height: self.width }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Undecodable {
    #[error("{0}")]
    Io(std::io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is not a PNG, JPEG, TIFF or BMP image")]
    UnknownFormat,
    #[error("it is a Git LFS pointer; run `git lfs pull`")]
    LfsPointer,
    #[error("it is truncated")]
    Truncated,
    #[error("it is corrupt: {0}")]
    Corrupt(String),
    #[error("this kind of image is not supported: {0}")]
    Unsupported(String),
    #[error("its size of {0} is past the limit")]
    TooLarge(Size),
    #[error("{0}")]
    TooManyBytes(std::io::Error),
    #[error("it holds more than the limit of {MAX_VALUES} different values")]
    TooManyValues,
}

/// The kinds of [`Undecodable`] that have a remedy each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Damaged,
    Inaccessible,
    LfsPointer,
    Unsupported,
    NoImage,
    TooLarge,
    TooManyValues,
}

impl Undecodable {
    pub fn obstacle(&self) -> Obstacle {
        match self {
            Self::Empty | Self::Truncated | Self::Corrupt(_) => Obstacle::Damaged,
            Self::Io(_) => Obstacle::Inaccessible,
            Self::LfsPointer => Obstacle::LfsPointer,
            Self::Unsupported(_) => Obstacle::Unsupported,
            Self::UnknownFormat => Obstacle::NoImage,
            Self::TooLarge(_) | Self::TooManyBytes(_) => Obstacle::TooLarge,
            Self::TooManyValues => Obstacle::TooManyValues,
        }
    }

    /// Decoders read from memory, so their I/O errors are about the data.
    fn from_stream(error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Corrupt(error.to_string()),
        }
    }
}

pub fn read_mask(path: &Path) -> Result<Mask, Undecodable> {
    decode(file::read(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::FileTooLarge => Undecodable::TooManyBytes(error),
        _ => Undecodable::Io(error),
    })?)
}

fn decode(bytes: Vec<u8>) -> Result<Mask, Undecodable> {
    let decode = match format_of(&bytes) {
        Some(ImageFormat::Png) => png::decode,
        Some(ImageFormat::Jpeg) => jpeg::decode,
        Some(ImageFormat::Tiff) => tiff::decode,
        Some(ImageFormat::Bmp) => bmp::decode,
        Some(other) => return Err(Undecodable::Unsupported(format!("{other:?}").to_uppercase())),
        None => return Err(unrecognised(&bytes)),
    };
    catching(|| decode(bytes))
}

fn unrecognised(bytes: &[u8]) -> Undecodable {
    match bytes {
        [] => Undecodable::Empty,
        _ if bytes.starts_with(file::LFS_POINTER_START) => Undecodable::LfsPointer,
        _ => Undecodable::UnknownFormat,
    }
}

fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    let is_big_tiff = bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+");
    if is_big_tiff { Some(ImageFormat::Tiff) } else { image::guess_format(bytes).ok() }
}

/// A decoder's panic costs one file, not the scan.
fn catching<T>(decode: impl FnOnce() -> Result<T, Undecodable>) -> Result<T, Undecodable> {
    let gave_up = |_| Err(Undecodable::Corrupt("the decoder gave up".to_owned()));
    panic::catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(gave_up)
}

/// What an image's header says.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub size: Size,
    /// Its EXIF orientation swaps the width and the height.
    pub sideways: bool,
}

pub fn read_header(path: &Path) -> Option<Header> {
    let mut file = BufReader::new(file::open(path).ok()?);
    if format_of(file.fill_buf().ok()?) == Some(ImageFormat::Jpeg) {
        return catching(|| jpeg::header_and_channels(file)).ok().map(|(header, _)| header);
    }
    let size = imagesize::reader_size(file).ok()?;
    Some(Header { size: Size::new(size.width, size.height), sideways: false })
}

#[cfg(test)]
mod tests;
