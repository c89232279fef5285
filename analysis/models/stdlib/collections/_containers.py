"""The containers of `collections` that few runs need."""

from collections.abc import MutableMapping
from typing import Any

from _trainlint import is_known, is_open_ended, open_ended, shallow_copy, surely, unknown


class Counter(dict):
    __others__ = "__and__ __iadd__ __isub__ __neg__ __pos__"

    def __init__(self, iterable: Any = None, /, **kwargs: Any) -> None:
        self.update(iterable, **kwargs)

    def __missing__(self, _key: Any) -> int:
        return 0

    def _add(self, iterable: Any, sign: int) -> None:
        if iterable is None:
            return
        if not is_known(iterable) or is_open_ended(iterable):
            self[unknown()] = unknown(int, 1)
            open_ended(self)
        elif isinstance(iterable, dict):
            for key, count in iterable.items():
                self[key] = self.get(key, 0) + sign * count
        else:
            for key in iterable:
                self[key] = self.get(key, 0) + sign

    def update(self, iterable: Any = None, /, **kwargs: Any) -> None:
        self._add(iterable, 1)
        self._add(kwargs, 1)

    def subtract(self, iterable: Any = None, /) -> None:
        self._add(iterable, -1)

    def most_common(self, n: Any = None) -> list[Any]:
        return sorted(self.items(), key=lambda item: item[1], reverse=True)[:n]

    def elements(self) -> Any:
        return iter([key for key, count in self.items() for _ in range(count)])

    def total(self) -> Any:
        return sum(self.values())

    def copy(self) -> Any:
        return shallow_copy(self)

    def __add__(self, other: Any) -> Any:
        both = self.copy()
        both.update(other)
        return both

    def __sub__(self, other: Any) -> Any:
        return Counter({key: count - other[key] for key, count in self.items() if count > other[key]})


class deque(list):
    __others__ = ""

    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        self.maxlen = maxlen
        self.extend(iterable)

    def _trim(self, end: int) -> None:
        while self.maxlen is not None and surely(len(self) > self.maxlen) and not is_open_ended(self):
            list.pop(self, end)

    def append(self, item: Any) -> None:
        list.append(self, item)
        self._trim(0)

    def appendleft(self, item: Any) -> None:
        list.insert(self, 0, item)
        self._trim(-1)

    def extend(self, iterable: Any) -> None:
        list.extend(self, iterable)
        self._trim(0)

    def extendleft(self, iterable: Any) -> None:
        for item in iterable:
            self.appendleft(item)

    def popleft(self) -> Any:
        if not self:
            raise IndexError("pop from an empty deque")
        return list.pop(self, 0)

    def rotate(self, n: int = 1) -> None:
        cut = -n % len(self) if self else 0
        self[:] = self[cut:] + self[:cut]

    def copy(self) -> Any:
        return shallow_copy(self)


class UserDict(MutableMapping):
    __others__ = "fromkeys"

    def __init__(self, mapping: Any = None, /, **kwargs: Any) -> None:
        self.data: dict[Any, Any] = {}
        self.update(mapping or {}, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        if key in self.data:
            return self.data[key]
        if hasattr(self, "__missing__"):
            return self.__missing__(key)
        raise KeyError(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.data[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.data[key]

    def __iter__(self) -> Any:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def copy(self) -> Any:
        twin = shallow_copy(self)
        twin.data = dict(self.data)
        return twin


class ChainMap(UserDict):
    __others__ = "new_child parents"

    def __init__(self, *maps: Any) -> None:
        self.maps = list(maps) or [{}]

    @property
    def data(self) -> Any:
        return {key: value for mapping in reversed(self.maps) for key, value in mapping.items()}

    def __setitem__(self, key: Any, value: Any) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: Any) -> None:
        del self.maps[0][key]

    def copy(self) -> Any:
        return ChainMap(dict(self.maps[0]), *self.maps[1:])
