"""Joining tensors, and splitting them."""

from typing import Any

from _arrays import any_size, moves
from _arrays.shapes import as_size, is_listed, replaced, some_of, spread, unknown_sizes
from _trainlint import escape, is_known, is_opaque, open_ended, surely, unknown
from torch._dtypes import promote
from torch._tensor import (
    Tensor,
    any_tensor,
    axis_of,
    both,
    checked_argument,
    derive,
    function,
    invalid_arguments,
    same_device,
    shape_error,
    tensor_of,
    type_name,
)

_MOST_PARTS = 4096


def _tensors(given: Any, name: str) -> list[Any]:
    if isinstance(given, Tensor) or not isinstance(given, (list, tuple)):
        kind = type_name(given)
        raise TypeError(f"{name}(): argument 'tensors' (position 1) must be tuple of Tensors, not {kind}")
    tensors = []
    for position, each in enumerate(given):
        if not isinstance(each, Tensor) and is_known(each):
            raise TypeError(f"expected Tensor as element {position} in argument 0, but got {type_name(each)}")
        tensors.append(tensor_of(each))
    return tensors


def _joined(operation: str, tensors: Any, shape: Any) -> Any:
    first = tensors[0]
    dtype, placed = first._dtype, first
    for tensor in tensors[1:]:
        if not surely(dtype == tensor._dtype):
            dtype = promote(dtype, tensor._dtype)
        if not surely(placed._device == tensor._device) and not surely(tensor._shape == (0,)):
            if not surely(placed._shape == (0,)):
                same_device(placed, tensor, checked_argument("tensors", "cat"))
            placed = placed if surely(placed.is_cuda) else tensor
    return derive(operation, tuple(tensors), shape, dtype, placed._device)


def _of_unknown_number(operation: str, given: Any, dim: Any) -> Any:
    """The result for a list that holds an unknown number of tensors like those that it has."""
    tensors = [tensor_of(each) for each in some_of(given)]
    if not tensors:
        escape(given)
        return derive(operation, (any_tensor(),), unknown())
    first = tensors[0]
    axis = axis_of(first, dim, int(operation == "stack"))
    shape = unknown()
    if is_known(axis) and not surely(first._shape == (0,)):
        shape = unknown_sizes((*first._shape, 0) if operation == "stack" else first._shape)
    return derive(operation, (*tensors, any_tensor()), shape)


@function("cat concat concatenate")
def cat(tensors: Any, dim: Any = 0, *, axis: Any = None) -> Any:
    dim = dim if axis is None else axis
    if not is_listed(tensors):
        return _of_unknown_number("cat", tensors, dim)
    if isinstance(tensors, Tensor) and (isinstance(dim, Tensor) or not surely(dim == 0)):
        raise invalid_arguments("cat", (tensors, dim))
    tensors = _tensors(tensors, "cat")
    if not tensors:
        raise RuntimeError("torch.cat(): expected a non-empty list of Tensors")
    lead = None
    sizes: Any = None
    is_whole = True
    for position, tensor in enumerate(tensors):
        shape = tensor._shape
        if surely(shape == ()):
            text = f"zero-dimensional tensor (at position {position}) cannot be concatenated"
            raise shape_error(text, tensor)
        # For the sake of old code, an empty vector goes with anything.
        if not is_known(shape) or (len(shape) == 1 and not surely(shape[0] != 0)):
            is_whole = is_whole and surely(shape == (0,))
        elif lead is None:
            lead, sizes, axis = tensor, list(shape), axis_of(tensor, dim)
            if not is_known(axis):
                return _joined("cat", tensors, unknown_sizes(shape))
        else:
            _add_sizes(sizes, axis, lead, tensor, position)
    if lead is None:
        is_vector = all([is_known(tensor._shape) for tensor in tensors])
        result = _joined("cat", tensors, (0 if is_whole else any_size(),) if is_vector else unknown())
        return moves.join(result, tensors, 0)
    if not is_whole:
        sizes[axis] = any_size()
    filled = [tensor for tensor in tensors if not surely(tensor._shape == (0,))]
    return moves.join(_joined("cat", tensors, tuple(sizes)), filled, axis)


def _add_sizes(sizes: Any, axis: int, lead: Any, tensor: Any, position: int) -> None:
    shape = tensor._shape
    if len(shape) != len(sizes):
        text = f"Tensors must have same number of dimensions: got {len(sizes)} and {len(shape)}"
        raise shape_error(text, lead, tensor)
    for index, size in enumerate(shape):
        if index == axis:
            sizes[index] += size
        elif surely(size != sizes[index]):
            raise shape_error(
                f"Sizes of tensors must match except in dimension {axis}. Expected size {sizes[index]} but "
                f"got size {size} for tensor number {position} in the list.",
                lead,
                tensor,
            )
        elif not is_known(sizes[index]):
            sizes[index] = size


@function("stack")
def stack(tensors: Any, dim: Any = 0, *, axis: Any = None) -> Any:
    dim = dim if axis is None else axis
    if not is_listed(tensors):
        return _of_unknown_number("stack", tensors, dim)
    tensors = _tensors(tensors, "stack")
    if not tensors:
        raise RuntimeError("stack expects a non-empty TensorList")
    ranked = [(position, tensor) for position, tensor in enumerate(tensors) if is_known(tensor._shape)]
    if not ranked:
        return _joined("stack", tensors, unknown())
    start, lead = ranked[0]
    for position, tensor in ranked[1:]:
        if surely(tensor._shape != lead._shape):
            raise shape_error(
                f"stack expects each tensor to be equal size, but got {list(lead._shape)} at entry {start} "
                f"and {list(tensor._shape)} at entry {position}",
                lead,
                tensor,
            )
    shape = moves.common_shape([tensor._shape for _, tensor in ranked])
    axis = axis_of(lead, dim, 1)
    if not is_known(axis):
        return _joined("stack", tensors, unknown_sizes((*shape, 0)))
    return moves.join(_joined("stack", tensors, (*shape[:axis], len(tensors), *shape[axis:])), tensors, axis)


