mod code;
mod config;

use crate::Rule;
use crate::engine::code::triggers;
use crate::engine::rule::rule;

pub(crate) static RULE: Rule =
    rule!("class-weight-length", Error).on_code(&[&triggers::LOSS], code::check).on_config(config::check);
