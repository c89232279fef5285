use trainlint_analysis::frameworks::torch::{Dtype, Framework, Link, Loss, LossKind, OpKind, Operation};
use trainlint_analysis::python::semantic::{Call, Expr};
use trainlint_analysis::python::syntax::ExprKind;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("float-class-target", Warning).on_code(&[&triggers::LOSS], check);

fn check(cx: &Context) -> Vec<Finding> {
    cx.judge_losses(|loss| {
        let takes_ids =
            matches!(loss.kind, LossKind::CrossEntropy | LossKind::Nll) && !loss.is_one_of_several;
        let target = loss.target().filter(|_| takes_ids && loss.framework == Framework::Torch)?;
        let (dtype, made) = target.dtype()?;
        let given = match dtype {
            Dtype::Int32 => "int32",
            Dtype::Float if cannot_be_probabilities(loss, target) => "float",
            _ => return None,
        };
        let message = format!("`{}` needs class ids as int64, but its target is {given}", loss.name);
        let finding = Finding::new(&RULE, loss.call.expr.location(), message);
        Some(
            finding
                .with_related(made.call.expr.location(), format!("it becomes {given} here"))
                .with_fix(fix(target, dtype, made)),
        )
    })
}

/// A float target is legal as class probabilities, which need a class axis and exclude `ignore_index`.
fn cannot_be_probabilities<'p>(loss: Loss<'p>, target: Expr<'p>) -> bool {
    let ignores = loss.option("ignore_index").given().and_then(Expr::int).is_some_and(|value| value >= 0);
    let mut is_flat = false;
    target.trace(|link| match link {
        Link::Operation(operation) => {
            is_flat |= makes_flat_ids(operation);
            matches!(operation.kind, OpKind::Convert | OpKind::Wrap | OpKind::Detach)
        }
        other => matches!(other, Link::Named(_) | Link::Batch(_)),
    });
    ignores || (is_flat && !loss.input().is_some_and(may_be_one_sample)) || loss.kind == LossKind::Nll
}

/// The scores of a single sample are flat too, and then a flat target of probabilities is legal.
fn may_be_one_sample(scores: Expr) -> bool {
    scores.history_has(|link| match link {
        Link::Item(index) => !index.walk().any(|part| matches!(part.kind(), ExprKind::Slice { .. })),
        Link::Operation(step) if is_given_vector(step.call) => true,
        Link::Operation(step) => {
            let drops_axis = step.name == "squeeze" || matches!(step.kind, OpKind::Mean | OpKind::Sum);
            (drops_axis && step.call.arg_values().all(|axis| axis.int().is_none_or(|it| it == 0)))
                || (step.kind == OpKind::Reshape && makes_flat_ids(step))
        }
        Link::Source(made) => made.as_call().is_some_and(is_given_vector),
        _ => false,
    })
}

/// A call such as `model(torch.randn(4))`.
fn is_given_vector(call: Call) -> bool {
    let made = call.positional(0).and_then(|input| input.values().only()?.as_call()?.operation());
    made.is_some_and(|it| it.kind == OpKind::Create && it.call.positional(1).is_none())
        && made.and_then(|it| it.call.positional(0)?.int()).is_some()
}

fn makes_flat_ids(operation: Operation) -> bool {
    let is_scalar = |expr: Expr| {
        expr.value().is_some()
            || expr
                .operation()
                .is_some_and(|it| it.name == "len" || (it.name == "size" && it.call.args().len() == 1))
    };
    let is_axis = |expr: Expr| {
        is_scalar(expr)
            || expr.as_subscript().is_some_and(|(_, index)| !matches!(index.kind(), ExprKind::Slice { .. }))
    };
    let written = (0..).map_while(|position| operation.call.positional(position)).collect::<Vec<_>>();
    match (operation.kind, operation.name, written.as_slice()) {
        (OpKind::Index, ..) | (_, "randint", _) | (_, "flatten" | "ravel", []) => true,
        (_, "view" | "reshape", [length]) => length.int() == Some(-1),
        (OpKind::Create, "zeros" | "ones", [length]) => is_axis(*length),
        (OpKind::Wrap, _, [data]) => data.items().is_some_and(|items| {
            items.iter().all(|item| {
                item.int().is_some()
                    || matches!(item.kind(), ExprKind::Float(number) if number.fract() == 0.0)
            })
        }),
        _ => false,
    }
}

fn fix<'p>(target: Expr<'p>, dtype: Dtype, made: Operation<'p>) -> Option<Fix> {
    let is_direct_cast = made.call.expr == target && made.library.is_none() && made.call.args().is_empty();
    let edits = if is_direct_cast {
        vec![edits::rename_attribute(made.call.callee(), "long")?]
    } else {
        edits::append_method(target, ".long()")
    };
    // After `ToTensor`, the ids have been scaled to 0..1 and would all become 0.
    let is_scaled =
        target.history_has(|link| matches!(link, Link::Operation(it) if it.kind == OpKind::ImageToTensor));
    if is_scaled {
        return None;
    }
    // Fractions would be lost, and another caller of the function may pass class probabilities.
    let is_safe = dtype == Dtype::Int32 && made.call.expr.function() == target.function();
    Some(Fix::new("Convert the target with `.long()`", is_safe, edits))
}