def _define_stacking(name: str, rank: int, axis: int) -> None:
    def join(tensors: Any) -> Any:
        if not is_listed(tensors):
            return _of_unknown_number("cat", tensors, unknown(int))
        tensors = [moves.at_least(tensor, rank) for tensor in _tensors(tensors, name)]
        return cat(tensors, int(tensors[0].dim() > 1) if name == "hstack" and tensors else axis)

    function(name)(join)


_define_stacking("hstack", 1, 1)
_define_stacking("vstack", 2, 0)
_define_stacking("dstack", 3, 2)


def _unknown_parts(input: Any, axis: Any, number: Any = None) -> Any:
    shape = replaced(input._shape, axis, any_size()) if is_known(axis) else unknown_sizes(input._shape)
    if number is None or not is_known(number):
        return open_ended([moves.part_of(input, shape)])
    return tuple([moves.part_of(input, shape) for _ in range(number)])


@both("split split_with_sizes")
def split(tensor: Any, split_size_or_sections: Any = None, dim: Any = 0, *, split_size: Any = None) -> Any:
    input = tensor_of(tensor)
    sizes = split_size_or_sections if split_size is None else split_size
    axis = axis_of(input, dim)
    if is_opaque(sizes):
        return _unknown_parts(input, axis)
    if not isinstance(sizes, (list, tuple)):
        size = as_size(sizes)
        if not is_known(axis) or not is_known(size) or not is_known(input._shape[axis]) or size <= 0:
            return _unknown_parts(input, axis)
        whole, rest = divmod(input._shape[axis], size)
        if whole > _MOST_PARTS:
            return _unknown_parts(input, axis)
        return tuple(moves.split(input, axis, [size] * whole + [rest] * int(rest > 0 or whole == 0)))
    sizes = spread((sizes,))
    if not is_known(axis) or not is_known(sizes):
        return _unknown_parts(input, axis, len(sizes))
    total = input._shape[axis]
    if surely(sum(sizes) != total):
        raise shape_error(
            f"split_with_sizes expects split_sizes to sum exactly to {total} (input tensor's size at "
            f"dimension {dim}), but got split_sizes={list(sizes)}",
            input,
        )
    return tuple(moves.split(input, axis, sizes))


@both("chunk")
def chunk(input: Any, chunks: Any, dim: Any = 0) -> Any:
    input = tensor_of(input, "chunk")
    axis = axis_of(input, dim)
    if (
        not is_known(axis)
        or not is_known(chunks)
        or not is_known(input._shape[axis])
        or not input._shape[axis]
    ):
        # There are fewer only if the tensor is too short to be of use.
        return _unknown_parts(input, axis, chunks)
    return split(input, -(-input._shape[axis] // chunks), axis)


@both("tensor_split")
def tensor_split(input: Any, indices_or_sections: Any, dim: Any = 0) -> Any:
    input = tensor_of(input)
    axis = axis_of(input, dim)
    sections = indices_or_sections
    sections = sections.tolist() if surely(isinstance(sections, Tensor)) else sections
    if not is_known(axis) or not is_listed(sections):
        return _unknown_parts(input, axis)
    return tuple(moves.split(input, axis, moves.section_sizes(input._shape[axis], sections)))


@both("unbind")
def unbind(input: Any, dim: Any = 0) -> Any:
    input = tensor_of(input, "unbind")
    axis = axis_of(input, dim)
    if not is_known(axis):
        return open_ended([moves.part_of(input, unknown())])
    length = input._shape[axis]
    if not is_known(length) or length > _MOST_PARTS:
        return open_ended([moves.part_of(input, replaced(input._shape, axis))])
    return tuple([moves.narrow(input, axis, index, 1, drops_axis=True) for index in range(length)])


@both("narrow")
def narrow(input: Any, dim: Any, start: Any, length: Any) -> Any:
    input = tensor_of(input, "narrow")
    axis, start, length = axis_of(input, dim), as_size(start), as_size(length)
    if not is_known(axis):
        return moves.blurred(input, "getitem")
    size = input._shape[axis]
    if surely(start < 0):
        start += size
    if surely(start + length > size):
        raise shape_error(f"start ({start}) + length ({length}) exceeds dimension size ({size}).", input)
    return moves.narrow(input, axis, start, length)


@both("select")
def select(input: Any, dim: Any, index: Any) -> Any:
    input = tensor_of(input, "select")
    axis = axis_of(input, dim)
    if not is_known(axis):
        return moves.blurred(input, "getitem", keeps_rank=False)
    return input[(*[slice(None)] * axis, index)]


@function("meshgrid")
def meshgrid(*tensors: Any, indexing: Any = None) -> Any:
    if len(tensors) == 1 and not surely(isinstance(tensors[0], Tensor)):
        tensors = tensors[0]
    if not is_listed(tensors) or not is_known(indexing):
        return escape(tensors)
    return tuple(moves.grid([tensor_of(tensor).reshape(-1) for tensor in tensors], indexing == "xy"))
