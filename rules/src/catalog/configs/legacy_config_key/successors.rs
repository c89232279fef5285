//! Where mmengine keeps what the old top-level keys set, and whether a run already does what they say.

use trainlint_analysis::config::{DELETE_KEY, Value};
use trainlint_analysis::frameworks::openmmlab::Node;

use crate::engine::config::Context;

/// Each old key, and the new ones that have taken over its work.
pub(super) const SUCCESSORS: &[(&str, &[&str])] = &[
    ("data", &["train_dataloader", "val_dataloader", "test_dataloader"]),
    ("runner", &["train_cfg"]),
    ("total_iters", &["train_cfg.max_iters"]),
    ("total_epochs", &["train_cfg.max_epochs"]),
    ("workflow", &["train_cfg.val_interval"]),
    ("evaluation", &["train_cfg.val_interval", "val_evaluator"]),
    ("optimizer_config", &["optim_wrapper"]),
    ("fp16", &["optim_wrapper"]),
    ("lr_config", &["param_scheduler"]),
    ("momentum_config", &["param_scheduler"]),
    ("checkpoint_config", &["default_hooks.checkpoint"]),
    ("log_config", &["default_hooks.logger"]),
    ("resume_from", &["load_from"]),
    ("dist_params", &["env_cfg.dist_cfg"]),
];

/// The settings that mean the same in a new place.
pub(super) const MOVES: &[(&str, &str)] = &[
    ("data.samples_per_gpu", "train_dataloader.batch_size"),
    ("data.workers_per_gpu", "train_dataloader.num_workers"),
    ("runner.max_iters", "train_cfg.max_iters"),
    ("runner.max_epochs", "train_cfg.max_epochs"),
    ("total_iters", "train_cfg.max_iters"),
    ("total_epochs", "train_cfg.max_epochs"),
    ("evaluation.interval", "train_cfg.val_interval"),
    ("checkpoint_config.interval", "default_hooks.checkpoint.interval"),
    ("checkpoint_config.by_epoch", "default_hooks.checkpoint.by_epoch"),
    ("checkpoint_config.max_keep_ckpts", "default_hooks.checkpoint.max_keep_ckpts"),
    ("log_config.interval", "default_hooks.logger.interval"),
    ("dist_params.backend", "env_cfg.dist_cfg.backend"),
    ("fp16.loss_scale", "optim_wrapper.loss_scale"),
    ("resume_from", "load_from"),
];

/// The settings that can be compared with a new one, but take more than a move to port.
const COUNTERPARTS: &[(&str, &str)] = &[
    ("data.train", "train_dataloader.dataset"),
    ("data.val", "val_dataloader.dataset"),
    ("data.test", "test_dataloader.dataset"),
    ("data.persistent_workers", "train_dataloader.persistent_workers"),
    ("evaluation.metric", "val_evaluator.metric"),
    ("evaluation.metric", "val_evaluator.iou_metrics"),
    ("evaluation.save_best", "default_hooks.checkpoint.save_best"),
    ("evaluation.by_epoch", "default_hooks.checkpoint.by_epoch"),
    ("optimizer_config.grad_clip", "optim_wrapper.clip_grad"),
];

/// Under mmengine there is nothing left for these to choose.
const WITHOUT_EFFECT: &[&str] = &["runner.type", "evaluation.pre_eval", "log_config.by_epoch"];

/// Each `policy` of `lr_config`, and the schedulers that follow it.
const POLICIES: &[(&str, &[&str])] = &[
    ("step", &["MultiStepLR", "StepLR"]),
    ("poly", &["PolyLR"]),
    ("cosineannealing", &["CosineAnnealingLR"]),
];

/// A setting that the run does not follow.
pub(super) struct Ignored<'c> {
    /// The new setting that the run follows in its place, if there is one.
    pub in_effect: Option<Node<'c>>,
}

/// The first setting under the old top-level key that the user would miss. There is none if the run does the
/// same anyway, or if the file also overrides the new key, and so has been ported.
pub(super) fn first_ignored<'c>(cx: &Context<'c>, old: &Node<'c>) -> Option<Ignored<'c>> {
    let (is_followed, in_effect) = match old.key()? {
        "workflow" => (old.children().all(|phase| first_text(&phase) == Some("train")), None),
        "fp16" => (cx.setup.top("optim_wrapper").is_some_and(|it| it.is_type(&["AmpOptimWrapper"])), None),
        "lr_config" => {
            let schedulers = cx.setup.top("param_scheduler");
            let is_followed = |new: &Node| is_overridden_here(cx, new) || is_same_schedule(old, new);
            (schedulers.as_ref().is_some_and(is_followed), schedulers)
        }
        "optimizer" => {
            let optimizer = cx.setup.at("optim_wrapper.optimizer");
            // A config that a run has dumped keeps the variable from which a base once built its optimizer.
            let is_followed =
                |new: &Node| new.is_set_in(cx.config.path()) || is_part_of(old.value, new.value);
            (optimizer.as_ref().is_some_and(is_followed), optimizer)
        }
        _ => return settings(old).iter().find_map(|setting| ignored_setting(cx, setting)),
    };
    if is_followed { None } else { Some(Ignored { in_effect }) }
}

