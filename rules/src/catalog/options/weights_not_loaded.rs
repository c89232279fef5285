use trainlint_analysis::run::Event;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain, is_whole};
use crate::engine::run::learning::Learning;
use crate::engine::run::{Context, RunFinding};
use crate::wording::counted;

pub(crate) static RULE: Rule = rule!("weights-not-loaded", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    let fruitless = certain(cx.trace, "weights-loaded").filter_map(|load| nothing_fits(cx, load));
    fruitless.chain(never_loaded(cx)).collect()
}

fn nothing_fits(cx: &Context, load: &Event) -> Option<RunFinding> {
    let lacking = load.int("lacking").filter(|&lacking| lacking > 0 && load.int("found") == Some(0))?;
    // One checkpoint may be offered to a model in several forms, of which one fits.
    let is_retried = (cx.trace.events_of("weights-loaded"))
        .any(|other| other.int("model") == load.int("model") && other.int("found") != Some(0));
    let message = format!(
        "This loads nothing: the state has none of the model's {}, and `strict=False` hides that",
        counted(lacking as usize, "key")
    );
    (!is_retried).then(|| cx.report(&RULE, load, message).called_from(&load.stack))
}

fn never_loaded(cx: &Context) -> Option<RunFinding> {
    let read = cx.trace.events.iter().position(|event| event.kind == "checkpoint" && !event.is_doubtful)?;
    let (checkpoint, later) = (&cx.trace.events[read], &cx.trace.events[read..]);
    let first_backward = later.iter().position(|event| event.kind == "backward")?;
    let before_training = &later[..first_backward];
    let may_load = |event: &Event| match event.kind.as_str() {
        "weights-loaded" | "initialised" | "overwritten" | "gradient-changed" => true,
        "escaped" => event.text("kind") != Some("other"),
        _ => false,
    };
    let key = checkpoint.text("key")?;
    let learning = Learning::of(cx.trace);
    let mut trained = learning.models.iter().filter(|model| learning.trains(model));
    let model =
        trained.find(|model| model.parameters.iter().any(|parameter| key.ends_with(parameter.name)))?;
    if before_training.iter().any(may_load) || !is_whole(cx.trace) {
        return None;
    }
    let message =
        format!("The weights in this checkpoint are never loaded, so `{}` starts afresh", model.class);
    let restored = before_training.iter().find(|event| event.kind == "state-restored");
    let finding = cx.report(&RULE, checkpoint, message);
    Some(finding.with_place(restored.and_then(|event| event.stack.first()), "only this is restored"))
}
