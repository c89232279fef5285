use trainlint_analysis::frameworks::openmmlab::{Fact, Framework};

use super::class_count;
use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("head-classes-disagree", Error).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    mistake(cx).into_iter().collect()
}

fn mistake(cx: &Context) -> Option<Mistake> {
    let heads = cx.setup.head_counts();
    if heads.iter().all(|head| head.value == heads[0].value) {
        return None;
    }
    let main = reference(cx, &heads)?;
    let count = cx.setup.class_count().map_or(main.value, |classes| classes.count);
    let is_wrong = |head: &&Fact<i64>| {
        // One channel with a sigmoid stands for two classes.
        let is_binary = cx.setup.is(Framework::Seg) && head.value.max(main.value) == 2;
        head.value != main.value
            && !is_binary
            && !cx.setup.suits(head, count)
            && head.node.parent().is_some_and(|head| cx.setup.is_main_or_alike(head))
    };
    let wrong: Vec<_> = heads.iter().filter(is_wrong).cloned().collect();
    let smallest = wrong.iter().min_by_key(|head| head.value)?;

    let (head, main_head) = (smallest.node.parent()?, main.node.parent()?);
    let message =
        format!("`{head}` has `num_classes={}`, but `{main_head}` has {}", smallest.value, main.value);
    let severity = if smallest.value < main.value { Severity::Error } else { Severity::Warning };
    let mut mistake = Mistake::new(message).with_severity(severity);
    for head in &wrong {
        mistake = mistake.because(&head.node, format!("`{}` is {}", head.node, head.value));
    }
    let fix = class_count::fix(cx, &wrong, main.value, &main.node);
    Some(mistake.because(&main.node, format!("`{}` is {}", main.node, main.value)).with_fix(fix))
}

/// The count that the others should have. `None` where `num-classes-mismatch` reports the heads.
fn reference<'c>(cx: &Context<'c>, heads: &[Fact<'c, i64>]) -> Option<Fact<'c, i64>> {
    if cx.setup.is(Framework::Seg) {
        let main = cx.setup.main_head()?.int("num_classes")?;
        let is_right = cx.setup.class_count().is_none_or(|classes| cx.setup.suits(&main, classes.count));
        return if is_right { Some(main) } else { None };
    }
    if cx.setup.class_count().is_some() {
        return None;
    }
    // Box and mask heads are equals, so the one that this file sets is the one that is meant.
    let own = heads.iter().find(|head| head.node.is_set_in(cx.config.path()));
    own.or(heads.first()).cloned()
}
