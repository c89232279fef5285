use trainlint_analysis::frameworks::openmmlab::{Fact, Framework};

use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("num-classes-mismatch", Error).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    mistake(cx).into_iter().collect()
}

fn mistake(cx: &Context) -> Option<Mistake> {
    let heads = cx.setup.head_counts();
    let classes = heads.first().and_then(|_| cx.setup.class_count())?;
    let count = classes.count;
    let mut wrong: Vec<_> = heads.into_iter().filter(|head| !cx.setup.suits(head, count)).collect();
    let culprit: Fact<i64> = if cx.setup.is(Framework::Seg) {
        // With the main head right, the others are a matter for `head-classes-disagree`.
        wrong.retain(|head| head.node.parent().is_some_and(|head| cx.setup.is_main_or_alike(head)));
        cx.setup.main_head()?.int("num_classes").filter(|main| !cx.setup.suits(main, count))?
    } else {
        wrong.iter().min_by_key(|head| head.value)?.clone()
    };

    let head = culprit.node.parent()?;
    let message =
        format!("`{head}` has `num_classes={}`, but the training data has {count} classes", culprit.value);
    let severity = if culprit.value < count { Severity::Error } else { Severity::Warning };
    let mut mistake =
        Mistake::new(message).with_severity(severity).because(&culprit.node, "The head's class count");
    // Only mmdetection has a hook that refuses spare classes.
    if severity == Severity::Warning && !cx.setup.is(Framework::Det) {
        mistake = mistake.silent();
    }
    let source = match classes.node.value.as_str() {
        Some(name) => format!("`{name}` has {count} classes"),
        None => format!("{count} classes are listed here"),
    };
    mistake = mistake.because(&classes.node, source).see(classes.class_list.clone(), "Its classes");

    let mut patch = cx.patch();
    for head in &wrong {
        mistake = mistake
            .see(head.node.site(), format!("`{}` is {}", head.node, head.value))
            .explaining(head.node.value);
        patch = cx.set_class_count(patch, head, count, true);
    }
    Some(mistake.with_fix(patch.finish(format!("Set `num_classes={count}` on every head"))))
}
