//! How the values that a model is given follow from those in the image files.

use trainlint_analysis::run::{Event, Fact};
use trainlint_analysis::source::Location;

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

/// Where one of the `changes` is to be edited: at its number, which a list of transforms may hold, or at its step.
pub(crate) fn place_of(change: &Fact) -> Option<&Location> {
    change.place("factor").or(change.place("place"))
}
