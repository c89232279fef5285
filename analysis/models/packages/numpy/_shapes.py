"""Views and copies of an array with another shape."""

from typing import Any

from _arrays import UNTOLD, any_size, has_items, items, moves, share
from _arrays.contents import fill, is_worth_keeping
from _arrays.shapes import (
    broadcast,
    compact,
    fits_into,
    is_fixed,
    replaced,
    reshaped,
    spread,
    strides_of,
    unknown_sizes,
)
from _trainlint import is_known, surely, unknown
from numpy._creation import arange, shape_of
from numpy._ndarray import array_of, axes_of, axis_of, both, finished, function, method, on_array, shape_error

function("shape")(lambda a: a._shape if surely(hasattr(a, "_shape")) else array_of(a)._shape)
function("ndim")(lambda a: array_of(a).ndim)
function("size")(lambda a, axis=None: array_of(a).size if axis is None else array_of(a).shape[axis])
function("isscalar")(lambda element: isinstance(element, (int, float, str)))


def _like(view: Any, source: Any) -> Any:
    """The view, which has all the axes of its source and so any reversed one."""
    view._is_reversed = source._is_reversed
    return view


@method("reshape")
def reshape(a: Any, *sizes: Any, order: Any = "C") -> Any:
    shape = spread(sizes)
    if not is_known(shape):
        return moves.reshape(a, shape)
    if any([isinstance(size, float) for size in shape]):
        raise TypeError("'float' object cannot be interpreted as an integer")
    wanted = tuple([-1 if surely(size < 0) else size for size in shape])
    if len([size for size in wanted if surely(size == -1)]) > 1:
        raise ValueError("can only specify one unknown dimension")
    found = reshaped(a._shape, wanted)
    if found is None:
        sizes = wanted[1:] if surely(wanted[0] == -1) else wanted
        spelled = ",".join(["newaxis" if surely(size == -1) else str(size) for size in sizes])
        spelled += "," if len(wanted) == 1 else ""
        raise shape_error(f"cannot reshape array of size {a.size} into shape ({spelled})", a)
    if not surely(order == "C"):
        return share(a._derive("reshape", (a,), found), a, UNTOLD)
    return moves.reshape_or_copy(a, found)


@on_array("reshape")
def _reshape_function(a: Any, newshape: Any = None, order: Any = "C", *, shape: Any = None) -> Any:
    return reshape(a, shape if newshape is None else newshape, order=order)


@both("ravel")
def ravel(a: Any, order: Any = "C") -> Any:
    return reshape(a, a.size, order=order) if is_known(a.size) else moves.reshape(a, (any_size(),))


@method("flatten")
def flatten(a: Any, order: Any = "C") -> Any:
    return ravel(a, order).copy()


@method("transpose")
def transpose(a: Any, *axes: Any) -> Any:
    order = None if not axes or surely(axes[0] is None) else spread(axes)
    if not is_known(a._shape) or (order is not None and not is_fixed(order)):
        shape = unknown_sizes(a._shape if order is None or not is_known(order) else order)
        return share(a._derive("permute", (a,), shape), a, UNTOLD)
    if order is None:
        order = range(a.ndim)[::-1]
    if len(order) != a.ndim:
        raise shape_error("axes don't match array", a)
    order = axes_of(a, order)
    if len(set(order)) < len(order):
        raise ValueError("repeated axis in transpose")
    return _like(moves.permute(a, order), a)


on_array("transpose")(lambda a, axes=None: transpose(a, axes))
method("T")(property(transpose))


@both("swapaxes")
def swapaxes(a: Any, axis1: Any, axis2: Any) -> Any:
    axes = axes_of(a, (axis1, axis2))
    return transpose(a, moves.swapped(a.ndim, *axes)) if is_known(axes) else moves.blurred(a, "permute")


@on_array("moveaxis")
def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    sources, targets = axes_of(a, source), axes_of(a, destination)
    if not is_known(sources) or not is_known(targets):
        return moves.blurred(a, "permute")
    return transpose(a, moves.moved(a.ndim, sources, targets))


@on_array("rollaxis")
def rollaxis(a: Any, axis: Any, start: Any = 0) -> Any:
    axis = axis_of(a, axis)
    if not is_known(axis) or not is_known(start):
        return moves.blurred(a, "permute")
    start += a.ndim if start < 0 else 0
    return moveaxis(a, axis, start - 1 if axis < start else start)


@function("expand_dims")
def expand_dims(a: Any, axis: Any) -> Any:
    a = array_of(a)
    added = spread((axis,))
    axes = axes_of(a, added, len(added)) if is_known(added) else added
    if not is_known(axes):
        return moves.reshape(a, unknown())
    shape = list(a._shape)
    for each in sorted(axes):
        shape.insert(each, 1)
    return _like(moves.reshape(a, tuple(shape)), a)


@both("squeeze")
def squeeze(a: Any, axis: Any = None) -> Any:
    if axis is None:
        return moves.reshape(a, moves.squeezed(a._shape, None))
    axes = axes_of(a, axis)
    if not is_known(axes):
        return moves.reshape(a, unknown())
    if any([surely(a._shape[each] != 1) for each in axes]):
        raise shape_error("cannot select an axis to squeeze out which has size not equal to one", a)
    return moves.reshape(a, tuple([size for each, size in enumerate(a._shape) if each not in axes]))


function("atleast_1d")(lambda a: moves.at_least(array_of(a), 1))
function("atleast_2d")(lambda a: moves.at_least(array_of(a), 2))
function("atleast_3d")(lambda a: moves.at_least(array_of(a), 3))


