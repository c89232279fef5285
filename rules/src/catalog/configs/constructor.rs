//! The class that a dict builds, and the keys that reach its constructor.

use trainlint_analysis::config::{DELETE_KEY, SCOPE_KEY};
use trainlint_analysis::frameworks::openmmlab::Node;

use crate::engine::config::Context;

/// Whoever builds the object takes these out before calling its constructor.
const BUILDER_KEYS: &[&str] = &[
    "type",
    "policy",
    SCOPE_KEY,
    DELETE_KEY,
    "paramwise_cfg",
    "constructor",
    "requires_grad",
    "priority",
    "fallback_on_stride",
    "samples_per_gpu",
    "separate_eval",
];

pub(super) fn is_accepted(argument: &Node, accepted: &[impl AsRef<str>]) -> bool {
    argument
        .key()
        .is_none_or(|key| BUILDER_KEYS.contains(&key) || accepted.iter().any(|it| it.as_ref() == key))
}

/// The key that names the dict's class.
pub(super) fn stated_class<'c>(dict: &Node<'c>) -> Option<Node<'c>> {
    dict.get(if dict.key() == Some("lr_config") { "policy" } else { "type" })
}

/// The class to be built, if it is certainly the one that we know by that name.
pub(super) fn class_of<'c>(cx: &Context<'c>, dict: &Node<'c>, stated: &Node) -> Option<String> {
    if stated.key() == Some("policy") {
        // mmcv capitalises a policy that is all lower case.
        let policy = stated.value.as_str().filter(|policy| policy.is_ascii() && !policy.is_empty())?;
        let first =
            if policy == policy.to_lowercase() { policy[..1].to_uppercase() } else { policy[..1].to_owned() };
        return Some(format!("{first}{}LrUpdaterHook", &policy[1..]));
    }
    let is_general = matches!(dict.key(), Some("optimizer" | "norm_cfg"));
    let is_ours = cx
        .setup
        .facts
        .framework
        .is_some_and(|ours| cx.setup.scope_of(dict).is_none_or(|it| it == ours.package()));

    dict.type_name()
        .filter(|_| (is_general || is_ours) && !cx.setup.ignores_extra_keys(dict))
        .map(str::to_owned)
}
