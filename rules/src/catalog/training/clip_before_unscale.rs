use trainlint_analysis::python::semantic::{Call, Expr, Stmt};

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule = rule!("clip-before-unscale", Warning).on_code(&[&triggers::BACKWARD], check);

const MESSAGE: &str =
    "The gradients are still multiplied by the loss scale here, so clipping shrinks them to almost nothing";

fn check(cx: &Context) -> Vec<Finding> {
    let scaled = cx.file.backwards().filter(|backward| backward.scaler.is_some_and(is_enabled));
    cx.demote_dead_code(scaled.filter_map(|backward| early_clip(cx, backward.call.expr)))
}

fn early_clip<'p>(cx: &Context<'p>, pass: Expr<'p>) -> Option<Finding> {
    let scope = pass.stmt().loops().next().or(pass.function().map(|function| function.stmt));
    let effects = scope.map_or_else(|| cx.file.top_level().flat_map(Stmt::effects).collect(), Stmt::effects);
    let after = effects.iter().skip_while(|effect| **effect != pass).skip(1);
    let calls: Vec<_> =
        after.filter(|effect| !pass.excludes(**effect)).filter_map(|it| it.as_call()).collect();
    let is_scaled_step = |call: &&Call| call.stepped_optimizer().is_some() && !call.args().is_empty();

    let still_scaled = calls.iter().take_while(|call| !may_unscale(**call));
    let mut clips =
        still_scaled.enumerate().filter(|(_, call)| is_clip(**call) && !pass.contradicts(call.expr));
    let (clip, step) = clips.find_map(|(at, clip)| {
        let step = calls[at..].iter().filter(|step| !clip.expr.excludes(step.expr)).find(is_scaled_step)?;
        Some((*clip, *step))
    })?;
    let finding = Finding::new(&RULE, clip.expr.seen_from(cx.file)?.location(), MESSAGE);
    Some(finding.with_related(pass.location(), "they are scaled here").with_fix(fix(clip, step, &effects)))
}

fn is_enabled(scaler: Expr) -> bool {
    let is_off =
        |made: Call| made.argument_named("enabled").given().and_then(Expr::fixed_truth) == Some(false);
    scaler.is_grad_scaler() && !scaler.values().iter().filter_map(|origin| origin.as_call()).any(is_off)
}

fn may_unscale(call: Call) -> bool {
    call.name().is_some_and(|name| name.contains("unscale"))
        || (call.is_unseen() && call.passes(Expr::is_grad_scaler))
}

fn is_clip(call: Call) -> bool {
    let allows_for_scale =
        || call.expr.dependencies().iter().any(|part| part.written_name() == Some("get_scale"));
    call.library_name().is_some_and(|name| name.package() == "torch" && name.leaf().starts_with("clip_grad_"))
        && !allows_for_scale()
        // With no limit it only measures the norm.
        && !call.argument_named("max_norm").given().is_some_and(Expr::is_infinite)
}

fn fix<'p>(clip: Call<'p>, step: Call<'p>, effects: &[Expr<'p>]) -> Option<Fix> {
    let (scaler, optimizer) = (step.receiver()?, step.positional(0)?);
    let line = format!("{}.unscale_({})", scaler.text(), optimizer.text());
    let (clipping, stepping) = (clip.expr.stmt(), step.expr.stmt());
    // It must run once for each step, which accumulation, a skipped step or an inner loop would break.
    let runs_with_step = stepping.ancestors().all(|outer| outer.contains(clipping))
        && clip.expr.function() == step.expr.function()
        && clipping.loops().next() == stepping.loops().next()
        && !clipping.may_leave_before(stepping);
    if !runs_with_step {
        return None;
    }
    let mut edits = vec![edits::line_before(clipping, &line)?];
    // A second `unscale_` for one optimizer raises, so a late one must go.
    for late in effects.iter().filter_map(|effect| effect.as_call()) {
        let Some(owner) = late.method_on("unscale_") else { continue };
        if !owner.is_written_like(scaler) || !late.positional(0)?.is_written_like(optimizer) {
            return None;
        }
        edits.push(edits::delete_statement(late.expr.stmt())?);
    }
    Some(Fix::new(format!("Call `{line}` first"), false, edits))
}
