use trainlint_analysis::python::semantic::{Call, Expr};

use trainlint_analysis::frameworks::torch::{Dtype, Link, LossKind, OpKind, Operation, names};

use super::binary_mask::is_binary;
use super::resampling::{self, Damage};
use crate::engine::code::{Context, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("interpolated-mask", Warning).on_code(&[&triggers::CLASS_IDS], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let casts = cx.file.calls().filter(|call| may_cast(call.expr)).filter_map(|call| call.operation());
    let casts = casts
        .filter(|cast| cast.dtype() == Some(Dtype::Int64) && cast.kind != OpKind::Create)
        .map(|cast| cast.call.expr);
    let targets =
        cx.losses().iter().filter(|loss| loss.kind.takes_class_ids()).filter_map(|loss| loss.target());
    let mut findings = Vec::new();
    for ids in casts.chain(targets) {
        for (operation, damage) in damage_to(ids) {
            let damaging = operation.call.expr;
            let place = damaging.seen_from(cx.file).unwrap_or(ids);
            // Another file that makes the ids itself reports them itself.
            if place.file != cx.file
                || (damaging.file != cx.file
                    && damaging.function().is_some_and(|it| it.stmt.exprs().any(may_cast)))
                || feeds_binary_loss(cx, operation)
            {
                continue;
            }
            let is_shared = damage.changes_filter && !serves_masks_alone(cx, operation);
            let fix = damage.fix.map(|fix| Fix { safe: fix.safe && !is_shared, ..fix });
            let finding = Finding::new(&RULE, place.location(), damage.message)
                .with_related(damaging.location(), "the values change here");
            findings
                .push(finding.with_related(ids.location(), "they are used as class ids here").with_fix(fix));
        }
    }
    findings
}

/// A cheap test of how a call is written, since resolving every call would load every import.
fn may_cast(expr: Expr) -> bool {
    expr.as_call().is_some_and(|call| {
        matches!(call.name(), Some("long" | "LongTensor" | "astype" | "type" | "int64"))
            || call.written_keyword("dtype").is_some()
            || (matches!(call.name(), Some("to" | "array"))
                && call.arg_values().any(|arg| matches!(arg.written_name(), Some("long" | "int64"))))
    })
}

/// The operations in the history of `ids` that change a label map's values.
fn damage_to(ids: Expr<'_>) -> Vec<(Operation<'_>, Damage)> {
    let (mut found, mut is_named_as_label) =
        (Vec::new(), ids.assigned_to().and_then(Expr::written_name).is_some_and(names::is_label));
    let mut is_rounded = false;
    ids.trace(|link| match link {
        Link::Named(name) => {
            is_named_as_label |= name.written_name().is_some_and(names::is_label);
            true
        }
        // Scaling and then rounding is how a mask of 0 and 255 is made binary.
        Link::Operation(operation) if is_rounded && operation.kind == OpKind::ImageToTensor => false,
        Link::Operation(operation) => {
            is_rounded |= operation.name == "round";
            let damage =
                resampling::damage(operation).filter(|_| holds_class_ids(operation, is_named_as_label));
            let goes_on = damage.is_none() && keeps_values(operation);
            found.extend(damage.map(|damage| (operation, damage)));
            goes_on
        }
        Link::Item(_) | Link::Batch(_) | Link::Source(_) => true,
        Link::Update(_) | Link::Arithmetic { .. } => false,
    });
    found
}

fn keeps_values(operation: Operation) -> bool {
    use OpKind::{Convert, Detach, ImageToTensor, Join, Pad, Reshape, Resize, ToNumpy, Wrap};
    matches!(
        operation.kind,
        Convert | Reshape | Join | Pad | Resize | Wrap | Detach | ToNumpy | ImageToTensor
    ) || operation.name == "round"
}

fn holds_class_ids(operation: Operation, is_named_as_label: bool) -> bool {
    let Some(input) = operation.input else { return false };
    if operation.call.keyword("target_transform").given() == Some(input) {
        return true;
    }
    let is_label = is_named_as_label
        || input.history_has(
            |link| matches!(link, Link::Named(name) if name.written_name().is_some_and(names::is_label)),
        );
    // A helper that chooses its filter keeps the smooth one for pictures, unless it calls that input a mask.
    let is_harmless_resize =
        || is_binary(input) || (!is_label_name(input) && resampling::has_nearest_twin(operation));
    is_label
        && !input.history_has(shows_other_content)
        && !(operation.kind == OpKind::Resize && is_harmless_resize())
}

fn is_label_name(expr: Expr) -> bool {
    expr.written_name().is_some_and(names::is_label)
}

/// Whether its result is, as it stands, the target of a binary cross-entropy.
fn feeds_binary_loss<'p>(cx: &Context<'p>, operation: Operation<'p>) -> bool {
    let binary =
        cx.losses().iter().filter(|loss| matches!(loss.kind, LossKind::Bce | LossKind::BceWithLogits));
    let mut found = false;
    for target in binary.filter_map(|loss| loss.target()) {
        target.trace(|link| match link {
            Link::Operation(step) => {
                found |= step.call == operation.call;
                keeps_values(step) && step.dtype() != Some(Dtype::Int64)
            }
            _ => !matches!(link, Link::Update(_) | Link::Arithmetic { .. }),
        });
    }
    found
}

/// Whether no picture can pass through the same resize, which nearest-neighbour would coarsen.
fn serves_masks_alone<'p>(cx: &Context<'p>, resize: Operation<'p>) -> bool {
    let is_on_mask = |call: Expr| {
        let input =
            call.as_call().and_then(|call| call.operation().map_or(call.positional(0), |it| it.input));
        input.is_some_and(|input| input.walk().any(is_label_name))
            || call.assigned_to().is_some_and(is_label_name)
    };
    let (call, layer) = (resize.call.expr.out_of_context(), resize.settings.expr);
    if resize.is_layer() && !call.walk().any(|part| part.is(layer)) {
        let Some(holder) = layer.assigned_to().filter(|holder| holder.file == cx.file) else { return false };
        let mut uses = cx
            .file
            .exprs()
            .filter(|it| it.written_name() == holder.written_name() && it.assigned_value().is_none());
        return uses.all(|used| {
            used.parent().and_then(Expr::as_call).is_some_and(|user| {
                user.keyword("target_transform").given() == Some(used)
                    || (user.callee() == used && is_on_mask(user.expr))
            })
        });
    }
    let Some(function) = call.function().filter(|it| !is_on_mask(call) && !names::is_label(it.name())) else {
        return true;
    };
    let reached = call.in_each_context();
    call.file == cx.file
        && (function.callers().len() <= 1 && reached.len() == 1
            || reached.iter().all(|it| it.call_stack().any(is_on_mask)))
        && function.calls_by_name_in_other_files().is_empty()
}

/// Predictions, pictures and masks of zeros and ones have no ids to blend, and a palette image keeps its own.
fn shows_other_content(link: Link) -> bool {
    let is_picture = |name: &str| {
        names::has_word(name, &["binary", "image", "img", "depth"])
            && !names::has_word(name, &["mask", "label", "path"])
    };
    match link {
        Link::Named(name) => {
            name.written_name().is_some_and(|name| names::is_prediction(name) || is_picture(name))
        }
        Link::Operation(step) => {
            matches!(step.kind, OpKind::Compare | OpKind::Sigmoid | OpKind::Softmax | OpKind::Affine)
                || step.name == "one_hot"
                || matches!(link.image_mode(), Some("1" | "P" | "RGB"))
        }
        _ => link.is_comparison() || link.source().and_then(Expr::as_call).is_some_and(Call::runs_model),
    }
}
