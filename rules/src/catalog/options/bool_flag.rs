use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("bool-flag", Warning).on_run(check);

const MEANT_AS_FALSE: [&str; 7] = ["false", "f", "0", "no", "n", "off", "none"];

fn check(cx: &Context) -> Vec<RunFinding> {
    let findings = certain(cx.trace, "bool-flag").filter_map(|flag| {
        let word = flag.text("word").filter(|word| MEANT_AS_FALSE.contains(&word.to_lowercase().as_str()))?;
        let message = format!(
            "`{} {word}` gives `True`, since `type=bool` takes every word that is not empty as true",
            flag.text("flag")?
        );
        Some(
            cx.report_at(&RULE, flag.stage, flag.place("at"), message)
                .because(flag.fact("word"), "it is given here"),
        )
    });
    findings.collect()
}
