//! Where the libraries that load masks differ. Tests hold all of it to recordings of them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Channels, Mask};

/// Twice `PIL.Image.MAX_IMAGE_PIXELS`, past which `Image.open` raises.
const PILLOW_MAX_PIXELS: u64 = 178_956_970;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    /// `numpy.array(PIL.Image.open(path))`
    Pillow,
    /// `cv2.imread(path, cv2.IMREAD_UNCHANGED)`
    OpenCv,
}

/// What OpenCV makes of the values that Pillow gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Expansion {
    #[default]
    None,
    /// Each value is an index into these greys.
    Greys(Vec<u8>),
    /// Each value is an index into a palette, and becomes three or four channels.
    Colours,
}

impl Expansion {
    pub(super) fn of_grey(bits: u8) -> Self {
        if bits == 1 { Self::Greys(vec![0, 255]) } else { Self::None }
    }
}

/// Why a library does not load a file, although all its pixels are there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Refusal {
    #[error("it has more than {PILLOW_MAX_PIXELS} pixels")]
    TooManyPixels,
    #[error("its `{0}` chunk has a wrong checksum")]
    BadChecksum(String),
    #[error("its `{0}` chunk unpacks to more than 1 MiB")]
    LargeChunk(String),
    #[error("its pixels are {0}")]
    PixelType(String),
}

impl Mask {
    pub fn refusal(&self, library: Library) -> Option<Refusal> {
        if library == Library::Pillow && self.size.width * self.size.height > PILLOW_MAX_PIXELS {
            return Some(Refusal::TooManyPixels);
        }
        self.refusals.iter().find(|(by, _)| *by == library).map(|(_, refusal)| refusal.clone())
    }

    /// The mask with the values and channels that `library` gives it.
    pub fn as_read_by(&self, library: Library) -> Cow<'_, Self> {
        match (library, &self.expansion) {
            (Library::Pillow, _) | (_, Expansion::None) => Cow::Borrowed(self),
            (Library::OpenCv, Expansion::Colours) => {
                Cow::Owned(Self { channels: Channels::Palette, ..self.clone() })
            }
            (Library::OpenCv, Expansion::Greys(greys)) => {
                let mut counts = BTreeMap::new();
                for &(index, pixels) in &self.counts {
                    let grey = greys.get(index as usize).copied().unwrap_or_default();
                    *counts.entry(i64::from(grey)).or_default() += pixels;
                }
                Cow::Owned(Self { counts: Vec::from_iter(counts), ..self.clone() })
            }
        }
    }
}
