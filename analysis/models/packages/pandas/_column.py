"""A list of cells with a dtype: what an index and a series have in common."""

import operator
from typing import Any

import numpy as np
from _arrays import Array
from _rows import are_known, array_of, is_whole, listed
from _trainlint import blame, here, is_known, numpy_scalar, surely, unknown

NAN = float("nan")
_DTYPES = {int: "int64", float: "float64", bool: "bool"}
_KINDS = {"int": int, "uin": int, "flo": float, "boo": bool}


def is_missing(cell: Any) -> Any:
    return cell is None or (isinstance(cell, float) and cell != cell)


def is_listlike(value: Any) -> bool:
    if isinstance(value, Array):
        return not surely(len(value._shape) == 0)
    return not isinstance(value, str) and hasattr(value, "__iter__")


def plain(value: Any) -> Any:
    """An array without axes as its number."""
    if surely(isinstance(value, Array)) and surely(value._shape == ()):
        return value.item()
    return value


def _plain_cells(cells: Any) -> Any:
    return [plain(cell) for cell in cells] if cells and isinstance(cells[0], Array) else cells


def scalar(cell: Any, dtype: Any) -> Any:
    """A cell as indexing gives it: a number is NumPy's."""
    if not is_known(dtype):
        return unknown() if surely(isinstance(cell, (int, float))) else cell
    return cell if dtype == "object" else numpy_scalar(cell)


def settled(cells: Any) -> tuple[Any, Any]:
    """The cells as pandas would store them, and their dtype."""
    if not are_known(cells):
        return cells, unknown(str)
    kinds = {type(cell) for cell in cells}
    if len(kinds) == 1 and type(cells[0]) in _DTYPES:
        return cells, _DTYPES[type(cells[0])]
    if any([issubclass(kind, Array) for kind in kinds]):
        return [plain(cell) for cell in cells], unknown(str)
    if len(kinds) > 1 and kinds <= {int, float, type(None)}:
        return [NAN if cell is None else float(cell) for cell in cells], "float64"
    return cells, "object"


def converted(cells: Any, dtype: Any) -> tuple[Any, Any]:
    """As `astype` does it."""
    if not is_known(dtype):
        return [unknown()] * len(cells), unknown(str)
    if dtype is str or surely(dtype == "str"):
        return [str(cell) for cell in cells], "object"
    if dtype is object or surely(dtype in ("object", "O")):
        return list(cells), "object"
    if isinstance(dtype, str) and dtype == "category":
        return list(cells), unknown(str)
    is_numpy = not isinstance(dtype, str) or dtype[:3] in _KINDS and dtype != "boolean"
    name = np.dtype(dtype).name if is_numpy else unknown(str)
    if not is_known(name) or name[:3] not in _KINDS:
        return [unknown()] * len(cells), unknown(str)
    kind = _KINDS[name[:3]]
    return [_cell_as(kind, cell) for cell in cells], name


class IntCastingNaNError(ValueError):
    pass


def _cell_as(kind: Any, cell: Any) -> Any:
    if kind is int and surely(cell != cell):
        raise blame(IntCastingNaNError("Cannot convert non-finite values (NA or inf) to integer"), cell)
    try:
        return kind(cell)
    except ValueError as error:
        raise ValueError(str(error))


def _operator(function: Any, is_reflected: bool = False) -> Any:
    def method(self: Any, other: Any) -> Any:
        others = self._beside(other)
        if others is None:
            return unknown()
        pairs = zip(others, self._cells) if is_reflected else zip(self._cells, others)
        result = self._like([function(left, right) for left, right in pairs])
        if is_known(result) and surely(result._dtype != "bool") and not surely(self._dtype in _USUAL):
            result._dtype = unknown(str)
        return result

    return method


_USUAL = ("int64", "float64", "bool", "object")


def _add(left: Any, right: Any) -> Any:
    return NAN if surely(is_missing(left)) or surely(is_missing(right)) else left + right


