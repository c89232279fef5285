"""Operations on whole rows of items: sums, extremes, sorting, counting and products of matrices."""

from typing import Any

from _arrays import any_size, count, has_items, items
from _arrays.contents import is_worth_keeping, known_items
from _arrays.scalars import FUNCTIONS, NAN, cast
from _arrays.shapes import broadcast, is_fixed, lanes, replaced, strides_of, walk
from _trainlint import blame, is_known, surely, unknown

# The most multiplications that are done for a product of matrices.
_PRODUCT_WORK = 4096


def _fold(name: str) -> Any:
    def fold(row: Any) -> Any:
        total = row[0]
        for item in row[1:]:
            total = FUNCTIONS[name](total, item)
        return total

    return fold


def _extreme(best: Any, name: str) -> Any:
    return lambda row: best(row) if _is_ordered(row) else _fold(name)(row)


def _is_ordered(row: Any) -> bool:
    for item in row:
        if not is_known(item) or item != item:
            return False
    return True


def _mean(row: Any) -> Any:
    return sum(row) / len(row) if row else NAN


def variance(row: Any, correction: Any) -> Any:
    if not surely(len(row) > correction):
        return NAN if is_known(correction) else unknown(float)
    mean = _mean(row)
    return sum([(item - mean) * (item - mean) for item in row]) / (len(row) - correction)


def quantile(row: Any, fraction: Any) -> Any:
    if not row or not _is_ordered(row) or not is_known(fraction):
        return unknown(float)
    ordered = sorted(row)
    place = fraction * (len(row) - 1)
    below = int(place)
    return ordered[below] + (ordered[min(below + 1, len(row) - 1)] - ordered[below]) * (place - below)


REDUCERS: dict[str, Any] = {
    "sum": sum,
    "mean": _mean,
    "prod": lambda row: _fold("mul")([1, *row]),
    "max": _extreme(max, "maximum"),
    "min": _extreme(min, "minimum"),
    "argmax": lambda row: row.index(max(row)) if _is_ordered(row) else unknown(int, 0, len(row) - 1),
    "argmin": lambda row: row.index(min(row)) if _is_ordered(row) else unknown(int, 0, len(row) - 1),
    "any": lambda row: _fold("logical_or")([False, *row]),
    "all": lambda row: _fold("logical_and")([True, *row]),
    "count_nonzero": lambda row: sum([int(item != 0) for item in row]),
}


def reduce(array: Any, operation: str, axes: Any, keeps_axes: Any, dtype: Any, function: Any = None) -> Any:
    """Reduces along a list of axes, which may be unknown, or with `None` along all."""
    old = array._shape
    if axes is None and surely(not keeps_axes):
        shape: Any = ()
    elif not is_known(old) or not is_known(keeps_axes) or not is_known(axes):
        shape = unknown()
    elif keeps_axes:
        shape = tuple([1 if axes is None or axis in axes else size for axis, size in enumerate(old)])
    else:
        shape = tuple([size for axis, size in enumerate(old) if axis not in axes])
    # The axis is a detail for the rules on silent mistakes.
    details = (axes[0],) if surely(isinstance(axes, list)) and len(axes) == 1 else ()
    result = array._derive(operation, (array, *details), shape, dtype)
    if has_items(array) and is_known(shape):
        function = function or REDUCERS.get(operation)
        if function is not None:
            result._items = [cast(function(row), dtype) for row in rows(array, axes)]
    return result


def rows(array: Any, axes: Any) -> Any:
    flat = items(array)
    if axes is None or len(axes) >= len(array._shape):
        return [flat]
    return [[flat[position] for position in lane] for lane in lanes(array._shape, sorted(axes))]


def along(array: Any, operation: str, axis: Any, length: Any, dtype: Any, function: Any) -> Any:
    """Replaces each row along an axis with `function(row)`, which has that length or is `None`."""
    old = array._shape
    if not is_known(old) or not is_known(axis) or not old:
        return array._derive(operation, (array,), old if length is None else unknown(), dtype)
    shape = old if length is None else replaced(old, axis, length)
    result = array._derive(operation, (array,), shape, dtype)
    if not has_items(array) or not is_fixed(shape):
        return result
    flat: list[Any] = [None] * count(shape)
    for lane, row in zip(lanes(shape, [axis]), rows(array, [axis])):
        new = function(row)
        if new is None:
            return result
        for position, item in zip(lane, new):
            flat[position] = cast(item, result._dtype)
    result._items = flat
    return result


def running(name: str) -> Any:
    """The function that gives the running sums, or the like, of a row."""

    def run(row: Any) -> Any:
        totals = row[:1]
        for item in row[1:]:
            totals.append(FUNCTIONS[name](totals[-1], item))
        return totals

    return run


def order(row: Any, is_descending: Any = False) -> Any:
    """The indices that sort a row, or `None` if they are unknown."""
    if not _is_ordered(row) or not is_known(is_descending):
        return None
    return sorted(range(len(row)), key=lambda index: row[index], reverse=bool(is_descending))


