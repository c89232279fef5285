"""A run-length encoding is known only by its size."""

from typing import Any

import numpy as np
from _arrays import any_size, make, values
from _trainlint import is_known, surely, unknown


def _encoding(height: Any, width: Any) -> Any:
    return {"size": [height, width], "counts": unknown()}


def frPyObjects(pyobj: Any, h: Any, w: Any) -> Any:
    if surely(isinstance(pyobj, dict)):
        return _encoding(h, w)
    if not surely(isinstance(pyobj, list)):
        return unknown()
    if len(pyobj) == 0:
        raise IndexError("list index out of range")
    return [_encoding(h, w) for _ in pyobj]


def merge(rleObjs: Any, intersect: Any = 0) -> Any:
    return rleObjs[0]


def encode(bimask: Any) -> Any:
    if not surely(len(bimask.shape) == 2):
        return unknown()
    return _encoding(bimask.shape[0], bimask.shape[1])


def decode(rleObjs: Any) -> Any:
    if not is_known(rleObjs):
        return unknown()
    is_many = isinstance(rleObjs, list)
    size = (rleObjs[0] if is_many else rleObjs)["size"]
    height, width = size if is_known(size) else (any_size(), any_size())
    mask = make(
        np.ndarray, "decode", (), (height, width, len(rleObjs)) if is_many else (height, width), "uint8"
    )
    mask._source = lambda: values.between(0, 1, occur=False)
    return mask
