use trainlint_analysis::frameworks::openmmlab::{Fact, Node};

use crate::Rule;
use crate::engine::config::{Context, Literal, Mistake};
use crate::engine::rule::rule;

pub(super) static RULE: Rule = rule!("binary-head-mismatch", Error).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    cx.setup.pixel_heads().filter_map(|head| mistake(cx, &head)).collect()
}

fn mistake<'c>(cx: &Context<'c>, head: &Node<'c>) -> Option<Mistake> {
    let channels = cx.setup.channels(head)?;
    match head.int("num_classes") {
        Some(classes) if channels.value != classes.value && (channels.value != 1 || classes.value > 2) => {
            let (outputs, count) = (channels.value, classes.value);
            let message =
                format!("`{head}` has `out_channels={outputs}` for {count} classes; it needs one for each");
            let patch = cx.patch();
            let spelled = patch.spell(classes.node.value, &channels.node)?;
            let fix = patch.replace(&channels.node, spelled).finish(format!("Set `out_channels={count}`"));
            let mistake = Mistake::new(message).because(&channels.node, "The channels");
            Some(mistake.because(&classes.node, "The classes").with_fix(fix))
        }
        _ if channels.value == 1 => without_sigmoid(cx, head, &channels),
        _ => None,
    }
}

fn without_sigmoid<'c>(cx: &Context<'c>, head: &Node<'c>, channels: &Fact<'c, i64>) -> Option<Mistake> {
    let mut mistake = Mistake::new(format!(
        "`{head}` has one output channel, but its cross-entropy lacks `use_sigmoid=True` and takes a softmax of it"
    ))
    .because(&channels.node, "One channel");
    let mut patch = cx.patch();
    if head.omits("loss_decode") {
        patch = patch.set(head, "loss_decode.type", Literal::string("CrossEntropyLoss"));
        patch = patch.set(head, "loss_decode.use_sigmoid", true);
    } else {
        let losses: Vec<_> =
            head.each("loss_decode").into_iter().filter(Node::is_softmax_cross_entropy).collect();
        if losses.is_empty() {
            return None;
        }
        for loss in &losses {
            mistake = mistake
                .because(&loss.get("use_sigmoid").unwrap_or(loss.clone()), "This loss takes a softmax");
            patch = patch.set(loss, "use_sigmoid", true);
        }
    }
    Some(mistake.with_fix(patch.finish("Set `use_sigmoid=True`")))
}