/// The options in an old dict, or the old key itself if it holds a plain value.
pub(super) fn settings<'c>(old: &Node<'c>) -> Vec<Node<'c>> {
    if old.value.as_dict().is_none() {
        return vec![old.clone()];
    }
    let has_effect =
        |it: &Node| it.key() != Some(DELETE_KEY) && !WITHOUT_EFFECT.contains(&it.to_string().as_str());
    old.children().filter(has_effect).collect()
}

fn ignored_setting<'c>(cx: &Context<'c>, setting: &Node<'c>) -> Option<Ignored<'c>> {
    let path = setting.to_string();
    if path == "log_config.hooks" && setting.children().all(|hook| hook.is_type(&["TextLoggerHook"])) {
        return None;
    }
    let mut new_paths = MOVES.iter().chain(COUNTERPARTS).filter(|(old, _)| *old == path);
    let in_effect = new_paths.find_map(|(_, new)| cx.setup.at(new));
    let is_followed = match &in_effect {
        Some(new) => is_overridden_here(cx, new) || is_same(setting, new),
        None => setting.value.is_none(),
    };
    // `load_from` alone loads the weights, and does not resume.
    let lacks_resume =
        path == "resume_from" && cx.setup.top("resume").is_none_or(|it| it.value.truth() != Some(true));
    if is_followed && !lacks_resume { None } else { Some(Ignored { in_effect }) }
}

/// A file without bases has to set every new key, so there that says nothing of its author's intent.
fn is_overridden_here(cx: &Context, new: &Node) -> bool {
    !cx.config.bases.is_empty() && new.is_set_in(cx.config.path())
}

/// `'bbox'` is the same as `['bbox']`.
fn is_same(old: &Node, new: &Node) -> bool {
    let (old, new) = (old.clone().one_or_many(), new.clone().one_or_many());
    old.len() == new.len()
        && old.iter().zip(&new).all(|(old, new)| old.value.same_as(new.value) == Some(true))
}

fn is_part_of(old: &Value, new: &Value) -> bool {
    let mut entries = old.as_dict().into_iter().flat_map(|dict| dict.entries());
    entries.all(|entry| match entry.key.as_str() {
        Some(DELETE_KEY) => true,
        key => key.and_then(|key| new.get(key)).is_some_and(|it| it.same_as(&entry.value) == Some(true)),
    })
}

fn first_text<'c>(list: &Node<'c>) -> Option<&'c str> {
    list.value.as_items()?.first()?.as_str()
}

fn is_same_schedule(old: &Node, new: &Node) -> bool {
    let schedulers = new.clone().one_or_many();
    let policy = old.value.get("policy").and_then(Value::as_str).map(str::to_lowercase);
    // An override such as `dict(step=[16, 22])` leaves the policy to a base.
    let is_decay = |scheduler: &&Node| {
        let mut policies = POLICIES.iter().filter(|(name, _)| policy.as_ref().is_none_or(|it| it == name));
        policies.any(|(_, classes)| scheduler.is_type(classes))
    };
    let Some(decay) = schedulers.iter().find(is_decay) else { return false };
    let warmup = schedulers.iter().find(|scheduler| scheduler.is_type(&["LinearLR"]));
    settings(old).iter().all(|setting| {
        let has = |scheduler: Option<&Node>, key| {
            scheduler.and_then(|it| it.get(key)).is_some_and(|it| is_same(setting, &it))
        };
        match setting.key().unwrap_or_default() {
            "policy" => true,
            "step" => has(Some(decay), "milestones") || has(Some(decay), "step_size"),
            "min_lr" => has(Some(decay), "eta_min"),
            "warmup" if setting.value.is_none() => warmup.is_none(),
            "warmup" => setting.value.as_str() == Some("linear") && warmup.is_some(),
            "warmup_iters" => has(warmup, "end"),
            "warmup_ratio" => has(warmup, "start_factor"),
            key => has(Some(decay), key),
        }
    })
}
