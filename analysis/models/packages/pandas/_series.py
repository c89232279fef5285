from typing import Any

from _arrays import Array
from _rows import are_known, array_of, is_whole, listed
from _trainlint import is_known, surely, unknown
from pandas._column import (
    NAN,
    Column,
    Index,
    as_index,
    converted,
    counting,
    index_of,
    is_listlike,
    is_missing,
    plain,
    scalar,
    settled,
)
from pandas._labelled import Labelled, changing, in_place


def series_of(cells: Any, index: Any, dtype: Any = None, name: Any = None) -> Any:
    if not is_whole(cells):
        return unknown()
    series = object.__new__(Series)
    series._cells, series._dtype = settled(cells) if dtype is None else (cells, dtype)
    series._index = index
    series.name = name
    return series


def cells_for(value: Any, index: Any) -> tuple[Any, Any]:
    """The cells and the dtype of a value for the rows of an index. A series is aligned by its labels."""
    count = len(index)
    if not is_known(count):
        return unknown(), unknown(str)
    if not is_known(value) or isinstance(value, dict):
        return [unknown()] * count, unknown(str)
    if isinstance(value, Series):
        return _aligned(value, index)
    if not is_listlike(value):
        return settled([plain(value)] * count)
    cells = listed(value)
    if cells is None:
        return [unknown()] * count, unknown(str)
    if len(cells) != count:
        raise ValueError(f"Length of values ({len(cells)}) does not match length of index ({count})")
    if not isinstance(value, Array):
        return settled(list(cells))
    if not surely(len(value._shape) == 1):
        return [unknown()] * count, unknown(str)
    return list(cells), "object" if surely(value._dtype == "str") else value._dtype


def _aligned(series: Any, index: Any) -> tuple[Any, Any]:
    own = series._index
    if own is index or surely(own._cells == index._cells):
        return list(series._cells), series._dtype
    places = [own._places_of(label) for label in index._cells]
    if not all([surely(len(found) < 2) for found in places]):
        return [unknown()] * len(index), unknown(str)
    cells, dtype = settled([series._cells[found[0]] if found else NAN for found in places])
    return cells, dtype if surely(series._dtype == dtype) else unknown(str)


