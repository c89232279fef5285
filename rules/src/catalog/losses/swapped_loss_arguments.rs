use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("swapped-loss-arguments", Warning).on_run(check);

/// Distances are the same either way round.
const ONE_SIDED: [&str; 3] = ["cross_entropy", "binary_cross_entropy", "binary_cross_entropy_with_logits"];

fn check(cx: &Context) -> Vec<RunFinding> {
    let findings = certain(cx.trace, "loss-swapped").filter_map(|loss| {
        let name = loss.text("name").filter(|name| ONE_SIDED.contains(name))?;
        let message =
            format!("`{name}` is given the labels as its input, and the model's output as its target");
        Some(
            cx.report(&RULE, loss, message)
                .because(loss.fact("target"), "the model's output")
                .called_from(&loss.stack),
        )
    });
    findings.collect()
}