class Column:
    __others__ = ""
    _cells: Any
    _dtype: Any
    name: Any = None
    ndim = 1

    def _like(self, cells: Any, dtype: Any = None) -> Any:
        """The result of an operation on each cell."""
        return array_of(*settled(cells))

    def _beside(self, other: Any) -> Any:
        """The cells of the other operand, or `None` if they cannot be told."""
        if not is_known(other) or not is_whole(self._cells):
            return None
        if not is_listlike(other):
            return [plain(other)] * len(self._cells)
        others = listed(other)
        return others if others is not None and len(others) == len(self._cells) else None

    __eq__, __ne__ = _operator(operator.eq), _operator(operator.ne)
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __add__, __radd__ = _operator(_add), _operator(_add, True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, True)
    __truediv__, __rtruediv__ = _operator(operator.truediv), _operator(operator.truediv, True)
    __floordiv__, __mod__ = _operator(operator.floordiv), _operator(operator.mod)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, True)
    __and__ = __rand__ = _operator(operator.and_)
    __or__ = __ror__ = _operator(operator.or_)
    __xor__ = _operator(operator.xor)

    def __invert__(self) -> Any:
        return self._like([not cell for cell in self._cells]) if surely(self._dtype == "bool") else unknown()

    def __neg__(self) -> Any:
        return self * -1

    def __len__(self) -> Any:
        return len(self._cells)

    def __iter__(self) -> Any:
        return iter(self._cells)

    def __repr__(self) -> Any:
        return unknown(str)

    def __escape__(self) -> None:
        """Libraries read a column, and do not change it."""

    def __array__(self, dtype: Any = None) -> Any:
        return self.to_numpy(dtype)

    def to_numpy(self, dtype: Any = None, copy: bool = False) -> Any:
        if dtype is None:
            return array_of(self._cells, self._dtype)
        return array_of(*converted(self._cells, dtype))

    values = property(to_numpy)

    def tolist(self) -> Any:
        return list(self._cells)

    to_list = tolist

    @property
    def shape(self) -> Any:
        return (len(self._cells),)

    @property
    def size(self) -> Any:
        return len(self._cells)

    @property
    def empty(self) -> Any:
        return len(self._cells) == 0

    @property
    def dtype(self) -> Any:
        return np.dtype(self._dtype) if is_known(self._dtype) else unknown()

    def _present(self) -> Any:
        """The cells that are not missing, or an unknown if some cannot be seen."""
        return [cell for cell in self._cells if not is_missing(cell)] if are_known(self._cells) else unknown()

    def unique(self) -> Any:
        if not are_known(self._cells):
            return unknown()
        distinct = list(dict.fromkeys([None if is_missing(cell) else cell for cell in self._cells]))
        return array_of([NAN if cell is None else cell for cell in distinct], self._dtype)

    def nunique(self) -> Any:
        return blame(len(set(self._present())), here())

    def isin(self, values: Any) -> Any:
        wanted = listed(values)
        if not are_known(wanted):
            return unknown()
        members = {plain(value) for value in wanted}
        return self._like([cell in members for cell in self._cells])

    def isna(self) -> Any:
        return self._like([is_missing(cell) for cell in self._cells])

    def notna(self) -> Any:
        return ~self.isna()

    isnull, notnull = isna, notna

    def _extreme(self, choose: Any) -> Any:
        present = self._present()
        return blame(scalar(choose(present), self._dtype), here()) if surely(len(present) > 0) else unknown()

    def max(self) -> Any:
        return self._extreme(max)

    def min(self) -> Any:
        return self._extreme(min)


def index_of(labels: Any, dtype: Any = None) -> Any:
    index = object.__new__(Index)
    index._cells, index._dtype = settled(labels) if dtype is None else (labels, dtype)
    return index


def counting(count: Any) -> Any:
    """The default index."""
    index = index_of(list(range(count)) if is_known(count) else unknown(), "int64")
    index._is_default = is_known(count)
    return index


def as_index(labels: Any) -> Any:
    return labels if surely(isinstance(labels, Index)) else Index(labels)


