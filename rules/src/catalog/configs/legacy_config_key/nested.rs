//! Old arguments of loaders, datasets and transforms, which the new constructors reject.

use trainlint_analysis::frameworks::openmmlab::{Dataset, Framework, Node, Split};

use crate::Severity;
use crate::engine::config::{Context, Literal, Mistake, Patch};

type Renames = &'static [(&'static str, &'static str)];

const LOADER: Renames = &[("samples_per_gpu", "batch_size"), ("workers_per_gpu", "num_workers")];
const METAINFO: Renames = &[("CLASSES", "classes"), ("PALETTE", "palette")];
const RESIZE: Renames = &[("img_scale", "scale")];
const FLIP: Renames = &[("flip_ratio", "prob")];
const DATASET: Renames = &[
    ("img_dir", "data_prefix.img_path"),
    ("ann_dir", "data_prefix.seg_map_path"),
    ("img_prefix", "data_prefix.img"),
    ("seg_prefix", "data_prefix.seg"),
    ("classes", "metainfo.classes"),
    ("palette", "metainfo.palette"),
];

pub(super) fn check<'c>(cx: &Context<'c>) -> Vec<Mistake> {
    let mut mistakes: Vec<_> =
        cx.setup.loaders().filter_map(|loader| renamed(cx, &loader.layers[0], LOADER)).collect();
    if cx.setup.is_foreign {
        return mistakes;
    }
    for Dataset { node, pipeline, .. } in Split::ALL.into_iter().flat_map(|split| cx.setup.datasets(split)) {
        mistakes.extend(renamed(cx, node, DATASET));
        mistakes.extend(node.get("metainfo").and_then(|metainfo| renamed(cx, &metainfo, METAINFO)));
        mistakes.extend(pipeline.iter().filter_map(|transform| match transform.type_name()? {
            "Resize" => renamed(cx, transform, RESIZE),
            "RandomFlip" => renamed(cx, transform, FLIP),
            _ => None,
        }));
        mistakes.extend(old_formatting(cx, pipeline));
    }
    mistakes
}

fn renamed<'c>(cx: &Context<'c>, dict: &Node<'c>, renames: Renames) -> Option<Mistake> {
    let old = renames.iter().filter_map(|&(old, new)| Some((dict.get(old)?, new)));
    let old: Vec<_> = old.filter(|(node, _)| renames == LOADER || is_rejected(cx, dict, node)).collect();
    let pairs = old.iter().filter_map(|(node, new)| Some(format!("`{}` is now `{new}`", node.key()?)));
    let pairs = Some(pairs.collect::<Vec<_>>().join(", ")).filter(|_| !old.is_empty())?;

    let owner = dict.type_name().or(dict.key()).unwrap_or_default();
    let mut mistake = Mistake::new(format!("`{owner}` has a key of the old generation: {pairs}"));
    let mut patch = cx.patch();
    for (node, new) in &old {
        mistake = mistake.because_of_key(node, "The old key");
        patch = move_key(cx, patch, dict, node, new);
    }
    if renames == RESIZE {
        patch = keep_resizing(patch, dict);
    }
    let is_evident = renames != RESIZE && renames != DATASET;
    let fix =
        if is_evident { patch.finish_safe("Use the new key") } else { patch.finish("Use the new keys") };
    // Several scales were a choice or a range, and each has its own transform now.
    let has_many_scales =
        dict.get("img_scale").is_some_and(|it| it.children().any(|scale| scale.value.as_items().is_some()));
    Some(mistake.with_severity(Severity::Error).with_fix(fix.filter(|_| !has_many_scales)))
}

fn is_rejected(cx: &Context, dict: &Node, old: &Node) -> bool {
    let Some(key) = old.key() else { return false };
    if dict.key() == Some("metainfo") {
        return dict.lacks(&key.to_lowercase()) || old.is_set_in(cx.config.path());
    }
    let keywords = dict
        .type_name()
        .filter(|_| cx.setup.facts.framework.is_some())
        .and_then(|name| cx.setup.keywords(name));
    keywords.is_some_and(|keywords| !keywords.iter().any(|keyword| keyword == key))
}

fn move_key<'c>(cx: &Context, patch: Patch<'c>, dict: &Node<'c>, old: &Node<'c>, new: &str) -> Patch<'c> {
    let is_taken = dict.get(new).is_some_and(|it| it.is_set_in(cx.config.path()));
    if new.contains('.') || is_taken {
        patch.remove(old).set(dict, new, Literal::code(old.value.written.text()))
    } else {
        patch.rename(old, new)
    }
}

/// The old `Resize` kept the ratio by default, and did what `RandomResize` does now.
fn keep_resizing<'c>(mut patch: Patch<'c>, resize: &Node<'c>) -> Patch<'c> {
    if resize.lacks("keep_ratio") {
        patch = patch.set(resize, "keep_ratio", true);
    }
    if resize.given("ratio_range").is_some() {
        patch = patch.set(resize, "type", Literal::code("'RandomResize'"));
    }
    patch
}

fn old_formatting<'c>(cx: &Context<'c>, pipeline: &[Node<'c>]) -> Option<Mistake> {
    let pack = match cx.setup.facts.framework? {
        Framework::Seg => "PackSegInputs",
        Framework::Det => "PackDetInputs",
        Framework::Pretrain => "PackInputs",
    };
    let is_gone = |name: &str| {
        matches!(name, "DefaultFormatBundle" | "Collect")
            && !cx.setup.facts.has_type(name)
            && cx.setup.own_type(name).is_none()
    };
    let old: Vec<_> =
        pipeline.iter().filter(|transform| transform.type_name().is_some_and(is_gone)).collect();
    let (last, earlier) = old.split_last()?;

    let patch = earlier.iter().fold(cx.patch(), |patch, transform| patch.remove(transform));
    let packing = Literal::Dict(vec![("type".to_owned(), Literal::code(format!("'{pack}'")))]);
    let is_packed = pipeline.iter().any(|transform| transform.is_type(&[pack]));
    let patch = if is_packed { patch.remove(last) } else { patch.replace(last, packing) };
    let mistake =
        Mistake::new(format!("`{}` belongs to the old generation; use `{pack}`", old[0].type_name()?));
    let mistake =
        old.iter().fold(mistake, |mistake, transform| mistake.because(transform, "An old transform"));
    Some(mistake.with_severity(Severity::Error).with_fix(patch.finish(format!("Replace it with `{pack}`"))))
}
