from typing import Any

from _trainlint import is_known, unknown

_CONTAINERS = (list, tuple, str, dict, set, frozenset, range)
_SCALARS = (int, float, type(None))
_ABSENT = object()


def _recognizes(types: tuple[type, ...], *methods: str) -> Any:
    """An `__instancecheck__` for subclasses, for these built-in types, and for whatever has these methods."""

    def check(cls: type, value: Any) -> Any:
        if isinstance(value, types):
            return True
        if isinstance(value, _SCALARS):
            return False
        if not is_known(value):
            return unknown(bool)
        return cls in type(value).__mro__ or (bool(methods) and all([hasattr(value, m) for m in methods]))

    return classmethod(check)


class _Abstract:
    __others__ = "register"

    def __class_getitem__(cls, _arguments: Any) -> type:
        return cls


class Callable(_Abstract):
    __others__ = ""

    @classmethod
    def __instancecheck__(cls, value: Any) -> bool:
        return callable(value)


class Hashable(_Abstract):
    __others__ = ""

    @classmethod
    def __instancecheck__(cls, value: Any) -> bool:
        return not isinstance(value, (list, dict, set))


class Sized(_Abstract):
    __others__ = ""
    __instancecheck__ = _recognizes(_CONTAINERS, "__len__")


class Container(_Abstract):
    __others__ = ""
    __instancecheck__ = _recognizes(_CONTAINERS, "__contains__")


class Iterable(_Abstract):
    __others__ = ""
    __instancecheck__ = _recognizes(_CONTAINERS, "__iter__")


class Iterator(Iterable):
    __others__ = ""
    __instancecheck__ = _recognizes((), "__next__")

    def __iter__(self) -> Any:
        return self


class Generator(Iterator):
    __instancecheck__ = _recognizes((), "__next__", "send")


class Collection(Sized, Iterable, Container):
    __others__ = ""
    __instancecheck__ = _recognizes(_CONTAINERS, "__len__", "__iter__", "__contains__")


class Set(Collection):
    __instancecheck__ = _recognizes((set, frozenset))


class Sequence(Collection):
    __others__ = ""
    __instancecheck__ = _recognizes((list, tuple, str, range))

    def __iter__(self: Any) -> Any:
        for index in range(len(self)):
            yield self[index]

    def __contains__(self, value: Any) -> bool:
        return value in list(self)

    def index(self, value: Any) -> int:
        return list(self).index(value)

    def count(self, value: Any) -> int:
        return list(self).count(value)


class MutableSequence(Sequence):
    __instancecheck__ = _recognizes((list,))

    def append(self: Any, value: Any) -> None:
        self.insert(len(self), value)

    def extend(self, values: Any) -> None:
        for value in values:
            self.append(value)


class Mapping(Collection):
    __others__ = ""
    __instancecheck__ = _recognizes((dict,))

    def get(self: Any, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> bool:
        return Mapping.get(self, key, _ABSENT) is not _ABSENT

    def keys(self: Any) -> Any:
        return list(self)

    def values(self: Any) -> Any:
        return [self[key] for key in self]

    def items(self: Any) -> Any:
        return [(key, self[key]) for key in self]

    def __eq__(self, other: Any) -> Any:
        return isinstance(other, Mapping) and dict(self.items()) == dict(other.items())


class MutableMapping(Mapping):
    __others__ = "popitem"
    __instancecheck__ = _recognizes((dict,))

    def pop(self: Any, key: Any, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self: Any, other: Any = (), /, **kwargs: Any) -> None:
        for key, value in dict(other, **kwargs).items():
            self[key] = value

    def clear(self: Any) -> None:
        for key in list(self):
            del self[key]


_EMPTY: dict[Any, Any] = {}
KeysView, ValuesView, ItemsView = type(_EMPTY.keys()), type(_EMPTY.values()), type(_EMPTY.items())
MutableSet = Set
Reversible = Sequence
