//! The fix that gives heads another number of classes, with the settings that have to follow it.

use trainlint_analysis::frameworks::openmmlab::{Fact, Framework, Node};

use crate::Fix;
use crate::engine::config::{Context, Literal, Patch};

/// The dicts of mmpretrain that may rank the best `topk` classes.
const RANKERS: [&str; 3] = ["model.head", "val_evaluator", "test_evaluator"];

/// Gives each of `heads` the count of `source`, which is a class list or the `num_classes` of a head that is right.
pub(super) fn fix<'c>(
    cx: &Context<'c>,
    heads: &[Fact<'c, i64>],
    count: i64,
    source: &Node<'c>,
) -> Option<Fix> {
    let mut settings: Vec<_> = heads.iter().map(|head| head.node.clone()).collect();
    settings.extend(heads.iter().flat_map(|head| repetitions(cx, head)));

    let mut patch = cx.patch();
    let is_changed = |other: &Node| settings.iter().any(|it| std::ptr::eq(it.value, other.value));
    let is_a_weight = |other: &Node| other.parent().is_some_and(|list| list.key() == Some("class_weight"));
    for setting in &settings {
        let is_only_a_count = setting.value.derived_from.iter().next().is_some()
            && cx.shares_variable_only_with(setting, |other| is_changed(other) || is_a_weight(other));
        let spelled = spelled(cx, &patch, count, source, setting);
        patch = if is_only_a_count && setting.value.origin.path() == cx.config.path() {
            patch.replace_at_origin(setting, count)
        } else {
            patch.replace(setting, spelled)
        };
    }
    if heads.iter().any(|head| has_weights_for_other_count(head, count)) {
        return None;
    }
    shorten_rankings(cx, patch, count).finish(format!("Set `num_classes={count}` on every head"))
}

/// The other settings that repeat a head's count.
fn repetitions<'c>(cx: &Context<'c>, head: &Fact<'c, i64>) -> Option<Node<'c>> {
    let dict = head.node.parent()?;
    let other = match cx.setup.facts.framework? {
        Framework::Seg if !cx.setup.classifies_masks(dict) => dict.int("out_channels")?,
        Framework::Pretrain => cx
            .setup
            .at("model.data_preprocessor")
            .or(cx.setup.top("data_preprocessor"))?
            .int("num_classes")?,
        _ => return None,
    };
    if other.value == head.value { Some(other.node) } else { None }
}

/// The count in terms of the user's variables, so that the head follows when the classes change again.
fn spelled(cx: &Context, patch: &Patch, count: i64, source: &Node, target: &Node) -> Literal {
    let mut variables = cx.config.own.entries().filter(|entry| entry.value.as_int() == Some(count));
    let variable = variables.find_map(|entry| {
        let name = entry.key.as_str()?;
        let is_usable = name.to_lowercase().contains("class") && patch.can_use(name, target);
        if is_usable { Some(Literal::code(name)) } else { None }
    });
    if source.value.as_int().is_some() {
        return patch.spell(source.value, target).unwrap_or(count.into());
    }
    let list = || {
        source.value.as_items()?;
        let in_dict =
            || Some(format!("{}['{}']", patch.variable_of(source.parent()?.value, target)?, source.key()?));
        Some(Literal::code(format!("len({})", patch.variable_of(source.value, target).or_else(in_dict)?)))
    };
    variable.or_else(list).unwrap_or(count.into())
}

/// Weights that suit the old count would stop a run that trains, and only the user knows the new ones.
fn has_weights_for_other_count(head: &Fact<i64>, count: i64) -> bool {
    let is_stale = |node: &Node| {
        let follows_count = head.node.value.derived_from.iter().any(|count| {
            node.value
                .derived_from
                .iter()
                .any(|it| it == count && it.definition.path() == head.node.value.origin.path())
        });
        let spare = node.value.as_items().map(|weights| weights.len() as i64 - head.value);
        // A mask classifier has one more, for "no object".
        node.key() == Some("class_weight")
            && matches!(spare, Some(0 | 1))
            && !follows_count
            && node.value.parts().count() as i64 != count
    };
    head.node.parent().is_some_and(|head| head.any(&is_stale))
}

/// The top 5 of 3 classes do not exist, and the metric raises when it is asked for them.
fn shorten_rankings<'c>(cx: &Context<'c>, mut patch: Patch<'c>, count: i64) -> Patch<'c> {
    let rankers = RANKERS.iter().filter_map(|path| cx.setup.at(path)).flat_map(Node::one_or_many);
    for topk in rankers.filter_map(|ranker| ranker.get("topk")) {
        let ranks: Vec<_> = topk.clone().one_or_many().iter().filter_map(|it| it.value.as_int()).collect();
        if ranks.iter().any(|&rank| rank > count) {
            patch = patch.replace(&topk, Literal::code("(1, )"));
        }
    }
    patch
}
