"""Joining arrays, and splitting them."""

from typing import Any

from _arrays import any_size, make, moves
from _arrays.contents import known_items
from _arrays.shapes import is_listed, replaced, some_of, unknown_sizes
from _trainlint import is_known, is_outcome, open_ended, surely, unknown
from numpy._creation import arange, full
from numpy._dtypes import name_of, promote
from numpy._ndarray import array_of, axis_of, function, ndarray, shape_error


def _arrays_of(given: Any) -> Any:
    """The arrays of a sequence, or an unknown if their number is."""
    if surely(isinstance(given, ndarray)):
        given = list(given) if surely(len(given) <= 64) and is_known(len(given)) else unknown()
    return [array_of(each) for each in given] if is_listed(given) else unknown()


def _joined(operation: str, arrays: Any, shape: Any, dtype: Any = None) -> Any:
    kind = arrays[0]._dtype
    for array in arrays[1:]:
        kind = kind if surely(kind == array._dtype) else promote(kind, array._dtype)
    return make(ndarray, operation, tuple(arrays), shape, name_of(dtype, kind))


def _of_unknown_number(operation: str, given: Any, added: int) -> Any:
    """The result has the rank of the arrays that are known, and so many more axes."""
    arrays = [array_of(each) for each in some_of(given)] if surely(isinstance(given, (list, tuple))) else []
    shape = unknown()
    if arrays and is_known(arrays[0]._shape):
        shape = unknown_sizes((*arrays[0]._shape, *[0] * added))
    return _joined(operation, [*arrays, array_of(unknown(outcome=is_outcome(given)))], shape)


@function("concatenate concat")
def concatenate(arrays: Any, axis: Any = 0, *, dtype: Any = None) -> Any:
    given, arrays = arrays, _arrays_of(arrays)
    if not is_known(arrays):
        return _of_unknown_number("cat", unknown() if axis is None else given, 0)
    if not arrays:
        raise ValueError("need at least one array to concatenate")
    if axis is None:
        arrays, axis = [array.ravel() for array in arrays], 0
    ranked = [(index, array) for index, array in enumerate(arrays) if is_known(array._shape)]
    if not ranked:
        return _joined("cat", arrays, unknown(), dtype)
    start, lead = ranked[0]
    if not lead._shape:
        raise shape_error("zero-dimensional arrays cannot be concatenated", lead)
    axis = axis_of(lead, axis)
    if not is_known(axis):
        return _joined("cat", arrays, unknown_sizes(lead._shape), dtype)
    for index, array in ranked[1:]:
        _check_fit(lead, array, axis, start, index)
    total = sum([array._shape[axis] for _, array in ranked]) if len(ranked) == len(arrays) else any_size()
    shape = replaced(moves.common_shape([array._shape for _, array in ranked]), axis, total)
    return moves.join(_joined("cat", arrays, shape, dtype), arrays, axis)


def _check_fit(lead: Any, array: Any, axis: int, start: int, index: int) -> None:
    if array.ndim != lead.ndim:
        raise shape_error(
            f"all the input arrays must have same number of dimensions, but the array at index {start} has "
            f"{lead.ndim} dimension(s) and the array at index {index} has {array.ndim} dimension(s)",
            lead,
            array,
        )
    for each, (one, other) in enumerate(zip(lead._shape, array._shape)):
        if each != axis and surely(one != other):
            raise shape_error(
                "all the input array dimensions except for the concatenation axis must match exactly, but "
                f"along dimension {each}, the array at index {start} has size {one} and the array at index "
                f"{index} has size {other}",
                lead,
                array,
            )


@function("stack")
def stack(arrays: Any, axis: Any = 0, *, dtype: Any = None) -> Any:
    given, arrays = arrays, _arrays_of(arrays)
    if not is_known(arrays):
        return _of_unknown_number("stack", given, 1)
    if not arrays:
        raise ValueError("need at least one array to stack")
    ranked = [array for array in arrays if is_known(array._shape)]
    if not ranked:
        return _joined("stack", arrays, unknown(), dtype)
    for array in ranked[1:]:
        if surely(array._shape != ranked[0]._shape):
            raise shape_error("all input arrays must have the same shape", ranked[0], array)
    shape = moves.common_shape([array._shape for array in ranked])
    axis = axis_of(ranked[0], axis, 1)
    if not is_known(axis):
        return _joined("stack", arrays, unknown_sizes((*shape, 0)), dtype)
    return moves.join(
        _joined("stack", arrays, (*shape[:axis], len(arrays), *shape[axis:]), dtype), arrays, axis
    )


