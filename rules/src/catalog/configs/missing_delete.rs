use trainlint_analysis::config::{DELETE_KEY, Entry, Mode, ProblemKind};
use trainlint_analysis::frameworks::openmmlab::{Features, Framework, Node};

use super::constructor::{class_of, is_accepted, lacks_argument, stated_class};
use crate::engine::config::{Context, Literal, Mistake};
use crate::engine::rule::rule;
use crate::wording::listed_code;
use crate::{Fix, Rule};

pub(super) static RULE: Rule = rule!("missing-delete", Error).on_config(check);

const TITLE: &str = "Add `_delete_=True`";

/// The dicts that hold plain options, and so are whole without a `type`.
const OPTIONS: &[&str] =
    &["backend_args", "clip_grad", "filter_cfg", "grad_clip", "metainfo", "paramwise_cfg", "randomness"];

fn check(cx: &Context) -> Vec<Mistake> {
    let over_non_dicts = cx.config.problems.iter().filter_map(|problem| match &problem.kind {
        ProblemKind::DictOverNonDict { child, base } => Some(over_non_dict(cx, child, base)),
        _ => None,
    });
    over_non_dicts.chain(cx.setup.dicts().iter().filter_map(|dict| changed_type(cx, dict))).collect()
}

fn over_non_dict<'c>(cx: &Context<'c>, child: &'c Entry, base: &Entry) -> Mistake {
    let (dict, kind) =
        (Node::detached(child), if base.value.is_none() { "`None`" } else { base.value.type_name() });
    let key = dict.key().unwrap_or_default();
    let class = dict.type_name();
    let is_whole = match class {
        Some(class) => !lacks_argument(cx, class, |argument| !dict.lacks(argument)),
        None => {
            OPTIONS.contains(&key)
                || stated_class(&dict).is_some()
                || key.ends_with("_dataloader") && dict.get("dataset").is_some()
        }
    };
    let mut message = format!("The dict `{key}` cannot be merged into the base's {kind}");
    // `_delete_` alone would let the config load, and the run fail at the part that is then incomplete.
    let fix = if is_whole {
        message += " without `_delete_=True`";
        // Replacing a list drops its items, and what a class that we do not know needs cannot be told.
        let is_evident = base.value.is_none() && class.is_none_or(|class| cx.setup.facts.has_type(class));
        cx.patch().set(&dict, DELETE_KEY, true).finish_safe_if(is_evident, TITLE)
    } else if base.value.is_none() {
        message += "; remove it, or write it in full with `_delete_=True`";
        cx.patch()
            .remove_text(&child.value.written)
            .finish(format!("Remove `{key}`, which the base turns off"))
    } else {
        message += "; write the whole value again";
        None
    };
    let mistake = Mistake::new(message).at(&child.key_location, "The dict");
    // Other rules would take the override for the whole part.
    let mistake = if is_whole { mistake } else { mistake.explaining(&child.value) };
    mistake
        .see(base.key_location.clone(), format!("The base sets it to a {}", base.value.type_name()))
        .with_fix(fix)
}

fn changed_type<'c>(cx: &Context<'c>, dict: &Node<'c>) -> Option<Mistake> {
    let file = cx.config.path();
    let stated = stated_class(dict)?;
    if !stated.is_set_in(file) {
        return None;
    }
    let earlier = stated.entry()?.overrode.as_deref();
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
    if rejected.is_empty() {
        return None;
    }

    let names = listed_code(4, rejected.iter().filter_map(Node::key));
    let message = format!("`{class}` does not accept {names}, which `{dict}` keeps from the base");
    let mistake =
        rejected.iter().fold(Mistake::new(message).at(&stated.site(), "The new type"), |mistake, node| {
            mistake.see(node.site(), "This is inherited")
        });
    // `update` does not honour `_delete_`, which is then left in the dict.
    let mistake = dict.value.get(DELETE_KEY).into_iter().fold(mistake, Mistake::explaining);
    let earlier_class = earlier.and_then(|entry| entry.value.as_str());
    let kept = if arguments_carry_over(cx, dict, earlier_class, &accepted) { kept } else { Vec::new() };
    let is_given = |key: &str| {
        kept.iter().any(|it| it.key() == Some(key)) || dict.get(key).is_some_and(|it| it.is_set_in(file))
    };
    if lacks_argument(cx, &class, is_given) || !suits_the_rest(cx, dict, earlier_class, &accepted) {
        return Some(mistake);
    }
    Some(mistake.with_fix(replace_whole(cx, dict, &kept)))
}

