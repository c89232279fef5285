"""Linear algebra."""

from typing import Any

from _trainlint import unknown
from numpy._ndarray import array_of
from numpy._reductions import norm

__all__ = ["inv", "norm"]


def inv(a: Any) -> Any:
    a = array_of(a)
    return a._derive("inverse", (a,), a._shape, unknown(str))
