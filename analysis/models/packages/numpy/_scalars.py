"""The attributes of NumPy's scalars, which are plain numbers with a flag."""

from typing import Any

from _trainlint import surely, unknown
from numpy._creation import array
from numpy._ndarray import finished, ndarray


def attribute(number: Any, name: str) -> Any:
    """A scalar acts as an array without axes, but its dtype is not kept."""
    if name in ("dtype", "itemsize", "nbytes"):
        return unknown()
    holder = array(number)
    if not hasattr(holder, name):
        kind = "bool_" if isinstance(number, bool) else "int64" if isinstance(number, int) else "float64"
        raise AttributeError(f"'numpy.{kind}' object has no attribute '{name}'")
    found = getattr(holder, name)
    if not surely(callable(found)):
        return found

    def call(*arguments: Any, **options: Any) -> Any:
        result = found(*arguments, **options)
        if not surely(isinstance(result, ndarray)):
            return result
        return result.astype(unknown()) if result.shape else finished(result)

    return call
