//! Proof that a mask holds only zeros and ones, between which a resize can invent no id.

use trainlint_analysis::frameworks::torch::{Link, OpKind};
use trainlint_analysis::python::semantic::{Call, Expr, Origin, Update, Value};
use trainlint_analysis::python::syntax::{BinaryOp, CompareOp, ExprKind};

/// Whether every branch of its history ends in a proof.
pub(super) fn is_binary(mask: Expr) -> bool {
    let (mut verdicts, mut has_ones) = (Vec::new(), false);
    mask.trace(|link| {
        let verdict = match link {
            Link::Arithmetic { op, other } | Link::Update(Update::Augment { op, value: other }) => {
                Some(matches!(op, BinaryOp::Div | BinaryOp::FloorDiv) && is_number(other, 255))
            }
            Link::Update(Update::Store { index, op: None, value: Some(value) }) if is_bit(value) => {
                has_ones |= is_number(value, 1);
                if is_number(value, 1) && selects_foreground(index) { Some(true) } else { None }
            }
            Link::Update(_) => Some(false),
            Link::Operation(step) if step.kind == OpKind::Create => {
                let colours: Vec<_> = drawn_after(step.call.expr).collect();
                let is_blank = step.name.contains("zeros") || step.name == "new";
                Some(is_blank && (has_ones || !colours.is_empty()) && colours.into_iter().all(is_bit))
            }
            Link::Operation(step) => match step.kind {
                OpKind::Math | OpKind::Replace | OpKind::Sum | OpKind::Index | OpKind::Pad => Some(false),
                _ => None,
            },
            Link::Source(Origin::Part { whole, .. }) => Some(whole.as_call().is_some_and(makes_bits)),
            Link::Source(origin) => Some(origin.as_call().is_some_and(makes_bits)),
            Link::Named(_) | Link::Item(_) | Link::Batch(_) => None,
        };
        verdicts.extend(verdict);
        verdict.is_none()
    });
    !verdicts.is_empty() && !verdicts.contains(&false)
}

pub(super) fn is_number(expr: Expr, number: u8) -> bool {
    [Some(Value::Int(number.into())), Some(Value::Float(number.into()))].contains(&expr.value())
}

fn is_bit(value: Expr) -> bool {
    value.items().unwrap_or_else(|| vec![value]).into_iter().all(|it| is_number(it, 0) || is_number(it, 1))
}

/// The index of `mask[mask > 0]`, `mask[mask != 0]` or `mask[mask == 255]`.
fn selects_foreground(index: Expr) -> bool {
    let ExprKind::Compare { left, rest } = index.kind() else { return false };
    let indexed = index.parent().and_then(Expr::as_subscript);
    indexed.is_some_and(|(mask, _)| mask.is_written_like(index.at(*left)))
        && match **rest {
            // A bound among the class ids spares those below it.
            [(CompareOp::Greater | CompareOp::GreaterEq, bound)] => {
                !matches!(index.at(bound).int(), Some(2..100))
            }
            [(CompareOp::NotEq, bound)] => is_number(index.at(bound), 0),
            [(CompareOp::Eq, bound)] => is_number(index.at(bound), 255),
            _ => false,
        }
}

fn makes_bits(call: Call) -> bool {
    let is_two_level =
        |kind: Expr| kind.walk().filter_map(Expr::written_name).any(|it| it.starts_with("THRESH_BINARY"));
    call.name() == Some("annToMask")
        || (call.is_library("cv2", "threshold")
            && call.argument_named("maxval").given().is_some_and(is_bit)
            && call.argument_named("type").given().is_some_and(is_two_level))
}

/// The colours with which OpenCV or Pillow draws in the rest of the block that makes this canvas.
fn drawn_after(canvas: Expr<'_>) -> impl Iterator<Item = Expr<'_>> {
    let made = canvas.stmt();
    let later = made.block().iter().filter(move |&&id| id > made.id).flat_map(move |&id| made.at(id).calls());
    let draws = |call: &Call| {
        let shapes = [
            "polygon",
            "fillPoly",
            "fillConvexPoly",
            "drawContours",
            "circle",
            "rectangle",
            "line",
            "polylines",
            "ellipse",
        ];
        call.name().is_some_and(|name| shapes.contains(&name))
    };
    later.filter(draws).filter_map(|call| {
        let colour = call.argument_named("fill").given().or(call.argument_named("color").given());
        // OpenCV's overloads of `ellipse` take it in different places, so the call stands for an unknown colour.
        colour.or(call.library_name().map(|_| call.expr))
    })
}