def _turned(result: Any, source: Any, axes: Any) -> Any:
    """The result of reversing these axes, which is a view."""
    if not has_items(source):
        share(result, source, UNTOLD)
    if surely(not source._is_reversed) and is_known(axes):
        result._is_reversed = any([surely(source._shape[axis] > 1) for axis in axes])
    else:
        result._is_reversed = unknown(bool)
    return result


@function("flip")
def flip(m: Any, axis: Any = None) -> Any:
    m = array_of(m)
    axes = axes_of(m, range(m.ndim) if axis is None and is_known(m._shape) else axis)
    result = moves.flip(m, axes) if is_known(axes) else m._derive("flip", (m, axes), m._shape)
    return _turned(result, m, axes)


function("flipud")(lambda m: flip(m, 0))
function("fliplr")(lambda m: flip(m, 1))


@function("rot90")
def rot90(m: Any, k: Any = 1, axes: Any = (0, 1)) -> Any:
    m = array_of(m)
    axes = axes_of(m, axes)
    if not is_known(axes):
        return moves.blurred(m, "permute")
    turned = [[], axes[1:], axes, axes[:1]][k % 4] if is_known(k) else k
    return _turned(moves.quarter_turns(m, k, axes[0], axes[1]), m, turned)


@function("roll")
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    a = array_of(a)
    if axis is None:
        return moves.reshape(roll(ravel(a), shift, 0), a._shape)
    axes, shifts = axes_of(a, axis), spread((shift,))
    if not is_known(axes) or not is_known(shifts):
        return a._derive("roll", (a,), a._shape)
    return moves.roll(a, dict(zip(axes, shifts * len(axes))))


@function("tile")
def tile(A: Any, reps: Any) -> Any:
    a, times = array_of(A), spread((reps,))
    if not is_known(times) or not is_known(a._shape):
        return a._derive("repeat", (a,), unknown())
    return moves.tile(a, times)


@both("repeat")
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    if axis is None:
        a, axis = ravel(a), 0
    axis = axis_of(a, axis)
    if not is_known(axis):
        return a._derive("repeat", (a,), unknown_sizes(a._shape))
    return moves.repeat_each(a, repeats, axis)


@function("broadcast_to")
def broadcast_to(array: Any, shape: Any) -> Any:
    a, shape = array_of(array), shape_of(shape)
    if not fits_into(a._shape, shape):
        raise shape_error(
            "operands could not be broadcast together with remapped shapes [original->remapped]: "
            f"{compact(a._shape)}  and requested shape {compact(shape)}",
            a,
        )
    return moves.expand(a, shape)


@function("resize")
def resize(a: Any, new_shape: Any) -> Any:
    a = array_of(a)
    return a._derive("unknown", (a,), shape_of(new_shape))


@function("pad")
def pad(
    array: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0, **options: Any
) -> Any:
    a, widths = array_of(array), array_of(pad_width)
    is_constant = surely(mode == "constant") and surely(isinstance(constant_values, (int, float)))
    operands = (a, constant_values if is_constant else None)
    if surely(widths._dtype == "float64") and surely(widths.size > 0):
        raise TypeError("`pad_width` must be of integral type.")
    if not is_known(a._shape) or not has_items(widths):
        return a._derive("pad", operands, unknown_sizes(a._shape))
    pairs = broadcast_to(widths, (a.ndim, 2)).tolist()
    if any([surely(width < 0) for pair in pairs for width in pair]):
        raise shape_error("index can't contain negative values", a)
    shape = tuple([size + before + after for size, (before, after) in zip(a._shape, pairs)])
    result = a._derive("pad", operands, shape)
    if is_constant and has_items(a) and is_worth_keeping(shape):
        padded = fill(a._derive("empty", (), shape), constant_values)
        padded[tuple([slice(before, before + size) for size, (before, _) in zip(a._shape, pairs)])] = a
        result._items = items(padded)
    return result


@both("take")
def take(a: Any, indices: Any, axis: Any = None) -> Any:
    if axis is None:
        return ravel(a)[indices]
    axis = axis_of(a, axis)
    return a[(*[slice(None)] * axis, indices)] if is_known(axis) else unknown()


@function("diag")
def diag(v: Any, k: Any = 0) -> Any:
    v = array_of(v)
    if not is_known(v._shape):
        return v._derive("diag", (v,), unknown())
    if v.ndim not in (1, 2):
        raise shape_error("Input must be 1- or 2-d.", v)
    return moves.diagonal(v, k)


@both("diagonal")
def diagonal(a: Any, offset: Any = 0) -> Any:
    return diag(a, offset) if surely(a.ndim == 2) else unknown()


both("trace")(lambda a: diagonal(a).sum())
function("triu")(lambda m, k=0: moves.triangle(array_of(m), "triu", k))
function("tril")(lambda m, k=0: moves.triangle(array_of(m), "tril", k))


@function("copyto")
def copyto(dst: Any, src: Any) -> None:
    dst[...] = src


@function("fill_diagonal")
def fill_diagonal(a: Any, val: Any) -> None:
    places = arange(min(a.shape))
    a[places, places] = val


@function("take_along_axis")
def take_along_axis(arr: Any, indices: Any, axis: Any) -> Any:
    a, indices = array_of(arr), array_of(indices)
    axis = axis_of(a, axis)
    shape = broadcast(replaced(a._shape, axis, 1), indices._shape) if is_known(axis) else unknown()
    return a._derive("gather", (a, indices), unknown() if surely(shape is None) else shape)


@function("unravel_index")
def unravel_index(indices: Any, shape: Any) -> Any:
    shape, indices = shape_of(shape), finished(array_of(indices))
    if not is_known(shape):
        return unknown()
    return tuple([indices // stride % size for size, stride in zip(shape, strides_of(shape))])
