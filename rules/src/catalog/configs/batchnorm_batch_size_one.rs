use trainlint_analysis::frameworks::openmmlab::{Framework, Node, Split};

use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("batchnorm-batch-size-one", Error).on_config(check);

const POOLING_HEADS: &[&str] = &["ASPPHead", "DepthwiseSeparableASPPHead", "APCHead"];
const PYRAMID_HEADS: &[&str] = &["PSPHead", "UPerHead"];
/// Their `norm_cfg` is BN by default.
const POOLING_BACKBONES: &[&str] = &["BiSeNetV2", "FastSCNN"];

fn check(cx: &Context) -> Vec<Mistake> {
    mistake(cx).into_iter().collect()
}

fn mistake(cx: &Context) -> Option<Mistake> {
    let batch = cx
        .setup
        .loader(Split::Train)?
        .batch_size()
        .filter(|batch| batch.value == 1 && cx.setup.is(Framework::Seg))?;
    let backbone =
        cx.setup.top("model")?.get("backbone").filter(|backbone| backbone.is_type(POOLING_BACKBONES));
    let parts = cx.setup.seg_heads().into_iter().filter(pools_to_one_pixel).chain(backbone);
    let (severity, norm, part) = parts.filter_map(batch_norm).max_by_key(|(severity, ..)| *severity)?;

    let name = part.type_name()?;
    let condition = if severity == Severity::Info { " unless it trains on several GPUs" } else { "" };
    let message =
        format!("`{name}` applies batch norm to a 1x1 map, which fails with a batch size of 1{condition}");
    let mistake = Mistake::new(message).with_severity(severity).because(&batch.node, "The batch size");
    let mistake = mistake.because(&part, "This pools to 1x1").because(&norm, "Its norm layer");
    Some(mistake.with_fix(cx.patch().replace(&batch.node, 2).finish("Use a batch size of 2")))
}

fn pools_to_one_pixel(head: &Node) -> bool {
    let has_scale_one = || head.each("pool_scales").iter().any(|scale| scale.value.as_int() == Some(1));
    let is_pyramid = head.is_type(PYRAMID_HEADS);
    head.is_type(POOLING_HEADS) || is_pyramid && (head.lacks("pool_scales") || has_scale_one())
}

/// How sure the part is to fail, its `norm_cfg`, and the part.
fn batch_norm(part: Node) -> Option<(Severity, Node, Node)> {
    if part.is_type(POOLING_BACKBONES) && part.lacks("norm_cfg") {
        return Some((Severity::Error, part.clone(), part));
    }
    let norm = part.get("norm_cfg")?;
    match norm.type_name()? {
        "BN" | "BN2d" | "BatchNorm2d" => Some((Severity::Error, norm, part)),
        "SyncBN" | "SyncBatchNorm" => Some((Severity::Info, norm, part)),
        _ => None,
    }
}
