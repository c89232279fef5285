use trainlint_analysis::frameworks::openmmlab::{Dataset, Node, Split};

use crate::engine::config::{Context, Literal, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("class-weight-with-ignore", Info).on_config(check);

/// The line of `cross_entropy` that looks up a weight for every label, ignored or not.
const FAULTY_LOOKUP: &str = "[class_weight[cls] for cls in label]";

fn check(cx: &Context) -> Vec<Mistake> {
    mistake(cx).into_iter().collect()
}

fn mistake(cx: &Context) -> Option<Mistake> {
    if !cx.setup.is_new() {
        return None;
    }
    let losses = cx.setup.pixel_heads().flat_map(|head| head.each("loss_decode"));
    let losses: Vec<_> = losses.filter(looks_up_weights).collect();
    if losses.is_empty() || cx.setup.own_source_has("CrossEntropyLoss", FAULTY_LOOKUP) == Some(false) {
        return None;
    }
    let version = cx.version("mmseg");
    let at_ignored_pixel = "at the first ignored or padded pixel";
    let (severity, release, when) = match version.as_ref().map(|it| it.number.as_str()) {
        None => (Severity::Info, "1.2.0 to 1.2.2", "at the first ignored or padded pixel, if not before"),
        Some(release @ ("1.2.0" | "1.2.1")) => (Severity::Error, release, "at the first batch"),
        Some(release @ ("1.2" | "1.2.2")) if may_ignore_pixels(cx) => {
            (Severity::Error, release, at_ignored_pixel)
        }
        Some(release @ ("1.2" | "1.2.2")) => (Severity::Info, release, at_ignored_pixel),
        Some(_) => return None,
    };
    let message = format!("In mmsegmentation {release}, `class_weight` crashes {when}");
    let (mut mistake, mut patch) = (Mistake::new(message).with_severity(severity), cx.patch());
    for loss in &losses {
        mistake = mistake.because(&loss.get("class_weight")?, "A weighted cross-entropy");
        patch = patch.set(loss, "reduction", Literal::string("none"));
    }
    let mistake = mistake.see(version.and_then(|it| it.location), "The release in use");
    Some(mistake.with_fix(patch.finish("Set `reduction='none'`, and let the runner take the mean")))
}

/// The lookup only serves to divide by the sum of the weights, so other reductions never reach it.
fn looks_up_weights(loss: &Node) -> bool {
    let takes_mean =
        loss.lacks("reduction") || loss.get("reduction").is_some_and(|it| it.value.as_str() == Some("mean"));
    loss.is_softmax_cross_entropy() && loss.given("class_weight").is_some() && takes_mean
}

fn may_ignore_pixels(cx: &Context) -> bool {
    let reduces_zero = |dataset: &Dataset| dataset.reduce_zero_label().is_none_or(|reduces| reduces.value);
    // The masks of the published datasets mark their unlabelled pixels.
    cx.setup.class_count().is_none_or(|classes| classes.is_built_in)
        || cx.setup.datasets(Split::Train).iter().any(reduces_zero)
        || cx.setup.may_pad_masks()
}