class Index(Column):
    _is_default = False
    _places: Any = None
    _taken_at: Any = None

    def __init__(self, data: Any = (), name: Any = None) -> None:
        labels = listed(data)
        self._cells, self._dtype = settled(
            unknown() if labels is None else [plain(label) for label in labels]
        )
        self.name = name

    def _take(self, positions: Any) -> Any:
        labels = self._cells
        index = index_of([labels[position] for position in positions] or blame([], positions), self._dtype)
        index.name, index._taken_at = self.name, here()
        return index

    def _places_of(self, label: Any) -> Any:
        """The positions that have the label, or an unknown."""
        if not is_known(label):
            return unknown()
        if self._is_default and type(label) is int:
            return [label] if 0 <= label < len(self._cells) else []
        if self._places is None:
            self._places = {} if are_known(self._cells) else unknown()
            for position, each in enumerate(self._cells if is_known(self._places) else ()):
                self._places.setdefault(each, []).append(position)
        return self._places.get(label, [])

    def _by_position(self, key: Any) -> Any:
        """What `iloc` selects: a position, a list of them, or an unknown."""
        key = plain(key)
        if not is_known(key) or not is_whole(self._cells):
            return unknown()
        count = len(self._cells)
        if isinstance(key, int):
            if not -count <= key < count:
                raise IndexError("single positional indexer is out-of-bounds")
            return key
        if isinstance(key, slice):
            return list(range(count))[key]
        if isinstance(key, str):
            raise TypeError("Cannot index by location index with a non-integer key")
        wanted: Any = listed(key) if is_listlike(key) else None
        if not are_known(wanted):
            return unknown()
        if wanted and isinstance(plain(wanted[0]), bool):
            if len(wanted) != count:
                return unknown()
            # If no row passes, the test is what leads to the crash of an empty dataset.
            return [place for place in range(count) if wanted[place]] or blame([], wanted[0])
        positions = _plain_cells(wanted)
        if positions and (max(positions) >= count or min(positions) < -count):
            raise IndexError("positional indexers are out-of-bounds")
        return positions

    def _by_label(self, key: Any, axis: str = "index") -> Any:
        """What `loc` selects: a position, a list of them, or an unknown."""
        key = plain(key)
        if not is_known(key) or isinstance(key, tuple) or callable(key):
            return unknown()
        if isinstance(key, slice):
            return self._between(key)
        if not is_listlike(key):
            places = unknown() if isinstance(key, Array) else self._places_of(key)
            if surely(len(places) == 0):
                raise self._absent(key)
            return places[0] if surely(len(places) == 1) else places
        wanted = listed(key)
        if not are_known(wanted):
            return unknown()
        if wanted and isinstance(plain(wanted[0]), bool):
            return self._by_mask(key, wanted)
        labels = _plain_cells(wanted)
        is_counted = self._is_default and labels and type(labels[0]) is int
        if is_counted and min(labels) >= 0 and max(labels) < len(self._cells):
            return labels
        return self._by_labels(labels, axis)

    def _absent(self, key: Any) -> Any:
        error: Any = blame(KeyError(key), *self._cells[:1])
        if isinstance(key, str) and 0 < len(self._cells) <= 12:
            error._facts = {"notes": [[self._cells[0], f"the names are {self._cells}"]]}
        elif isinstance(key, int) and self._taken_at is not None:
            error._facts = {
                "notes": [[self._taken_at, "these rows keep their old labels, with no `reset_index`"]]
            }
        return error

    def _by_mask(self, key: Any, truths: Any) -> Any:
        own = getattr(key, "_index", self)
        if own is self or surely(own._cells == self._cells):
            return self._by_position(truths)
        places = [own._places_of(label) for label in self._cells]
        if not all([surely(len(found) == 1) for found in places]):
            return unknown()
        return self._by_position([truths[found[0]] for found in places])

    def _by_labels(self, labels: Any, axis: str) -> Any:
        places = [self._places_of(label) for label in labels]
        if not are_known(places):
            return unknown()
        absent = [label for label, found in zip(labels, places) if not found]
        if absent and len(absent) == len(labels):
            dtype = settled(absent)[1]
            raise KeyError(f"None of [Index({absent}, dtype='{dtype}')] are in the [{axis}]")
        if absent:
            raise KeyError(f"{absent} not in index")
        return [place for found in places for place in found]

    def _between(self, key: Any) -> Any:
        """A slice of labels, which includes its end."""
        first = [0] if key.start is None else self._places_of(plain(key.start))
        last = [len(self._cells) - 1] if key.stop is None else self._places_of(plain(key.stop))
        if key.step is not None or not surely(len(first) == 1) or not surely(len(last) == 1):
            return unknown()
        return list(range(first[0], last[0] + 1))

    def __getitem__(self, key: Any) -> Any:
        places = self._by_position(key)
        if not is_known(places):
            return unknown()
        return self._take(places) if isinstance(places, list) else self._cells[places]

    def __contains__(self, label: Any) -> Any:
        return len(self._places_of(plain(label))) > 0

    def get_loc(self, key: Any) -> Any:
        place = self._by_label(key)
        return place if surely(isinstance(place, int)) else unknown()

    def drop(self, labels: Any) -> Any:
        return self._take(self._without(labels))

    def _without(self, labels: Any, errors: str = "raise") -> Any:
        """The positions of all other labels."""
        wanted = listed(labels) if not is_known(labels) or is_listlike(labels) else [labels]
        if not are_known(wanted) or not are_known(self._cells):
            return unknown()
        gone = {plain(label) for label in wanted}
        absent = [plain(label) for label in wanted if label not in self]
        if absent and errors == "raise":
            raise KeyError(f"{absent} not found in axis")
        return [position for position, label in enumerate(self._cells) if label not in gone]
