"""Switching gradients off and on, in a block or for a function."""

from functools import wraps
from types import GeneratorType
from typing import Any

from _trainlint import surely
from torch._tensor import mode


class _Switch:
    _is_enabled: Any

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        # Used as a decorator without parentheses.
        if len(arguments) == 1 and cls is not set_grad_enabled and callable(arguments[0]):
            return cls()(arguments[0])
        return object.__new__(cls)

    def __enter__(self) -> None:
        self._outer = _swap(self._is_enabled)

    def __exit__(self, *error: Any) -> None:
        _swap(self._outer)

    def __call__(self, function: Any) -> Any:
        @wraps(function)
        def switched(*arguments: Any, **options: Any) -> Any:
            result = self._run(function, arguments, options)
            return self._resumed(result) if surely(isinstance(result, GeneratorType)) else result

        return switched

    def _run(self, function: Any, arguments: Any, options: Any) -> Any:
        outer = _swap(self._is_enabled)
        try:
            return function(*arguments, **options)
        finally:
            _swap(outer)

    def _resumed(self, generator: Any) -> Any:
        """The switch holds only while the generator runs."""
        outer = _swap(self._is_enabled)
        for item in generator:
            _swap(outer)
            yield item
            outer = _swap(self._is_enabled)
        _swap(outer)


class no_grad(_Switch):
    _is_enabled = False


class enable_grad(_Switch):
    _is_enabled = True


class inference_mode(_Switch):
    def __init__(self, mode: Any = True) -> None:
        self._is_enabled = mode == 0


class set_grad_enabled(_Switch):
    """It takes effect at once, with or without a block."""

    def __init__(self, mode: Any) -> None:
        self._is_enabled = bool(mode)
        self._outer = _swap(self._is_enabled)

    def __enter__(self) -> None:
        _swap(self._is_enabled)

    def __call__(self, function: Any) -> Any:
        _swap(self._outer)
        return super().__call__(function)


def _swap(is_enabled: Any) -> Any:
    outer, mode.is_grad_enabled = mode.is_grad_enabled, is_enabled
    return outer
