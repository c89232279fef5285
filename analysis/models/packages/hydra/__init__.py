import os
import sys
import time
from contextlib import nullcontext
from functools import update_wrapper
from typing import Any

from _trainlint import is_known, open_ended, unknown
from omegaconf import DictConfig, OmegaConf
from omegaconf._interpolation import RESOLVERS
from omegaconf._nodes import merge_into

from . import utils
from ._composing import Composition
from .core.hydra_config import HydraConfig

_VALUED_FLAGS = {"-cn": "--config-name", "-cp": "--config-path", "-cd": "--config-dir"}
_folders: list[str] = []

RESOLVERS["now"] = time.strftime
RESOLVERS["hydra"] = lambda key: OmegaConf.select(HydraConfig.get(), key, default=unknown())


def _split_command() -> tuple[dict[str, str], list[str]]:
    flags, overrides = {}, []
    words = iter(sys.argv[1:])
    for word in words:
        name, equals, value = word.partition("=")
        name = _VALUED_FLAGS.get(name, name)
        if name in _VALUED_FLAGS.values():
            flags[name] = value if equals else next(words)
        elif not word.startswith("-"):
            overrides.append(word)
    return flags, overrides


def _start_job(config: Any, composition: Composition, script: str, name: Any, changes_folder: bool) -> None:
    """Takes Hydra's own settings out of the config, and makes the run's folder."""
    defaults = {
        "run": {"dir": "outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}"},
        "job": {"name": os.path.basename(script).removesuffix(".py"), "chdir": None, "config_name": name},
        "runtime": {"cwd": os.getcwd(), "choices": composition.choices},
    }
    # They keep a root of their own, in which `${hydra.job.name}` can still be resolved.
    root = config.copy()
    settings = root._content["hydra"] = DictConfig(defaults, "hydra", root)
    OmegaConf.set_struct(settings, False)
    merge_into(settings, config._content.pop("hydra"))
    for node in (settings, settings.job, settings.runtime):
        open_ended(node._content)
    settings.job.override_dirname = ",".join(sorted(composition.overrides))
    HydraConfig.current = settings
    folder = settings.runtime.output_dir = os.path.abspath(settings.run.dir)
    os.makedirs(os.path.join(folder, ".hydra"), exist_ok=True)
    OmegaConf.save(config, os.path.join(folder, ".hydra", "config.yaml"))
    if changes_folder if settings.job.chdir is None else settings.job.chdir:
        os.chdir(folder)


def main(config_path: Any = ".", config_name: Any = None, version_base: Any = "1.1", **_options: Any) -> Any:
    def decorate(task: Any) -> Any:
        def run(cfg_passthrough: Any = None) -> Any:
            if cfg_passthrough is not None:
                return task(cfg_passthrough)
            flags, overrides = _split_command()
            script: Any = sys.modules[task.__module__].__file__
            path = flags.get("--config-path", config_path) or "."
            name = flags.get("--config-name", config_name)
            if not is_known(path) or not is_known(name) or path.startswith("pkg://"):
                return task(unknown())
            if path.endswith(".yaml"):
                path, name = os.path.split(path)
            folders = [os.path.join(os.path.dirname(os.path.abspath(script)), path)]
            composition = Composition(folders + [flags[f] for f in flags if f == "--config-dir"], overrides)
            config = composition.compose(name)
            _start_job(config, composition, script, name, version_base == "1.1")
            return task(config)

        return update_wrapper(run, task)

    return decorate


def initialize_config_dir(config_dir: str, *_args: Any, **_kwargs: Any) -> Any:
    _folders[:] = [config_dir]
    return nullcontext()


def initialize(config_path: Any = ".", *_args: Any, **_kwargs: Any) -> Any:
    """The path starts from the caller's file, which is taken to be the script."""
    return initialize_config_dir(
        os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), config_path or ".")
    )


def compose(config_name: Any = None, overrides: Any = None, return_hydra_config: bool = False) -> Any:
    if return_hydra_config or not _folders or not os.path.isdir(_folders[0]):
        return unknown()
    config = Composition(_folders, overrides or []).compose(config_name)
    del config["hydra"]
    return config
