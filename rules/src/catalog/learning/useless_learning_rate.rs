use trainlint_analysis::run::Fact;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, is_whole, shown_number};
use crate::engine::run::learning::{Learning, Optimizer};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("useless-learning-rate", Warning).on_run(check);

/// Each of their steps moves every weight by about the rate, whatever the size of its gradient.
const NORMALISING: [&str; 6] = ["Adam", "AdamW", "Adamax", "NAdam", "RAdam", "RMSprop"];
const RUINOUS: f64 = 1.0;

fn check(cx: &Context) -> Vec<RunFinding> {
    if !is_whole(cx.trace) {
        return Vec::new();
    }
    let learning = Learning::of(cx.trace);
    // A rate of 0 is one way to freeze a model beside another, and large ones suit an optimised image.
    let is_of_model = |optimizer: &&Optimizer| {
        let mut parameters = learning.models.iter().flat_map(|model| &model.parameters);
        optimizer.is_plain && parameters.any(|parameter| optimizer.parameters.contains(&parameter.id))
    };
    let findings: Option<Vec<_>> = learning.stepping().filter(is_of_model).map(|it| judge(cx, it)).collect();
    findings.unwrap_or_default()
}

fn judge(cx: &Context, optimizer: &Optimizer) -> Option<RunFinding> {
    let rates: Vec<_> = optimizer.steps.iter().flat_map(|step| step.list("rates")).collect();
    let numbers: Vec<_> = rates.iter().copied().map(Fact::as_float).collect::<Option<_>>()?;
    let name = optimizer.made.text("name")?;
    let message = if numbers.iter().all(|&rate| rate == 0.0) && optimizer.steps.len() > 1 {
        "The learning rate is 0 at every step, so no parameter changes".to_owned()
    } else if NORMALISING.contains(&name)
        && *numbers.first()? >= RUINOUS
        && numbers.iter().all(|&it| it > 0.0)
    {
        format!(
            "At a learning rate of {}, each step of `{name}` moves every weight by about that much",
            shown_number(numbers[0])
        )
    } else {
        return None;
    };
    Some(cx.report(&RULE, optimizer.made, message).placed_at(rates.first()?, "the optimizer is made here"))
}
