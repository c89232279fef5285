"""Downloads. What they would bring is unknown."""

from typing import Any
from urllib.parse import urlparse  # noqa: F401

import _disk
from _trainlint import import_module, is_known, lose, unknown

_OWN_OPTIONS = ("source", "trust_repo", "force_reload", "verbose", "skip_validation")


def get_dir() -> Any:
    return unknown(str)


def set_dir(d: Any) -> None:
    """The cache is never read, so its place does not matter."""


def download_url_to_file(url: Any, dst: Any, hash_prefix: Any = None, progress: Any = True) -> None:
    _disk.write(dst, unknown())


def load_state_dict_from_url(url: Any, model_dir: Any = None, *args: Any, **kwargs: Any) -> Any:
    if model_dir is not None:
        _disk.unsettle()
    return unknown()


def load(repo_or_dir: Any, model: Any, *args: Any, **kwargs: Any) -> Any:
    """The models of `pytorch/vision` are taken from the installed torchvision."""
    if is_known(repo_or_dir) and is_known(model) and str(repo_or_dir).startswith("pytorch/vision"):
        models = import_module("torchvision.models")
        builder = getattr(models, model, None)
        if builder is None:
            builder = getattr(models.segmentation, model, None)
        if builder is not None:
            return builder(*args, **{key: kwargs[key] for key in kwargs if key not in _OWN_OPTIONS})
    return lose("the model that `torch.hub.load` downloads is not known")
