use trainlint_analysis::frameworks::openmmlab::Node;

use crate::engine::config::{Context, Report};

pub(super) fn check(cx: &Context) -> Vec<Report> {
    let pixels = cx
        .pixel_heads()
        .flat_map(|head| head.each("loss_decode").into_iter().map(move |it| (head.clone(), it)));
    let masks = cx.seg_heads().into_iter().filter(|head| cx.classifies_masks(head));
    let masks = masks.filter_map(|head| Some((head.clone(), head.get("loss_cls")?)));
    pixels.chain(masks).filter_map(|(head, loss)| report(cx, &head, &loss)).collect()
}

fn report<'c>(cx: &Context<'c>, head: &Node<'c>, loss: &Node<'c>) -> Option<Report> {
    let weights =
        loss.get("class_weight").filter(|_| loss.type_name().is_none_or(|it| cx.facts.has_type(it)))?;
    let length = weights.value.as_items()?.len() as i64;
    let (outputs, no_object) =
        if cx.classifies_masks(head) { (head.int("num_classes")?, 1) } else { (cx.channels(head)?, 0) };
    let needed = outputs.value.saturating_add(no_object);

    let is_broadcast = length == 1 && loss.flag("use_sigmoid").is_some_and(|sigmoid| sigmoid.value);
    // Then it is the head that is wrong, and the rules for class counts say so.
    let suits_the_data = outputs.node.key() == Some("num_classes")
        && outputs.value > 1
        && cx.intended_class_count().is_some_and(|count| count.saturating_add(no_object) == length);
    if length == needed || is_broadcast || suits_the_data {
        return None;
    }
    let each =
        if no_object == 1 { "one for each class and one for \"no object\"" } else { "one for each channel" };
    let report =
        Report::new(format!("`class_weight` has length {length}, but `{head}` needs {needed}: {each}"));
    Some(report.because(&weights, "The weights").because(&outputs.node, "The size of the head"))
}
