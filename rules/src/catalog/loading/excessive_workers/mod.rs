mod code;
mod config;

use crate::engine::code::triggers;
use crate::engine::rule::rule;
use crate::engine::settings::WorkerLimits;
use crate::{Rule, Severity};

pub(crate) static RULE: Rule =
    rule!("excessive-workers", Warning).on_code(&[&triggers::LOADER], code::check).on_config(config::check);

const GPUS_IN_A_NODE: i64 = 8;

/// The level of a loader with `workers` for each GPU, if it deserves a finding.
fn severity(workers: i64, limits: WorkerLimits) -> Option<Severity> {
    if workers > limits.warn_above.into() {
        Some(Severity::Warning)
    } else if workers >= limits.info_from.into() && workers > 0 {
        Some(Severity::Info)
    } else {
        None
    }
}

fn message(option: &str, workers: i64) -> String {
    let total = workers.saturating_mul(GPUS_IN_A_NODE);
    format!(
        "`{option}` is {workers} for each GPU, which is {total} loader processes on an {GPUS_IN_A_NODE}-GPU node"
    )
}

/// What the fix lowers the count to: 8, unless the project's limits would report that too.
fn lowered(limits: WorkerLimits) -> i64 {
    limits.warn_above.min(limits.info_from.saturating_sub(1)).clamp(1, 8).into()
}
