use trainlint_analysis::run::Event;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, shown_number};
use crate::engine::run::losses::{losses, overlaps, target_steps};
use crate::engine::run::{Context, RunFinding};
use crate::wording::listed;

pub(crate) static RULE: Rule = rule!("labels-scaled-away", Warning).on_run(check);

/// A mask that is meant to be divided by 255 has brighter pixels than this.
const DARK: i64 = 64;
const CLASSIFYING: &[&str] =
    &["cross_entropy", "nll_loss", "binary_cross_entropy", "binary_cross_entropy_with_logits"];

fn check(cx: &Context) -> Vec<RunFinding> {
    losses(cx.trace, CLASSIFYING).chain(overlaps(cx.trace)).filter_map(|loss| judge(cx, loss)).collect()
}

fn judge(cx: &Context, loss: &Event) -> Option<RunFinding> {
    let target = loss.fact("target");
    let scaling = target_steps(loss)
        .filter(|step| step.text("operation") == Some("div") && step.float("detail") == Some(255.0))
        .last()?;
    let stored = target.fact("stored");
    let (brightest, high) = (stored.int("high")?, target.float("high")?);
    // A threshold may have wiped them out too, but so may a class that no sample has.
    let is_wiped_out = high == 0.0 && (1..DARK).contains(&brightest);
    let is_faint = high > 0.0 && high < DARK as f64 / 255.0 && brightest > 0;
    if !stored.is("occur") || !(is_wiped_out || is_faint) {
        return None;
    }
    let ids = stored.ints("members").filter(|ids| !ids.is_empty())?;
    let result = if is_wiped_out { "0".to_owned() } else { format!("at most {}", shown_number(high)) };
    let message =
        format!("The masks hold {}, and after this division by 255 every target is {result}", listed(ids));
    let finding = cx.report_at(&RULE, loss.stage, scaling.place("place"), message);
    let finding = finding.because(target.fact("read"), "the masks are read here");
    Some(finding.with_place(loss.place("place").or(loss.stack.first()), "they are the targets of this loss"))
}
