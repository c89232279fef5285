"""The installed models, each imported when it is first used."""

from typing import Any

from _lazy import LazyPackage
from _trainlint import after_import, import_module, is_known, unknown

_package = LazyPackage(globals())
__getattr__, __load__ = _package.get, _package.load


def _refuse_old_urls(module: Any) -> None:
    """A name that an installed module lacks is unknown, but this one is known to have been removed."""

    def look_up(name: str) -> Any:
        error: Any = AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
        if name == "model_urls":
            error._facts = {}
        raise error

    module.__getattr__ = look_up


for _family in ("resnet", "vgg", "densenet", "inception", "squeezenet", "mobilenetv2"):
    after_import(f"{__name__}.{_family}", _refuse_old_urls)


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
