use trainlint_analysis::config::DELETE_KEY;
use trainlint_analysis::frameworks::openmmlab::Node;

use super::constructor::lacks_argument;
use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("stray-delete", Error).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    // A fragment may be meant for a base that it does not show.
    if cx.config.bases.is_empty() && !cx.setup.is_complete() {
        return Vec::new();
    }
    cx.setup.dicts().iter().filter_map(|dict| mistake(cx, dict)).collect()
}

fn mistake<'c>(cx: &Context<'c>, dict: &Node<'c>) -> Option<Mistake> {
    let stray = dict.given(DELETE_KEY)?;
    if cx.setup.ignores_extra_keys(dict) {
        return None;
    }
    let is_loader = cx.setup.is_new() && dict.parent().is_none() && dict.get("dataset").is_some();
    let receiver = if is_loader { "DataLoader" } else { dict.type_name()? };
    let is_rejected = is_loader || cx.setup.keywords(receiver).is_some();
    // The project's own class takes any argument, and may well pass over this one.
    if !is_rejected && cx.setup.own_type(receiver).is_some() {
        return None;
    }
    let message = format!(
        "`_delete_` has nothing to replace in `{dict}`, so it is passed to `{receiver}` as an argument"
    );
    let mistake =
        Mistake::new(message).with_severity(if is_rejected { Severity::Error } else { Severity::Warning });
    let mistake = mistake.because(&stray, "It is written here");
    // The same dict may be used elsewhere, where it does replace something.
    let is_shared = dict.value.origin != dict.value.written;
    // `update` has kept the keys that `_delete_` was meant to drop.
    let has_inherited_keys = dict.children().any(|node| !node.is_set_in(cx.config.path()));
    if is_shared || has_inherited_keys || lacks_argument(cx, receiver, |key| !dict.lacks(key)) {
        return Some(mistake);
    }
    Some(mistake.with_fix(cx.patch().remove(&stray).finish_safe_if(is_rejected, "Remove `_delete_`")))
}
