use trainlint_analysis::run::{Event, Stage};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("endless-epoch", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    let message = "The loop counts epochs, but with `InfiniteSampler` the first one never ends";
    let report = |event: &Event| {
        let finding = cx.report_at(&RULE, Stage::Training, event.place("loop"), message);
        finding.because(event.fact("sampler"), "the sampler")
    };
    certain(cx.trace, "endless-epoch").map(report).collect()
}
