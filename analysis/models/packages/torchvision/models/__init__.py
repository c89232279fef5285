"""The installed models, each imported when it is first used."""

from typing import Any

from _lazy import LazyPackage
from _trainlint import import_module, is_known, unknown

_package = LazyPackage(globals())
__getattr__, __load__ = _package.get, _package.load


def get_model_builder(name: Any) -> Any:
    """A model registers its name when its module is imported."""
    if not is_known(name):
        return unknown()
    for part in ("", ".segmentation", ".detection", ".video", ".optical_flow"):
        builder = getattr(import_module(__name__ + part), name.lower(), None)
        if callable(builder):
            return builder
    if name.startswith("quantized_"):
        return unknown()
    raise ValueError(f"Unknown model {name}")


def get_model(name: Any, **config: Any) -> Any:
    return get_model_builder(name)(**config)


def get_model_weights(name: Any) -> Any:
    """The weights are found by an annotation, and annotations are not followed."""
    return unknown()


def list_models(*args: Any, **filters: Any) -> Any:
    return unknown()
