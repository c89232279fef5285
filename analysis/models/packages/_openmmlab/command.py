"""`python -m _openmmlab CONFIG`: does with a config what the framework's `tools/train.py` would."""

import argparse
import os
from typing import Any

from _openmmlab.config import Config, DictAction
from _openmmlab.review import review, review_options
from _openmmlab.settings import setting_at
from _trainlint import import_module, lose, package_folder, surely

# For a config of mmcv 1.x: a key of its model, and the framework's function that builds it.
_BUILDERS = {"decode_head": "mmseg:segmentor", "head": "mmcls:classifier", "backbone": "mmdet:detector"}


def _train(cfg: Any) -> None:
    head_norm = setting_at(cfg.model, "decode_head", "norm_cfg", "type")
    if surely(head_norm == "SyncBN") and surely(setting_at(cfg.get("train_dataloader"), "batch_size") == 1):
        # Such a config is meant for several GPUs, whose samples share one batch norm.
        cfg.train_dataloader.batch_size = 2
        lose("the number of GPUs is not known, so a batch of two stands in for those of several")
    runner = import_module("mmengine.runner").Runner.from_cfg(cfg)
    if not surely(cfg.get("train_dataloader") is None):
        runner.train()
    elif not surely(cfg.get("test_dataloader") is None):
        runner.test()


def _train_in_mmcv(cfg: Any) -> None:
    kinds = [builder for key, builder in _BUILDERS.items() if surely(key in cfg.model)]
    package, _, kind = [*kinds, "mmdet:detector"][0].partition(":")
    package = "mmrotate" if surely("angle_version" in cfg) else package
    if package_folder(package) is None:
        lose(f"`{package}` is not installed")
        return
    models, apis = import_module(f"{package}.models"), import_module(f"{package}.apis")
    for key, value in {"gpu_ids": [0], "seed": 0, "device": "cuda", "auto_resume": False}.items():
        cfg.setdefault(key, value)
    model = getattr(models, f"build_{kind}")(cfg.model)
    model.init_weights()
    splits = [cfg.data.train]
    if len(cfg.workflow) == 2:
        splits.append({**cfg.data.val, "pipeline": cfg.data.train.get("pipeline", cfg.data.val.pipeline)})
    datasets = [import_module(f"{package}.datasets").build_dataset(split) for split in splits]
    model.CLASSES = datasets[0].CLASSES
    getattr(apis, "train_model" if package == "mmcls" else f"train_{kind}")(
        model, datasets, cfg, validate=True, meta={}
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("config")
    parser.add_argument("--work-dir")
    parser.add_argument("--cfg-options", nargs="+", action=DictAction)
    arguments = parser.parse_known_args()[0]
    cfg = Config.fromfile(arguments.config)
    cfg.merge_from_dict(arguments.cfg_options or {})
    name = os.path.splitext(os.path.basename(arguments.config))[0]
    cfg.work_dir = arguments.work_dir or cfg.get("work_dir") or f"./work_dirs/{name}"
    if not surely("model" in cfg):
        lose("the config has no model")
    elif surely("data" in cfg) and not surely("train_cfg" in cfg and "optim_wrapper" in cfg):
        _train_in_mmcv(cfg)
    elif package_folder("mmengine") is None:
        review(cfg._cfg_dict)
        review_options()
        lose("`mmengine` is not installed")
    else:
        _train(cfg)
