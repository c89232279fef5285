"""This module was removed in torchvision 0.11, but many backbones still import from it."""

from typing import Any

from _releases import at_least
from torch.hub import load_state_dict_from_url as _download


def __getattr__(name: str) -> Any:
    if name != "load_state_dict_from_url":
        raise AttributeError(name)
    if at_least("torchvision", 0, 11):
        raise ModuleNotFoundError("No module named 'torchvision.models.utils'")
    return _download
