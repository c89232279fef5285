//! What a resolved config means to mmsegmentation, mmdetection and their kin.
//!
//! A [`Setup`] reads a config's loaders, datasets and heads. It takes each class from the project if that
//! registers one, and otherwise from the recorded facts of the published releases.

mod facts;
mod node;
mod project;
mod setup;

pub use self::facts::{
    DatasetFacts, Features, Framework, HeadTrial, LossTrial, ReleaseFacts, SingleImageTrial,
};
pub use self::node::{Fact, Node};
pub use self::project::{Definition, OwnClass, Project};
pub use self::setup::{ClassCount, DataLoader, Dataset, Setup, Split};
