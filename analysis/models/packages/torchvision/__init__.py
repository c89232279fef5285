"""Each part of torchvision is imported when it is first used."""

from typing import Any

from _trainlint import unknown, version

__version__ = version("torchvision") or unknown(str)


def get_image_backend() -> str:
    return "PIL"


def set_image_backend(backend: Any) -> None:
    """Every backend gives the same images."""


def disable_beta_transforms_warning() -> None:
    """Warnings are not followed."""


def _is_tracing() -> bool:
    return False
