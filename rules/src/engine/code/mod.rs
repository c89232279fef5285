//! What the rules for Python code are written against.

mod context;
pub(crate) mod edits;
pub(crate) mod triggers;

pub(crate) use self::context::Context;
use self::triggers::Trigger;
use crate::Finding;

pub(crate) type Run = fn(&Context) -> Vec<Finding>;

#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub triggers: &'static [&'static Trigger],
    pub run: Run,
}
