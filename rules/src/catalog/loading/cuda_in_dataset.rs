use trainlint_analysis::frameworks::torch::{DataLoader, Framework};
use trainlint_analysis::python::semantic::Expr;

use crate::engine::code::{Context, edits, triggers};
use crate::engine::rule::rule;
use crate::{Finding, Rule};

pub(crate) static RULE: Rule = rule!("cuda-in-dataset", Warning).on_code(&[&triggers::LOADER], check);

fn check<'p>(cx: &Context<'p>) -> Vec<Finding> {
    let report = |&loader: &DataLoader<'p>| {
        let is_forked =
            loader.start_method().or(cx.file.start_method()).is_none_or(|method| method == "fork");
        let workers =
            loader.started_workers().filter(|_| is_forked && loader.framework == Framework::Torch)?;
        let effects = loader
            .item_getters()
            .into_iter()
            .chain(loader.collator())
            .flat_map(|function| function.stmt.effects());
        let moved = effects
            .filter(|effect| effect.as_call().is_some_and(|call| call.moves_to_gpu()))
            .find(|effect| is_certain(*effect))?;
        let place = if moved.file == cx.file { moved } else { loader.call.expr };
        let finding = Finding::new(
            &RULE,
            place.location(),
            "A loader's worker process uses the GPU, which CUDA refuses after a fork",
        );
        let finding = finding.with_related(moved.location(), "this runs in a worker");
        Some(
            finding
                .with_related(edits::argument_location(loader.call, workers), "the workers are started here"),
        )
    };
    cx.loaders().iter().filter_map(report).collect()
}

/// An early exit or a conditional expression that only looks at the sample still lets some samples through.
fn is_certain(effect: Expr) -> bool {
    let lets_through = |(test, needed): (Expr, bool)| {
        truth(test).map_or_else(|| test.self_class().is_none(), |truth| truth == needed)
    };
    effect.call_stack().flat_map(|it| it.stmt().conditions()).all(|test| truth(test).is_some())
        && effect.guards().into_iter().all(lets_through)
}

/// Whether the condition holds on a machine with a GPU, if that is known.
fn truth(test: Expr) -> Option<bool> {
    let asks_for_gpu = || {
        test.values().all(|made| made.as_call().is_some_and(|call| call.is_library("torch", "is_available")))
    };
    test.value().map(|value| value.is_truthy()).or_else(|| asks_for_gpu().then_some(true))
}
