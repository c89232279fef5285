use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain, shown_number};
use crate::engine::run::scaling::Scaling;
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("metric-range", Warning).on_run(check);

/// Within this factor, the range may be meant, as that of the luminance in a video signal.
const TOLERATED: f64 = 4.0;

fn check(cx: &Context) -> Vec<RunFinding> {
    let findings = certain(cx.trace, "metric").filter_map(|metric| {
        let (told, scaling) = (metric.float("data_range")?, Scaling::of(metric)?);
        let is_fitting = (1.0 / TOLERATED..=TOLERATED).contains(&(told / scaling.width()));
        let message = format!(
            "`{}` is told a `data_range` of {}, but the images hold values from {scaling}",
            metric.text("name")?,
            shown_number(told)
        );
        (!is_fitting)
            .then(|| cx.report(&RULE, metric, message).because(metric.fact("data_range"), "the range"))
    });
    findings.collect()
}
