//! What data files hold. This crate knows no config and no rule.

pub mod annotations;
pub mod arrays;
pub mod checkpoints;
pub mod file;
pub mod images;
pub mod tables;
pub mod xml;
