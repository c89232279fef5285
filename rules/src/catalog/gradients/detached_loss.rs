use trainlint_analysis::frameworks::torch::{Cut, CutKind, Objective, Operation};
use trainlint_analysis::python::semantic::{Call, Expr};

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{self, RunFinding};
use crate::{Edit, Finding, Fix, Rule};

pub(crate) static RULE: Rule =
    rule!("detached-loss", Warning).on_code(&[&triggers::OBJECTIVE], check).on_run(check_run);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let report = |&(objective, cut): &(Objective<'p>, Cut<'p>)| {
        let reason = match cut.kind {
            CutKind::Scalar => "gives a plain number",
            CutKind::Detach => "drops the graph",
            CutKind::Rewrap => "makes a new tensor with no graph",
            CutKind::Discrete if cut.at.operation().is_some_and(Operation::is_stepwise) => {
                "has a gradient of zero"
            }
            CutKind::Discrete => "has no gradient",
            CutKind::NumPy | CutKind::NoGrad => return None,
        };
        let place = cx.in_loss_code(cut.at, objective).filter(|_| cut.is_of_tensor(objective))?;
        let message = format!("{} {reason}, so this part of the loss trains nothing", edits::quote(cut.at));
        let finding = Finding::new(&RULE, place.location(), message)
            .with_related(cut.at.location(), "the gradient is cut here")
            .with_related(objective.expr.location(), "the result is part of this loss");
        Some(finding.with_fix(fix(objective, cut).filter(|_| place == cut.at)))
    };
    cx.demote_dead_code(cx.cuts().iter().filter_map(report))
}

fn fix<'p>(objective: Objective<'p>, cut: Cut<'p>) -> Option<Fix> {
    if cut.kind == CutKind::Discrete {
        return None;
    }
    // The two steps of `Variable(loss.data)` go together.
    let wraps_it = |outer: &Expr<'p>| {
        let operation = outer.as_call().and_then(Call::operation);
        operation.is_some_and(|it| it.wraps() && it.input == Some(cut.at))
    };
    let whole = cut.at.parent().filter(wraps_it).unwrap_or(cut.at);
    // With a second cut further on, removing this one would cure nothing.
    if objective.expr.dependencies().iter().any(|&step| step != whole && cut.is_followed_by(step)) {
        return None;
    }
    let is_list = cut.operand.initial_values().all(|made| made.as_expr().is_some_and(Expr::is_sequence));
    let edits = if cut.kind == CutKind::Rewrap && is_list {
        let (torch, import) = edits::spell_module(whole, "torch")?;
        let stacked = Edit::replace(whole.location(), format!("{torch}.stack({})", cut.operand.text()));
        import.into_iter().chain([stacked]).collect()
    } else {
        edits::unwrap(whole, cut.operand)
    };
    Some(Fix::new("Keep the tensor and its graph", false, edits))
}

fn check_run(cx: &run::Context) -> Vec<RunFinding> {
    // Taking a detached value away, to add it again elsewhere, passes a gradient straight through.
    if cx
        .trace
        .events_of("cut-term")
        .any(|cut| cut.int("sign") != Some(1) && cut.text("operation") == Some("detach"))
    {
        return Vec::new();
    }
    let findings = certain(cx.trace, "cut-term").map(|cut| {
        let part = if cut.is("is_all") { "the loss" } else { "this part of the loss" };
        let message = format!("No gradient passes through this step, so {part} trains nothing");
        cx.report_at(&RULE, cut.stage, cut.place("place"), message)
            .because(cut.fact("term"), "the result has no gradient")
            .with_place(cut.stack.first(), "it is part of this loss")
    });
    findings.collect()
}
