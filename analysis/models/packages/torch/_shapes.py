"""Views and copies of a tensor with another shape."""

from typing import Any

from _arrays import UNTOLD, any_size, count, items, moves, share
from _arrays.shapes import all_known, completed, is_fixed, replaced, reshaped, spread, unknown_sizes
from _trainlint import is_known, is_opaque, surely, unknown
from torch._dtypes import contiguous_format, dtype
from torch._strides import is_contiguous, known_strides, view_strides
from torch._tensor import (
    Tensor,
    axis_of,
    both,
    change,
    derive,
    function,
    invalid_arguments,
    is_weight,
    method,
    shape_error,
    tensor_of,
)


def sizes_of(arguments: Any, name: str, argument: str = "size") -> Any:
    """The sizes that are given one by one or as one sequence."""
    sizes = spread(arguments)
    if not is_known(sizes):
        return sizes
    for position, size in enumerate(sizes):
        if isinstance(size, float):
            raise _float_size(sizes, position, name, argument)
        if not isinstance(size, int):
            return unknown()
    return sizes


def _float_size(sizes: Any, position: int, name: str, argument: str) -> Any:
    if position == 0:
        return invalid_arguments(name, sizes)
    return TypeError(
        f"{name}(): argument '{argument}' failed to unpack the object at pos {position + 1} with error "
        '"type must be tuple of ints,but got float"'
    )


def axes_of(tensor: Any, dims: Any) -> Any:
    """The list of axes that one number or a sequence names."""
    dims = spread((dims,))
    if not all_known(dims) or not is_known(tensor._shape):
        return unknown()
    axes = [axis_of(tensor, dim) for dim in dims]
    return axes if is_fixed(axes) else unknown()


def _new_shape(input: Any, sizes: Any) -> Any:
    if not is_known(sizes):
        return sizes
    open_axes = 0
    for size in sizes:
        if surely(size < 0):
            if surely(size < -1):
                raise shape_error(f"invalid shape dimension {size}", input)
            open_axes += 1
    if open_axes > 1:
        raise shape_error("only one dimension can be inferred", input)
    shape = reshaped(input._shape, sizes)
    if not surely(shape is None):
        return shape
    total = count(input._shape)
    if surely(total == 0):
        return unknown_sizes(sizes)
    raise shape_error(f"shape '{list(sizes)}' is invalid for input of size {total}", input)


def _reshaped(input: Any, shape: Any, must_share: bool = False) -> Any:
    strides = known_strides(input)
    if strides is None or not is_fixed(shape):
        return moves.reshape(input, shape) if must_share else moves.reshape_or_copy(input, shape)
    strides = view_strides(input._shape, strides, shape)
    if strides is not None:
        result = moves.reshape(input, shape)
        result._strides = strides
        return result
    if must_share:
        raise shape_error(
            "view size is not compatible with input tensor's size and stride (at least one dimension "
            "spans across two contiguous subspaces). Use .reshape(...) instead.",
            input,
        )
    return moves.reshape(contiguous(input), shape)


@method("view")
def view(input: Any, *sizes: Any, size: Any = None) -> Any:
    if size is not None:
        sizes = (size,)
    if len(sizes) == 1 and surely(isinstance(sizes[0], dtype)):
        return derive("view", (input,), unknown_sizes(input._shape), sizes[0]._name)
    return _reshaped(input, _new_shape(input, sizes_of(sizes, "view")), True)


@both("reshape")
def reshape(input: Any, *sizes: Any, shape: Any = None) -> Any:
    input = tensor_of(input, "reshape")
    sizes = sizes_of(sizes if shape is None else (shape,), "reshape", "shape")
    return _reshaped(input, _new_shape(input, sizes))


@method("view_as")
def view_as(input: Any, other: Any) -> Any:
    return _reshaped(input, _new_shape(input, tensor_of(other, "view_as", "other")._shape), True)