/// Whether the inherited arguments that the new class takes mean to it what they did to the old one. Those of
/// optimizers, losses and datasets do. Two networks often share only a name: ResNet has four `dilations`, and
/// MobileNetV2 needs seven.
fn arguments_carry_over<'c>(
    cx: &Context<'c>,
    dict: &Node<'c>,
    earlier: Option<&str>,
    accepted: &[String],
) -> bool {
    let role = dict.ancestors().find_map(Node::key).unwrap_or_default();
    if role.ends_with("head") && cx.setup.is(Framework::Seg) {
        let shape = |key| {
            let argument = dict.get(key)?;
            Some(if argument.value.as_items().is_some() { Features::Many } else { Features::One })
        };
        let Some(needed) = cx.setup.head_trial(dict).and_then(|trial| trial.features) else { return false };
        return shape("in_channels").unwrap_or(needed) == needed
            && shape("in_index").unwrap_or(needed) == needed
            && dict.lacks("input_transform");
    }
    !(role == "backbone" || role.ends_with("head")) || is_plainer(cx, earlier, accepted)
}

/// Whether the old class takes every argument of the new one, as `ResNeXt` does those of `ResNet`.
fn is_plainer(cx: &Context, earlier: Option<&str>, accepted: &[String]) -> bool {
    let keywords = earlier.and_then(|class| cx.setup.keywords(class));
    keywords.is_some_and(|keywords| accepted.iter().all(|key| keywords.contains(key)))
}

/// Another backbone puts out other widths, so the file has to have set those of the parts that it feeds.
fn suits_the_rest(cx: &Context, dict: &Node, earlier: Option<&str>, accepted: &[String]) -> bool {
    let Some(model) = dict.parent() else { return true };
    if dict.key() != Some("backbone") || is_plainer(cx, earlier, accepted) {
        return true;
    }
    let fed = match model.given("neck") {
        Some(neck) if neck.get("in_channels").is_some() || neck.value.as_items().is_some() => {
            neck.one_or_many().into_iter().take(1).collect()
        }
        _ => ["decode_head", "auxiliary_head", "head"].map(|key| model.each(key)).concat(),
    };
    let mut widths = fed.iter().filter_map(|part| part.get("in_channels"));
    // A backbone refuses `init_cfg` beside the model's `pretrained`.
    let has_two_checkpoints = model.given("pretrained").is_some()
        && dict.given("init_cfg").is_some_and(|it| it.is_set_in(cx.config.path()));
    widths.all(|width| width.is_set_in(cx.config.path())) && !has_two_checkpoints
}

/// Adds `_delete_=True`, and restates the inherited keys that are `kept`.
fn replace_whole<'c>(cx: &Context<'c>, dict: &Node<'c>, kept: &[Node<'c>]) -> Option<Fix> {
    let (file, mut patch) = (cx.config.path(), cx.patch());
    if cx.config.mode == Mode::Lazy {
        let is_kept = |node: &Node| node.is_set_in(file) || kept.iter().any(|it| it.key() == node.key());
        let mut entries = Vec::new();
        for node in dict.children().filter(|node| is_kept(node) && node.key() != Some(DELETE_KEY)) {
            let is_own = node.is_set_in(file) && node.value.as_dict().is_none();
            let value = if is_own {
                Literal::code(node.value.written.text())
            } else {
                patch.spell(node.value, dict)?
            };
            entries.push((node.key()?.to_owned(), value));
        }
        return patch.reassign(dict, Literal::Dict(entries)).finish("Replace the whole dict");
    }
    patch = patch.set(dict, DELETE_KEY, true);
    // A dict inside it is no longer merged either, and a `_delete_` in there would be left over.
    let overrides = dict.children().filter(|node| {
        node.is_set_in(file)
            && node.value.as_dict().is_some()
            && node.entry().is_some_and(|it| it.overrode.is_some())
    });
    for node in overrides.chain(kept.iter().cloned()) {
        let value = patch.spell(node.value, &node)?;
        patch = patch.replace(&node, value);
    }
    patch.finish(if kept.is_empty() {
        TITLE.to_owned()
    } else {
        format!("{TITLE} and restate the other keys")
    })
}
