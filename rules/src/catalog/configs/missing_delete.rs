use trainlint_analysis::config::{DELETE_KEY, Entry, Mode, ProblemKind};

use trainlint_analysis::frameworks::openmmlab::Node;

use super::constructor::{class_of, is_accepted, stated_class};
use crate::engine::config::{Context, Literal, Mistake};
use crate::engine::rule::rule;
use crate::wording::listed_code;
use crate::{Fix, Rule};

pub(super) static RULE: Rule = rule!("missing-delete", Error).on_config(check);

const TITLE: &str = "Add `_delete_=True`";

fn check(cx: &Context) -> Vec<Mistake> {
    let over_non_dicts = cx.config.problems.iter().filter_map(|problem| match &problem.kind {
        ProblemKind::DictOverNonDict { child, base } => Some(over_non_dict(cx, child, base)),
        _ => None,
    });
    over_non_dicts.chain(cx.setup.dicts().iter().filter_map(|dict| changed_type(cx, dict))).collect()
}

fn over_non_dict(cx: &Context, child: &Entry, base: &Entry) -> Mistake {
    let key = child.key.as_str().unwrap_or_default();
    let kind = if base.value.is_none() { "`None`" } else { base.value.type_name() };
    let message = format!("The dict `{key}` cannot be merged into the base's {kind} without `_delete_=True`");
    let fix = cx.patch().set(&Node::detached(child), DELETE_KEY, true).finish_safe(TITLE);
    let mistake = Mistake::new(message).at(&child.key_location, "The dict");
    mistake
        .see(base.key_location.clone(), format!("The base sets it to a {}", base.value.type_name()))
        .with_fix(fix)
}

fn changed_type<'c>(cx: &Context<'c>, dict: &Node<'c>) -> Option<Mistake> {
    let file = cx.config.path();
    let stated = stated_class(dict)?;
    let earlier = stated.entry().filter(|_| stated.is_set_in(file))?.overrode.as_deref();
    if !dict.is_merged() && earlier.is_none()
        || earlier.is_some_and(|it| it.value.same_as(stated.value) != Some(false))
    {
        return None;
    }
    let class = class_of(cx, dict, &stated)?;
    let inherited =
        dict.children().filter(|node| !node.is_set_in(file) && node.entry().is_some_and(|it| !it.optional));
    let inherited: Vec<_> = inherited.collect();
    // Most changes of type are fine, and the built-in facts show that without reading the project.
    if cx
        .setup
        .facts
        .keywords(&class)
        .is_some_and(|accepted| inherited.iter().all(|node| is_accepted(node, &accepted)))
    {
        return None;
    }
    let accepted = cx.setup.keywords(&class)?;
    let (kept, rejected): (Vec<_>, Vec<_>) =
        inherited.into_iter().partition(|node| is_accepted(node, &accepted));
    rejected.first()?;

    let names = listed_code(4, rejected.iter().filter_map(Node::key));
    let message = format!("`{class}` does not accept {names}, which `{dict}` keeps from the base");
    let mistake =
        rejected.iter().fold(Mistake::new(message).at(&stated.site(), "The new type"), |mistake, node| {
            mistake.see(node.site(), "This is inherited")
        });
    // `update` does not honour `_delete_`, which is then left in the dict.
    let mistake = dict.value.get(DELETE_KEY).into_iter().fold(mistake, Mistake::explaining);
    Some(mistake.with_fix(replace_whole(cx, dict, &kept)))
}

/// Adds `_delete_=True`, and restates what the new type still takes from the base.
fn replace_whole<'c>(cx: &Context<'c>, dict: &Node<'c>, kept: &[Node<'c>]) -> Option<Fix> {
    if cx.config.mode == Mode::Lazy {
        let is_kept =
            |node: &Node| node.is_set_in(cx.config.path()) || kept.iter().any(|it| it.key() == node.key());
        let entries =
            dict.children().filter(|node| is_kept(node) && node.key() != Some(DELETE_KEY)).map(|node| {
                let is_own = node.is_set_in(cx.config.path()) && node.value.as_dict().is_none();
                let value =
                    if is_own { Literal::code(node.value.written.text()) } else { Literal::of(node.value)? };
                Some((node.key()?.to_owned(), value))
            });
        let whole = Literal::Dict(entries.collect::<Option<_>>()?);
        return cx.patch().reassign(dict, whole).finish("Replace the whole dict");
    }
    let mut patch = cx.patch().set(dict, DELETE_KEY, true);
    // A dict inside it is no longer merged either, and a `_delete_` in there would be left over.
    let overrides = dict.children().filter(|node| {
        node.is_set_in(cx.config.path())
            && node.value.as_dict().is_some()
            && node.entry().is_some_and(|it| it.overrode.is_some())
    });
    for node in overrides.chain(kept.iter().cloned()) {
        patch = patch.replace(&node, Literal::of(node.value)?);
    }
    patch.finish(if kept.is_empty() {
        TITLE.to_owned()
    } else {
        format!("{TITLE} and restate the other keys")
    })
}
