use trainlint_analysis::run::Event;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain, shown_shape};
use crate::engine::run::losses::losses;
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("loss-broadcasts", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    let built_in = losses(cx.trace, &["mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss"]);
    built_in.chain(certain(cx.trace, "comparison")).filter_map(|loss| judge(cx, loss)).collect()
}

fn judge(cx: &Context, loss: &Event) -> Option<RunFinding> {
    let (prediction, target) = (loss.fact("prediction"), loss.fact("target"));
    let (given, wanted) = (prediction.ints("shape")?, target.ints("shape")?);
    let (longer, shorter) = if given.len() > wanted.len() { (&given, &wanted) } else { (&wanted, &given) };
    // `(N, 1, ...)` against `(N, ...)` sets the batch against itself.
    let [count @ (2..), 1, rest @ ..] = longer.as_slice() else { return None };
    if shorter.split_first() != Some((count, rest)) {
        return None;
    }
    let message = format!(
        "A prediction of shape {} meets a target of shape {}, so each sample is compared with all {count} targets",
        shown_shape(&given),
        shown_shape(&wanted)
    );
    let finding = cx.report_prediction(&RULE, loss, message, "the prediction is made here");
    Some(finding.because(target.fact("made"), "the target is made here").called_from(&loss.stack))
}
