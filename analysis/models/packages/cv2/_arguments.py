"""How OpenCV takes its arguments, and words its errors."""

from typing import Any

import numpy as np
from _arrays import any_size, failure
from _pictures import any_array
from _trainlint import blame, is_known, surely, unknown

# The release whose wording and line numbers are quoted.
_PREFIX = "OpenCV(4.10.0)"
_DEPTHS = ("uint8", "int8", "uint16", "int16", "int32", "float32", "float64")


class error(Exception):
    __module__ = "cv2"


class Unread:
    """The last file for which `imread` gave `None`, the likely cause when a function is given that."""

    facts: Any = {}


def failed(place: str, condition: str, function: str) -> Any:
    where = f"{_PREFIX} /io/opencv/modules/{place}"
    return error(f"{where}: error: (-215:Assertion failed) {condition} in function '{function}'\n")


def unspecified(place: str, function: str, detail: str) -> Any:
    where = f"{_PREFIX} /io/opencv/modules/{place}"
    return error(f"{where}: error: (-2:Unspecified error) in function '{function}'\n> {detail}")


def bad_argument(function: str, detail: str) -> Any:
    head = f"{_PREFIX} :-1: error: (-5:Bad argument) in function '{function}'"
    return error(f"{head}\n> Overload resolution failed:\n>  - {detail}")


def require_pixels(source: Any, place: str, condition: str, function: str) -> None:
    if surely(source is None):
        empty = failed(place, condition, function)
        empty._facts = Unread.facts
        raise blame(empty, source)
    if surely(isinstance(source, np.ndarray)) and is_known(source._shape) and surely(0 in source._shape):
        raise failure(failed(place, condition, function), "shape-mismatch", source)


def matrix(source: Any, function: str, name: str = "src") -> Any:
    """The array as OpenCV holds it: with no last axis of one, and with no 64-bit integers."""
    if not is_known(source) or source is None or isinstance(source, (int, float, tuple)):
        return any_array()
    if not isinstance(source, np.ndarray):
        raise bad_argument(function, f"{name} is not a numpy array, neither a scalar")
    shape, dtype = source._shape, source._dtype
    if surely(dtype == "bool"):
        raise failure(
            bad_argument(function, f"{name} data type = bool is not supported"), "dtype-mismatch", source
        )
    if surely(dtype == "int64"):
        source = source._derive("to", (source,), shape, "int32")
    if not surely(len(shape) == 3) or surely(shape[2] != 1):
        return source
    # Unknown channels are taken to be several.
    return source._derive("reshape", (source,), shape[:2]) if is_known(shape[2]) else source


def channels_of(array: Any) -> Any:
    shape = array._shape
    return unknown(int, 1) if not is_known(shape) else shape[2] if len(shape) == 3 else 1


def size_given(size: Any, function: str) -> tuple[Any, Any]:
    """The height and the width, from OpenCV's width and height."""
    if not is_known(size):
        return any_size(), any_size()
    if isinstance(size, (int, float)):
        raise bad_argument(function, "Can't parse 'dsize'. Input argument doesn't provide sequence protocol")
    if len(size) != 2:
        raise bad_argument(function, f"Can't parse 'dsize'. Expected sequence length 2, got {len(size)}")
    for index in (0, 1):
        if surely(isinstance(size[index], float)):
            wrong = bad_argument(
                function, f"Can't parse 'dsize'. Sequence item with index {index} has a wrong type"
            )
            raise blame(wrong, size[index])
    return int(size[1]), int(size[0])


def dtype_of(depth: Any, source: Any) -> Any:
    if not is_known(depth):
        return unknown(str)
    return source._dtype if depth is None or depth < 0 else _DEPTHS[depth % 8]


def interpolation_of(flags: Any) -> Any:
    names = ("nearest", "bilinear", "bicubic", "area", "lanczos", "bilinear", "nearest", "bilinear")
    return blame(names[flags % 8], flags) if is_known(flags) else unknown(str)
