"""Records what a run's settings come to, after its options and its script have changed them.

The rules in `rules/src/catalog/options` and `scores` judge these events.
"""

import os
from typing import Any

import _disk
from _openmmlab.amending import amends, is_a
from _openmmlab.settings import is_dict, places, setting_at
from _trainlint import at_end, call_at, here, is_known, record, surely

# What `Runner` reads of a config, sooner or later.
_RUNNER_KEYS = """
activation_checkpointing auto_scale_lr compile custom_hooks custom_imports data_preprocessor default_hooks
default_scope efficient_conv_bn_eval env_cfg experiment_name find_unused_parameters launcher load_from
log_level log_processor model model_wrapper_cfg optim_wrapper param_scheduler randomness resume runner_type
strategy sync_bn test_cfg test_dataloader test_evaluator train_cfg train_dataloader val_cfg val_dataloader
val_evaluator visualizer work_dir
""".split()
# The top-level keys that any code has asked a config for, and those that options have set.
read_keys: set[Any] = set()
_options: list[tuple[Any, Any]] = []


def option_given(key: Any, path: Any) -> None:
    _options.append((key, path))


def _record_idle_options() -> None:
    # Code that is handed all the settings may read any of them.
    is_read_whole = any([surely(name in read_keys) for name in ("items", "pop", "to_dict", "values")])
    for key, path in _options:
        if surely(key not in read_keys) and surely(key not in _RUNNER_KEYS) and not is_read_whole:
            record("idle-option", key=key, option=path)


def _dicts(value: Any) -> list[Any]:
    return [
        item for item in (value if surely(isinstance(value, (list, tuple))) else [value]) if is_dict(item)
    ]


def _name(settings: Any) -> Any:
    kind = setting_at(settings, "type")
    return kind.__name__ if surely(isinstance(kind, type)) else kind


def _record_schedule(cfg: Any, by_epoch: bool) -> None:
    schedulers = [
        {**scheduler, "type": _name(scheduler), "place": call_at(places(scheduler), here)}
        for scheduler in _dicts(cfg.get("param_scheduler"))
    ]
    length = cfg["train_cfg"].get("max_epochs" if by_epoch else "max_iters")
    record("schedule", by_epoch=by_epoch, length=length, schedulers=schedulers)


def _record_evaluated_files(cfg: Any, split: str) -> None:
    dataset = setting_at(cfg, f"{split}_dataloader", "dataset")
    loaded, root = setting_at(dataset, "ann_file"), setting_at(dataset, "data_root") or ""
    for evaluator in _dicts(cfg.get(f"{split}_evaluator")):
        scored = evaluator.get("ann_file")
        are_texts = all([surely(isinstance(path, str)) for path in (loaded, root, scored)])
        if are_texts and surely(_name(evaluator) in ("CocoMetric", "mmdet.CocoMetric")):
            trained = setting_at(cfg, "train_dataloader", "dataset")
            trained = setting_at(trained, "dataset") or trained
            parts = [setting_at(trained, "data_root") or "", setting_at(trained, "ann_file") or ""]
            record(
                "evaluated-file",
                loaded=_disk.absolute(os.path.join(root, loaded)),
                scored=_disk.absolute(scored),
                trained=_disk.absolute(os.path.join(*parts)),
                loader_setting=loaded,
                evaluator_setting=scored,
            )


def review(cfg: Any) -> None:
    """Takes the config of a run on mmengine that is about to start."""
    at_end(_record_idle_options)
    _record_evaluated_files(cfg, "val")
    loop = cfg.get("train_cfg")
    by_epoch = {"EpochBasedTrainLoop": True, "IterBasedTrainLoop": False}.get(
        _name(loop), setting_at(loop, "by_epoch")
    )
    if not is_known(by_epoch) or by_epoch is None:
        return
    _record_schedule(cfg, by_epoch)
    sampler = setting_at(cfg, "train_dataloader", "sampler")
    if by_epoch and surely(_name(sampler) == "InfiniteSampler"):
        record("endless-epoch", loop=call_at(places(loop), here), sampler=sampler["type"])


@amends("mmengine.runner.runner:Runner.train")
def _review_training(original: Any, runner: Any) -> Any:
    review(runner.cfg._cfg_dict)
    return original(runner)


@amends(
    "mmengine.optim.optimizer.default_constructor:DefaultOptimWrapperConstructor.__call__",
    "mmcv.runner.optimizer.default_constructor:DefaultOptimizerConstructor.__call__",
)
def _review_custom_keys(original: Any, constructor: Any, model: Any) -> Any:
    keys = setting_at(constructor.paramwise_cfg, "custom_keys")
    if is_dict(keys) and type(constructor).__name__.startswith("DefaultOptim"):
        names = "\n.".join(["", *[name for name, _ in model.named_parameters()]])
        for key in [key for key in keys if surely(key not in names)]:
            parts = [name for name, _ in model.named_children()]
            record("idle-custom-key", key=key, rate=setting_at(keys, key, "lr_mult"), parts=parts)
    return original(constructor, model)


@amends("mmengine.model.base_model.base_model:BaseModel.parse_losses")
def _review_losses(original: Any, model: Any, losses: Any) -> Any:
    for name, value in losses.items() if is_dict(losses) else []:
        if surely("loss" not in name) and is_a(value, "Tensor") and surely(value.requires_grad):
            # Any other name belongs to a value that is meant only for the log.
            for module in model.modules():
                given = vars(module).get("_loss_name", vars(module).get("loss_name"))
                if surely(isinstance(given, str)) and surely(name.endswith(given)):
                    record("loss-left-out", name=given)
    return original(model, losses)
