use trainlint_analysis::frameworks::openmmlab::{LossTrial, Node};

use super::constructor::{class_of, stated_class};
use crate::Rule;
use crate::engine::config::{Context, Literal, Mistake};
use crate::engine::rule::rule;

pub(super) static RULE: Rule = rule!("incompatible-loss", Error).on_config(check);

fn check(cx: &Context) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for head in cx.setup.pixel_heads() {
        mistakes.extend(head.each("loss_decode").iter().filter_map(|loss| mistake(cx, &head, loss)));
    }
    mistakes
}

fn mistake<'c>(cx: &Context<'c>, head: &Node<'c>, loss: &Node<'c>) -> Option<Mistake> {
    match class_of(cx, loss, &stated_class(loss)?)?.as_str() {
        "FocalLoss" => focal_without_sigmoid(cx, loss),
        "LovaszLoss" => lovasz_with_reduction(cx, loss),
        class => not_callable(cx, head, loss, class),
    }
}

fn not_callable<'c>(cx: &Context<'c>, head: &Node<'c>, loss: &Node<'c>, class: &str) -> Option<Mistake> {
    if LossTrial::of(class)?.fits_usual_head || !cx.setup.head_trial(head)?.usual_loss {
        return None;
    }
    if ["kwargs", "ignore_index"].iter().any(|code| cx.setup.own_source_has(class, code) == Some(true)) {
        return None;
    }
    let message = format!(
        "`{}` calls its loss with `weight` and `ignore_index`, which `{class}` does not both take",
        head.type_name()?
    );
    Some(Mistake::new(message).because(loss, "The loss").because(head, "The head"))
}

fn focal_without_sigmoid<'c>(cx: &Context<'c>, loss: &Node<'c>) -> Option<Mistake> {
    let sigmoid = loss.flag("use_sigmoid")?;
    if sigmoid.value || cx.setup.own_source_has("FocalLoss", "assert use_sigmoid is True") == Some(false) {
        return None;
    }
    let fix = cx.patch().replace(&sigmoid.node, true).finish("Set `use_sigmoid=True`");
    let mistake = Mistake::new("`FocalLoss` supports only `use_sigmoid=True`");
    Some(mistake.because(&sigmoid.node, "It is off here").because(loss, "The loss").with_fix(fix))
}

fn lovasz_with_reduction<'c>(cx: &Context<'c>, loss: &Node<'c>) -> Option<Mistake> {
    let is_per_image = !loss.lacks("per_image") && loss.flag("per_image")?.value;
    let is_reduced = loss.lacks("reduction") || loss.get("reduction")?.value.as_str()? != "none";
    if is_per_image || !is_reduced {
        return None;
    }
    // The base's `use_sigmoid` fails sooner, which is a matter for `missing-delete`.
    if !loss.lacks("use_sigmoid")
        || cx.setup.own_source_has("LovaszLoss", "assert reduction == 'none'") == Some(false)
    {
        return None;
    }
    let fix = cx.patch().set(loss, "reduction", Literal::string("none")).finish("Set `reduction='none'`");
    let mistake = Mistake::new("`LovaszLoss` needs `reduction='none'`, unless it has `per_image=True`");
    Some(mistake.because(loss, "The loss").with_fix(fix))
}
