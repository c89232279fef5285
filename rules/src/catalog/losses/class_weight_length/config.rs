use trainlint_analysis::frameworks::openmmlab::Node;

use crate::engine::config::{Context, Mistake};

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    let pixels = cx
        .setup
        .pixel_heads()
        .flat_map(|head| head.each("loss_decode").into_iter().map(move |it| (head.clone(), it)));
    let masks = cx.setup.seg_heads().into_iter().filter(|head| cx.setup.classifies_masks(head));
    let masks = masks.filter_map(|head| Some((head.clone(), head.get("loss_cls")?)));
    pixels.chain(masks).filter_map(|(head, loss)| mistake(cx, &head, &loss)).collect()
}

fn mistake<'c>(cx: &Context<'c>, head: &Node<'c>, loss: &Node<'c>) -> Option<Mistake> {
    let weights =
        loss.get("class_weight").filter(|_| loss.type_name().is_none_or(|it| cx.setup.facts.has_type(it)))?;
    let length = weights.value.as_items()?.len() as i64;
    let (outputs, no_object) = if cx.setup.classifies_masks(head) {
        (head.int("num_classes")?, 1)
    } else {
        (cx.setup.channels(head)?, 0)
    };
    let needed = outputs.value.saturating_add(no_object);

    let is_broadcast = length == 1 && loss.flag("use_sigmoid").is_some_and(|sigmoid| sigmoid.value);
    // Then it is the head that is wrong, and the rules for class counts say so.
    let suits_the_data = outputs.node.key() == Some("num_classes")
        && outputs.value > 1
        && cx.setup.intended_class_count().is_some_and(|count| count.saturating_add(no_object) == length);
    if length == needed || is_broadcast || suits_the_data {
        return None;
    }
    let each =
        if no_object == 1 { "one for each class and one for \"no object\"" } else { "one for each channel" };
    let mistake =
        Mistake::new(format!("`class_weight` has length {length}, but `{head}` needs {needed}: {each}"));
    Some(mistake.because(&weights, "The weights").because(&outputs.node, "The size of the head"))
}
