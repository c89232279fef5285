"""Making arrays: from data, constant or evenly spaced."""

from typing import Any

from _arrays import SMALL, Array, any_size, items, make, moves, share
from _arrays.contents import LONG, any_items, fill, identity, is_worth_keeping, progression, spaced
from _arrays.layout import Layout
from _arrays.shapes import as_size, is_listed, replaced, spread
from _releases import at_least
from _trainlint import is_known, is_opaque, is_outcome, surely, unknown
from numpy._dtypes import name_of, promote
from numpy._ndarray import array_of, function, ndarray, shape_error

_KINDS = {bool: "bool", int: "int64", float: "float64", str: "str"}
# The most items that a constant matrix keeps. It may be a table of counts or of colours.
_TABLE = 1024


def _converted(source: Any) -> Any:
    """An image or a tensor as an array."""
    if surely(hasattr(source, "__array__")):
        return source.__array__()
    result = make(ndarray, "convert", (source,), source._shape, source._dtype)
    result._items = items(source)
    return result


def _inferred_dtype(layout: Any) -> Any:
    if layout.has_numpy_floats:
        return unknown(str)
    found = [each._dtype for each in layout.arrays]
    found += [unknown(str) if kind is None else _KINDS.get(kind, "object") for kind in layout.kinds]
    dtype = found[0] if found else "float64"
    for other in found[1:]:
        dtype = dtype if surely(dtype == other) else promote(dtype, other)
    return dtype


def _from_data(data: Any, dtype: Any) -> Any:
    layout = Layout(data)
    for each in layout.arrays:
        if not isinstance(each, ndarray):
            _converted(each)
    kind = _inferred_dtype(layout) if dtype is None else name_of(dtype)
    # With a list of fields as the dtype, a tuple is one item.
    shape = unknown() if surely(isinstance(dtype, list)) else layout.shape
    if layout.clash is not None:
        outer, first, second = layout.clash
        if dtype is not None and not surely(kind != "object") or not at_least("numpy", 1, 24):
            return make(ndarray, "tensor", (), unknown(), unknown(str))
        for one, other in zip(first, second):
            if not surely(one == other):
                break
            outer = (*outer, one)
        raise shape_error(
            "setting an array element with a sequence. The requested array has an inhomogeneous shape after "
            f"{len(outer)} dimensions. The detected shape was {outer} + inhomogeneous part.",
            *layout.arrays[:1],
        )
    operation = "stack" if layout.arrays and not layout.kinds else "tensor"
    result = make(ndarray, operation, tuple(layout.arrays), shape, kind)
    result._items = layout.items_as(kind) if is_known(shape) else None
    if layout.is_learned:
        result._is_learned = True
    return result


@function("asarray asanyarray")
def asarray(a: Any, dtype: Any = None, order: Any = None, *, copy: Any = None) -> Any:
    if is_opaque(a):
        result = make(ndarray, "unknown", (), unknown(), name_of(dtype, unknown(str)))
        result._is_learned = is_outcome(a)
        return result
    if isinstance(a, Array) and not isinstance(a, ndarray):
        a = _converted(a)
    elif not isinstance(a, (list, tuple, int, float, str, ndarray)) and surely(hasattr(a, "__array__")):
        a = a.__array__()
    if not surely(isinstance(a, ndarray)):
        return _from_data(a, dtype)
    return a if surely(dtype is None) else a.astype(dtype, copy=False)


@function("array")
def array(object: Any, dtype: Any = None, *, copy: Any = True, order: Any = None, ndmin: Any = 0) -> Any:
    result = asarray(object, dtype)
    if (result is object or result._base is not None) and not surely(copy is False):
        result = result.copy()
    if surely(ndmin > result.ndim):
        return moves.reshape(result, (*[1] * (ndmin - result.ndim), *result._shape))
    return result


@function("ascontiguousarray asfortranarray require")
def ascontiguousarray(a: Any, dtype: Any = None, requirements: Any = None) -> Any:
    source = moves.at_least(asarray(a, dtype), 1)
    if surely(source._is_reversed) or not moves.is_in_order(source):
        return source.copy()
    return share(source._derive("contiguous", (source,), source._shape), source)


function("copy")(lambda a, order="K": array(a))
function("fromiter")(lambda iter, dtype, count=-1: array(list(iter), dtype))
function("frombuffer fromstring")(
    lambda source, dtype=float, **options: make(ndarray, "unknown", (), (any_size(),), name_of(dtype))
)


def shape_of(given: Any) -> Any:
    shape = spread((given,))
    if not is_known(shape):
        return shape
    for size in shape:
        if isinstance(size, float):
            if isinstance(given, float):
                raise TypeError(f"expected a sequence of integers or a single integer, got '{size}'")
            raise TypeError("'float' object cannot be interpreted as an integer")
        if surely(size < 0):
            raise ValueError("negative dimensions are not allowed")
    return shape


