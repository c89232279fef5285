use trainlint_analysis::frameworks::torch::{CutKind, Objective};

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Rule};

pub(crate) static RULE: Rule = rule!("host-copy-in-loss", Info).on_code(&[&triggers::OBJECTIVE], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let report = |&objective: &Objective<'p>| {
        // A copy that only yields indices or figures for a log does not reach the loss's numbers.
        let gradient = objective.expr.gradient();
        let copy = gradient.host_copy.filter(|copy| gradient.may_be_live() && copy.copies_from_gpu())?;
        let is_made_once =
            copy.expr.call_stack().any(|it| it.function().is_some_and(|it| it.name() == "__init__"));
        let place = cx.in_loss_code(copy.expr, objective).filter(|_| !is_made_once)?;
        let cuts_gradient = cx.cuts().iter().any(|(other, cut)| {
            cut.kind == CutKind::NumPy && (other.expr == objective.expr || cut.at.is(copy.expr))
        });
        let message = format!(
            "{} makes each step wait for the GPU, and is where an earlier CUDA fault would surface",
            edits::quote(copy.expr)
        );
        (!cuts_gradient).then(|| {
            Finding::new(&RULE, place.location(), message).with_related(copy.expr.location(), "the copy")
        })
    };
    cx.objectives().iter().filter_map(report).collect()
}
