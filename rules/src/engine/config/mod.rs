//! What the rules for OpenMMLab configs are written against.

mod context;
mod patch;
mod report;

pub(crate) use self::context::Context;
pub(crate) use self::patch::{Literal, Patch};
pub(crate) use self::report::{Mistakes, Report, listed};

pub(crate) type Check = fn(&Context) -> Vec<Report>;
