//! Judges the trace of a run.

use trainlint_analysis::run::{Launch, Trace};
use trainlint_analysis::workspace::Reader;

use crate::all_rules;
use crate::engine::run::Context;
pub use crate::engine::run::RunFinding;
use crate::settings::Settings;

pub fn judge(reader: &Reader, launch: &Launch, trace: &Trace, settings: &Settings) -> Vec<RunFinding> {
    let context = Context { launch, trace, reader, settings };
    all_rules().filter_map(|rule| rule.run).flat_map(|check| check(&context)).collect()
}
