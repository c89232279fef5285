//! Old top-level keys, which mmengine ignores.

use trainlint_analysis::frameworks::openmmlab::Node;

use super::port::port;
use super::successors::{SUCCESSORS, first_ignored};
use crate::Severity;
use crate::engine::config::{Context, Mistake};
use crate::wording::listed_code;

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    let (mut mistakes, mut inherited) = (Vec::new(), Vec::new());
    for &(key, successors) in SUCCESSORS {
        let Some(old) = cx.setup.top(key) else { continue };
        if !holds_settings(&old) || cx.is_variable(key) {
            continue;
        }
        if old.is_set_in(cx.config.path()) {
            mistakes.extend(own_key(cx, &old, successors));
        } else {
            inherited.push(old);
        }
    }
    mistakes.extend(inherited_keys(cx, inherited));
    mistakes.extend(unused_optimizer(cx));
    mistakes.into_iter().map(Mistake::silent).collect()
}

/// `resume_from = None` asks for nothing, and an imported name is no setting.
fn holds_settings(node: &Node) -> bool {
    node.value.as_dict().is_some()
        || node.value.as_items().is_some()
        || node.value.as_int().is_some()
        || node.value.as_str().is_some()
}

fn own_key<'c>(cx: &Context<'c>, old: &Node<'c>, successors: &[&str]) -> Option<Mistake> {
    let (site, new) = (&old.entry()?.key_location, listed_code(3, successors));
    let Some(ignored) = first_ignored(cx, old) else {
        let mistake =
            Mistake::new(format!("mmengine ignores the old key `{old}`, which is left over beside {new}"))
                .with_severity(Severity::Info)
                .at(site, "The old key")
                .see(cx.setup.at(successors.first()?).map(|new| new.site()), "The run follows this");
        return Some(mistake.with_fix(cx.patch().remove(old).finish("Remove it")));
    };
    let detail = match old.key()? {
        "fp16" => " with `type='AmpOptimWrapper'`",
        "resume_from" => " with `resume=True`",
        _ => "",
    };
    let mistake = Mistake::new(format!("mmengine ignores the old key `{old}`; use {new}{detail}"))
        .at(site, "The old key")
        .see(ignored.in_effect.map(|new| new.site()), "The run follows this");
    Some(mistake.explaining(old.value).with_fix(port(cx, old)))
}

/// One mistake for a base of the old generation, however many keys it has. A new base has its own findings.
fn inherited_keys<'c>(cx: &Context<'c>, mut keys: Vec<Node<'c>>) -> Option<Mistake> {
    let bases = cx.config.chain().split_off(1);
    let is_in_new_base =
        |key| bases.iter().any(|base| base.values.get(key).is_some() && cx.is_new_file(base));
    keys.retain(|old| !old.key().is_some_and(is_in_new_base));
    if keys.is_empty() {
        return None;
    }
    let is_missed = keys.iter().any(|old| first_ignored(cx, old).is_some());
    let message = format!("mmengine ignores the old {} that this config inherits", listed_code(4, &keys));
    let mistake =
        Mistake::new(message).with_severity(if is_missed { Severity::Warning } else { Severity::Info });
    Some(keys.iter().fold(mistake, |mistake, old| mistake.at(&old.site(), "An old key")))
}

/// `optimizer` is also the usual name of a variable, so it counts only if this file brings it in and nothing reads it.
fn unused_optimizer(cx: &Context) -> Option<Mistake> {
    let old = cx.setup.top("optimizer")?;
    let may_be_inherited = cx.config.inherited.get("optimizer").is_some() || !cx.config.inherited.is_exact();
    if old.value.as_dict().is_none() || may_be_inherited || cx.is_variable("optimizer") {
        return None;
    }
    own_key(cx, &old, &["optim_wrapper.optimizer"])
}
