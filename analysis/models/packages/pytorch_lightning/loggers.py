"""Loggers change nothing that is followed."""

from typing import Any

from _trainlint import inert


def __getattr__(name: str) -> Any:
    return inert()
