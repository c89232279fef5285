use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain, is_whole};
use crate::engine::run::learning::{Learning, Optimizer, reaches};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("missing-optimizer-step", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    if !is_whole(cx.trace) {
        return Vec::new();
    }
    let learning = Learning::of(cx.trace);
    let idle = learning.optimizers.iter().filter(|optimizer| optimizer.steps.is_empty());
    idle.filter_map(|optimizer| judge(cx, &learning, optimizer)).collect()
}

fn judge(cx: &Context, learning: &Learning, optimizer: &Optimizer) -> Option<RunFinding> {
    let parameter = learning.witness(optimizer)?;
    if learning.steps(parameter) || !learning.is_left_to_optimizers(parameter) {
        return None;
    }
    // A single backward pass checks the model, or shows what it looks at.
    let backward = certain(cx.trace, "backward").filter(|event| reaches(event, parameter)).nth(1)?;
    let message =
        "Gradients are computed here, but their optimizer never steps, so its parameters stay as they were";
    let mut finding = cx.report(&RULE, backward, message);
    let batches = certain(cx.trace, "training").find_map(|training| training.int("steps_per_epoch"));
    let divisor = certain(cx.trace, "loss-divided").next().map(|event| event.fact("divisor"));
    if let Some((divisor, batches)) = divisor.zip(batches)
        && let Some(count) = divisor.as_int().filter(|&count| count > batches)
    {
        finding =
            finding.because(divisor, format!("a step waits for {count} batches, but an epoch has {batches}"));
    }
    if let Some(clear) = certain(cx.trace, "cleared").find(|event| learning.clears(event, parameter)) {
        finding = finding.with_place(clear.stack.first(), "the gradients are cleared here, unused");
    }
    let is_in_use = cx.trace.events_of("cleared").any(|event| event.int("optimizer") == Some(optimizer.id));
    let is_a_spare = learning.stepping().next().is_some() && !is_in_use;
    // Gradients are also wanted for themselves, as in an attack on a model in evaluation mode.
    let is_for_training = cx.trace.events_of("forward").any(|forward| forward.is("is_training"));
    let finding =
        finding.with_place(optimizer.made.stack.first(), "nothing calls `step()` on this optimizer");
    is_for_training.then(|| finding.info_if(is_a_spare))
}