def _define_stacking(names: str, prepare: Any, axis: Any) -> None:
    def join(tup: Any) -> Any:
        arrays = _arrays_of(tup)
        if not is_known(arrays):
            return _of_unknown_number(
                "cat", open_ended([prepare(array_of(each)) for each in some_of(tup)]), 0
            )
        arrays = [prepare(array) for array in arrays]
        return concatenate(arrays, int(arrays[0].ndim > 1) if axis is None and arrays else axis)

    function(names)(join)


def _as_column(array: Any) -> Any:
    return array.reshape(-1, 1) if surely(array.ndim < 2) else moves.at_least(array, 2)


_define_stacking("hstack", lambda array: moves.at_least(array, 1), None)
_define_stacking("vstack row_stack", lambda array: moves.at_least(array, 2), 0)
_define_stacking("dstack", lambda array: moves.at_least(array, 3), 2)
_define_stacking("column_stack", _as_column, 1)


@function("append")
def append(arr: Any, values: Any, axis: Any = None) -> Any:
    return concatenate([arr, values], axis)


@function("delete")
def delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    array = array_of(arr)
    if axis is None:
        array, axis = array.ravel(), 0
    axis = axis_of(array, axis)
    if not is_known(axis):
        return array._derive("index_select", (array,), unknown_sizes(array._shape))
    places = arange(array._shape[axis])
    dropped = known_items(array_of(places[obj]))
    if dropped is None:
        return array._derive("index_select", (array,), replaced(array._shape, axis, any_size()))
    gone = set(dropped)
    return array.take([place for place in places.tolist() if place not in gone], axis)


@function("array_split")
def array_split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> Any:
    array, sections = array_of(ary), indices_or_sections
    sections = sections.tolist() if surely(isinstance(sections, ndarray)) else sections
    axis = axis_of(array, axis)
    if not is_listed(sections):
        return open_ended([moves.part_of(array, unknown_sizes(array._shape))])
    sections = sections if isinstance(sections, (list, tuple)) else int(sections)
    if not is_known(axis):
        return [moves.blurred(array, "getitem") for _ in moves.section_sizes(any_size(), sections)]
    return moves.split(array, axis, moves.section_sizes(array._shape[axis], sections))


@function("split")
def split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> Any:
    array = array_of(ary)
    along = axis_of(array, axis)
    if surely(isinstance(indices_or_sections, int)) and is_known(along):
        if surely(array._shape[along] % indices_or_sections != 0):
            raise shape_error("array split does not result in an equal division", array)
    return array_split(array, indices_or_sections, axis)


@function("hsplit")
def hsplit(ary: Any, indices_or_sections: Any) -> Any:
    array = array_of(ary)
    return split(array, indices_or_sections, 0 if surely(array.ndim == 1) else 1)


@function("insert")
def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Any:
    array = array_of(arr)
    if axis is None:
        array, axis = array.ravel(), 0
    axis = axis_of(array, axis)
    if not is_known(axis):
        return array._derive("unknown", (array,), unknown_sizes(array._shape))
    if not surely(isinstance(obj, int)) or not surely(isinstance(values, (int, float))):
        return array._derive("unknown", (array,), replaced(array._shape, axis, any_size()))
    before, after = array_split(array, [obj], axis)
    return concatenate([before, full(replaced(array._shape, axis, 1), values, array.dtype), after], axis)


class _Joiner:
    """`r_` and `c_`."""

    def __init__(self, join: Any) -> None:
        self._join = join

    def __getitem__(self, index: Any) -> Any:
        parts = index if surely(isinstance(index, tuple)) else (index,)
        if any([not surely(not isinstance(part, (str, slice))) for part in parts]):
            return unknown()
        return self._join([moves.at_least(array_of(part), 1) for part in parts])


function("r_")(_Joiner(concatenate))
function("c_")(_Joiner(lambda arrays: concatenate([_as_column(array) for array in arrays], -1)))
