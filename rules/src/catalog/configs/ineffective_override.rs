use trainlint_analysis::config::{Config, Mode, Override, Value};
use trainlint_analysis::frameworks::openmmlab::Node;
use trainlint_analysis::source::Location;

use crate::engine::config::{Context, Literal, Mistake, Patch};
use crate::engine::rule::rule;
use crate::wording::listed_code;
use crate::{Fix, Rule};

pub(super) static RULE: Rule = rule!("ineffective-override", Warning).on_config(check);

/// How many of the places that keep the old value are named in the message.
const SHOWN: usize = 3;

/// A place that keeps the base's value, and what it would be had the base been given the new one.
struct Stale<'c> {
    node: Node<'c>,
    wanted: Value,
}

fn check(cx: &Context) -> Vec<Mistake> {
    // What a config that does not load would have passed on cannot be told.
    if !cx.config.values.is_exact() || cx.config.all_problems().next().is_some() {
        return Vec::new();
    }
    let names = cx.config.inherited.entries().filter_map(|entry| entry.key.as_str());
    names.filter_map(|name| mistake(cx, name)).collect()
}

fn mistake(cx: &Context, name: &str) -> Option<Mistake> {
    let (file, old, new) = (cx.config.path(), cx.config.inherited.get(name)?, cx.config.values.get(name)?);
    let site = changed_at(cx, name, new)?;
    let is_passed_on = || cx.setup.consumed().any(|node| node.value.uses(name, file));
    if cx.setup.is_consumed(name) || !is_change(old, new) || is_passed_on() {
        return None;
    }
    // Variables are followed through data only, so ask also whether the old value would change anything.
    let is_read = cx.config.reads.contains(name) && cx.config.assignments.iter().any(|it| it.name == name);
    if is_read && !differences(cx, cx.config, name, old)?.is_empty() {
        return None;
    }
    let bases = cx.config.chain().split_off(1);
    bases.iter().find(|base| base.reads.contains(name) || base.base_reads.contains(name))?;
    let setters = bases.into_iter().filter(|base| base.own.get(name).is_some());
    let mut stale: Vec<_> = setters.filter_map(|base| differences(cx, base, name, new)).flatten().collect();
    stale.retain(|it| !it.node.is_set_in(file));
    if stale.is_empty() || cx.is_read_by_a_descendant(name) {
        return None;
    }

    let places = listed_code(SHOWN, stale.iter().map(|it| &it.node));
    let message = format!("Setting `{name}` here has no effect: the base's value stays in {places}");
    let mistake = stale.iter().fold(Mistake::new(message).at(&site, "The override"), |mistake, it| {
        mistake.see(it.node.site(), "This keeps the base's value").explaining(it.node.value)
    });
    Some(mistake.with_fix(pass_on(cx, name, new, &stale)))
}

/// A folder is the same with or without its last slash.
fn is_change(old: &Value, new: &Value) -> bool {
    match old.as_str().zip(new.as_str()) {
        Some((old, new)) => old.trim_end_matches('/') != new.trim_end_matches('/'),
        None => new.same_as(old) == Some(false),
    }
}

/// Where this file assigns the name, or edits its value in place.
fn changed_at(cx: &Context, name: &str, value: &Value) -> Option<Location> {
    let assignment = cx.config.assignments.iter().rfind(|assignment| assignment.name == name);
    let may_edit = cx.config.base_reads.contains(name) || cx.config.reads.contains(name);
    assignment.map(|it| it.target.clone()).or_else(|| may_edit.then(|| edited_at(cx, value))?)
}

fn edited_at(cx: &Context, value: &Value) -> Option<Location> {
    let is_here = |value: &&Value| value.origin.path() == cx.config.path();
    value.parts().find_map(|part| {
        Some(part).filter(is_here).map(|it| it.written.clone()).or_else(|| edited_at(cx, part))
    })
}

/// What the runner would see differently if `file` assigned `value` to `name`.
fn differences<'c>(cx: &Context<'c>, file: &Config, name: &str, value: &Value) -> Option<Vec<Stale<'c>>> {
    let changed =
        cx.config_loader().load_with(cx.config.path(), &Override { file: file.path(), name, value }).ok()?;
    let mut found = Vec::new();
    for node in cx.setup.consumed() {
        compare(&node, changed.values.get(node.key()?)?, value, &mut found);
    }
    Some(found)
}

fn compare<'c>(node: &Node<'c>, wanted: &Value, variable: &Value, found: &mut Vec<Stale<'c>>) {
    if node.value.same_as(wanted) != Some(false) {
        return;
    }
    let counterpart = |child: &Node| match child.index() {
        Some(index) => wanted.as_items()?.get(index),
        None => wanted.get(child.key()?),
    };
    let has_same_shape = node.value.parts().count() == wanted.parts().count()
        && node.value.parts().any(|_| true)
        && node.children().all(|child| counterpart(&child).is_some());
    let is_list_of_scalars =
        wanted.as_items().is_some_and(|items| items.iter().all(|it| it.as_dict().is_none()));
    if has_same_shape && !is_list_of_scalars && wanted.same_as(variable) != Some(true) {
        node.children().for_each(|child| {
            counterpart(&child).into_iter().for_each(|it| compare(&child, it, variable, found))
        });
    } else {
        found.push(Stale { node: node.clone(), wanted: wanted.clone() });
    }
}

fn pass_on<'c>(cx: &Context<'c>, name: &str, new: &Value, stale: &[Stale<'c>]) -> Option<Fix> {
    let mut patch = cx.patch();
    for place in stale {
        let value = spelled_with(cx, &patch, name, new, place).or_else(|| Literal::of(&place.wanted))?;
        patch = patch.overwrite(&place.node, &place.wanted, value);
    }
    patch.finish(format!("Pass `{name}` on to what uses it"))
}

/// The wanted value in terms of the variable, where that gives the same result.
fn spelled_with(cx: &Context, patch: &Patch, name: &str, new: &Value, place: &Stale) -> Option<Literal> {
    let is_whole = cx.config.mode == Mode::Lazy || cx.config.own.get(name)?.same_as(new) == Some(true);
    let is_in_scope = patch.can_use(name, &place.node) || cx.config.mode == Mode::Lazy;
    if !is_whole || !is_in_scope {
        return None;
    }
    if place.wanted.same_as(new) == Some(true) {
        return Some(Literal::code(name));
    }
    // As in `data_root + 'train.json'`, which uses no other variable of the base.
    let old = place.node.value;
    let is_portable = old.parts().next().is_none()
        && old.derived_from.iter().all(|variable| variable.name == name)
        && old.written.text().contains(name)
        && !old.written.text().contains(['\n', '(', '{']);
    is_portable.then(|| Literal::code(old.written.text()))
}
