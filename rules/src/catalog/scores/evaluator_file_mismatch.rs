use trainlint_analysis::run::{Event, Stage};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("evaluator-file-mismatch", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    certain(cx.trace, "evaluated-file").filter_map(|event| judge(cx, event)).collect()
}

fn judge(cx: &Context, event: &Event) -> Option<RunFinding> {
    let (loaded, scored) = (event.text("loaded")?, event.text("scored")?);
    // Another file may hold the same images, with fuller annotations.
    let is_training_file = event.text("trained") == Some(scored);
    let (evaluator, loader) = (event.text("evaluator_setting")?, event.text("loader_setting")?);
    let message = format!("The evaluator scores against `{evaluator}`, but the images come from `{loader}`");
    let finding =
        cx.report_at(&RULE, Stage::Validation, event.fact("evaluator_setting").locations().last(), message);
    let finding = finding.because(event.fact("evaluator_setting"), "the evaluator's file");
    (loaded != scored && cx.trace.crash.is_none()).then(|| {
        finding.because(event.fact("loader_setting"), "the loader's file").info_if(!is_training_file)
    })
}
