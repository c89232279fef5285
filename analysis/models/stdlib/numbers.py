"""NumPy's scalars count as numbers, as they register themselves to."""

from typing import Any

from _trainlint import is_known


def _is_numpy_scalar(value: Any, prefixes: tuple[str, ...]) -> bool:
    return is_known(value) and type(value).__name__.startswith(prefixes)


class Number:
    @classmethod
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, (int, float)) or _is_numpy_scalar(value, ("int", "uint", "float"))


class Integral(Number):
    @classmethod
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, int) or _is_numpy_scalar(value, ("int", "uint"))


Complex = Real = Number
Rational = Integral
