use trainlint_analysis::run::{Event, Fact};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::Facts;
use crate::engine::run::losses::losses;
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("oversized-head", Warning).on_run(check);

/// A head of this size is one that a pretrained model came with.
const IMAGENET_CLASSES: i64 = 1000;

fn check(cx: &Context) -> Vec<RunFinding> {
    losses(cx.trace, &["cross_entropy", "nll_loss"]).filter_map(|loss| judge(cx, loss)).collect()
}

fn judge(cx: &Context, loss: &Event) -> Option<RunFinding> {
    let (prediction, target) = (loss.fact("prediction"), loss.fact("target"));
    if !target.is("is_pooled")
        || !target.is("is_whole")
        || !target.is("occur")
        || target.text("dtype") != Some("int64")
    {
        return None;
    }
    let outputs = prediction.list("shape").get(1)?;
    let size = outputs.as_int()?;
    let labels = target.list("members").iter().filter_map(Fact::as_int);
    let highest = labels.filter(|&label| Some(label) != loss.int("ignore_index")).max()?;
    // With only one class left, the labels are at fault.
    if highest < 1 || highest + 1 >= size {
        return None;
    }
    let message = format!("The model scores {size} classes, but no training label is above {highest}");
    let finding = cx.report_loss(&RULE, loss, message).placed_at(outputs, "the scores meet the labels here");
    let is_left_over = size == IMAGENET_CLASSES && highest < size / 10;
    // Labels of only 0 and 1 are more often masks that were spoilt.
    let finding = (is_left_over || highest > 1).then_some(finding)?;
    Some(finding.because(prediction.fact("model"), "the model is built here").info_if(!is_left_over))
}
