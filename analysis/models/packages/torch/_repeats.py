"""Repeating a tensor, and reordering it along its axes."""

from typing import Any

from _arrays import any_size, moves
from _arrays.shapes import is_listed, spread, unknown_sizes
from _trainlint import is_known, surely, unknown
from torch._pointwise import broadcast_shapes
from torch._shapes import axes_of, flatten, sizes_of
from torch._tensor import (
    axis_of,
    both,
    derive,
    function,
    method,
    shape_error,
    tensor_of,
)


def _expanded(input: Any, sizes: Any) -> Any:
    old = input._shape
    if not is_known(sizes):
        return moves.expand(input, sizes)
    if not is_known(old):
        return moves.expand(input, tuple([size if surely(size >= 0) else any_size() for size in sizes]))
    extra = len(sizes) - len(old)
    if extra < 0:
        raise shape_error(
            f"expand({input.type()}{{{list(old)}}}, size={list(sizes)}): the number of sizes provided "
            f"({len(sizes)}) must be greater or equal to the number of dimensions in the tensor "
            f"({len(old)})",
            input,
        )
    shape = list(sizes)
    for axis in range(len(sizes) - 1, -1, -1):
        size, own = sizes[axis], old[axis - extra] if axis >= extra else 1
        if surely(size == -1):
            if axis < extra:
                text = (
                    "The expanded size of the tensor (-1) isn't allowed in a leading, non-existing "
                    f"dimension {axis}"
                )
                raise shape_error(text, input)
            shape[axis] = own
        elif surely(own != 1) and surely(size != own):
            raise unexpandable(input, sizes, axis)
        elif not is_known(size):
            shape[axis] = own if surely(own != 1) else size if surely(size >= 0) else any_size()
    return moves.expand(input, tuple(shape))


def unexpandable(tensor: Any, sizes: Any, axis: int, *sides: Any) -> Any:
    old = tensor._shape[-len(sizes) :]
    return shape_error(
        f"The expanded size of the tensor ({sizes[axis]}) must match the existing size "
        f"({old[axis - len(sizes)]}) at non-singleton dimension {axis}.  Target sizes: {list(sizes)}.  "
        f"Tensor sizes: {list(old)}",
        tensor,
        *sides,
    )


@method("expand")
@both("broadcast_to")
def expand(input: Any, *sizes: Any, size: Any = None) -> Any:
    return _expanded(tensor_of(input), sizes_of(sizes if size is None else (size,), "expand"))


@method("expand_as")
def expand_as(input: Any, other: Any) -> Any:
    return _expanded(input, tensor_of(other, "expand_as", "other")._shape)


@function("broadcast_tensors")
def broadcast_tensors(*tensors: Any) -> Any:
    tensors = tuple([tensor_of(tensor) for tensor in tensors])
    shape: Any = ()
    for tensor in tensors:
        shape = broadcast_shapes(shape, tensor._shape, tensors[0], tensor)
    return tuple([_expanded(tensor, shape) for tensor in tensors])


@method("repeat")
def repeat(input: Any, *sizes: Any, repeats: Any = None) -> Any:
    times = sizes_of(sizes if repeats is None else (repeats,), "repeat", "repeats")
    if not is_known(times) or not is_known(input._shape):
        return derive("repeat", (input,), unknown_sizes(times))
    if len(times) < len(input._shape):
        text = "Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor"
        raise shape_error(text, input)
    return moves.tile(input, times)


@both("tile")
def tile(input: Any, *sizes: Any, dims: Any = None) -> Any:
    input, times = tensor_of(input, "tile"), spread(sizes if dims is None else (dims,))
    if not is_known(times) or not is_known(input._shape):
        return derive("repeat", (input,), unknown())
    return moves.tile(input, times)


@both("repeat_interleave")
def repeat_interleave(input: Any, repeats: Any, dim: Any = None, *, output_size: Any = None) -> Any:
    input = tensor_of(input)
    if dim is None:
        input, dim = flatten(input), 0
    axis = axis_of(input, dim)
    if not is_known(axis):
        return derive("repeat", (input,), unknown_sizes(input._shape))
    return moves.repeat_each(input, repeats, axis)


@both("flip")
def flip(input: Any, *axes: Any, dims: Any = None) -> Any:
    input = tensor_of(input, "flip")
    chosen = axes_of(input, spread(axes) if dims is None else dims)
    return moves.flip(input, chosen) if is_known(chosen) else derive("flip", (input, chosen), input._shape)


both("fliplr")(lambda input: flip(input, 1))
both("flipud")(lambda input: flip(input, 0))


@both("roll")
def roll(input: Any, shifts: Any, dims: Any = None) -> Any:
    input = tensor_of(input, "roll")
    if dims is None:
        return moves.reshape(roll(flatten(input), shifts, 0), input._shape)
    axes, shifts = axes_of(input, dims), spread((shifts,))
    if not is_known(axes) or not is_listed(shifts):
        return derive("roll", (input,), input._shape)
    return moves.roll(input, dict(zip(axes, shifts)))


@both("rot90")
def rot90(input: Any, k: Any = 1, dims: Any = (0, 1)) -> Any:
    input = tensor_of(input, "rot90")
    axes = axes_of(input, dims)
    if not is_known(axes):
        return moves.blurred(input, "permute")
    return moves.quarter_turns(input, k, axes[0], axes[1]).clone()
