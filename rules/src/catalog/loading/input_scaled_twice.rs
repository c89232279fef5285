use trainlint_analysis::run::{Event, Stage};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::scaling::{Scaling, place_of};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("input-scaled-twice", Warning).on_run(check);

/// A factor under this is a division by something like 255.
const SHRINKING: f64 = 1.0 / 32.0;

fn check(cx: &Context) -> Vec<RunFinding> {
    certain(cx.trace, "input").filter_map(|input| judge(cx, input)).collect()
}

fn judge(cx: &Context, input: &Event) -> Option<RunFinding> {
    let scaling = Scaling::of(input).filter(|scaling| scaling.width() < SHRINKING)?;
    let mut shrinking = (input.list("changes").iter()).filter(|change| {
        change.float("factor").is_some_and(|factor| factor != 0.0 && factor.abs() < SHRINKING)
    });
    let (first, second) = (shrinking.next()?, shrinking.next()?);
    let message = format!("The images are scaled down twice, so the model sees only values from {scaling}");
    let finding = cx.report_at(&RULE, Stage::Data, place_of(first), message);
    Some(finding.with_place(place_of(second), "they are scaled down again here"))
}
