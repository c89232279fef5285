"""Metrics as functions."""

from typing import Any

from .metric import score_of


def __getattr__(name: str) -> Any:
    return lambda *inputs, **options: score_of(name, inputs)
