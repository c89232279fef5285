use trainlint_analysis::frameworks::openmmlab::{DataLoader, Node};

use super::{lowered, message, severity};
use crate::engine::config::{Context, Mistake};

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    cx.setup.loaders().filter_map(|loader| mistake(cx, &loader)).collect()
}

fn mistake<'c>(cx: &Context<'c>, loader: &DataLoader<'c>) -> Option<Mistake> {
    let workers = loader.workers()?;
    let severity = severity(workers.value, cx.settings.workers)?;
    let lowered = lowered(cx.settings.workers);
    let is_a_worker_count = |other: &Node| other.key() == workers.node.key();
    let patch = if cx.shares_variable_only_with(&workers.node, is_a_worker_count) {
        cx.patch().replace_at_origin(&workers.node, lowered)
    } else {
        cx.patch().replace(&workers.node, lowered)
    };
    let fix = patch.finish(format!("Lower it to {lowered}"));
    let mistake = Mistake::new(message(loader.workers_key(), workers.value)).with_severity(severity);
    Some(mistake.because(&workers.node, "The count is set here").with_fix(fix))
}