@method("reshape_as")
def reshape_as(input: Any, other: Any) -> Any:
    return _reshaped(input, _new_shape(input, tensor_of(other, "reshape_as", "other")._shape))


@method("contiguous")
def contiguous(input: Any, memory_format: Any = contiguous_format) -> Any:
    if memory_format is not contiguous_format:
        return share(derive("to", (input,), input._shape), input)
    strides = known_strides(input)
    result = derive("contiguous", (input,), input._shape)
    if moves.is_in_order(input) and (strides is None or is_contiguous(input._shape, strides)):
        return share(result, input)
    result._items = items(input)
    return result


@method("is_contiguous")
def _is_contiguous(input: Any, memory_format: Any = contiguous_format) -> Any:
    strides = known_strides(input)
    if strides is None or memory_format is not contiguous_format:
        return unknown(bool)
    return is_contiguous(input._shape, strides)


@method("stride")
def stride(input: Any, dim: Any = None) -> Any:
    strides = unknown_sizes(input._shape)
    return strides if dim is None else any_size()


@both("flatten")
def flatten(input: Any, start_dim: Any = 0, end_dim: Any = -1) -> Any:
    input = tensor_of(input, "flatten")
    first, last = axis_of(input, start_dim), axis_of(input, end_dim)
    old = input._shape
    if not is_known(first) or not is_known(last):
        is_rank_known = is_known(start_dim) and start_dim >= 0 and surely(end_dim == -1)
        return moves.reshape(input, (any_size(),) * (start_dim + 1) if is_rank_known else unknown())
    if first > last:
        raise shape_error("flatten() has invalid args: start_dim cannot come after end_dim", input)
    return _reshaped(input, (*old[:first], count(old[first : last + 1]), *old[last + 1 :]))


@both("ravel")
def ravel(input: Any) -> Any:
    return flatten(input)


@both("unflatten")
def unflatten(input: Any, dim: Any, sizes: Any) -> Any:
    input = tensor_of(input, "unflatten")
    axis, sizes = axis_of(input, dim), spread((sizes,))
    if not is_known(axis) or not is_known(sizes):
        return moves.reshape(input, unknown())
    size = input._shape[axis]
    parts = completed(sizes, size)
    if parts is None:
        text = (
            f"unflatten: Provided sizes {list(sizes)} don't multiply up to the size of dim {axis} ({size}) "
            "in the input tensor"
        )
        raise shape_error(text, input)
    return _reshaped(input, replaced(input._shape, axis, *parts))


@both("unsqueeze")
def unsqueeze(input: Any, dim: Any = None, *, axis: Any = None) -> Any:
    input = tensor_of(input, "unsqueeze")
    axis = axis_of(input, axis if dim is None else dim, 1)
    old = input._shape
    if not is_known(axis):
        return moves.reshape(input, unknown_sizes((*old, 1)) if is_known(old) else old)
    return _reshaped(input, (*old[:axis], 1, *old[axis:]), True)


@both("squeeze")
def squeeze(input: Any, *dims: Any, dim: Any = None, axis: Any = None) -> Any:
    input = tensor_of(input, "squeeze")
    dim = dims[0] if len(dims) == 1 else dims or (axis if dim is None else dim)
    axes = None if dim is None else axes_of(input, dim)
    return _reshaped(input, moves.squeezed(input._shape, axes), True)


def _permuted(input: Any, axes: Any) -> Any:
    result = moves.permute(input, axes)
    strides = known_strides(input)
    if strides is not None:
        result._strides = [strides[axis] for axis in axes]
    return result


@both("permute")
def permute(input: Any, *order: Any, dims: Any = None) -> Any:
    input = tensor_of(input, "permute")
    order = spread(order if dims is None else (dims,))
    if not is_known(order):
        return moves.blurred(input, "permute")
    if not is_known(input._shape) or not is_fixed(order):
        return share(derive("permute", (input,), unknown_sizes(order)), input, UNTOLD)
    rank = len(input._shape)
    if len(order) != rank:
        raise shape_error(
            "permute(sparse_coo): number of dimensions in the tensor input does not match the length of "
            f"the desired ordering of dimensions i.e. input.dim() = {rank} is not equal to len(dims) = "
            f"{len(order)}",
            input,
        )
    axes = [axis_of(input, dim) for dim in order]
    if len(set(axes)) < rank:
        raise RuntimeError("permute(): duplicate dims are not allowed.")
    return _permuted(input, axes)


