//! How the values that a model is given follow from those in the image files.

use trainlint_analysis::run::{Event, Fact};

use super::facts::{Facts, shown_number};

/// What becomes of black and of white in an 8-bit image, on average over its channels.
#[derive(Clone, Copy)]
pub(crate) struct Scaling {
    pub black: f64,
    pub white: f64,
}

impl Scaling {
    /// Of an `input` event, if every step from the file is known.
    pub fn of(input: &Event) -> Option<Self> {
        let stored = (input.text("stored")? == "uint8").then_some(Self { black: 0.0, white: 255.0 });
        input.list("changes").iter().try_fold(stored?, Self::after)
    }

    fn after(self, change: &Fact) -> Option<Self> {
        let (factor, offset) = (change.float("factor")?, change.float("offset")?);
        Some(Self { black: self.black * factor + offset, white: self.white * factor + offset })
    }

    pub fn width(self) -> f64 {
        (self.white - self.black).abs()
    }
}

impl std::fmt::Display for Scaling {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} to {}", shown_number(self.black), shown_number(self.white))
    }
}
