//! All that we know of a library.

pub mod openmmlab;
pub mod stock;
pub mod torch;
