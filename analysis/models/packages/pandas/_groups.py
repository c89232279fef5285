"""`groupby`, by one column."""

from typing import Any

from _rows import are_known
from _trainlint import is_known, surely, unknown
from pandas._column import Index, is_missing, plain
from pandas._series import Series, series_of

_REDUCTIONS = ("count", "max", "mean", "min", "nunique", "sum")


def grouped(table: Any, by: Any, is_sorted: bool, as_index: bool) -> Any:
    if not surely(isinstance(by, str)) or not as_index or by == table._index.name:
        return unknown()
    keys = table[by]._cells
    if not are_known(keys):
        return unknown()
    places: Any = {}
    for position, key in enumerate(keys):
        if not is_missing(key):
            places.setdefault(key, []).append(position)
    return GroupBy(table, by, {key: places[key] for key in sorted(places)} if is_sorted else places)


class GroupBy:
    def __init__(self, rows: Any, by: str, places: Any) -> None:
        self._rows, self._by, self._places = rows, by, places

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Any:
        return iter([(key, self._rows._take(places)) for key, places in self._places.items()])

    def __getitem__(self, name: Any) -> Any:
        return (
            GroupBy(self._rows[name], self._by, self._places) if surely(isinstance(name, str)) else unknown()
        )

    def __getattr__(self, name: str) -> Any:
        if name in _REDUCTIONS:
            return lambda: self.apply(lambda group: getattr(group, name)())
        return self[name] if not isinstance(self._rows, Series) and surely(name in self._rows) else unknown()

    def get_group(self, name: Any) -> Any:
        if plain(name) not in self._places:
            raise KeyError(name)
        return self._rows._rows(self._places[plain(name)])

    def _series(self, cells: Any) -> Any:
        return series_of(cells, Index(list(self._places), self._by))

    def size(self) -> Any:
        return self._series([len(places) for places in self._places.values()])

    def apply(self, func: Any) -> Any:
        if not isinstance(self._rows, Series) or not surely(callable(func)):
            return unknown()
        cells = [plain(func(group)) for _, group in self]
        if not all([is_known(cell) and not hasattr(cell, "_index") for cell in cells]):
            return unknown()
        return self._series(cells)

    agg = aggregate = apply
