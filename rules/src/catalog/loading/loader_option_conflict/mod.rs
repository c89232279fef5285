mod code;
mod config;

use crate::Rule;
use crate::engine::code::triggers;
use crate::engine::rule::rule;

pub(crate) static RULE: Rule = rule!("loader-option-conflict", Error)
    .on_code(&[&triggers::LOADER], code::check)
    .on_config(config::check);

const SHUFFLE_WITH_SAMPLER: &str =
    "`shuffle=True` cannot be combined with a `sampler`, which decides the order itself";

fn needs_workers(option: &str) -> String {
    format!("`{option}` needs worker processes, but this loader has 0 workers")
}
