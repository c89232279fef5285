use std::sync::LazyLock;

use regex::Regex;
use trainlint_analysis::run::{Event, Stage};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain, has_escaped, is_whole};
use crate::engine::run::learning::Learning;
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("scheduler-never-stepped", Warning).on_run(check);

static STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im)^[^#\n]*(sched|lr_)[\w\[\]'\x22]*\.step\(").expect("the pattern is valid")
});

fn check(cx: &Context) -> Vec<RunFinding> {
    if !is_whole(cx.trace) {
        return Vec::new();
    }
    let learning = Learning::of(cx.trace);
    certain(cx.trace, "scheduler").filter_map(|scheduler| judge(cx, &learning, scheduler)).collect()
}

fn judge(cx: &Context, learning: &Learning, scheduler: &Event) -> Option<RunFinding> {
    let optimizer = learning.stepping().find(|optimizer| Some(optimizer.id) == scheduler.int("optimizer"))?;
    // Of several schedulers for one optimizer, the run may choose one.
    let mut siblings = cx.trace.events_of("scheduler").filter(|it| it.int("optimizer") == Some(optimizer.id));
    if !optimizer.is_plain || siblings.any(|sibling| may_step(cx, sibling)) {
        return None;
    }
    let message = format!(
        "This `{}` is never stepped, so it never changes the learning rate",
        scheduler.text("class")?
    );
    let finding = cx.report_at(&RULE, Stage::Training, scheduler.place("built"), message);
    let step = optimizer.steps.first().and_then(|step| step.stack.first());
    let is_set_by_hand = !scheduler.is("is_rate_unchanged");
    Some(
        finding
            .with_place(step, "only the optimizer steps")
            .info_if(is_set_by_hand || has_unreached_step(cx)),
    )
}

fn may_step(cx: &Context, scheduler: &Event) -> bool {
    let Some(id) = scheduler.int("scheduler") else { return true };
    let own = cx.trace.events.iter().filter(|event| event.int("scheduler") == Some(id));
    let mut since_made = own.skip_while(|event| event.kind != "scheduler-made");
    since_made.next().is_none_or(|made| made.is_doubtful)
        || since_made.any(|event| event.kind == "scheduler-step")
        || has_escaped(cx.trace, id)
}

/// Whether the code steps a scheduler under a condition that this run does not meet, such as the end of a warm-up.
fn has_unreached_step(cx: &Context) -> bool {
    let has_other = cx.trace.events_of("scheduler").any(|scheduler| may_step(cx, scheduler));
    !has_other
        && cx
            .trace
            .files
            .iter()
            .filter_map(|path| cx.reader.source(path).ok())
            .any(|it| STEP.is_match(it.text()))
}
