use trainlint_analysis::run::Stage;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, is_whole, module_place};
use crate::engine::run::learning::{Learning, Model, Optimizer, Parameter};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("parameters-not-optimized", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    let learning = Learning::of(cx.trace);
    // What a plain container hides has a rule of its own.
    let models = learning.models.iter().filter(|model| model.event.place("container").is_none());
    let findings = models.filter_map(|model| {
        let missed: Vec<_> = model.parameters.iter().filter(|it| is_missed(&learning, it)).collect();
        missed.first()?;
        of_another_model(cx, &learning, model).or_else(|| made_too_late(cx, &learning, model, &missed))
    });
    findings.collect()
}

fn is_missed(learning: &Learning, parameter: &Parameter) -> bool {
    learning.reached.contains(&parameter.id)
        && learning.optimizers.iter().all(|optimizer| !optimizer.parameters.contains(&parameter.id))
        && learning.is_left_to_optimizers(parameter.id)
}

/// An optimizer steps, though no gradient reaches any of its parameters.
fn of_another_model(cx: &Context, learning: &Learning, model: &Model) -> Option<RunFinding> {
    let is_in_vain = |optimizer: &&Optimizer| {
        optimizer.parameters.is_disjoint(&learning.maybe_reached)
            && optimizer.steps.iter().any(|step| !step.is_doubtful)
            && optimizer.steps.iter().all(|step| !step.is("has_own_gradients"))
    };
    let optimizer = learning.stepping().find(is_in_vain)?;
    if !is_whole(cx.trace) || !learning.are_gradients_seen() || learning.trains(model) {
        return None;
    }
    let message = format!(
        "No gradient reaches the parameters of this optimizer, and those of the `{}` that is trained are in none",
        model.class
    );
    let finding = cx.report(&RULE, optimizer.made, message);
    let trained = module_place(cx.trace, Some(model.id)).or(model.event.place("built"));
    let finding = finding.with_place(trained, "the model that is trained is built here");
    let held = module_place(cx.trace, optimizer.made.int("model"));
    let finding = finding.with_place(held, "the optimizer has the parameters of this one");
    Some(finding.called_from(&optimizer.made.stack))
}

/// A layer of a trained model was put in after its optimizer had been made.
fn made_too_late(
    cx: &Context,
    learning: &Learning,
    model: &Model,
    missed: &[&Parameter],
) -> Option<RunFinding> {
    let holds_model = |it: &&Optimizer| model.parameters.iter().any(|own| it.parameters.contains(&own.id));
    let optimizer = learning.stepping().filter(holds_model).last()?;
    let made = optimizer.made.int("time")?;
    let late = missed.iter().find(|parameter| parameter.time.is_some_and(|time| time > made))?;
    let message = format!("`{}` is made after the optimizer, which therefore never updates it", late.name);
    let finding = cx.report_at(&RULE, Stage::Model, Some(late.built.locations().next()?), message);
    is_whole(cx.trace).then(|| finding.with_place(optimizer.made.stack.first(), "the optimizer is made here"))
}
