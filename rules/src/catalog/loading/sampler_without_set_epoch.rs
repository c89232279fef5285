use trainlint_analysis::frameworks::torch::{DataLoader, GradMode, names};
use trainlint_analysis::python::semantic::{Argument, Call, Expr, Function, Origin, Stmt};
use trainlint_analysis::python::syntax::StmtKind;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Fix, Rule};

pub(crate) static RULE: Rule =
    rule!("sampler-without-set-epoch", Warning).on_code(&[&triggers::EPOCHS], check);

const MESSAGE: &str =
    "This loop never calls `set_epoch` on its `DistributedSampler`, so every epoch has the same order";

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    if cx.file.exprs().any(|expr| expr.written_name() == Some("set_epoch")) {
        return Vec::new();
    }
    let report = |epochs: Stmt<'p>| {
        let effects = epochs.effects();
        let passes = effects
            .iter()
            .filter(|effect| effect.is_iterated() && effect.stmt() != epochs && is_training_pass(**effect));
        let mut loaders =
            passes.flat_map(|pass| pass.loaders().into_iter().map(move |loader| (pass, loader)));
        let (loader, sampler) = loaders.find_map(|(pass, loader)| {
            Some((loader, shuffling_sampler(loader).filter(|_| !only_infers(pass.stmt()))?))
        })?;
        let is_ours = |arg: Expr<'p>| {
            arg.values().iter().any(|it| [sampler, loader.call].map(Some).contains(&it.as_call()))
        };
        let may_set =
            |call: Call<'p>| call.name() == Some("set_epoch") || (call.is_unseen() && call.passes(is_ours));
        let is_remade = sampler.expr.call_stack().any(|made| epochs.contains(made.stmt()));
        if is_remade || effects.iter().filter_map(|effect| effect.as_call()).any(may_set) {
            return None;
        }

        let finding = Finding::new(&RULE, epochs.header(), MESSAGE)
            .with_related(sampler.expr.location(), "it shuffles by its epoch number");
        Some((sampler.expr, finding.with_fix(fix(epochs, loader, sampler))))
    };
    let mut findings: Vec<_> =
        cx.file.stmts().filter(|stmt| stmt.is_loop() && counts_epochs(*stmt)).filter_map(report).collect();
    // Loops around the epoch loop see the same sampler.
    findings.reverse();
    findings.dedup_by(|outer, inner| outer.0.is(inner.0));
    findings.into_iter().map(|(_, finding)| finding).collect()
}

fn counts_epochs(repeat: Stmt) -> bool {
    let StmtKind::For { iter, .. } = repeat.kind() else { return true };
    repeat.expr(*iter).walk().any(|part| matches!(part.written_name(), Some("range" | "trange" | "count")))
}

/// The order of a pass that only evaluates does not matter.
fn is_training_pass(iterated: Expr) -> bool {
    let unwrapped = std::iter::successors(Some(iterated), |it| it.as_call()?.iterated().first().copied());
    let is_held_out = unwrapped.take(4).filter_map(Expr::written_name).any(names::is_reporting);
    !is_held_out
        && iterated.grad_mode() == GradMode::On
        && !iterated.call_stack().filter_map(Expr::function).any(Function::only_reports)
}

/// Whether the batch loop does its work with gradients off, and nothing else in it may train.
fn only_infers(batches: Stmt) -> bool {
    let is_opaque = |call: &Call| call.is_unseen() && call.operation().is_none();
    let suggests_training = |call: &Call| {
        let name = call.name().unwrap_or_default();
        let trains = |name| {
            names::is_model(name)
                || names::has_word(name, &["train", "trainer", "step", "fit", "learn", "agent", "engine"])
        };
        let Some(owner) = call.receiver() else { return !names::is_reporting(name) && !names::is_loss(name) };
        name != "eval" && (trains(name) || owner.written_name().is_some_and(trains))
    };
    let may_train = |call: &Call| {
        call.as_backward().is_some() || call.runs_model() || (is_opaque(call) && suggests_training(call))
    };
    let calls = batches.effects().into_iter().filter_map(Expr::as_call);
    let (off, on): (Vec<_>, Vec<_>) = calls.partition(|call| call.expr.grad_mode() == GradMode::Off);
    off.iter().any(|call| call.runs_model() || is_opaque(call)) && !on.iter().any(may_train)
}

fn shuffling_sampler(loader: DataLoader<'_>) -> Option<Call<'_>> {
    let batchers = loader.option("batch_sampler").given().map(Expr::values).unwrap_or_default();
    let batched = batchers.present().filter_map(|made| made.as_call()?.argument(0, "sampler").given());
    let samplers = loader.option("sampler").given().into_iter().chain(batched).flat_map(Expr::values);
    samplers.filter_map(Origin::as_call).find(|sampler| {
        let shuffles = match sampler.argument(3, "shuffle") {
            Argument::Given(shuffle) => shuffle.value().is_some_and(|value| value.is_truthy()),
            other => other == Argument::Absent,
        };
        shuffles && sampler.is_library("torch", "DistributedSampler")
    })
}

/// Whether each condition under which the sampler is made also holds wherever `place` runs.
fn is_always_made<'p>(sampler: Call<'p>, place: Expr<'p>) -> bool {
    let reached: Vec<_> = place.in_each_context().into_iter().map(Expr::guards).collect();
    sampler.expr.guards().into_iter().all(|(test, truth)| {
        let is_shared =
            |&(other, same): &(Expr<'p>, bool)| same == truth && (other.is(test) || other.is_same_test(test));
        test.fixed_truth() == Some(truth)
            || test.walk().any(|part| part.as_name() == Some("__name__"))
            || reached.iter().all(|guards| guards.iter().any(is_shared))
    })
}

fn fix<'p>(epochs: Stmt<'p>, loader: DataLoader<'p>, made: Call<'p>) -> Option<Fix> {
    let StmtKind::For { target, iter, body, .. } = epochs.kind() else { return None };
    let counter = epochs.expr(*target).as_name().filter(|_| is_always_made(made, epochs.expr(*iter)))?;
    let sampler =
        loader.option("sampler").given().filter(|it| matches!(it.values()[..], [Origin::Expr(_)]))?;
    let holder = epochs.exprs().find(|expr| {
        expr.written_name().is_some() && expr.values().only() == Some(Origin::Expr(loader.call.expr))
    });
    let sampler = if sampler.is_in_reach_of(epochs.expr(*iter)) {
        sampler.text().to_owned()
    } else {
        format!("{}.sampler", holder?.text())
    };
    let line = format!("{sampler}.set_epoch({counter})");
    Some(Fix::new(format!("Call `{line}`"), true, [edits::line_before(epochs.at(*body.first()?), &line)?]))
}
