use trainlint_analysis::run::Event;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::losses::{activation, losses, overlaps};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("activation-twice", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    // Where a loss of torch's own repeats the activation too, that has a rule of its own.
    let is_reported = |loss: &Event| {
        let pair = loss.text("name").zip(activation(loss));
        matches!(pair, Some(("cross_entropy", "softmax") | ("binary_cross_entropy_with_logits", "sigmoid")))
    };
    if certain(cx.trace, "loss").any(is_reported) {
        return Vec::new();
    }
    let all = overlaps(cx.trace).chain(losses(cx.trace, &["binary_cross_entropy"]));
    all.filter_map(|loss| judge(cx, loss)).collect()
}

fn judge(cx: &Context, loss: &Event) -> Option<RunFinding> {
    let prediction = loss.fact("prediction");
    let first = prediction.list("first").iter().find_map(|mark| mark.locations().next())?;
    let name = activation(loss)?;
    let message = format!("This applies a {name} to scores that have already been through one");
    let finding = cx.report_at(&RULE, loss.stage, prediction.place("place"), message);
    Some(finding.with_related(first.clone(), format!("the first {name}")))
}
