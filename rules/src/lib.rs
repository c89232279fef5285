//! What is wrong with the user's files: the rules, the crashes that they lead to, and the mask checks.
//!
//! Rules are written against the `engine`, which knows none of them. The `catalog` lists them, and `check`
//! runs them.

pub mod annotations;
mod catalog;
mod check;
pub mod crashes;
mod engine;
pub mod preflight;
mod reference;
pub mod settings;
pub mod spelling;
pub mod suppress;
pub mod wording;

pub use crate::catalog::{all_rules, rule_named};
pub use crate::check::{bases_of, check_file, inherited_by, type_definition, unreadable};
pub use crate::engine::cause::Cause;
pub use crate::engine::finding::{Edit, Finding, Fix, Related, Severity};
pub use crate::engine::rule::{Lang, Rule};
pub use crate::engine::{fix, masks};
