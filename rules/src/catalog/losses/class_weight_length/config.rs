use trainlint_analysis::frameworks::openmmlab::{Fact, LossTrial, Node};

use crate::Severity;
use crate::engine::config::{Context, Mistake};

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for head in cx.setup.pixel_heads() {
        mistakes.extend(head.each("loss_decode").iter().filter_map(|loss| of_pixel_loss(cx, &head, loss)));
    }
    let mask_classifiers = cx.setup.seg_heads().into_iter().filter(|head| cx.setup.classifies_masks(head));
    mistakes.extend(mask_classifiers.filter_map(|head| of_mask_classifier(cx, &head)));
    mistakes
}

fn of_pixel_loss<'c>(cx: &Context<'c>, head: &Node<'c>, loss: &Node<'c>) -> Option<Mistake> {
    let (weights, outputs) = (weights(cx, loss)?, cx.setup.channels(head)?);
    let has_sigmoid = loss.flag("use_sigmoid").is_some_and(|sigmoid| sigmoid.value);
    let is_flat = weights.node.value.parts().all(|weight| weight.as_items().is_none());
    if has_sigmoid && loss.is_type(&["CrossEntropyLoss"]) && is_flat && weights.value > 1 {
        return along_the_width(cx, loss, &weights);
    }
    if weights.value == 1 && (has_sigmoid || loss.is_type(&["FocalLoss"])) {
        return None;
    }
    let mistake = wrong_length(cx, head, &weights, &outputs, 0)?;
    // These losses pick each class's weight by its index. `DiceLoss` has weights only in 0.x, which is not recorded.
    let trial = loss.type_name().and_then(LossTrial::of);
    let takes_spare_weights = trial.is_some_and(|it| it.takes_spare_weights) || loss.is_type(&["DiceLoss"]);
    if weights.value > outputs.value && takes_spare_weights {
        return Some(mistake.with_severity(Severity::Info).silent());
    }
    Some(mistake)
}

fn of_mask_classifier<'c>(cx: &Context<'c>, head: &Node<'c>) -> Option<Mistake> {
    wrong_length(cx, head, &weights(cx, &head.get("loss_cls")?)?, &head.int("num_classes")?, 1)
}

/// The length of a built-in loss's `class_weight`.
fn weights<'c>(cx: &Context, loss: &Node<'c>) -> Option<Fact<'c, i64>> {
    if loss.type_name().is_some_and(|name| !cx.setup.facts.has_type(name)) {
        return None;
    }
    let node = loss.get("class_weight")?;
    Some(Fact { value: node.value.as_items()?.len() as i64, node })
}

/// mmsegmentation passes the list as `pos_weight`, which PyTorch broadcasts along the last axis of the map.
fn along_the_width<'c>(cx: &Context<'c>, loss: &Node<'c>, weights: &Fact<'c, i64>) -> Option<Mistake> {
    if cx.setup.own_source_has("CrossEntropyLoss", "pos_weight=class_weight,") == Some(false) {
        return None;
    }
    let message = format!(
        "With `use_sigmoid=True`, the {} values of `class_weight` are matched with the image's width, not with its \
         classes; give a single one",
        weights.value
    );
    Some(
        Mistake::new(message)
            .because(&weights.node, "The weights")
            .because(&loss.get("use_sigmoid")?, "The sigmoid"),
    )
}

/// `extra` counts the weights beyond the head's `outputs`: a mask classifier has one for "no object".
fn wrong_length(
    cx: &Context,
    head: &Node,
    weights: &Fact<i64>,
    outputs: &Fact<i64>,
    extra: i64,
) -> Option<Mistake> {
    let (length, needed) = (weights.value, outputs.value.saturating_add(extra));
    // If the weights suit the data, it is the head that is wrong, and the rules for class counts say so.
    let suits_the_data = outputs.node.key() == Some("num_classes")
        && outputs.value > 1
        && cx.setup.intended_class_count().is_some_and(|count| count.saturating_add(extra) == length);
    if length == needed || suits_the_data {
        return None;
    }
    let each =
        if extra == 1 { "one for each class and one for \"no object\"" } else { "one for each channel" };
    let mistake =
        Mistake::new(format!("`class_weight` has length {length}, but `{head}` needs {needed}: {each}"));
    Some(mistake.because(&weights.node, "The weights").because(&outputs.node, "The size of the head"))
}