class Series(Labelled, Column):
    __others__ = ""
    # Of a table's row: the dtype of each column, which its numbers keep.
    _dtypes: Any = None
    _is_sorted_category = False

    def __init__(self, data: Any = (), index: Any = None, dtype: Any = None, name: Any = None) -> None:
        if surely(isinstance(data, dict)) and is_whole(data):
            data = series_of(list(data.values()), Index(list(data)))
        if index is None:
            index = data._index if surely(isinstance(data, Series)) else counting(_length(data))
        self._index = as_index(index)
        self._cells, self._dtype = cells_for(data, self._index)
        if dtype is not None:
            self._cells, self._dtype = converted(self._cells, dtype)
        self.name = name

    def _like(self, cells: Any, dtype: Any = None) -> Any:
        return series_of(cells, self._index, dtype, self.name)

    def _beside(self, other: Any) -> Any:
        if surely(isinstance(other, Series)) and not surely(other._index._cells == self._index._cells):
            return None
        return Column._beside(self, other)

    def _take(self, positions: Any) -> Any:
        cells = self._cells
        return series_of(
            [cells[place] for place in positions], self._index._take(positions), self._dtype, self.name
        )

    def _keys(self, by: Any) -> Any:
        return [(cell,) for cell in self._cells]

    def _become(self, other: Any) -> None:
        if is_known(other) and other._index is self._index:
            # The list may be that of a table's column, which changes too.
            self._cells[:] = other._cells
            self._dtype = other._dtype
        elif is_known(other):
            self._cells, self._dtype, self._index = other._cells, other._dtype, other._index
        else:
            self._cells[:] = [unknown()] * len(self._cells)
            self._cells, self._dtype, self._index = unknown(), unknown(str), counting(unknown())

    def _get(self, key: Any, is_by_label: bool) -> Any:
        places = self._index._by_label(key) if is_by_label else self._index._by_position(key)
        if not is_known(places):
            return unknown()
        if isinstance(places, list):
            return self._rows(places)
        is_mixed = self._dtypes is not None and surely(self._dtype == "object")
        return scalar(self._cells[places], self._dtypes[places] if is_mixed else self._dtype)

    @changing
    def _set(self, key: Any, value: Any, is_by_label: bool) -> None:
        self._dtypes = None
        if is_by_label and surely(isinstance(key, (str, int))) and surely(key not in self._index):
            self._cells, self._dtype = settled([*self._cells, plain(value)])
            self._index = index_of([*self._index._cells, key])
            return
        self._assign(self._index._by_label(key) if is_by_label else self._index._by_position(key), value)

    def _assign(self, places: Any, value: Any) -> None:
        """Changes the cells at a position, at a list of them, or at unknown ones."""
        cells = self._cells
        if surely(isinstance(places, int)):
            cells[places] = plain(value)
            if not surely(settled([cells[places]])[1] == self._dtype) and not surely(self._dtype == "object"):
                self._dtype = unknown(str)
            return
        if not is_whole(places):
            cells[:] = [unknown()] * len(cells)
            self._dtype = unknown(str)
            return
        if is_known(value) and not is_listlike(value) and surely(settled([plain(value)])[1] == self._dtype):
            for place in places:
                cells[place] = value
            return
        for place, cell in zip(places, cells_for(value, self._index._take(places))[0]):
            cells[place] = cell
        cells[:], dtype = settled(cells)
        self._dtype = dtype if surely(self._dtype in ("int64", "float64", "bool", "object")) else unknown(str)

    def _is_position(self, key: Any) -> bool:
        """Whether plain indexing counts positions. A number does if no label is one, until pandas 3."""
        if surely(isinstance(key, slice)):
            return not isinstance(key.start, str) and not isinstance(key.stop, str)
        return (
            surely(isinstance(key, int)) and surely(self._index._dtype == "object") and key not in self._index
        )

    def __getitem__(self, key: Any) -> Any:
        key = plain(key)
        if surely(isinstance(key, list)) and key and self._is_position(key[0]):
            return self._get(key, False)
        return self._get(key, not self._is_position(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        self._set(plain(key), value, not self._is_position(plain(key)))

    def __contains__(self, label: Any) -> Any:
        return label in self._index

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'Series' object has no attribute '{name}'")
        if name == "str":
            return self._texts()
        if name == "cat":
            return _Categories(self) if self._is_sorted_category else unknown()
        is_label = name in self._index
        if not is_known(is_label):
            return unknown()
        return self._get(name, True) if is_label else self._other(name)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self._index else default

    def keys(self) -> Any:
        return self._index

    def items(self) -> Any:
        return zip(self._index._cells, self._cells)

    def to_dict(self) -> Any:
        return dict(self.items())

    def item(self) -> Any:
        return self._cells[0] if surely(len(self) == 1) else unknown()

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        series = self._like(*converted(self._cells, dtype))
        series._is_sorted_category = surely(isinstance(dtype, str)) and surely(dtype == "category")
        return series

    def apply(self, func: Any, args: Any = (), **options: Any) -> Any:
        cells = [func(cell, *args, **options) for cell in self._cells]
        return unknown() if surely(isinstance(cells[0] if cells else None, Series)) else self._like(cells)

    progress_apply = parallel_apply = apply

    def map(self, arg: Any) -> Any:
        table = arg.to_dict() if surely(isinstance(arg, Series)) else arg
        if not surely(isinstance(table, dict)):
            return self.apply(arg)
        if type(table) is not dict:
            return self.apply(lambda cell: table[cell])
        return self._like([table.get(cell, NAN) for cell in self._cells])

    progress_map = map

    @in_place
    def replace(self, to_replace: Any, value: Any = None) -> Any:
        if not is_known(to_replace) or isinstance(to_replace, list) or is_missing(to_replace):
            return self._like([unknown()] * len(self))
        table = to_replace if isinstance(to_replace, dict) else {to_replace: value}
        return self._like([table.get(cell, cell) for cell in self._cells])

    @in_place
    def fillna(self, value: Any) -> Any:
        if is_known(value) and is_listlike(value):
            return self._like([unknown()] * len(self))
        cells, dtype = settled([plain(value) if is_missing(cell) else cell for cell in self._cells])
        return self._like(cells, dtype if surely(self._dtype in ("float64", "object")) else self._dtype)

    @in_place
    def drop(self, labels: Any, errors: str = "raise") -> Any:
        return self._rows(self._index._without(labels, errors))

    @in_place
    def reset_index(self, drop: bool = False) -> Any:
        return self._rows(self._all(), True) if drop else unknown()

    def sum(self) -> Any:
        if not surely(self._dtype != "object"):
            return unknown()
        return scalar(sum(self._present()), "int64" if self._dtype == "bool" else self._dtype)

    def mean(self) -> Any:
        present = self._present()
        return scalar(sum(present) / len(present), "float64") if surely(len(present) > 0) else unknown()

    def count(self) -> Any:
        return scalar(len(self._present()), "int64")

    def any(self) -> Any:
        return any(self._present())

    def all(self) -> Any:
        return all(self._present())

    def value_counts(self, normalize: bool = False, sort: bool = True) -> Any:
        present = self._present()
        if not is_known(present):
            return unknown()
        counts: Any = {}
        for cell in present:
            counts[cell] = counts.get(cell, 0) + 1
        labels = sorted(counts, key=lambda label: -counts[label]) if sort else list(counts)
        cells = [counts[label] / len(present) if normalize else counts[label] for label in labels]
        return series_of(cells, index_of(labels), name="proportion" if normalize else "count")

    def factorize(self, sort: bool = False) -> Any:
        present = self._present()
        if not is_known(present):
            return unknown(), unknown()
        labels = sorted(set(present)) if sort else list(dict.fromkeys(present))
        codes = {label: code for code, label in enumerate(labels)}
        return array_of([codes.get(cell, -1) for cell in self._cells], "int64"), index_of(labels)

    def _texts(self) -> Any:
        if surely(self._dtype != "object"):
            raise AttributeError("Can only use .str accessor with string values!")
        return _Texts(self)


def _length(data: Any) -> Any:
    if is_known(data) and not is_listlike(data):
        return 1
    cells = listed(data)
    return unknown(int, 0) if cells is None else len(cells)


_TEXT_METHODS = "capitalize endswith isdigit lower lstrip rstrip startswith strip title upper zfill".split()


class _Categories:
    def __init__(self, series: Any) -> None:
        codes, self.categories = series.factorize(sort=True)
        is_few = surely(len(self.categories) < 127)
        self.codes = series._like(codes.tolist(), "int8" if is_few else unknown(str))


class _Texts:
    """The methods of `str`, for each cell."""

    def __init__(self, series: Any) -> None:
        self._series = series

    def _each(self, function: Any) -> Any:
        cells = self._series._cells
        if not are_known(cells):
            return self._series._like([unknown()] * len(cells))
        return self._series._like([cell if is_missing(cell) else function(cell) for cell in cells])

    def __getattr__(self, name: str) -> Any:
        if name not in _TEXT_METHODS:
            return unknown()
        return lambda *arguments: self._each(lambda cell: getattr(cell, name)(*arguments))

    def __getitem__(self, key: Any) -> Any:
        return self._each(
            lambda cell: cell[key] if isinstance(key, slice) or -len(cell) <= key < len(cell) else NAN
        )

    get = __getitem__

    def len(self) -> Any:
        return self._each(len)

    def split(self, pat: Any = None, n: int = -1) -> Any:
        return self._each(lambda cell: cell.split(pat, n)) if pat is None or len(pat) == 1 else unknown()

    def replace(self, pat: Any, repl: Any, regex: bool = False) -> Any:
        return unknown() if regex else self._each(lambda cell: cell.replace(pat, repl))

    def contains(self, pat: Any, regex: bool = True) -> Any:
        if regex and not pat.replace("_", "").isalnum():
            return unknown()
        return self._each(lambda cell: pat in cell)
