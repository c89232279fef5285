use trainlint_analysis::frameworks::torch::{GradMode, OpKind};
use trainlint_analysis::python::semantic::{Call, Expr, Function};

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("numpy-without-detach", Warning).on_code(&[&triggers::TO_NUMPY], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    if cx.file.imports("megengine") || cx.file.turns_gradients_off() {
        return Vec::new();
    }
    let report = |call: Call<'p>| {
        let converted = call.receiver()?;
        if !call.args().is_empty() || !call.expr.always_tracks_gradients() {
            return None;
        }
        let tensor = before_rounding(converted);
        let is_in_loss =
            call.expr.function().is_some_and(|it| it.computes_loss() && it.name() != "training_step");
        let gradient = tensor.gradient();
        if is_in_loss || cx.cuts().iter().any(|(_, cut)| cut.at.is(call.expr)) {
            return None;
        }
        let backward =
            tensor.feeds_backward().map(|backward| (backward.call.expr, "it is differentiated here"));
        let layer = || {
            gradient.sources.iter().find(|source| gradient.is_surely_live() && is_own_layer(**source, call))
        };
        let (evidence, note) =
            backward.or_else(|| Some((*layer()?, "it comes from this layer, with gradients on")))?;
        let message =
            format!("{} still has its gradient, so `.numpy()` raises an error", edits::quote(converted));
        let fix = fix(cx, call, converted);
        Some(
            Finding::new(&RULE, call.expr.location(), message)
                .with_related(evidence.location(), note)
                .with_fix(fix),
        )
    };
    cx.demote_dead_code(cx.file.calls_named("numpy").filter_map(report))
}

/// A rounded tensor trains nothing, but it is still part of the graph.
fn before_rounding(tensor: Expr<'_>) -> Expr<'_> {
    let mut latest = tensor;
    while let Some(step) = latest.operation().filter(|step| !step.makes_integers()) {
        match step.input {
            Some(input) if step.is_stepwise() => return input,
            Some(input)
                if matches!(step.kind, OpKind::Convert | OpKind::Reshape)
                    && input.file == latest.file
                    && input.id < latest.id =>
            {
                latest = input;
            }
            _ => break,
        }
    }
    tensor
}

fn fix<'p>(cx: &Context<'p>, conversion: Call<'p>, tensor: Expr<'p>) -> Fix {
    let on_device = tensor.as_call().and_then(|copy| copy.method_on("cpu")).unwrap_or(tensor);
    // `.numpy()` refuses a tensor on a GPU too, and `.cpu()` does nothing to one that is not.
    let may_use_gpu = ["cuda", "to"].iter().any(|name| cx.file.calls_named(name).next().is_some());
    let methods = if may_use_gpu && !conversion.copies_from_gpu() { ".detach().cpu()" } else { ".detach()" };
    Fix::new("Detach it first", true, edits::append_method(on_device, methods))
}

/// Whether `output` is of a layer that the class builds, in a method that runs with gradients.
fn is_own_layer<'p>(output: Expr<'p>, conversion: Call<'p>) -> bool {
    let Some(method) = conversion.expr.function() else { return false };
    let Some(class) = method.class() else { return false };
    // A framework calls its own hooks, and a branch of `forward` may be for callers that use `no_grad`.
    let is_plain = class.library_bases().iter().all(|base| base.framework().is_some() || base.is_lightning());
    let is_optional = conversion.expr.stmt().conditions().next().is_some();
    let is_hook = |method: Function| {
        (method.name() == "forward" && is_optional)
            || (class.is_lightning_module() && method.name() != "training_step")
    };
    let callee = output
        .as_call()
        .map(Call::callee)
        .filter(|callee| callee.self_class().is_some() || callee.as_name() == Some("self"));
    let file = class.stmt.file;
    let is_frozen = file.calls_named("requires_grad_").next().is_some()
        || file.stores_to("requires_grad").next().is_some()
        || class.stmt.exprs().any(|expr| expr.written_name() == Some("requires_grad"));
    let is_built_here = callee.is_some_and(|callee| callee.values().all(|layer| layer.is_module()));
    is_plain
        && is_built_here
        && !is_frozen
        && output.grad_mode() == GradMode::On
        && conversion
            .expr
            .in_each_context()
            .iter()
            .all(|it| !it.call_stack().filter_map(Expr::function).any(is_hook))
        && !conversion.expr.may_be_called_without_gradients()
}