def in_order(row: Any, is_descending: Any = False) -> Any:
    if not _is_ordered(row) or not is_known(is_descending):
        return None
    return sorted(row, reverse=bool(is_descending))


def vector(like: Any, operation: str, flat: Any, dtype: Any = None, length: Any = None) -> Any:
    """A result with one axis, and with these items unless they are `None`."""
    if flat is not None:
        length = len(flat)
    result = like._derive(operation, (like,), (any_size() if length is None else length,), dtype)
    result._items = flat
    return result


def unique(array: Any) -> tuple[Any, Any, Any, Any]:
    """The distinct items in order, where each first occurs, which of them each item is, and their counts."""
    flat = known_items(array)
    if flat is None or not _is_ordered(flat):
        distinct = vector(array, "unique", _exact_members(array))
        length = distinct._shape[0]
        inverse = vector(array, "argsort", None, "int64", count(array._shape))
        return (
            distinct,
            vector(array, "argsort", None, "int64", length),
            inverse,
            vector(array, "bincount", None, "int64", length),
        )
    places: dict[Any, list[int]] = {}
    for index, item in enumerate(flat):
        places.setdefault(item, []).append(index)
    members = sorted(places)
    ranks = {member: rank for rank, member in enumerate(members)}
    return (
        vector(array, "unique", members),
        vector(array, "argsort", [places[member][0] for member in members], "int64"),
        vector(array, "argsort", [ranks[item] for item in flat], "int64"),
        vector(array, "bincount", [len(places[member]) for member in members], "int64"),
    )


def _exact_members(array: Any) -> Any:
    if surely(array._is_learned):
        return None
    from _arrays import values

    found = values.of(array)
    return found.members if found is not None and found.is_exact else None


def has_negative(array: Any) -> bool:
    flat = known_items(array)
    return bool(flat) and min(flat) < 0


def _count_of_bins(array: Any, least: Any) -> Any:
    """A label that was not masked out makes more bins than a confusion matrix has."""
    from _arrays import values

    greatest = values.reached(array)
    if greatest is None or not surely(greatest >= least):
        return unknown(int, least if is_known(least) else 0)
    return blame(unknown(int, int(greatest) + 1), greatest)


def bincount(array: Any, weights: Any, least: Any, dtype: Any) -> Any:
    flat = known_items(array)
    if flat is None or not is_known(least):
        return vector(array, "bincount", None, dtype, _count_of_bins(array, least))
    length = max(max(flat) + 1 if flat else 0, least)
    amounts = [1] * len(flat) if weights is None else items(weights)
    if amounts is None or not is_worth_keeping((length,), 64 * len(flat)):
        return vector(array, "bincount", None, dtype, length)
    totals = [cast(0, dtype)] * length
    for index, amount in zip(flat, amounts):
        totals[index] += amount
    return vector(array, "bincount", totals, dtype)


def nonzero(array: Any) -> Any:
    """For each axis, the indices of the items that are not zero."""
    shape = array._shape
    if not is_known(shape):
        return unknown()
    flat = known_items(array)
    if flat is None:
        length = any_size()
        return tuple([vector(array, "nonzero", None, "int64", length) for _ in shape or (1,)])
    hits = [position for position, item in enumerate(flat) if item]
    shape = shape or (1,)
    return tuple(
        [
            vector(array, "nonzero", [hit // stride % size for hit in hits], "int64")
            for size, stride in zip(shape, strides_of(shape))
        ]
    )


def product_shape(first: Any, second: Any) -> Any:
    """The shape of `first @ second`, or `None` if the leading axes do not broadcast."""
    batch = broadcast(first[:-2], second[:-2])
    if batch is None:
        return None
    return (*batch, *first[-2:-1], *(second[-1:] if len(second) > 1 else ()))


def multiply(result: Any, first: Any, second: Any) -> Any:
    """Gives a product with a matrix or a vector on the right its items, and returns it."""
    if not has_items(first) or not has_items(second) or len(second._shape) > 2:
        return result
    if count(result._shape) * second._shape[0] > _PRODUCT_WORK:
        return result
    left = rows(first, [len(first._shape) - 1])
    right = rows(second, [0])
    result._items = [
        cast(sum([a * b for a, b in zip(row, column)]), result._dtype) for row in left for column in right
    ]
    return result


def gather(result: Any, source: Any, indices: Any, axis: int) -> Any:
    """Gives the result, which has the shape of the indices, the items that they choose along an axis."""
    chosen = known_items(indices)
    if chosen is None or not has_items(source) or not source._shape:
        return result
    flat = items(source)
    result._items = [flat[position] for position in chosen_positions(source, indices, axis)]
    return result


def chosen_positions(array: Any, indices: Any, axis: int) -> list[int]:
    strides = strides_of(array._shape)
    starts = walk(indices._shape, replaced(strides, axis, 0))
    size = array._shape[axis]
    return [start + index % size * strides[axis] for start, index in zip(starts, items(indices))]
