use trainlint_analysis::frameworks::torch::{OpKind, names};
use trainlint_analysis::python::semantic::{Call, Expr, Origin};
use trainlint_analysis::python::syntax::StmtKind;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Edit, Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("discarded-to-device", Warning).on_code(&[&triggers::MOVE], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let report = |call: Call<'p>| {
        let is_bare = call.expr.parent().is_none() && matches!(call.expr.stmt().kind(), StmtKind::Expr(_));
        let tensor =
            call.receiver().filter(|it| is_bare && (it.as_name().is_some() || it.self_class().is_some()))?;
        // With no later use it may be a notebook's display, a warm-up or a timing.
        let is_used = tensor.later_uses().next().is_some() || tensor.self_class().is_some();
        let evidence = tensor_evidence(tensor).filter(|_| is_used)?;
        let message = format!(
            "A tensor's `.{}()` returns a copy, which is thrown away: {} stays as it was",
            call.name()?,
            edits::quote(tensor)
        );
        let assign = Edit::before(call.expr.stmt().location(), format!("{} = ", tensor.text()));
        let fix = Fix::new("Assign the result", tensor.is_local(), [assign]);
        Some(
            Finding::new(&RULE, call.expr.location(), message)
                .with_related(evidence.location(), "this shows that it is a tensor")
                .with_fix(fix),
        )
    };
    cx.file.calls_named("to").chain(cx.file.calls_named("cuda")).filter_map(report).collect()
}

/// Modules, and the batches of graph and text libraries, move in place. So a tensor needs proof.
fn tensor_evidence(value: Expr<'_>) -> Option<Expr<'_>> {
    let uses_member = |used: Expr| {
        used.parent().is_some_and(|outer| {
            outer.as_attribute().is_some()
                && outer.parent().and_then(Expr::as_call).is_none_or(|call| call.operation().is_none())
                && outer.written_name() != Some("shape")
        })
    };
    let is_object = value
        .written_name()
        .is_some_and(|name| names::is_model(name) && !names::has_word(name, &["input", "output", "out"]))
        || value.later_uses().any(|used| {
            uses_member(used)
                || used.parent().and_then(Expr::as_call).is_some_and(|call| call.callee() == used)
        });
    let has_inplace_batches =
        ["torch_geometric", "dgl", "transformers"].iter().any(|package| value.file.imports(package));
    let values = value.values();
    let made = values.present().map(|origin| match origin {
        Origin::Part { whole, target, position: Some(_) } if is_batch(whole) && !has_inplace_batches => {
            Some(target)
        }
        _ => origin.as_call().filter(|call| makes_tensor(*call)).map(|call| call.expr),
    });
    let is_from_batch = values.all(|origin| {
        let whole = origin.as_expr().and_then(Expr::as_subscript).and_then(|(whole, _)| whole.written_name());
        whole.is_some_and(|name| name.ends_with("batch"))
    });
    // A model's later arguments may be other modules, but a batch holds none.
    let as_input = |used: &Expr| {
        used.parent().and_then(Expr::as_call).is_some_and(|call| {
            let mut inputs =
                (0..if is_from_batch { call.args().len() } else { 1 }).map(|at| call.positional(at));
            inputs.any(|input| input == Some(*used)) && call.runs_model()
                || call.losses().iter().any(|loss| loss.target() == Some(*used))
        })
    };
    let is_unknown = (is_from_batch
        || values.all(|origin| matches!(origin, Origin::Param(..) | Origin::Part { .. })))
        && !has_inplace_batches
        && !values
            .iter()
            .any(|it| matches!(it, Origin::Part { whole, position: None, .. } if collates_itself(*whole)));
    let proof = made.collect::<Option<Vec<_>>>().and_then(|all| all.first().copied());
    proof.or_else(|| value.later_uses().find(|used| is_unknown && as_input(used))).filter(|_| !is_object)
}

fn is_batch(whole: Expr) -> bool {
    !whole.loaders().is_empty()
        || whole.written_name().is_some_and(|name| names::is_batch_source(name) || name == "batch")
}

/// Whether the loader's batches are made by something other than PyTorch, and so may be any object.
fn collates_itself(iterated: Expr) -> bool {
    let is_foreign = |call: Call| match call.as_loader() {
        Some(loader) => loader.option("collate_fn").given().is_some_and(|collate| {
            collate.values().present().any(|it| it.as_library().is_none_or(|name| name.package() != "torch"))
        }),
        None => call.library_name().is_some_and(|name| name.leaf().ends_with("Loader")),
    };
    let unwrapped =
        std::iter::successors(Some(iterated), |it| it.values().only()?.as_call()?.iterated().pop());
    unwrapped.take(4).flat_map(Expr::values).filter_map(Origin::as_call).any(is_foreign)
}

fn makes_tensor(call: Call) -> bool {
    call.operation().is_some_and(|operation| match operation.library {
        Some(name) => {
            name.framework().is_some()
                && !operation.is_layer()
                && !matches!(operation.kind, OpKind::Math | OpKind::Weighted | OpKind::Describe)
        }
        None => {
            matches!(operation.kind, OpKind::Reshape)
                || operation.name == "long"
                || (matches!(operation.kind, OpKind::Convert | OpKind::Math)
                    && operation.input.and_then(|it| it.values().only()?.as_call()).is_some_and(|earlier| {
                        earlier != call && earlier.expr.id < call.expr.id && makes_tensor(earlier)
                    }))
        }
    })
}
