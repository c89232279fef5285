//! What names and values mean, across functions, classes and the project's own files.
//!
//! Nothing is worked out ahead of time. A rule holds a handle such as [`Expr`] and asks it questions, and
//! imports are loaded when an answer needs them. A handle also carries the call through which its function
//! was entered, so a parameter leads to that call's argument.

mod aliases;
mod argparse;
mod attribute;
mod binder;
mod call;
mod class;
mod constant;
mod container;
mod effects;
mod function;
mod guards;
mod imports;
mod lambda;
mod memo;
mod node;
mod origin;
mod origins;
mod program;
mod references;
mod usage;

pub use self::binder::Parameter;
pub use self::call::{Argument, Call};
pub use self::class::Class;
pub use self::constant::{Constant, Value};
pub use self::function::Function;
pub use self::imports::LibraryName;
pub(crate) use self::memo::Memo;
pub use self::node::{Expr, Stmt};
pub use self::origin::{Origin, Update};
pub use self::origins::Origins;
pub use self::program::{File, Program};
pub use self::usage::UnusedParam;
