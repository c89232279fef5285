from typing import Any

from _trainlint import is_known, unknown


class auto:
    value: Any = None


def _is_member(name: str, value: Any) -> bool:
    if name.startswith("__") or (name.startswith("_") and name.endswith("_")):
        return False
    return not is_known(value) or not isinstance(
        value, (type(_is_member), property, classmethod, staticmethod)
    )


def _is_same(first: Any, second: Any) -> bool:
    if not is_known(first) or not is_known(second):
        return False
    return first is second or (isinstance(first, (str, int, float, tuple)) and first == second)


def _add_member(cls: Any, name: str, value: Any) -> None:
    twins = [member for member in cls.__members__.values() if _is_same(member._value_, value)]
    if twins:
        member = twins[0]
    else:
        base = str if issubclass(cls, str) else int if issubclass(cls, int) else None
        member = object.__new__(cls) if base is None else base.__new__(cls, value)
        member._name_, member._value_ = name, value
        member.__init__(*(value if is_known(value) and isinstance(value, tuple) else (value,)))
    cls.__members__[name] = member
    setattr(cls, name, member)


class Enum:
    __others__ = "_member_map_ _member_names_ _value2member_map_"
    __members__: dict[str, Any] = {}
    _name_: str
    _value_: Any

    def __init_subclass__(cls) -> None:
        cls.__members__ = {}
        last: Any = 0
        for name, value in list(cls.__dict__.items()):
            if not _is_member(name, value):
                continue
            if is_known(value) and isinstance(value, auto):
                value.value = value.value or (name.lower() if issubclass(cls, str) else last + 1)
                value = value.value
            _add_member(cls, name, value)
            last = value
        if cls.__members__:
            # From now on, calling the class only looks a member up.
            cls.__init__ = Enum.__init__  # type: ignore[method-assign]
            cls.__new__ = Enum.__new__  # type: ignore[method-assign]

    def __new__(cls, value: Any, names: Any = None) -> Any:
        if not is_known(value):
            return unknown()
        if names is not None:
            words = names.replace(",", " ").split() if isinstance(names, str) else names
            pairs = dict(words) if isinstance(words, dict) else {word: auto() for word in words}
            return type(value, (cls,), pairs)
        for member in cls.__members__.values():
            if member is value or member._value_ == value:
                return member
        found = cls._missing_(value)
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__name__}")
        return found

    def __init__(self, *_values: Any) -> None:
        pass

    @classmethod
    def _missing_(cls, _value: Any) -> Any:
        return None

    def __class_getitem__(cls, name: Any) -> Any:
        if name not in cls.__members__:
            raise KeyError(name)
        return cls.__members__[name]

    @classmethod
    def __class_iter__(cls) -> Any:
        return iter([member for name, member in cls.__members__.items() if member._name_ == name])

    @classmethod
    def __class_len__(cls) -> int:
        return len(list(cls.__class_iter__()))

    @property
    def name(self) -> str:
        return self._name_

    @property
    def value(self) -> Any:
        return self._value_

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __deepcopy__(self, _memo: Any) -> "Enum":
        return self


class IntEnum(int, Enum):
    __others__ = ""


class StrEnum(str, Enum):  # noqa: UP042
    __others__ = ""

    def __str__(self) -> str:
        return self._value_


def unique(enumeration: type) -> type:
    return enumeration
