use trainlint_analysis::frameworks::openmmlab::{Fact, Node, Split};

use crate::engine::config::{Context, Literal, Mistake, Patch};
use crate::{Fix, Severity};

const DEFAULT: i64 = 255;

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    padding_labels(cx).iter().filter_map(|padding| mistake(cx, padding)).collect()
}

fn padding_labels<'c>(cx: &Context<'c>) -> Vec<Fact<'c, i64>> {
    let padders: Vec<Node> = if cx.setup.is_old() {
        let pipelines = cx.setup.datasets(Split::Train).iter().flat_map(|dataset| &dataset.pipeline);
        pipelines.filter(|transform| transform.is_type(&["Pad"])).cloned().collect()
    } else {
        let in_model = cx.setup.top("model").and_then(|model| model.get("data_preprocessor"));
        let preprocessor = in_model.or_else(|| cx.setup.top("data_preprocessor"));
        preprocessor
            .into_iter()
            .filter(|it| it.type_name().is_none_or(|name| name == "SegDataPreProcessor"))
            .collect()
    };
    padders.iter().filter_map(|padder| padder.int_or("seg_pad_val", DEFAULT)).collect()
}

fn mistake<'c>(cx: &Context<'c>, padding: &Fact<'c, i64>) -> Option<Mistake> {
    let heads = cx.setup.seg_heads().into_iter().filter(|head| cx.setup.has_usual_loss(head));
    let heads: Vec<_> =
        heads.filter_map(|head| Some((head.int_or("ignore_index", DEFAULT)?, head))).collect();
    let wrong: Vec<_> = heads.iter().filter(|(ignored, _)| ignored.value != padding.value).collect();
    let (ignored, head) = wrong.first()?;

    let classes = head.int("num_classes")?.value.max(2);
    let is_a_class = (0..classes).contains(&padding.value);
    let outcome = if is_a_class { "is trained as a class" } else { "is a target out of range" };
    let (pad, index) = (padding.value, ignored.value);
    let message =
        format!("Masks are padded with {pad}, but `{head}` ignores {index}, so the padding {outcome}");
    let severity = match (cx.setup.may_pad_masks(), is_a_class) {
        (false, _) => Severity::Info,
        (true, true) => Severity::Warning,
        (true, false) => Severity::Error,
    };
    let mut mistake = Mistake::new(message).with_severity(severity);
    for (ignored, head) in &wrong {
        mistake = mistake.because(&ignored.node, format!("`{head}` ignores {}", ignored.value));
    }
    mistake = mistake.because(&padding.node, format!("Masks are padded with {pad}"));

    let in_heads = wrong.iter().fold(cx.patch(), |patch, (_, head)| {
        let value = spelled(&patch, padding, head);
        patch.set(head, "ignore_index", value)
    });
    let in_heads = in_heads.finish(format!("Set `ignore_index={pad}` on every head"));
    // Masks are unsigned bytes.
    let can_pad_with_it = heads.iter().all(|(other, _)| other.value == index) && (0..=255).contains(&index);
    let in_padding = if can_pad_with_it { pad_with(cx, padding, ignored) } else { None };
    // A head that ignored a class would never learn it.
    Some(if is_a_class {
        mistake.with_fix(in_padding)
    } else if (0..classes).contains(&index) {
        // The heads leave a class out on purpose, and would train on it if they were changed.
        mistake.with_fix(in_padding).with_fix(in_heads)
    } else {
        mistake.with_fix(in_heads).with_fix(in_padding)
    })
}

fn pad_with<'c>(cx: &Context<'c>, padding: &Fact<'c, i64>, ignored: &Fact<'c, i64>) -> Option<Fix> {
    let path = if padding.node.value.as_dict().is_some() { "seg_pad_val" } else { "" };
    let patch = cx.patch();
    let value = spelled(&patch, ignored, &padding.node);
    patch.set(&padding.node, path, value).finish(format!("Pad masks with {}", ignored.value))
}

/// The label as the config writes it, unless it is a default.
fn spelled(patch: &Patch, label: &Fact<i64>, target: &Node) -> Literal {
    let stated = label.node.value.as_int().and_then(|_| patch.spell(label.node.value, target));
    stated.unwrap_or(label.value.into())
}
