use trainlint_analysis::config::{Config, Mode, Override, Value};
use trainlint_analysis::frameworks::openmmlab::Node;
use trainlint_analysis::python::syntax::StmtKind;
use trainlint_analysis::source::Location;

use crate::engine::config::{Context, Literal, Mistake, Patch};
use crate::engine::rule::rule;
use crate::wording::listed_code;
use crate::{Fix, Rule, Severity};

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
    if !cx.config.values.is_exact() || cx.config.may_lack_values() {
        return Vec::new();
    }
    let names = cx.config.inherited.entries().filter_map(|entry| entry.key.as_str());
    names.filter_map(|name| Some(cx.unless_own_loader(mistake(cx, name)?))).collect()
}

fn mistake(cx: &Context, name: &str) -> Option<Mistake> {
    let (file, old, new) = (cx.config.path(), cx.config.inherited.get(name)?, cx.config.values.get(name)?);
    let site = changed_at(cx, name, new)?;
    let is_passed_on = || cx.setup.consumed().any(|node| node.value.uses(name, file));
    if cx.setup.is_consumed(name) || !is_change(old, new) || is_passed_on() {
        return None;
    }
    if cx.config.chain().iter().any(|config| is_loop_variable(config, name)) {
        return None;
    }
    // `uses` misses a variable that only decides an `if`, so load the file again with the old value, and compare.
    let is_read = cx.config.reads.contains(name) && cx.config.assignments.iter().any(|it| it.name == name);
    if is_read && !differences(cx, cx.config, name, old)?.is_empty() {
        return None;
    }
    let bases = cx.config.chain().split_off(1);
    if !bases.iter().any(|base| base.reads.contains(name) || base.base_reads.contains(name)) {
        return None;
    }
    let setters = bases.into_iter().filter(|base| base.own.get(name).is_some());
    let mut stale: Vec<_> = setters.filter_map(|base| differences(cx, base, name, new)).flatten().collect();
    stale.retain(|it| !it.node.is_set_in(file) && !only_respells_type(it));
    if stale.is_empty() || cx.is_read_by_a_descendant(name) {
        return None;
    }

    let places = listed_code(SHOWN, stale.iter().map(|it| &it.node));
    let message = format!("Setting `{name}` here has no effect: the base's value stays in {places}");
    let mistake = stale.iter().fold(Mistake::new(message).at(&site, "The override"), |mistake, it| {
        mistake.see(it.node.site(), "This keeps the base's value").explaining(it.node.value)
    });
    let severity = if stale.iter().all(only_stays_synchronized) { Severity::Info } else { Severity::Warning };
    Some(mistake.with_severity(severity).with_fix(pass_on(cx, name, new, &stale)))
}

/// The `i` of `for i in ...` stays among a config's names, but nobody sets it as an option.
fn is_loop_variable(config: &Config, name: &str) -> bool {
    let Some(tree) = &config.tree else { return false };
    let mut assignments = config.assignments.iter().filter(|assignment| assignment.name == name);
    assignments.any(|assignment| {
        let statement = &tree[assignment.statement];
        let mut around = std::iter::successors(Some(statement), |inner| Some(&tree[inner.parent?]));
        around.any(|outer| matches!(outer.kind, StmtKind::For { .. } | StmtKind::While { .. }))
    })
}

/// A tutorial sets `dataset_type = 'COCODataset'`. The base's `CocoDataset` is what it means, and what works.
fn only_respells_type(place: &Stale) -> bool {
    let names = place.node.value.as_str().zip(place.wanted.as_str());
    place.node.key() == Some("type") && names.is_some_and(|(old, new)| old.eq_ignore_ascii_case(new))
}

/// Users ask for `BN` in order to train on one GPU, where the runner turns `SyncBN` into it anyway.
fn only_stays_synchronized(place: &Stale) -> bool {
    let class = |value: &Value, name| value.get("type").unwrap_or(value).as_str() == Some(name);
    let trains = |value: &Value| value.get("requires_grad").is_none_or(|it| it.truth() == Some(true));
    class(place.node.value, "SyncBN")
        && class(&place.wanted, "BN")
        && trains(place.node.value) == trains(&place.wanted)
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
    if let Some(assignment) = cx.config.assignments.iter().rfind(|assignment| assignment.name == name) {
        return Some(assignment.target.clone());
    }
    let may_edit = cx.config.base_reads.contains(name) || cx.config.reads.contains(name);
    if may_edit { edited_at(cx, value) } else { None }
}

fn edited_at(cx: &Context, value: &Value) -> Option<Location> {
    value.parts().find_map(|part| {
        if part.origin.path() == cx.config.path() { Some(part.written.clone()) } else { edited_at(cx, part) }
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

/// Collects the smallest parts of `node` that differ from `wanted`, keeping whole what is the `variable` itself.
fn compare<'c>(node: &Node<'c>, wanted: &Value, variable: &Value, found: &mut Vec<Stale<'c>>) {
    if node.value.same_as(wanted) != Some(false) {
        return;
    }
    let counterpart = |child: &Node| match child.index() {
        Some(index) => wanted.as_items()?.get(index),
        None => wanted.get(child.key()?),
    };
    let has_same_shape = node.value.parts().count() == wanted.parts().count()
        && node.value.parts().next().is_some()
        && node.children().all(|child| counterpart(&child).is_some());
    let is_list_of_scalars =
        wanted.as_items().is_some_and(|items| items.iter().all(|it| it.as_dict().is_none()));
    if has_same_shape && !is_list_of_scalars && wanted.same_as(variable) != Some(true) {
        for child in node.children() {
            if let Some(wanted) = counterpart(&child) {
                compare(&child, wanted, variable, found);
            }
        }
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
    if is_portable { Some(Literal::code(old.written.text())) } else { None }
}
