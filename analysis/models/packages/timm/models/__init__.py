"""The installed models, each imported when its name is first used, or looked up in timm's registry."""

from typing import Any

from _lazy import LazyPackage
from _releases import before
from _trainlint import import_module, is_known, open_ended, unknown

_package = LazyPackage(globals())
__getattr__, __load__ = _package.get, _package.load
_registry = import_module("timm.models.registry" if before("timm", 0, 8) else "timm.models._registry")


def _after_import(look_up: Any) -> Any:
    def wrapper(model_name: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_known(model_name):
            return unknown()
        architecture = model_name.partition(".")[0]
        if architecture not in _registry._model_entrypoints and _package.home_of(architecture) is None:
            _package.mentioning(architecture)
        return look_up(model_name, *args, **kwargs)

    return wrapper


def _any_names(*args: Any, **filters: Any) -> Any:
    return open_ended([unknown(str)])


for _name in (
    "is_model",
    "model_entrypoint",
    "is_model_pretrained",
    "get_pretrained_cfg",
    "is_model_in_modules",
):
    if hasattr(_registry, _name):
        setattr(_registry, _name, _after_import(getattr(_registry, _name)))
_registry.list_models = _registry.list_modules = _any_names
