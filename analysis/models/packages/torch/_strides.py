"""How a tensor lies in memory, as far as that is sure. It decides whether `view` works."""

from typing import Any

from _arrays.shapes import is_fixed, strides_of
from _trainlint import surely

# Convolutions and most others are missing, since they keep an input's layout with its channels last.
_CONTIGUOUS = {"contiguous", "empty", "full", "rand", "arange", "linear", "matmul", "topk"}


def known_strides(tensor: Any) -> Any:
    if tensor._strides is not None:
        return tensor._strides if surely(isinstance(tensor._strides, list)) else None
    made = tensor._made
    if made is None or not surely(made[0] in _CONTIGUOUS) or not is_fixed(tensor._shape):
        return None
    # `zeros_like` and the like keep the layout of their model.
    return strides_of(tensor._shape) if not surely(tensor._is_like) else None


def dense_strides(shape: Any, strides: Any) -> Any:
    """The strides of a new tensor whose axes lie in the same order, or `None` if that order is not clear."""
    long = [axis for axis in range(len(shape)) if shape[axis] != 1]
    if len({strides[axis] for axis in long} - {0}) < len(long):
        return None
    dense = [1] * len(shape)
    step = 1
    for axis in sorted(long, key=lambda axis: strides[axis]):
        dense[axis] = step
        step *= shape[axis]
    return dense


def view_strides(shape: Any, strides: Any, new: Any) -> Any:
    """The strides of a view with a new shape, or `None` if there is no such view.

    Neighbouring axes form a run if stepping over the inner one is one step of the outer. A run can be cut
    into any sizes, but no new axis can span two runs.
    """
    runs: list[list[int]] = []
    for size, stride in zip(shape[::-1], strides[::-1]):
        if size == 0:
            return strides_of(new)
        if size == 1:
            continue
        if runs and runs[-1][0] * runs[-1][1] == stride:
            runs[-1][0] *= size
        else:
            runs.append([size, stride])
    result = []
    left, step = 1, 1
    for size in new[::-1]:
        if left == 1 and size != 1:
            left, step = runs.pop(0)
        if left % size:
            return None
        result.append(step)
        left //= size
        step *= size
    return result[::-1]


def is_contiguous(shape: Any, strides: Any) -> bool:
    return all([size == 1 or one == other for size, one, other in zip(shape, strides, strides_of(shape))])
