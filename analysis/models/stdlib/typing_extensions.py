import typing
from typing import Any


def deprecated(_message: str, **_options: Any) -> Any:
    return typing.final


def __getattr__(name: str) -> Any:
    return getattr(typing, name)
