//! What values mean in training code: tensors, losses, gradients, labels, loaders and optimizers.
//!
//! What a library's function does is stated once, in `library`. What an author's choice of name suggests
//! is stated once, in `names`.

mod activation;
mod data;
mod dtype;
mod gradient;
mod history;
mod library;
mod loader;
mod loss;
mod mode;
mod model;
pub mod names;
mod objective;
mod operation;
mod step;
mod void;

pub use self::activation::Activation;
pub use self::dtype::Dtype;
pub use self::gradient::{Cut, CutKind, Gradient, ValueType};
pub use self::history::Link;
pub(crate) use self::library::is_known_package;
pub use self::library::{Framework, LossKind, OpKind, torch_equivalent};
pub use self::loader::DataLoader;
pub use self::loss::Loss;
pub use self::mode::GradMode;
pub(crate) use self::model::{same_model, wrapped_model};
pub use self::objective::Objective;
pub use self::operation::Operation;
pub use self::step::Backward;
pub use self::void::{Fill, TargetHistory, is_void};

#[doc(hidden)]
pub use self::{DataLoader as Loader, ValueType as Form};
