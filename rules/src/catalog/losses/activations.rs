//! What the rules about a loss's input share: finding the activation, and taking it out.

use trainlint_analysis::frameworks::torch::{Loss, LossKind, OpKind, Operation};
use trainlint_analysis::python::semantic::Expr;

use crate::engine::code::{Context, edits};
use crate::{Edit, Fix};

/// The operation that makes the input of `loss`, if both are of the given kinds.
pub(super) fn fed_by(loss: Loss<'_>, kind: LossKind, activation: OpKind) -> Option<Operation<'_>> {
    let input = loss.input().filter(|_| loss.kind == kind && !loss.is_one_of_several)?;
    Some(input.activation()?.operation).filter(|operation| operation.kind == activation)
}

fn is_in_sequence(activation: Operation) -> bool {
    activation.is_layer() && activation.settings.expr.parent().is_some()
}

/// Gives the loss the activation's own input, which changes what the model learns.
pub(super) fn pass_logits<'p>(activation: Operation<'p>, loss: Loss<'p>) -> Option<Fix> {
    Some(Fix::new(
        format!("Pass the logits, without `{}`", activation.name),
        false,
        bypass(activation, loss)?,
    ))
}

pub(super) fn bypass<'p>(activation: Operation<'p>, loss: Loss<'p>) -> Option<Vec<Edit>> {
    // Taking out one of several would leave the others unreported, and a `dtype` is a cast that the loss may need.
    if loss.input()?.activation()?.is_one_of_several
        || activation.argument("dtype").given().is_some()
        || feeds_other_terms(activation, loss)
    {
        return None;
    }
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

/// Whether the loss's function is handed the probabilities and uses them again, as for a Dice term.
fn feeds_other_terms<'p>(activation: Operation<'p>, loss: Loss<'p>) -> bool {
    let Some(function) = loss.call.expr.function().filter(|it| it.call().is_some()) else { return false };
    let Some(input) = loss.input() else { return false };
    if activation.call.expr.call_stack().any(|it| it.function() == Some(function)) {
        return false;
    }
    let feeding = input.dependencies();
    let holds_them = |name: &Expr<'p>| {
        name.as_name().is_some()
            && name.assigned_value().is_none()
            && name.activation().is_some_and(|found| found.operation.call == activation.call)
    };
    function.stmt.exprs().filter(holds_them).any(|name| !feeding.contains(&name))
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

/// Whether changing the loss would also change other calls, here or in another file, or this call on another
/// kind of input.
pub(super) fn is_shared<'p>(cx: &Context<'p>, loss: Loss<'p>) -> bool {
    let input_kind = |loss: Loss<'p>| Some(loss.input()?.activation()?.operation.kind);
    let settings = loss.settings.expr;
    let mut same = cx.losses().iter().filter(|other| other.settings.expr.is(settings));
    settings.file != cx.file
        || same.any(|other| !other.call.expr.is(loss.call.expr) || input_kind(*other) != input_kind(loss))
        || (loss.is_criterion() && settings.is_shared_with_other_files())
}
