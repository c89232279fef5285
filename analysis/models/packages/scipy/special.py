from typing import Any

from _pictures import array_of
from _trainlint import surely, unknown


def _fractions(operation: str, x: Any, *details: Any) -> Any:
    if not surely(hasattr(x, "shape")):
        return unknown()
    array = array_of(x)
    return array._derive(
        operation, (array, *details), array._shape, "float32" if array._dtype == "float32" else "float64"
    )


def expit(x: Any) -> Any:
    return _fractions("sigmoid", x)


def softmax(x: Any, axis: Any = None) -> Any:
    return _fractions("softmax", x, unknown(int) if axis is None else axis)
