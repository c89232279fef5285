from collections import namedtuple
from typing import Any

import numpy as np
from _arrays import Array, failure, make
from _rows import are_known, array_of, is_whole, listed
from _trainlint import blame, is_known, sequence, surely, unknown
from pandas._column import NAN, Index, as_index, counting, index_of, is_listlike, plain
from pandas._given import columns_given, index_given
from pandas._labelled import Labelled, changing, in_place
from pandas._series import Series, cells_for, series_of


def frame_of(columns: Any, index: Any) -> Any:
    """A table of the series in this dict, which must not belong to another."""
    if not is_whole(columns) or not are_known(list(columns)) or not are_known(list(columns.values())):
        return unknown()
    frame = object.__new__(DataFrame)
    frame._fill(columns, index)
    return frame


class DataFrame(Labelled):
    __others__ = ""
    # A series for each name, or an unknown once the table has been changed in a way that is not followed.
    _columns: Any
    _names: Any
    _may_have_more = False
    ndim = 2

    def __init__(self, data: Any = None, index: Any = None, columns: Any = None, dtype: Any = None) -> None:
        self._become(unknown())
        names = None if columns is None else listed(columns)
        given = columns_given(data, names) if columns is None or are_known(names) else None
        if given is None or not is_whole(given) or (data is None and index is not None and names):
            return
        rows = index_given(given) if index is None else as_index(index)
        table = frame_of({name: self._column(value, rows) for name, value in given.items()}, rows)
        self._become(table if dtype is None else table.astype(dtype))

    @staticmethod
    def from_dict(data: Any, orient: str = "columns", dtype: Any = None, columns: Any = None) -> Any:
        return DataFrame(data, dtype=dtype) if orient == "columns" else unknown()

    @staticmethod
    def _column(value: Any, index: Any) -> Any:
        cells, dtype = cells_for(value, index)
        return series_of(cells, index, dtype)

    def _fill(self, columns: Any, index: Any) -> None:
        self._columns, self._index = columns, index
        self._names = index_of(list(columns))

    def _become(self, other: Any) -> None:
        if is_known(other):
            self._fill(other._columns, other._index)
        else:
            self._columns, self._index, self._names = unknown(), counting(unknown()), counting(unknown())

    def _with(self, function: Any) -> Any:
        """A table with the same rows, of what the function makes of each name and column."""
        return frame_of({name: function(name, self._series(name)) for name in self._columns}, self._index)

    def _series(self, name: Any) -> Any:
        if not is_known(self._columns) or not is_known(name):
            return unknown()
        if name not in self._columns:
            if self._may_have_more:
                return unknown()
            raise self._names._absent(name)
        series = self._columns[name]
        series._index, series.name = self._index, name
        return series

    def _take(self, positions: Any, names: Any = None) -> Any:
        index = self._index._take(positions)
        columns = {}
        for name in self._columns if names is None else names:
            cells = self._columns[name]._cells
            columns[name] = series_of(
                [cells[place] for place in positions] or blame([], positions),
                index,
                self._columns[name]._dtype,
            )
        table = frame_of(columns, index)
        table._may_have_more = self._may_have_more
        return table

    def _keys(self, by: Any) -> Any:
        names = self._columns if by is None else by if isinstance(by, list) else [by]
        return list(zip(*[self._series(name)._cells for name in names]))

    def _common_dtype(self, names: Any) -> Any:
        dtypes = [self._columns[name]._dtype for name in names]
        if any([surely(dtype == "object") for dtype in dtypes]):
            return "object"
        if not are_known(dtypes) or not dtypes:
            return unknown(str)
        if len(set(dtypes)) == 1:
            return dtypes[0]
        return (
            "object"
            if "bool" in dtypes
            else "float64"
            if set(dtypes) == {"int64", "float64"}
            else unknown(str)
        )

    def _row(self, position: Any, names: Any = None) -> Any:
        labels = self._names if names is None else names
        columns = [self._columns[name] for name in labels._cells]
        cells = [column._cells[position] for column in columns]
        dtype = self._common_dtype(labels._cells)
        if surely(dtype == "float64"):
            cells = [float(cell) for cell in cells]
        row = series_of(cells, labels, dtype, self._index._cells[position])
        row._dtypes = [column._dtype for column in columns]
        return row

    def _places(self, key: Any, is_by_label: bool) -> tuple[Any, Any]:
        """The rows and the columns that a key selects, with `None` for all columns."""
        row_key, column_key = key if surely(isinstance(key, tuple)) else (key, None)
        if is_by_label:
            rows = self._index._by_label(row_key)
            return rows, None if column_key is None else self._names._by_label(column_key, "columns")
        if surely(isinstance(column_key, list)) and column_key and surely(isinstance(column_key[0], str)):
            names = " ".join([repr(name) for name in column_key])
            raise IndexError(f".iloc requires numeric indexers, got [{names}]")
        if surely(isinstance(column_key, str)):
            raise ValueError(
                "Location based indexing can only have [integer, integer slice (START point is INCLUDED, "
                "END point is EXCLUDED), listlike of integers, boolean array] types"
            )
        rows = self._index._by_position(row_key)
        return rows, None if column_key is None else self._names._by_position(column_key)

    def _get(self, key: Any, is_by_label: bool) -> Any:
        if not is_known(self._columns) or (self._may_have_more and isinstance(key, tuple)):
            return unknown()
        rows, columns = self._places(key, is_by_label)
        if not is_whole(rows) or not is_whole(columns):
            return unknown()
        if isinstance(columns, int):
            return self._series(self._names._cells[columns])._get(rows, False)
        names = None if columns is None else self._names._take(columns)
        return self._row(rows, names) if isinstance(rows, int) else self._take(rows, names)

    @changing
    def _set(self, key: Any, value: Any, is_by_label: bool) -> None:
        if not surely(isinstance(key, tuple)) or not is_known(self._columns):
            return self._become(unknown())
        if (
            is_by_label
            and surely(isinstance(plain(key[0]), (int, str)))
            and surely(key[0] not in self._index)
        ):
            return self._become(unknown())
        if is_by_label and surely(isinstance(key[1], str)) and surely(key[1] not in self._columns):
            self[key[1]] = NAN
        rows, columns = self._places(key, is_by_label)
        if not is_whole(columns):
            return self._become(unknown())
        if isinstance(columns, int):
            return self._series(self._names._cells[columns])._assign(rows, value)
        for column in columns:
            self._series(self._names._cells[column])._assign(rows, unknown())

    def __getitem__(self, key: Any) -> Any:
        key = plain(key)
        if not is_known(key) or not is_known(self._columns) or isinstance(key, DataFrame) or callable(key):
            return unknown()
        if isinstance(key, slice):
            return self._get(key, False)
        if not is_listlike(key):
            return self._series(key)
        wanted = listed(key)
        if not are_known(wanted):
            return unknown()
        is_mask = isinstance(plain(wanted[0]), bool) if wanted else isinstance(key, Series)
        return self._get(key if is_mask else (slice(None), wanted), True)

    @changing
    def __setitem__(self, key: Any, value: Any) -> None:
        if not is_known(self._columns) or not surely(isinstance(key, (str, int, list, Index))):
            return self._become(unknown())
        if not self._columns or surely(len(self._index) == 0):
            return self._start_with(key, value)
        is_many = not isinstance(key, (str, int))
        if is_many and surely(isinstance(value, Array)) and surely(value._shape[1:] not in ((), (len(key),))):
            raise failure(ValueError("Columns must be same length as key"), "shape-mismatch", value)
        columns = dict(self._columns)
        for name in key if is_many else [key]:
            columns[name] = self._column(unknown() if is_many else value, self._index)
        self._become(frame_of(columns, self._index))

    def _start_with(self, key: Any, value: Any) -> None:
        """An empty table takes its rows from the first column that it is given."""
        if self._columns or len(self._index) > 0 or not isinstance(key, (str, int)) or not is_listlike(value):
            return self._become(unknown())
        first = DataFrame({key: value})
        self._become(first if is_known(first._columns) else unknown())

    def __delitem__(self, name: Any) -> None:
        self._become(self.drop(columns=name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'DataFrame' object has no attribute '{name}'")
        if not is_known(self._columns):
            return unknown()
        return self._series(name) if name in self._columns or self._may_have_more else self._other(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" and name not in ("index", "columns") and surely(name in self._columns):
            self[name] = value
        else:
            object.__setattr__(self, name, value)

    def __escape__(self) -> None:
        self._may_have_more = True

    def __len__(self) -> Any:
        return len(self._index)

    def __iter__(self) -> Any:
        return iter(self._names)

    def __contains__(self, name: Any) -> Any:
        return name in self._names

    def __repr__(self) -> Any:
        return unknown(str)

    def _elementwise(self, other: Any = None) -> Any:
        return unknown()

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __invert__ = __and__ = __or__ = (
        _elementwise
    )
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _elementwise
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _elementwise

    @property
    def columns(self) -> Any:
        return unknown() if self._may_have_more else self._names

    @columns.setter
    def columns(self, labels: Any) -> None:
        names = listed(labels)
        if not are_known(names) or not is_known(self._columns):
            return self._become(unknown())
        if len(names) != len(self._columns):
            raise ValueError(
                f"Length mismatch: Expected axis has {len(self._columns)} elements, new "
                f"values have {len(names)} elements"
            )
        self._fill(dict(zip(names, self._columns.values())), self._index)

    def keys(self) -> Any:
        return self.columns

    @property
    def shape(self) -> Any:
        return len(self._index), len(self._names)

    @property
    def empty(self) -> Any:
        return len(self._index) * len(self._names) == 0

    def to_numpy(self, dtype: Any = None, copy: bool = False) -> Any:
        if not is_known(self._columns):
            return make(np.ndarray, "array", (), self.shape, unknown(str))
        common = self._common_dtype(self._columns)
        cells = [cell for row in self._keys(None) for cell in row]
        array = array_of(
            [float(cell) for cell in cells] if surely(common == "float64") else cells, common, self.shape
        )
        return array if dtype is None else array.astype(dtype)

    __array__ = to_numpy
    values = property(to_numpy)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self._names else default

    def iterrows(self) -> Any:
        if not is_known(self._columns):
            return unknown()
        return sequence(len(self), lambda position: (self._index._cells[position], self._row(position)))

    def itertuples(self, index: bool = True) -> Any:
        if not is_known(self._columns) or not all([str(name).isidentifier() for name in self._columns]):
            return unknown()
        row = namedtuple("Pandas", ["Index"] * index + list(self._columns))  # type: ignore[misc]
        return iter([row(*[label] * index, *key) for label, key in zip(self._index, self._keys(None))])

    def to_dict(self, orient: str = "dict") -> Any:
        if orient == "records":
            return [dict(zip(self._columns, key)) for key in self._keys(None)]
        if orient == "list":
            return {name: self._series(name).tolist() for name in self._columns}
        return (
            {name: self._series(name).to_dict() for name in self._columns} if orient == "dict" else unknown()
        )

    def apply(self, func: Any, axis: Any = 0, args: Any = ()) -> Any:
        if axis not in (1, "columns") or not is_known(self._columns) or self.empty:
            return unknown()
        cells = [func(self._row(position), *args) for position in range(len(self))]
        return unknown() if surely(isinstance(cells[0], Series)) else series_of(cells, self._index)

    progress_apply = parallel_apply = apply

    def assign(self, **columns: Any) -> Any:
        table = self.copy()
        for name, value in columns.items():
            table[name] = value(table) if callable(value) else value
        return table

    @changing
    def insert(self, loc: int, column: Any, value: Any) -> None:
        if not is_known(self._columns):
            return
        if column in self._columns:
            raise ValueError(f"cannot insert {column}, already exists")
        columns = list(self._columns.items())
        columns.insert(loc, (column, self._column(value, self._index)))
        self._become(frame_of(dict(columns), self._index))

    def astype(self, dtype: Any) -> Any:
        if surely(isinstance(dtype, dict)):
            return self._with(
                lambda name, column: column.astype(dtype[name]) if name in dtype else column.copy()
            )
        return self._with(lambda _, column: column.astype(dtype))

    @in_place
    def fillna(self, value: Any) -> Any:
        if surely(isinstance(value, dict)):
            return self._with(lambda name, column: column.fillna(value.get(name, NAN)))
        return self._with(lambda _, column: column.fillna(value))

    @in_place
    def drop(
        self, labels: Any = None, axis: Any = 0, index: Any = None, columns: Any = None, errors: str = "raise"
    ) -> Any:
        if labels is not None:
            index, columns = (labels, None) if axis in (0, "index") else (None, labels)
        rows = self._all() if index is None else self._index._without(index, errors)
        kept = self._names._without(
            [] if columns is None else columns, "ignore" if self._may_have_more else errors
        )
        return self._take(rows, self._names._take(kept)) if is_whole(rows) and is_whole(kept) else unknown()

    @in_place
    def rename(self, mapper: Any = None, *, axis: Any = 0, columns: Any = None) -> Any:
        if columns is None and axis not in (1, "columns"):
            return unknown()
        columns = mapper if columns is None else columns
        table = self.copy()
        table.columns = [
            columns(name) if callable(columns) else columns.get(name, name) for name in self._names
        ]
        return table

    @in_place
    def reset_index(self, drop: bool = False) -> Any:
        table = self._rows(self._all(), True)
        if not drop:
            table.insert(
                0, self._index.name or ("level_0" if "index" in self else "index"), self._index.tolist()
            )
        return table

    @in_place
    def set_index(self, keys: Any, drop: bool = True) -> Any:
        if not surely(isinstance(keys, (str, int))):
            return unknown()
        if keys not in self._names and not self._may_have_more:
            raise KeyError(f"None of {[keys]} are in the columns")
        table = self.drop(columns=keys) if drop else self.copy()
        table._index = Index(self._series(keys), keys)
        return table

    @in_place
    def query(self, expr: str) -> Any:
        """Follows one comparison of a column with a literal."""
        for sign in ("==", "!=", "<=", ">=", "<", ">"):
            name, found, literal = [part.strip() for part in expr.partition(sign)]
            is_text = (
                literal[:1] in ("'", '"') and literal.count(literal[0]) == 2 and literal[-1] == literal[0]
            )
            if found and surely(name in self._columns) and (is_text or literal.lstrip("-").isdigit()):
                return self[eval(f"column {sign} {literal}", {"column": self[name]})]
        return unknown()

    def groupby(self, by: Any, sort: bool = True, as_index: bool = True, group_keys: bool = True) -> Any:
        from pandas._groups import grouped

        return grouped(self, by, sort, as_index)

    def merge(self, right: Any, how: str = "inner", on: Any = None) -> Any:
        from pandas._joins import merge

        return merge(self, right, how, on)
