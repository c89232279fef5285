use trainlint_analysis::frameworks::torch::{Cut, CutKind, Objective};

use super::to_torch;
use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Rule};

pub(crate) static RULE: Rule = rule!("numpy-in-loss", Warning).on_code(&[&triggers::OBJECTIVE], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let through_numpy = cx.cuts().iter().filter(|(_, cut)| cut.kind == CutKind::NumPy);
    let report = |&(objective, cut): &(Objective<'p>, Cut<'p>)| {
        let place = cx.in_loss_code(cut.at, objective).filter(|_| cut.is_of_tensor(objective))?;
        let message = format!(
            "{} goes through NumPy on its way into the loss, so its gradient is cut",
            edits::quote(cut.operand)
        );
        let finding = Finding::new(&RULE, place.location(), message)
            .with_related(cut.at.location(), "the conversion")
            .with_related(objective.expr.location(), "the result is part of this loss");
        Some(finding.with_fix(to_torch::rewrite(objective, cut).filter(|_| place == cut.at)))
    };
    cx.demote_dead_code(through_numpy.filter_map(report))
}
