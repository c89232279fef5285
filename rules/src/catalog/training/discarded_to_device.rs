use trainlint_analysis::frameworks::torch::{Dtype, OpKind, Role, names};
use trainlint_analysis::python::semantic::{Call, Expr, Origin};
use trainlint_analysis::python::syntax::StmtKind;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Edit, Finding, Fix, Rule, Severity};

pub(crate) static RULE: Rule = rule!("discarded-to-device", Warning).on_code(&[&triggers::MOVE], check);

fn check(cx: &Context) -> Vec<Finding> {
    cx.demote_dead_code(cx.file.calls_named("to").chain(cx.file.calls_named("cuda")).filter_map(judge))
}

fn judge(call: Call) -> Option<Finding> {
    let tensor = call.receiver()?;
    let is_attribute = tensor.self_class().is_some();
    if !is_discarded(call) || (tensor.as_name().is_none() && !is_attribute) {
        return None;
    }
    // With no later use it may be a notebook's display, a warm-up or a timing.
    if (tensor.later_uses().next().is_none() && !is_attribute) || is_used_as_object(tensor) {
        return None;
    }
    let evidence = tensor_evidence(tensor)?;
    let mut message = format!(
        "A tensor's `.{}()` returns a copy, which is thrown away: {} stays as it was",
        call.name()?,
        edits::quote(tensor)
    );
    let model = unmoved_model(call, tensor);
    if model.is_some() {
        message += ", and so does its model";
    }
    let finding = Finding::new(&RULE, call.expr.location(), message)
        .with_related(evidence.location(), "this shows that it is a tensor");
    Some(match model {
        // All of it runs on the CPU, and moving the tensor alone would make it crash.
        Some(model) => {
            finding.with_severity(Severity::Info).with_related(model.location(), "this is never moved")
        }
        None => finding.with_fix(fix(call, tensor)),
    })
}

fn is_discarded(call: Call) -> bool {
    call.expr.parent().is_none() && matches!(call.expr.stmt().kind(), StmtKind::Expr(_))
}

/// The construction of a model that is run on the tensor, where nothing else is sent to a device.
fn unmoved_model<'p>(discarded: Call<'p>, tensor: Expr<'p>) -> Option<Expr<'p>> {
    let is_in_scope = |expr: Expr<'p>| expr.file == tensor.file && expr.function() == tensor.function();
    let takes_effect = |call: Call<'p>| {
        let is_move = matches!(call.name(), Some("to" | "cuda" | "DataParallel"))
            || call.written_keyword("device").is_some();
        is_move && !(is_discarded(call) && call.receiver().and_then(tensor_evidence).is_some())
    };
    let is_cast =
        discarded.operation().is_some_and(|it| it.dtype().is_some_and(|dtype| dtype != Dtype::Other));
    if is_cast || tensor.file.calls().filter(|call| is_in_scope(call.expr)).any(takes_effect) {
        return None;
    }
    tensor.later_uses().find_map(|used| {
        let made = used.parent()?.as_call()?.callee().origins().only()?.as_call()?;
        // A class builds its layers on the CPU, whereas a function may have moved what it returns.
        let is_class = made.name()?.starts_with(char::is_uppercase);
        let stays = is_class && is_in_scope(made.expr) && !made.passes(|arg| arg.has_role(Role::Device));
        if stays { Some(made.expr) } else { None }
    })
}

fn fix<'p>(call: Call<'p>, tensor: Expr<'p>) -> Option<Fix> {
    // The copy of a tensor that is trained is no leaf, so an optimizer would refuse it.
    let is_trained =
        |made: Call| made.is_library("torch", "Parameter") || made.keyword("requires_grad").given().is_some();
    // Assigning to a name of an outer scope would make it local, and unbound.
    let is_outer_name = tensor.as_name().is_some() && !tensor.is_local();
    if is_outer_name || tensor.initial_values().into_iter().filter_map(Origin::as_call).any(is_trained) {
        return None;
    }
    let assign = Edit::before(call.expr.stmt().location(), format!("{} = ", tensor.text()));
    Some(Fix::new("Assign the result", false, [assign]))
}

/// Whether it is called, or has a member read that a tensor would not have.
fn is_used_as_object(value: Expr) -> bool {
    value.later_uses().any(|used| {
        let Some(outer) = used.parent() else { return false };
        match outer.as_attribute() {
            Some((_, "shape")) => false,
            Some(_) => outer.parent().and_then(Expr::as_call).is_none_or(|call| call.operation().is_none()),
            None => outer.as_call().is_some_and(|call| call.callee() == used),
        }
    })
}

/// Modules, and the batches of graph and text libraries, move in place. So a tensor needs proof.
fn tensor_evidence(value: Expr<'_>) -> Option<Expr<'_>> {
    let has_inplace_batches =
        ["torch_geometric", "dgl", "transformers"].iter().any(|package| value.file.imports(package));
    let values = value.values();
    let made = values.present().map(|origin| match origin {
        Origin::Part { whole, target, position: Some(_) } if is_batch(whole) && !has_inplace_batches => {
            Some(target)
        }
        _ => origin.as_call().filter(|call| makes_tensor(*call)).map(|call| call.expr),
    });
    if let Some(proof) = made.collect::<Option<Vec<_>>>().and_then(|all| all.first().copied()) {
        return Some(proof);
    }
    let is_model =
        value.has_role(Role::Model) && !value.written_name().is_some_and(names::is_input_or_output);
    let is_own_object = |origin: &Origin| matches!(origin, Origin::Part { whole, position: None, .. } if collates_itself(*whole));
    if is_model || has_inplace_batches || values.iter().any(is_own_object) {
        return None;
    }
    let is_from_batch = values.all(|origin| {
        let whole = origin.as_expr().and_then(Expr::as_subscript).and_then(|(whole, _)| whole.written_name());
        whole.is_some_and(names::is_one_batch)
    });
    if !is_from_batch && !values.all(|origin| matches!(origin, Origin::Param(..) | Origin::Part { .. })) {
        return None;
    }
    value.later_uses().find(|&used| {
        let Some(call) = used.parent().and_then(Expr::as_call) else { return false };
        // A model's later arguments may be other modules, but a batch holds none.
        let is_input = call.positional(0) == Some(used) || (is_from_batch && call.callee() != used);
        (is_input && call.runs_model()) || call.losses().iter().any(|loss| loss.target() == Some(used))
    })
}

fn is_batch(whole: Expr) -> bool {
    !whole.loaders().is_empty()
        || whole.has_role(Role::Loader)
        || whole.written_name().is_some_and(names::is_one_batch)
}

/// Whether the loader's batches are made by something other than PyTorch, and so may be any object.
fn collates_itself(iterated: Expr) -> bool {
    let is_foreign = |call: Call| match call.as_loader() {
        Some(loader) => loader.option("collate_fn").given().is_some_and(|collate| {
            collate.values().present().any(|it| it.as_library().is_none_or(|name| name.package() != "torch"))
        }),
        None => call.library_name().is_some_and(|name| name.leaf().ends_with("Loader")),
    };
    iterated.iterated_calls().into_iter().any(is_foreign)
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
