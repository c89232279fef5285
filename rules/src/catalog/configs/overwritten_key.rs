use trainlint_analysis::config::{Assignment, DELETE_KEY, Value};

use crate::engine::config::{Context, Literal, Mistake};
use crate::engine::rule::rule;
use crate::wording::listed_code;
use crate::{Fix, Rule, Severity};

pub(super) static RULE: Rule = rule!("overwritten-key", Warning).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    let assignments = &cx.config.assignments;
    let is_dropped =
        |it: &&Assignment| it.overwritten && cx.setup.is_consumed(&it.name) && !(it.read && lives_on(cx, it));
    let last = |name| assignments.iter().rfind(|it| it.name == name);
    assignments
        .iter()
        .filter(is_dropped)
        .filter_map(|first| mistake(cx, first, last(first.name.as_str())?))
        .collect()
}

/// Whether a value that was read survives its name. It does not if all that read it was `b = a`, and `b` is
/// replaced too.
fn lives_on(cx: &Context, first: &Assignment) -> bool {
    let is_alias = |it: &&Assignment| it.target != first.target && it.value.origin == first.value.origin;
    let aliases: Vec<_> = cx.config.assignments.iter().filter(is_alias).collect();
    aliases.is_empty() || aliases.iter().any(|alias| !alias.overwritten || alias.read)
}

fn mistake(cx: &Context, first: &Assignment, last: &Assignment) -> Option<Mistake> {
    let mut lost = Vec::new();
    collect_lost(&first.value, &last.value, &first.name, &mut lost);
    if lost.is_empty() || first.statement == last.statement {
        return None;
    }
    let (name, paths) = (&first.name, listed_code(3, lost.iter().map(|(path, _)| path)));
    let message =
        format!("`{name}` is assigned twice, and assignments in one file do not merge, which loses {paths}");
    let mistake =
        Mistake::new(message).at(&last.target, "This replaces it").at(&first.target, "This is dropped");
    let is_given_by_a_base = |(path, value): &(String, &Value)| {
        cx.setup.at(path).is_some_and(|in_effect| in_effect.value.same_as(value) == Some(true))
    };
    if lost.iter().all(is_given_by_a_base) {
        return Some(mistake.with_severity(Severity::Info));
    }
    let fix = if first.read { None } else { merge(cx, first, &lost) };
    Some(mistake.explaining(&first.value).with_fix(fix))
}

/// The dotted paths that `first` sets and `last` says nothing about.
fn collect_lost<'v>(first: &'v Value, last: &Value, path: &str, lost: &mut Vec<(String, &'v Value)>) {
    let (Some(ours), Some(theirs)) = (first.as_dict(), last.as_dict()) else { return };
    // One that names its own type or policy, or replaces the base's dict, is meant as a whole.
    if theirs.is_open() || ["type", "policy", DELETE_KEY].iter().any(|key| theirs.get(key).is_some()) {
        return;
    }
    for (key, value) in ours.entries().filter_map(|entry| Some((entry.key.as_str()?, &entry.value))) {
        match theirs.get(key) {
            Some(other) => collect_lost(value, other, &format!("{path}.{key}"), lost),
            None => lost.push((format!("{path}.{key}"), value)),
        }
    }
}

fn merge(cx: &Context, first: &Assignment, lost: &[(String, &Value)]) -> Option<Fix> {
    let mut patch = cx.patch().remove_text(&first.value.written);
    for (path, value) in lost {
        if value.written.path() != cx.config.path() {
            return None;
        }
        patch = patch.set_top(path, Literal::code(value.written.text()));
    }
    patch.finish("Merge the two assignments")
}
