//! What the rules about a loss's input share: finding the activation, and taking it out.

use trainlint_analysis::frameworks::torch::{Loss, LossKind, OpKind, Operation};
use trainlint_analysis::python::semantic::Expr;

use crate::engine::code::edits;
use crate::{Edit, Fix};

/// The operation that makes the input of `loss`, if both are of the given kinds.
pub(super) fn fed_by(loss: Loss<'_>, kind: LossKind, activation: OpKind) -> Option<Operation<'_>> {
    let input = loss.input().filter(|_| loss.kind == kind && !loss.is_one_of_several)?;
    Some(input.activation()?.operation).filter(|operation| operation.kind == activation)
}

pub(super) fn is_inline<'p>(activation: Operation<'p>, loss: Loss<'p>) -> bool {
    activation.call.expr.ancestors().any(|outer| outer == loss.call.expr) && !is_in_sequence(activation)
}

fn is_in_sequence(activation: Operation) -> bool {
    activation.is_layer() && activation.settings.expr.parent().is_some()
}

/// Gives the loss the activation's own input. Inside a model that changes what inference returns.
pub(super) fn pass_logits<'p>(activation: Operation<'p>, loss: Loss<'p>) -> Option<Fix> {
    let edits = bypass(activation, loss)?;
    Some(Fix::new(
        format!("Pass the logits, without `{}`", activation.name),
        is_inline(activation, loss),
        edits,
    ))
}

pub(super) fn bypass<'p>(activation: Operation<'p>, loss: Loss<'p>) -> Option<Vec<Edit>> {
    // Taking out one of several would leave the others, now unreported.
    loss.input()?.activation().filter(|found| !found.is_one_of_several)?;
    let (applied, layer) = (activation.call.expr, activation.settings.expr);
    if is_in_sequence(activation) {
        let sequence = layer.parent()?.as_call()?;
        let member = sequence.args().iter().find(|arg| layer.at(arg.value).is(layer));
        let removed = member.and_then(|arg| edits::remove_arguments(sequence, &[arg]));
        let is_appended = sequence.name() == Some("append");
        return removed
            .or_else(|| Some(vec![edits::delete_statement(layer.stmt()).filter(|_| is_appended)?]));
    }
    let (logits, input) = (activation.input?, loss.input()?);
    // The probabilities may have other uses, so where the logits are in reach only the loss's argument changes.
    let is_copy = input.as_name().is_some()
        && input.origins().only().and_then(|origin| origin.as_expr()) == Some(applied);
    if is_copy && logits.as_name().is_some() && logits.is_in_reach_of(input) {
        return Some(vec![Edit::replace(input.location(), logits.text())]);
    }
    let is_shared = is_copy && applied.assigned_to().is_some_and(|name: Expr| name.later_uses().count() > 1);
    (!is_shared).then(|| edits::unwrap(applied, logits))
}

/// Turns a loss on probabilities into its twin on logits.
pub(super) fn use_logits_form(loss: Loss) -> Option<Vec<Edit>> {
    let callee = loss.settings.callee();
    if loss.is_criterion() {
        edits::swap_callee(callee, "torch.nn", "BCEWithLogitsLoss")
    } else {
        edits::swap_callee(callee, "torch.nn.functional", "binary_cross_entropy_with_logits")
    }
}

/// Whether other calls, or this one with another kind of input, use the same criterion, so that changing it would change them.
pub(super) fn shares_criterion<'p>(loss: Loss<'p>, all: &[Loss<'p>]) -> bool {
    let input_kind = |loss: Loss<'p>| Some(loss.input()?.activation()?.operation.kind);
    let mut same = all.iter().filter(|other| other.settings.expr.is(loss.settings.expr));
    same.any(|other| !other.call.expr.is(loss.call.expr) || input_kind(*other) != input_kind(loss))
}