def _checked_dtype(given: Any, default: Any) -> Any:
    if is_known(given) and isinstance(given, int):
        raise TypeError(f"Cannot interpret '{given}' as a data type")
    return name_of(given, default)


def _constant(shape: Any, value: Any, dtype: Any) -> Any:
    result = make(ndarray, "full", (value,), shape, dtype)
    if surely(isinstance(value, Array)) or not surely(isinstance(value, (int, float, str))):
        result._made = ("empty", (), result._made[2])
        result[...] = value
        return result
    return fill(result, value, LONG if surely(len(shape) == 1) else _TABLE)


def _define_maker(name: str, value: Any) -> None:
    def build(shape: Any, dtype: Any) -> Any:
        if value is not None:
            return _constant(shape, value, dtype)
        result = make(ndarray, "empty", (), shape, dtype)
        # It is there to be assigned to, and what is assigned is then known.
        if is_worth_keeping(shape):
            result._items = any_items(result, result.size)
        return result

    def by_shape(shape: Any, dtype: Any = None, order: Any = "C") -> Any:
        return build(shape_of(shape), _checked_dtype(dtype, "float64"))

    def like(a: Any, dtype: Any = None, order: Any = "K", subok: Any = True, shape: Any = None) -> Any:
        a = array_of(a)
        return build(a._shape if shape is None else shape_of(shape), name_of(dtype, a._dtype))

    function(name)(by_shape)
    function(f"{name}_like")(like)


_define_maker("zeros", 0)
_define_maker("ones", 1)
_define_maker("empty", None)


@function("full")
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return _constant(shape_of(shape), fill_value, name_of(dtype, array_of(fill_value)._dtype))


@function("full_like")
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    a = array_of(a)
    return _constant(a._shape, fill_value, name_of(dtype, a._dtype))


def _number(value: Any) -> Any:
    return value.item() if surely(isinstance(value, Array)) else value


@function("arange")
def arange(start: Any = 0, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if stop is None:
        start, stop = 0, start
    start, stop, step = _number(start), _number(stop), _number(step)
    total = start + stop + step
    kind = unknown(str) if is_opaque(total) else "float64" if isinstance(total, float) else "int64"
    result = make(ndarray, "arange", (), (any_size(),), name_of(dtype, kind))
    return progression(result, start, stop, step, LONG if surely(result._dtype == "int64") else SMALL)


@function("linspace")
def linspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True, *, dtype: Any = None) -> Any:
    if surely(isinstance(num, float)):
        raise TypeError("'float' object cannot be interpreted as an integer")
    if not surely(isinstance(start + stop, (int, float))):
        return unknown()
    return spaced(
        make(ndarray, "arange", (), (as_size(num),), name_of(dtype, "float64")), start, stop, endpoint
    )


@function("logspace")
def logspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True, base: Any = 10.0) -> Any:
    return base ** linspace(start, stop, num, endpoint)


@function("eye")
def eye(N: Any, M: Any = None, *, dtype: Any = None) -> Any:
    shape = (as_size(N), as_size(N if M is None else M))
    return identity(make(ndarray, "one_hot", (), shape, name_of(dtype, "float64")))


function("identity")(lambda n, dtype=None: eye(n, dtype=dtype))
function("hanning hamming")(lambda M: make(ndarray, "empty", (), (as_size(M),), "float64"))


@function("meshgrid")
def meshgrid(*vectors: Any, indexing: Any = "xy") -> Any:
    if not is_listed(vectors) or not is_known(indexing):
        return unknown()
    return [
        each.copy() for each in moves.grid([array_of(each).ravel() for each in vectors], indexing == "xy")
    ]


@function("ix_")
def open_grid(*vectors: Any) -> Any:
    """Each vector along an axis of its own."""
    arrays = [array_of(each) for each in vectors]
    arrays = [each.nonzero()[0] if each._dtype == "bool" else each for each in arrays]
    return tuple([each.reshape(replaced((1,) * len(arrays), axis, -1)) for axis, each in enumerate(arrays)])


@function("indices")
def indices(dimensions: Any, dtype: Any = int) -> Any:
    shape = shape_of(dimensions)
    return make(ndarray, "arange", (), (len(shape), *shape) if is_known(shape) else shape, name_of(dtype))


class _Grid:
    """`mgrid` and `ogrid`."""

    def __init__(self, is_open: bool) -> None:
        self._is_open = is_open

    def __getitem__(self, index: Any) -> Any:
        parts = index if isinstance(index, tuple) else (index,)
        if any([is_opaque(part.step) for part in parts]):
            return unknown()
        vectors = [arange(part.start or 0, part.stop, part.step or 1) for part in parts]
        if not isinstance(index, tuple):
            return vectors[0]
        if not self._is_open:
            return array(moves.grid(vectors, False))
        return list(open_grid(*vectors))


function("mgrid")(_Grid(False))
function("ogrid")(_Grid(True))
