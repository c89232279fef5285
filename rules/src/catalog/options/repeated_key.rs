use trainlint_analysis::run::{Event, Stage};
use trainlint_analysis::source::Location;

use crate::Rule;
use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};

pub(crate) static RULE: Rule = rule!("repeated-key", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    certain(cx.trace, "repeated-key").filter_map(|repeat| judge(cx, repeat)).collect()
}

fn judge(cx: &Context, repeat: &Event) -> Option<RunFinding> {
    let (first, second) = (repeat.place("first")?, repeat.place("second")?);
    let message =
        format!("`{}` is given twice, and this one silently replaces the first", repeat.text("key")?);
    let is_harmless = value_after(first).is_some() && value_after(first) == value_after(second);
    let finding = cx.report_at(&RULE, Stage::Command, Some(second), message);
    Some(finding.with_related(first.clone(), "this one has no effect").info_if(is_harmless))
}

/// The value of a key as it is written, if it stands on the key's line.
fn value_after(key: &Location) -> Option<&str> {
    let line = key.source.text()[usize::from(key.range.start())..].lines().next()?;
    let value = line.split_once(':')?.1.split(" #").next()?.trim();
    (!value.is_empty()).then_some(value)
}
