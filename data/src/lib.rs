//! What data files hold. This crate knows no config and no rule.

pub mod file;
pub mod images;
