//! What the user's files mean. This crate knows no rule, and never runs the code that it reads.

pub mod config;
pub mod frameworks;
pub mod python;
pub mod run;
pub mod source;
mod words;
pub mod workspace;

pub use text_size::{TextRange, TextSize};
