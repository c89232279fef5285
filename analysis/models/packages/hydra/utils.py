"""An error in a target is left as it is, which tells more than the exception that Hydra wraps it in."""

import builtins
import os
from functools import partial
from typing import Any

from _trainlint import blame, import_module, is_known, lose, surely
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf._nodes import is_config, plain, wrap

from .core.hydra_config import HydraConfig
from .errors import InstantiationException

_SPECIAL_KEYS = ("_target_", "_partial_", "_recursive_", "_convert_", "_args_")


def get_original_cwd() -> Any:
    return HydraConfig.get().runtime.cwd


def to_absolute_path(path: Any) -> Any:
    return os.path.normpath(
        os.path.join(get_original_cwd() if HydraConfig.initialized() else os.getcwd(), path)
    )


def get_object(path: Any) -> Any:
    if not is_known(path):
        return lose("the `_target_` is not known")
    first, *rest = path.split(".")
    try:
        found = import_module(first) if rest else getattr(builtins, first)
        for name in rest:
            found = getattr(found, name)
    except (ImportError, AttributeError):
        advice = "set env var HYDRA_FULL_ERROR=1 to see chained exception."
        raise InstantiationException(f"Error locating target '{path}', {advice}")
    return found


get_class = get_method = get_static_method = get_object


def _built(node: Any, converts: bool) -> Any:
    if not is_config(node):
        return node
    if isinstance(node, ListConfig):
        items = [_built(item, converts) for item in node]
        return items if converts else ListConfig(items)
    if surely("_target_" in node):
        return _call(node, (), {}, converts)
    built = {key: _built(value, converts) for key, value in node.items()}
    return built if converts else DictConfig(built)


def _call(node: Any, args: tuple[Any, ...], overrides: dict[str, Any], converts: bool) -> Any:
    settings = {key: overrides[key] if key in overrides else node.get(key) for key in _SPECIAL_KEYS}
    converts = converts if settings["_convert_"] is None else settings["_convert_"] != "none"

    def argument(value: Any) -> Any:
        if settings["_recursive_"] is False:
            return plain(value, True) if converts else value
        return _built(value, converts)

    kwargs = {key: argument(node[key]) for key in node if key not in _SPECIAL_KEYS and key not in overrides}
    kwargs.update({key: argument(value) for key, value in overrides.items() if key not in _SPECIAL_KEYS})
    args = args or tuple([argument(value) for value in settings["_args_"] or ()])
    target = settings["_target_"]
    if not surely(callable(target)):
        target = blame(get_object(target), target)
    return partial(target, *args, **kwargs) if settings["_partial_"] else target(*args, **kwargs)


def instantiate(config: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not is_known(config):
        return lose("the config to instantiate is not known")
    if config is None:
        return None
    node = config if is_config(config) else wrap(config)
    if not is_config(node):
        raise InstantiationException(f"Cannot instantiate config of type {type(config).__name__}.")
    if isinstance(node, DictConfig) and ("_target_" in node or "_target_" in kwargs):
        return _call(node, args, kwargs, False)
    return _built(OmegaConf.merge(node, kwargs) if kwargs else node, False)


call = instantiate
