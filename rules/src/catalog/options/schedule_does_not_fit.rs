use trainlint_analysis::run::{Event, Fact, Stage};

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};
use crate::wording::counted;

pub(crate) static RULE: Rule = rule!("schedule-does-not-fit", Warning).on_run(check);

/// They go from the base rate down to their least one between `begin` and `end`.
const DECAYS: [&str; 2] = ["PolyLR", "CosineAnnealingLR"];

/// The length of the run, in the unit that a scheduler counts.
struct Length {
    count: i64,
    unit: &'static str,
}

impl Length {
    fn of(&self, count: i64) -> String {
        counted(count.unsigned_abs() as usize, self.unit)
    }
}

fn check(cx: &Context) -> Vec<RunFinding> {
    let Some(run) = certain(cx.trace, "schedule").next() else { return Vec::new() };
    let found = run.list("schedulers").iter().find_map(|scheduler| {
        let (problem, setting) = problem(cx, run, scheduler)?;
        let places = [scheduler.place(setting), scheduler.place("place"), run.place("length")];
        // An inherited scheduler has no place of the user's, and the call that starts the run is no help.
        let is_written = |place: &_| !run.stack.contains(place);
        let place = places.into_iter().flatten().find(|place| is_written(*place));
        let finding = cx.report_at(&RULE, Stage::Training, place, problem);
        Some(finding.because(run.fact("length"), "the length of the run"))
    });
    found.into_iter().collect()
}

fn counts_epochs(scheduler: &Fact) -> bool {
    !scheduler.is_not("by_epoch")
}

fn length(cx: &Context, run: &Event, scheduler: &Fact) -> Option<Length> {
    let total = run.int("length")?;
    if counts_epochs(scheduler) {
        return Some(Length { count: total, unit: "epoch" });
    }
    let steps = || cx.trace.events_of("training").last()?.int("steps_per_epoch");
    let count = if run.is("by_epoch") { total.checked_mul(steps()?)? } else { total };
    Some(Length { count, unit: "iteration" })
}

/// What is wrong, and the key that is to blame.
fn problem(cx: &Context, run: &Event, scheduler: &Fact) -> Option<(String, &'static str)> {
    let name = scheduler.text("type").filter(|name| name.ends_with("LR"))?;
    if counts_epochs(scheduler) && !run.is("by_epoch") {
        let message =
            format!("`{name}` steps once an epoch, so in a loop over iterations the rate never moves");
        return (!scheduler.is("convert_to_iter_based")).then_some((message, "by_epoch"));
    }
    let (length, end) = (length(cx, run, scheduler)?, scheduler.int("end")?);
    let (whole, span) = (length.of(length.count), length.of(end));
    let rises = scheduler.float("start_factor").unwrap_or(0.0) < scheduler.float("end_factor").unwrap_or(1.0);
    let is_last = run.list("schedulers").iter().all(|other| {
        let is_rate = other.text("type").is_none_or(|name| name.ends_with("LR"));
        std::ptr::eq(other, scheduler) || !is_rate || other.int("end").is_some_and(|other| other < end)
    });
    let is_one_unit =
        run.list("schedulers").iter().all(|other| counts_epochs(other) == counts_epochs(scheduler));
    let is_started = scheduler.int("begin").unwrap_or(0) == 0;
    let message = if (name == "LinearLR" || name.contains("Warmup"))
        && rises
        && is_started
        && end > length.count
    {
        format!("The warm-up takes {span} and the run {whole}, so the rate never reaches its full value")
    } else if DECAYS.contains(&name) && end / 2 >= length.count {
        format!("`{name}` decays over {span} and the run takes {whole}, so the rate stays high to the end")
    } else if DECAYS.contains(&name) && end <= length.count / 2 && is_last && is_one_unit {
        format!("`{name}` ends after {span} and the run takes {whole}, so the rest trains at its least rate")
    } else {
        return None;
    };
    Some((message, "end"))
}