@both("transpose swapaxes swapdims")
def transpose(input: Any, dim0: Any, dim1: Any = None, *more: Any) -> Any:
    input = tensor_of(input, "transpose")
    if more or dim1 is None:
        raise invalid_arguments("transpose", (dim0,) if dim1 is None else (dim0, dim1, *more))
    first, second = axis_of(input, dim0), axis_of(input, dim1)
    if not is_known(first) or not is_known(second):
        return moves.blurred(input, "permute")
    return _permuted(input, moves.swapped(len(input._shape), first, second) if input._shape else [])


def _reversed_axes(input: Any) -> Any:
    if not is_known(input._shape):
        return moves.blurred(input, "permute")
    return _permuted(input, list(range(len(input._shape)))[::-1])


@both("t")
def t(input: Any) -> Any:
    input = tensor_of(input, "t")
    if surely(input.dim() > 2):
        raise shape_error(f"t() expects a tensor with <= 2 dimensions, but self is {input.dim()}D", input)
    return _reversed_axes(input)


method("T")(property(_reversed_axes))
method("mT")(property(lambda input: transpose(input, -2, -1)))


@both("movedim moveaxis")
def movedim(input: Any, source: Any, destination: Any) -> Any:
    input = tensor_of(input)
    sources, targets = axes_of(input, source), axes_of(input, destination)
    if not is_known(sources) or not is_known(targets):
        return moves.blurred(input, "permute")
    return _permuted(input, moves.moved(len(input._shape), sources, targets))


def _define_in_place(name: str, definition: Any) -> None:
    def changing(input: Any, *arguments: Any, **options: Any) -> Any:
        result = definition(input, *arguments, **options)
        if is_weight(input):
            input._shape = result._shape
        else:
            moves.become(input, result)
        input._strides = result._strides
        return input

    method(name)(changing)


for _name, _definition in (
    ("unsqueeze_", unsqueeze),
    ("squeeze_", squeeze),
    ("t_", t),
    ("transpose_", transpose),
):
    _define_in_place(_name, _definition)


@method("resize_")
def resize_(input: Any, *sizes: Any, memory_format: Any = None) -> Any:
    change(input, "resize_")
    input._shape = spread(sizes)
    input._strides = input._positions = None
    return input


@method("resize_as_")
def resize_as_(input: Any, other: Any) -> Any:
    return resize_(input, tensor_of(other)._shape)


@method("unfold")
def unfold(input: Any, dimension: Any, size: Any, step: Any) -> Any:
    axis = axis_of(input, dimension)
    if not is_known(axis):
        return moves.blurred(input, "unfold", keeps_rank=False)
    length = input._shape[axis]
    if surely(size > length):
        raise shape_error(
            f"maximum size for tensor at dimension {axis} is {length} but size is {size}", input
        )
    shape = (*replaced(input._shape, axis, (length - size) // step + 1), size)
    return share(derive("unfold", (input,), shape), input, UNTOLD)


@both("as_strided")
def as_strided(input: Any, size: Any, stride: Any, storage_offset: Any = None) -> Any:
    input = tensor_of(input)
    return share(derive("as_strided", (input,), spread((size,))), input, UNTOLD)


def _define_at_least(rank: int) -> None:
    def at_least(input: Any) -> Any:
        if is_opaque(input) or not isinstance(input, Tensor):
            return unknown()
        return moves.at_least(input, rank)

    function(f"atleast_{rank}d")(at_least)


for _rank in (1, 2, 3):
    _define_at_least(_rank)
