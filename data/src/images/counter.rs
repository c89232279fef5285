//! A histogram that is fed one row at a time.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Mask, Size, Undecodable};

/// Every value of 16 bits fits.
pub(super) const MAX_VALUES: usize = 1 << 16;

/// More colours than a palette can hold are a photograph's, and are not counted.
const MAX_COUNTED_COLOURS: usize = 256;

pub type Colour = [i64; 3];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Channels {
    One,
    /// So many channels, which apart from alpha are equal in every pixel.
    Equal(usize),
    /// So many channels, with the first few colours that are not grey.
    Colours(usize, BTreeSet<Colour>),
    /// Indices, which the library replaces by their colours. The counts are those of the indices.
    Palette,
}

impl Channels {
    pub const MAX_COLOURS: usize = 4;
}

pub(super) struct Counter {
    channels: usize,
    /// Neighbouring pixels go to different tables, so that their additions do not wait for each other.
    bytes: [[u64; 256]; 4],
    others: FxHashMap<i64, u64>,
    colours: BTreeSet<Colour>,
    /// The pixels of each colour that is not grey.
    colour_counts: FxHashMap<Colour, u64>,
    /// What each value is multiplied by.
    stretch: i64,
}

impl Counter {
    pub(super) fn new(channels: usize) -> Self {
        let (others, colours, colour_counts) = Default::default();
        Self { channels: channels.max(1), bytes: [[0; 256]; 4], others, colours, colour_counts, stretch: 1 }
    }

    /// Pillow stretches grey of 2 and 4 bits to 0..=255, but reads grey of 1 bit as booleans.
    pub(super) fn for_grey(bits: u8) -> Self {
        let stretch = if matches!(bits, 2 | 4) { 255 / ((1 << bits) - 1) } else { 1 };
        Self { stretch, ..Self::new(1) }
    }

    pub(super) fn add_bytes(&mut self, samples: &[u8]) {
        if self.channels > 1 {
            return self.add(samples, i64::from);
        }
        // Masks are mostly long runs, and one comparison passes over 16 pixels of a run.
        let (blocks, rest) = samples.as_chunks::<16>();
        let (mut run, mut length) = ([0; 16], 0);
        for block in blocks {
            if *block == run {
                length += 16;
                continue;
            }
            self.bytes[0][usize::from(run[0])] += length;
            (run, length) = ([block[15]; 16], 0);
            for (index, &value) in block.iter().enumerate() {
                self.bytes[index % 4][usize::from(value)] += 1;
            }
        }
        self.bytes[0][usize::from(run[0])] += length;
        for &value in rest {
            self.bytes[0][usize::from(value)] += 1;
        }
    }

    /// Adds a row of `width` samples of fewer than 8 `bits`, the first in the highest bits.
    pub(super) fn add_packed(&mut self, row: &[u8], bits: u8, width: usize) {
        let per_byte = usize::from(8 / bits);
        let runs = row[..(width / per_byte).min(row.len())].chunk_by(|a, b| a == b);
        let whole = runs.map(|run| (run[0], per_byte, run.len() as u64));
        let last = row.get(width / per_byte).map(|&byte| (byte, width % per_byte, 1));
        for (byte, samples, repeats) in whole.chain(last) {
            for index in 0..samples as u8 {
                self.bytes[0][usize::from((byte << (index * bits)) >> (8 - bits))] += repeats;
            }
        }
    }

    /// Adds whole pixels, whose channels are interleaved.
    pub(super) fn add<T: Copy + PartialEq>(&mut self, samples: &[T], value: impl Fn(T) -> i64) {
        if self.channels == 1 {
            for run in samples.chunk_by(|a, b| a == b) {
                self.add_value(value(run[0]), run.len() as u64);
            }
            return;
        }
        for pixel in samples.chunks_exact(self.channels) {
            match *pixel {
                [red, green, blue, ..] if red != green || green != blue => {
                    if self.colours.len() < Channels::MAX_COLOURS {
                        self.colours.insert([red, green, blue].map(&value));
                    }
                    if self.colour_counts.len() <= MAX_COUNTED_COLOURS {
                        *self.colour_counts.entry([red, green, blue].map(&value)).or_default() += 1;
                    }
                }
                _ => self.add_value(value(pixel[0]), 1),
            }
        }
    }

    fn add_value(&mut self, value: i64, pixels: u64) {
        if let Ok(byte) = u8::try_from(value) {
            self.bytes[0][usize::from(byte)] += pixels;
        } else if self.others.len() <= MAX_VALUES {
            *self.others.entry(value).or_default() += pixels;
        }
    }

    pub(super) fn finish(self, size: Size) -> Result<Mask, Undecodable> {
        let mut counts = BTreeMap::from_iter(self.others);
        let bytes = (0..256).map(|value| (value, self.bytes.iter().map(|table| table[value]).sum()));
        let seen = bytes.filter(|&(_, pixels)| pixels > 0);
        counts.extend(seen.map(|(value, pixels)| (value as i64 * self.stretch, pixels)));
        let mut colours = BTreeMap::from_iter(self.colour_counts);
        let channels = if self.colours.is_empty() {
            if self.channels == 1 { Channels::One } else { Channels::Equal(self.channels) }
        } else {
            colours.extend(std::mem::take(&mut counts).into_iter().map(|(grey, pixels)| ([grey; 3], pixels)));
            Channels::Colours(self.channels, self.colours)
        };
        if counts.len() > MAX_VALUES {
            return Err(Undecodable::TooManyValues);
        }
        Ok(Mask {
            size,
            counts: Vec::from_iter(counts),
            channels,
            lossy: false,
            stretched: self.stretch > 1,
            expansion: Default::default(),
            refusals: Vec::new(),
            colours: (1..=MAX_COUNTED_COLOURS).contains(&colours.len()).then(|| Vec::from_iter(colours)),
            palette: None,
        })
    }
}
