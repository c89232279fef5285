use trainlint_analysis::frameworks::openmmlab::DataLoader;

use super::{lowered, message, severity};
use crate::engine::config::{Context, Report};

pub(super) fn check(cx: &Context) -> Vec<Report> {
    cx.loaders().filter_map(|loader| report(cx, &loader)).collect()
}

fn report<'c>(cx: &Context<'c>, loader: &DataLoader<'c>) -> Option<Report> {
    let workers = loader.workers()?;
    let severity = severity(workers.value, cx.settings.workers)?;
    let lowered = lowered(cx.settings.workers);
    let fix = cx.patch().replace_at_origin(&workers.node, lowered).finish(format!("Lower it to {lowered}"));
    let report = Report::new(message(loader.workers_key(), workers.value)).with_severity(severity);
    Some(report.because(&workers.node, "The count is set here").with_fix(fix))
}
