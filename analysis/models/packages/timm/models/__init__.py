"""The installed models, each imported when its name is first used, or looked up in timm's registry."""

import sys
from typing import Any

from _lazy import LazyDict, LazyPackage
from _releases import before
from _trainlint import after_import, import_module, is_known, unknown

_package = LazyPackage(globals())
__getattr__, __load__ = _package.get, _package.load
_registry = import_module("timm.models.registry" if before("timm", 0, 8) else "timm.models._registry")


# The builders whose pretrained configurations are not registered yet, by name.
_waiting: dict[str, Any] = {}


def _defer_configurations(registry: Any) -> None:
    """A file holds up to hundreds of configurations. Each is made only when its model is looked up."""
    generate, register = registry.generate_default_cfgs, registry.register_model

    def generate_later(cfgs: Any) -> Any:
        def fill(table: Any, name: Any) -> None:
            chosen = {key: cfgs[key] for key in cfgs if name is None or key.partition(".")[0] == name}
            for key, made in generate(chosen).items():
                dict.setdefault(table, key, made)

        return LazyDict(fill)

    def register_later(fn: Any) -> Any:
        module: Any = sys.modules[fn.__module__]
        table = getattr(module, "default_cfgs", None)
        if not isinstance(table, LazyDict):
            return register(fn)
        module.default_cfgs = {}
        register(fn)
        module.default_cfgs = table
        _waiting[fn.__name__] = lambda: register(fn)
        return fn

    registry.generate_default_cfgs, registry.register_model = generate_later, register_later


def _after_import(look_up: Any) -> Any:
    def wrapper(model_name: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_known(model_name):
            return unknown()
        architecture = model_name.partition(".")[0]
        if architecture not in _registry._model_entrypoints and _package.home_of(architecture) is None:
            _package.mentioning(architecture)
        if architecture in _waiting:
            _waiting.pop(architecture)()
        return look_up(model_name, *args, **kwargs)

    return wrapper


def _skip_downloads(builder: Any) -> None:
    """Weights that are downloaded are unknown, so there is no need to follow how they are adapted."""
    load_pretrained = builder.load_pretrained

    def load(model: Any, pretrained_cfg: Any = None, *args: Any, **kwargs: Any) -> Any:
        sources = pretrained_cfg or {}
        is_local = sources.get("file") or sources.get("state_dict")
        if not is_local and (sources.get("url") or sources.get("hf_hub_id")):
            return model.load_state_dict(unknown())
        return load_pretrained(model, pretrained_cfg, *args, **kwargs)

    builder.load_pretrained = load


def _any_names(*args: Any, **filters: Any) -> Any:
    return unknown()


for _name in (
    "is_model",
    "model_entrypoint",
    "is_model_pretrained",
    "get_pretrained_cfg",
    "is_model_in_modules",
):
    if hasattr(_registry, _name):
        setattr(_registry, _name, _after_import(getattr(_registry, _name)))
if hasattr(_registry, "generate_default_cfgs"):
    _defer_configurations(_registry)
_registry.list_models = _registry.list_modules = _any_names
after_import("timm.models._builder", _skip_downloads)
