use trainlint_analysis::frameworks::openmmlab::{Framework, Node, SingleImageTrial, Split};

use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;
use crate::{Rule, Severity};

pub(super) static RULE: Rule = rule!("batchnorm-batch-size-one", Error).on_config(check);

/// A part of the model that applies batch norm to a 1x1 map.
struct Pooling<'c> {
    part: Node<'c>,
    norm: Norm<'c>,
}

enum Norm<'c> {
    /// The layer is plain batch norm whatever `norm_cfg` says.
    HardCoded,
    Default,
    Plain(Node<'c>),
    Synchronized(Node<'c>),
}

fn check(cx: &Context) -> Vec<Mistake> {
    mistake(cx).into_iter().collect()
}

fn mistake(cx: &Context) -> Option<Mistake> {
    let batch = cx.setup.loader(Split::Train)?.batch_size()?;
    if batch.value != 1 || !cx.setup.is(Framework::Seg) {
        return None;
    }
    // Some backbones are built around another one.
    let backbones = ["model.backbone", "model.backbone.backbone_cfg"].map(|path| cx.setup.at(path));
    let parts = cx.setup.seg_heads().into_iter().chain(backbones.into_iter().flatten());
    let Pooling { part, norm } =
        parts.filter_map(pooling).min_by_key(|pooling| matches!(pooling.norm, Norm::Synchronized(_)))?;

    let unless_distributed = (Severity::Info, " unless it trains on several GPUs");
    let (severity, condition) = match norm {
        // With this option mmengine turns every batch norm into `SyncBN`.
        _ if cx.setup.top("sync_bn").is_some_and(|it| it.value.truth() == Some(true)) => unless_distributed,
        Norm::HardCoded => (Severity::Error, ", whatever its `norm_cfg`"),
        Norm::Default | Norm::Plain(_) => (Severity::Error, ""),
        Norm::Synchronized(_) => unless_distributed,
    };
    let name = part.type_name()?;
    let message =
        format!("`{name}` applies batch norm to a 1x1 map, which fails with a batch size of 1{condition}");
    let mut mistake = Mistake::new(message)
        .with_severity(severity)
        .because(&batch.node, "The batch size")
        .because(&part, "This pools to 1x1");
    if let Norm::Plain(norm) | Norm::Synchronized(norm) = &norm {
        mistake = mistake.because(norm, "Its norm layer");
    }
    // Images for validation differ in size, so its loader has to keep a batch size of 1.
    let is_this_batch = |other: &Node| std::ptr::eq(other.value, batch.node.value);
    let patch = if cx.shares_variable_only_with(&batch.node, is_this_batch) {
        cx.patch().replace_at_origin(&batch.node, 2)
    } else {
        cx.patch().replace(&batch.node, 2)
    };
    Some(mistake.with_fix(patch.finish("Use a batch size of 2")))
}

fn pooling(part: Node) -> Option<Pooling> {
    let trial = SingleImageTrial::of(part.type_name()?)?;
    let has_scale_one = part.lacks("pool_scales")
        || part.each("pool_scales").iter().any(|scale| scale.value.as_int() == Some(1));
    // A norm in evaluation mode uses its running statistics.
    let is_training = part.lacks("norm_eval") || part.flag("norm_eval").is_some_and(|flag| !flag.value);
    if trial.needs_scale_one && !has_scale_one || !is_training {
        return None;
    }
    let norm = match part.get("norm_cfg") {
        _ if trial.with_any_norm => Norm::HardCoded,
        None if trial.by_default && part.lacks("norm_cfg") => Norm::Default,
        Some(norm) if norm.is_type(&["BN", "BN2d", "BatchNorm2d"]) => Norm::Plain(norm),
        Some(norm) if norm.is_type(&["SyncBN", "SyncBatchNorm"]) => Norm::Synchronized(norm),
        _ => return None,
    };
    Some(Pooling { part, norm })
}
