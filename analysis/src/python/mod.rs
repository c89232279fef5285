//! Python source: its syntax, and what its names and values mean.
//!
//! Each layer builds on the one before: [`syntax`] parses a file, `index` binds its names, and [`semantic`]
//! follows values backwards across functions and files.

mod index;
pub mod semantic;
pub mod syntax;

/// Another path to [`crate::frameworks::torch`].
#[doc(hidden)]
pub use crate::frameworks::torch as training;
