"""Initialising, loading and saving weights. Their values are never followed, so only the files matter."""

import os
from typing import Any

import _disk
from _amending import amends, is_a, skip, with_facts
from _openmmlab.settings import is_dict
from _trainlint import is_known, record, stage, surely, unknown

_FILES = ("mmengine.runner.checkpoint:", "mmcv.runner.checkpoint:")
_INITIALISERS = """
caffe2_xavier_init constant_init kaiming_init normal_init trunc_normal_init uniform_init update_init_info
xavier_init
"""

skip("mmengine.model.weight_init:", _INITIALISERS)
skip("mmcv.cnn.utils.weight_init:", _INITIALISERS)
for _module in _FILES:
    skip(_module, "load_state_dict")


def _require(filename: Any) -> None:
    if not surely(isinstance(filename, str)) or not surely("://" not in filename):
        return
    if surely(not os.path.isfile(os.path.expanduser(filename))):
        error = FileNotFoundError(f"{filename} can not be found.")
        raise with_facts(error, paths=[_disk.absolute(filename)])
    record("loaded", path=_disk.absolute(filename))


@amends(*[module + "_load_checkpoint" for module in _FILES])
def _load(original: Any, filename: Any, *args: Any, **kwargs: Any) -> Any:
    """The frameworks only warn of weights that do not fit, so the contents are left unknown."""
    _require(filename)
    return unknown()


@amends(*[module + "CheckpointLoader.load_checkpoint" for module in _FILES])
def _load_by_class(original: Any, *args: Any, filename: Any = None, **kwargs: Any) -> Any:
    names = [name for name in [*args, filename] if not surely(isinstance(name, type))]
    return _load(original, names[0])


@amends(*[module + "load_checkpoint" for module in _FILES])
def _load_into(original: Any, model: Any, filename: Any, *args: Any, **kwargs: Any) -> Any:
    import _training

    _training.weights_loaded(model)
    return _load(original, filename)


@amends(
    "mmengine.runner.runner:Runner.load_checkpoint",
    "mmengine.runner.runner:Runner.resume",
    "mmcv.runner.base_runner:BaseRunner.resume",
)
def _load_into_runner(original: Any, runner: Any, filename: Any, *args: Any, **kwargs: Any) -> Any:
    return _load_into(original, runner.model, filename)


@amends("mmengine.model.weight_init:initialize", "mmcv.cnn.utils.weight_init:initialize")
def _initialize(original: Any, module: Any, init_cfg: Any) -> None:
    for settings in init_cfg if surely(isinstance(init_cfg, list)) else [init_cfg]:
        if is_dict(settings):
            _require(settings.get("checkpoint"))


@amends(
    "mmengine.model.base_module:BaseModule.init_weights", "mmcv.runner.base_module:BaseModule.init_weights"
)
def _init_weights(original: Any, module: Any) -> None:
    if surely(vars(module).get("_is_init")):
        return
    _initialize(original, module, vars(module).get("init_cfg"))
    for child in module.children():
        settings = vars(child).get("init_cfg")
        if is_dict(settings) and surely("checkpoint" in settings):
            # Its own method would adapt the checkpoint, whose contents are not known.
            _require(settings["checkpoint"])
        elif is_known(child) and surely(hasattr(type(child), "init_weights")):
            child.init_weights()
    module._is_init = True


@amends("mmengine.runner.runner:Runner._init_model_weights")
def _init_model(original: Any, runner: Any) -> None:
    before = stage("model")
    model = runner.model.module if is_a(runner.model, "DistributedDataParallel") else runner.model
    if surely(hasattr(model, "init_weights")):
        model.init_weights()
    stage(before)


def _save(path: Any) -> None:
    before = stage("saving")
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    _disk.write(path, unknown())
    record("saved", path=_disk.absolute(path))
    stage(before)


@amends("mmengine.runner.runner:Runner.save_checkpoint")
def _save_run(original: Any, runner: Any, out_dir: Any, filename: Any, *args: Any, **kwargs: Any) -> None:
    _save(os.path.join(out_dir, filename))


@amends("mmcv.runner.checkpoint:save_checkpoint")
def _save_model(original: Any, model: Any, filename: Any, *args: Any, **kwargs: Any) -> None:
    _save(filename)
