"""No filter changes the size or the mode, so it does not matter which one is given."""

from typing import Any

from _trainlint import inert


def __getattr__(name: str) -> Any:
    return inert()
