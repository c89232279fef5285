//! The bounds on evaluation.

use std::fmt;

/// Each is far above what a real config needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Expressions evaluated and items made, in a file and its bases together.
    Steps,
    /// Nested expressions, blocks and calls.
    Recursion,
    /// Nested containers.
    Depth,
    /// Values in the result, counting a shared one each time.
    Size,
    /// Base entries that a file reaches.
    Bases,
}

impl Limit {
    /// How much text counts as one value, or as one step.
    pub(crate) const BYTES_PER_VALUE: usize = 32;

    pub const fn amount(self) -> usize {
        match self {
            Self::Steps | Self::Size => 1_000_000,
            Self::Recursion => 400,
            Self::Depth => 100,
            Self::Bases => 256,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self {
            Self::Steps => "evaluation steps",
            Self::Recursion => "nested calls and expressions",
            Self::Depth => "nested lists and dicts",
            Self::Size => "values",
            Self::Bases => "bases",
        };
        write!(formatter, "it passes the limit of {} {unit}", self.amount())
    }
}
