"""Tables that are made of several."""

from typing import Any

from _rows import are_known, listed
from _trainlint import is_known, surely, unknown
from pandas._column import NAN, counting, index_of
from pandas._frame import DataFrame, frame_of
from pandas._series import Series, series_of


def _stacked(parts: Any, index: Any) -> Any:
    """One series of several, of which those that are lists stand for missing cells."""
    cells = [cell for part in parts for cell in part]
    dtypes = [getattr(part, "_dtype", "float64") for part in parts]
    if not are_known(dtypes):
        return series_of(cells, index, unknown(str))
    return series_of(cells, index, dtypes[0] if len(set(dtypes)) == 1 else None)


def concat(objs: Any, axis: Any = 0, ignore_index: bool = False, sort: bool = False) -> Any:
    parts = None if surely(isinstance(objs, dict)) else listed(objs)
    if not are_known(parts) or axis not in (0, "index") or sort:
        return unknown()
    if not parts:
        raise ValueError("No objects to concatenate")
    if not all([is_known(len(part)) for part in parts]):
        return unknown()
    labels = [label for part in parts for label in part._index._cells]
    index = counting(len(labels)) if ignore_index else index_of(labels)
    if all([isinstance(part, Series) for part in parts]):
        return _stacked(parts, index)
    if not all([isinstance(part, DataFrame) and not part._may_have_more for part in parts]):
        return unknown()
    names = dict.fromkeys([name for part in parts for name in part])
    filled = [part for part in parts if len(part) > 0] or parts
    return frame_of(
        {name: _stacked([part.get(name, [NAN] * len(part)) for part in filled], index) for name in names},
        index,
    )


def merge(left: Any, right: Any, how: str = "inner", on: Any = None) -> Any:
    if not surely(isinstance(left, DataFrame)) or not surely(isinstance(right, DataFrame)):
        return unknown()
    shared = [name for name in left if name in right]
    if how not in ("inner", "left") or not surely(len(shared) == 1) or on not in (None, shared[0], shared):
        return unknown()
    others = right.set_index(shared[0])
    matches = [others._index._places_of(key) for key in left[shared[0]]]
    if not are_known(matches):
        return unknown()
    unmatched = [None] if how == "left" else []
    pairs = [(row, match) for row, found in enumerate(matches) for match in found or unmatched]
    table = left._rows([row for row, _ in pairs], True)
    for name in others:
        cells = others[name]._cells
        table[name] = [NAN if match is None else cells[match] for _, match in pairs]
    return table
