use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("inverted-dice", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    let message = "This overlap score is added to the loss, so training makes it smaller, not larger";
    // A score that is lowered beside one that is raised keeps two classes apart.
    let is_any_raised = cx.trace.events_of("overlap-score").any(|score| score.int("sign") != Some(1));
    let scores = certain(cx.trace, "overlap-score").filter(|_| !is_any_raised);
    let findings = scores.map(|score| {
        cx.report_loss(&RULE, score, message)
            .because(score.fact("total"), "the loss lacks the `1 -` before it")
    });
    findings.collect()
}
