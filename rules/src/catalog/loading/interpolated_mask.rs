use trainlint_analysis::frameworks::torch::{Dtype, Link, LossKind, OpKind, Operation, Role, names};
use trainlint_analysis::python::semantic::{Call, Expr, Update};
use trainlint_analysis::python::syntax::{BinaryOp, CompareOp, ExprKind};

use super::binary_mask::{is_binary, is_number};
use super::resampling::{self, Damage};
use super::two_classes;
use crate::engine::code::{Context, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Rule, Severity};

pub(crate) static RULE: Rule = rule!("interpolated-mask", Warning)
    .on_code(&[&triggers::CLASS_IDS], check)
    .blaming(DAMAGED_HERE)
    .on_run(super::spoilt_targets::check);

const DAMAGED_HERE: &str = "the values change here";

const FOR_TWO_CLASSES: &str =
    "This divides the mask by 255, which is right if it holds 0 and 255, and erases it if it holds 0 and 1";

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let casts = cx.file.exprs().filter(|expr| casts_to_ids(*expr));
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
                    && damaging.function().is_some_and(|it| it.stmt.exprs().any(casts_to_ids)))
                || feeds_binary_loss(cx, operation)
            {
                continue;
            }
            let mut finding = Finding::new(&RULE, place.location(), damage.message)
                .with_severity(damage.severity)
                .with_related(damaging.location(), DAMAGED_HERE)
                .with_related(ids.location(), "they are used as class ids here");
            if operation.kind == OpKind::ImageToTensor
                && let Some(evidence) = two_classes::evidence(cx.file)
            {
                finding =
                    Finding { message: FOR_TWO_CLASSES.to_owned(), severity: Severity::Info, ..finding };
                findings.push(finding.with_related(evidence.location(), "this suggests two classes"));
                continue;
            }
            findings.push(finding.with_fix(damage.fix));
        }
    }
    cx.demote_dead_code(findings)
}

fn casts_to_ids(expr: Expr) -> bool {
    let Some(call) = expr.as_call() else { return false };
    may_cast(call)
        && call.operation().is_some_and(|it| it.dtype() == Some(Dtype::Int64) && it.kind != OpKind::Create)
}

/// A cheap test of how a call is written, since resolving every call would load every import.
fn may_cast(call: Call) -> bool {
    matches!(call.name(), Some("long" | "LongTensor" | "astype" | "type" | "int64"))
        || call.written_keyword("dtype").is_some()
        || (matches!(call.name(), Some("to" | "array"))
            && call.arg_values().any(|arg| matches!(arg.written_name(), Some("long" | "int64"))))
}

/// The operations in the history of `ids` that change a label map's values.
fn damage_to(ids: Expr<'_>) -> Vec<(Operation<'_>, Damage)> {
    let mut is_named_as_label = ids.assigned_to().is_some_and(is_label_name);
    // Which branch runs often depends on a flag, so one that undoes the scaling speaks for all.
    let is_rescaled = ids.history_has(multiplies_by_255);
    let (mut found, mut is_cast, mut is_rounded) = (Vec::new(), false, false);
    ids.trace(|link| match link {
        _ if multiplies_by_255(link) => true,
        Link::Named(name) => {
            is_named_as_label |= name.has_role(Role::Label);
            true
        }
        Link::Operation(operation) if operation.kind == OpKind::ImageToTensor && is_rescaled => true,
        // A mask of 0 and 255 is meant to be scaled if it is then rounded, or stays a float.
        Link::Operation(operation) if operation.kind == OpKind::ImageToTensor && (is_rounded || !is_cast) => {
            false
        }
        Link::Operation(operation) => {
            is_rounded |= operation.name == "round";
            is_cast |= matches!(operation.dtype(), Some(Dtype::Int32 | Dtype::Int64));
            match resampling::damage(operation) {
                Some(damage) if holds_class_ids(operation, is_named_as_label) => {
                    let may_be_harmless = damage.severity == Severity::Info;
                    found.push((operation, damage));
                    may_be_harmless
                }
                _ => keeps_values(operation),
            }
        }
        Link::Item(_) | Link::Batch(_) | Link::Source(_) => true,
        Link::Update(_) | Link::Arithmetic { .. } => renumbers(link),
    });
    found
}

fn multiplies_by_255(link: Link) -> bool {
    let factor = match link {
        Link::Arithmetic { op: BinaryOp::Mul, other } => Some(other),
        Link::Update(Update::Augment { op: BinaryOp::Mul, value }) => Some(value),
        Link::Operation(Operation { call, name: "mul" | "mul_", .. }) => call.arg_values().last(),
        Link::Update(Update::Method(call)) if call.name() == Some("mul_") => call.arg_values().last(),
        _ => None,
    };
    factor.is_some_and(|factor| is_number(factor, 255))
}

/// `ids - 1` and `ids[ids == 255] = 0` leave blended values as they are, whereas a threshold removes them.
fn renumbers(link: Link) -> bool {
    match link {
        Link::Arithmetic { op, other } | Link::Update(Update::Augment { op, value: other }) => {
            matches!(op, BinaryOp::Add | BinaryOp::Sub) && other.int().is_some()
        }
        Link::Update(Update::Store { index, op: None, .. }) => {
            matches!(index.kind(), ExprKind::Compare { rest, .. } if matches!(**rest, [(CompareOp::Eq, _)]))
        }
        _ => false,
    }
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
        || input.history_has(|link| matches!(link, Link::Named(name) if name.has_role(Role::Label)));
    // A helper that chooses its filter keeps the smooth one for pictures, unless it calls that input a mask.
    let is_harmless_resize =
        || is_binary(input) || (!is_label_name(input) && resampling::has_nearest_twin(operation));
    is_label
        && !input.history_has(shows_other_content)
        && !(operation.kind == OpKind::Resize && is_harmless_resize())
}

fn is_label_name(expr: Expr) -> bool {
    expr.written_name().is_some_and(|name| Role::Label.is_suggested_by(name))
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

/// Predictions, pictures and masks of zeros and ones have no ids to blend, and a palette image keeps its own.
fn shows_other_content(link: Link) -> bool {
    match link {
        Link::Named(name) => {
            name.has_role(Role::Prediction) || name.written_name().is_some_and(names::is_picture)
        }
        Link::Operation(step) => {
            matches!(step.kind, OpKind::Compare | OpKind::Sigmoid | OpKind::Softmax | OpKind::Affine)
                || step.name == "one_hot"
                || matches!(link.image_mode(), Some("1" | "P" | "RGB"))
        }
        _ => link.is_comparison() || link.source().and_then(Expr::as_call).is_some_and(Call::runs_model),
    }
}
