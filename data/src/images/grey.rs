//! The colours of a mask, and the greys that Pillow's `convert("L")` makes of them.

use std::collections::BTreeMap;

use super::{Channels, Colour, Expansion, Mask};

impl Mask {
    /// Each colour with its pixels, in order, if it is a mask of at most 256 colours.
    pub fn colours(&self) -> Option<&[(Colour, u64)]> {
        self.colours.as_deref()
    }

    /// The colour of each value, if it is a PNG with a palette.
    pub fn palette(&self) -> Option<&[Colour]> {
        self.palette.as_deref()
    }

    /// Each grey with its pixels, in order, if they can be told.
    pub fn greys(&self) -> Option<Vec<(i64, u64)>> {
        let mut greys = BTreeMap::new();
        if let Channels::Colours(..) = self.channels {
            for &(colour, pixels) in self.colours()? {
                *greys.entry(luma(colour)?).or_default() += pixels;
            }
        }
        for &(value, pixels) in &self.counts {
            let grey = match &self.expansion {
                Expansion::None => luma([value; 3])?,
                Expansion::Greys(table) => i64::from(*table.get(value as usize)?),
                Expansion::Colours => luma(*self.palette()?.get(value as usize)?)?,
            };
            *greys.entry(grey).or_default() += pixels;
        }
        Some(Vec::from_iter(greys))
    }
}

/// ITU-R 601, in the fixed-point arithmetic that Pillow rounds with. `None` for samples of more than 8 bits.
fn luma(colour @ [red, green, blue]: Colour) -> Option<i64> {
    let is_of_bytes = colour.iter().all(|sample| (0..=255).contains(sample));
    is_of_bytes.then(|| (red * 19_595 + green * 38_470 + blue * 7_471 + 0x8000) >> 16)
}
