//! Old top-level keys, which mmengine ignores.

use trainlint_analysis::config::DELETE_KEY;
use trainlint_analysis::frameworks::openmmlab::{Fact, Node};

use crate::Fix;
use crate::engine::config::{Context, Literal, Mistake, Patch};
use crate::wording::listed_code;

const SUCCESSORS: &[(&str, &str)] = &[
    ("data", "`train_dataloader`, `val_dataloader` and `test_dataloader`"),
    ("runner", "`train_cfg`"),
    ("total_iters", "`train_cfg.max_iters`"),
    ("total_epochs", "`train_cfg.max_epochs`"),
    ("workflow", "`train_cfg.val_interval`"),
    ("evaluation", "`train_cfg.val_interval` and `val_evaluator`"),
    ("optimizer_config", "`optim_wrapper`"),
    ("fp16", "`optim_wrapper` with `type='AmpOptimWrapper'`"),
    ("lr_config", "`param_scheduler`"),
    ("momentum_config", "`param_scheduler`"),
    ("checkpoint_config", "`default_hooks.checkpoint`"),
    ("log_config", "`default_hooks.logger`"),
    ("resume_from", "`load_from` with `resume=True`"),
    ("dist_params", "`env_cfg.dist_cfg`"),
];

/// The settings that mean the same in a new place.
const MOVES: &[(&str, &str)] = &[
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

pub(super) fn check(cx: &Context) -> Vec<Mistake> {
    let old = SUCCESSORS.iter().filter_map(|&(key, successor)| Some((cx.setup.top(key)?, successor)));
    let old =
        old.filter(|(node, _)| holds_settings(node) && node.key().is_some_and(|key| !cx.is_variable(key)));
    let (own, inherited): (Vec<_>, Vec<_>) = old.partition(|(node, _)| node.is_set_in(cx.config.path()));
    let own = own.into_iter().filter_map(|(node, successor)| {
        let mistake = Mistake::new(format!("mmengine ignores the old key `{node}`; use {successor}"));
        Some(
            mistake
                .at(&node.entry()?.key_location, "The old key")
                .explaining(node.value)
                .with_fix(port(cx, &node)),
        )
    });
    own.chain(inherited_keys(cx, inherited.into_iter().map(|(node, _)| node)))
        .chain(unused_optimizer(cx))
        .map(Mistake::silent)
        .collect()
}

/// `resume_from = None` asks for nothing, and an imported name is no setting.
fn holds_settings(node: &Node) -> bool {
    node.value.as_dict().is_some()
        || node.value.as_items().is_some()
        || node.value.as_int().is_some()
        || node.value.as_str().is_some()
}

/// One report for a base of the old generation, however many keys it has. A new base has its own reports.
fn inherited_keys<'c>(cx: &Context, keys: impl Iterator<Item = Node<'c>>) -> Option<Mistake> {
    let is_in_new_base = |key: &str| {
        cx.config
            .chain()
            .into_iter()
            .skip(1)
            .any(|base| base.values.get(key).is_some() && cx.is_new_file(base))
    };
    let keys: Vec<_> = keys.filter(|node| !node.key().is_some_and(is_in_new_base)).collect();
    let mistake =
        Mistake::new(format!("mmengine ignores the old {} that this config inherits", listed_code(4, &keys)));
    (!keys.is_empty())
        .then(|| keys.iter().fold(mistake, |mistake, node| mistake.at(&node.site(), "An old key")))
}

/// `optimizer` is also the usual name of a variable, so it counts only if this file brings it in and nothing reads it.
fn unused_optimizer(cx: &Context) -> Option<Mistake> {
    let node = cx.setup.top("optimizer").filter(|node| node.value.as_dict().is_some())?;
    if cx.config.inherited.get("optimizer").is_some()
        || !cx.config.inherited.is_exact()
        || cx.is_variable("optimizer")
    {
        return None;
    }
    let target = cx.setup.top("optim_wrapper").and_then(|wrapper| wrapper.get("optimizer"));
    let fix = target.filter(|target| !target.is_set_in(cx.config.path())).and_then(|target| {
        let mut patch = cx.patch().remove(&node);
        for option in node.children().filter(|option| option.key() != Some(DELETE_KEY) && node.lacks("type"))
        {
            patch = patch.set(&target, option.key()?, Literal::of(option.value)?);
        }
        if !node.lacks("type") {
            patch = patch.overwrite(&target, node.value, Literal::of(node.value)?);
        }
        patch.finish("Move it into `optim_wrapper`")
    });
    let mistake = Mistake::new("mmengine ignores the old key `optimizer`; use `optim_wrapper.optimizer`");
    Some(mistake.at(&node.entry()?.key_location, "The old key").explaining(node.value).with_fix(fix))
}

/// Moves the settings to their new places, if every one of them has such a place.
fn port<'c>(cx: &Context<'c>, old: &Node<'c>) -> Option<Fix> {
    let mut patch = cx.patch().remove(old);
    let settings = if old.value.as_dict().is_some() { old.children().collect() } else { vec![old.clone()] };
    for setting in settings.iter().filter(|setting| setting.to_string() != "runner.type") {
        patch = port_one(cx, patch, setting)?;
    }
    match old.key()? {
        "fp16" => {
            patch = patch.set(&cx.setup.top("optim_wrapper")?, "type", Literal::code("'AmpOptimWrapper'"))
        }
        "resume_from" => patch = patch.set_top("resume", true),
        _ => {}
    }
    patch.finish("Move the settings to the new keys")
}

fn port_one<'c>(cx: &Context<'c>, patch: Patch<'c>, setting: &Node<'c>) -> Option<Patch<'c>> {
    let (_, path) = MOVES.iter().find(|(old, _)| *old == setting.to_string())?;
    let (holder, key) = path.rsplit_once('.').unwrap_or(("", path));
    let mut steps = holder.split_terminator('.');
    let holder = match steps.next() {
        Some(top) => steps.try_fold(cx.setup.top(top)?, |node, step| node.get(step))?,
        None => return Some(patch.set_top(key, Literal::of(setting.value)?)),
    };
    // A loop counts either iterations or epochs, and a value that this file already gives is the one meant.
    let is_other_loop = key.starts_with("max_") && holder.key() == Some("train_cfg") && holder.lacks(key);
    let is_given = holder.get(key).is_some_and(|it| it.is_set_in(cx.config.path()));
    match (is_other_loop, is_given) {
        (true, _) => None,
        (_, true) => Some(patch),
        _ => {
            let ends =
                schedule_ends(cx, holder.int(key).filter(|_| matches!(key, "max_iters" | "max_epochs")));
            let patch = patch.set(&holder, key, Literal::of(setting.value)?);
            ends.iter().try_fold(patch, |patch, end| Some(patch.replace(end, Literal::of(setting.value)?)))
        }
    }
}

/// The `end` of each scheduler that stops with the run, and so must move with its `length`.
fn schedule_ends<'c>(cx: &Context<'c>, length: Option<Fact<'c, i64>>) -> Vec<Node<'c>> {
    let schedulers = cx.setup.top("param_scheduler").into_iter().flat_map(Node::one_or_many);
    let ends = schedulers.filter_map(|scheduler| scheduler.int("end"));
    ends.filter(|end| length.as_ref().is_some_and(|it| it.value == end.value)).map(|end| end.node).collect()
}
