"""The forms in which a table's data can be given."""

from typing import Any

from _arrays import Array
from _rows import MOST_ROWS, are_known, is_whole, listed
from _trainlint import is_known, surely, unknown
from pandas._column import NAN, counting, is_listlike
from pandas._labelled import Labelled
from pandas._series import Series


def columns_given(data: Any, names: Any) -> Any:
    """The data of the constructor by column, or `None` if that cannot be told."""
    if data is None:
        return {name: [] for name in names or ()}
    if not is_whole(data):
        return None
    if isinstance(data, Series):
        return {names[0] if names else data.name or 0: data}
    if isinstance(data, (dict, Labelled)):
        table: Any = data
        return {name: table[name] for name in names or table}
    if isinstance(data, Array) and surely(len(data._shape) == 2):
        return _columns_of_array(data, names)
    rows = listed(data)
    if not are_known(rows):
        return None
    if not rows:
        return {name: [] for name in names or ()}
    if isinstance(rows[0], (dict, Series)):
        keys = names or list(dict.fromkeys([key for row in rows for key in row.keys()]))
        return {key: [row.get(key, NAN) for row in rows] for key in keys}
    if not is_listlike(rows[0]):
        return {names[0] if names else 0: rows}
    width = max([len(row) for row in rows])
    if names is not None and surely(len(names) != width):
        raise ValueError(f"{len(names)} columns passed, passed data had {width} columns")
    return {name: [row[place] for row in rows] for place, name in enumerate(names or range(width))}


def _columns_of_array(data: Any, names: Any) -> Any:
    height, width = data._shape
    if names is not None and surely(len(names) != width):
        raise ValueError(f"Shape of passed values is {data._shape}, indices imply {(height, len(names))}")
    if not surely(height * width <= MOST_ROWS):
        return None
    return {name: data[:, place] for place, name in enumerate(names or range(width))}


def index_given(columns: Any) -> Any:
    lists = [value for value in columns.values() if not is_known(value) or is_listlike(value)]
    if columns and not lists:
        raise ValueError("If using all scalar values, you must pass an index")
    if any([surely(isinstance(value, dict)) for value in lists]):
        return counting(unknown())
    indexes = [value._index for value in lists if surely(isinstance(value, Series))]
    if indexes:
        is_shared = all([surely(index._cells == indexes[0]._cells) for index in indexes])
        return indexes[0] if is_shared else counting(unknown())
    lengths = {len(cells) for cells in [listed(value) for value in lists] if cells is not None}
    if len(lengths) > 1:
        raise ValueError("All arrays must be of the same length")
    return counting(lengths.pop() if lengths else unknown() if lists else 0)
