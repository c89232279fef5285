import copy
from typing import Any

from _binding import bind
from _trainlint import is_known

MISSING: Any = object()
KW_ONLY = object()


class FrozenInstanceError(AttributeError):
    pass


class InitVar:
    def __class_getitem__(cls, _argument: Any) -> type:
        return cls


class Field:
    name = ""
    # The annotation's text, unless it names a built-in type.
    type: Any = None

    def __init__(
        self,
        *,
        default: Any = MISSING,
        default_factory: Any = MISSING,
        init: bool = True,
        repr: bool = True,
        hash: Any = None,
        compare: bool = True,
        metadata: Any = None,
        kw_only: bool = False,
    ) -> None:
        self.default, self.default_factory, self.metadata = default, default_factory, metadata or {}
        self.init, self.repr, self.compare, self.kw_only = init, repr, compare, kw_only
        self._has_default = not is_known(default) or default is not MISSING or default_factory is not MISSING
        self._is_stored = True


field = Field
_TYPES = {"bool": bool, "dict": dict, "float": float, "int": int, "list": list, "str": str, "tuple": tuple}


def _own_fields(cls: Any, kw_only: bool) -> dict[str, Field]:
    found = {}
    for name, annotation in cls.__dict__.get("__annotations__", {}).items():
        kw_only = kw_only or annotation.endswith("KW_ONLY")
        if "ClassVar" in annotation or annotation.endswith("KW_ONLY"):
            continue
        given = getattr(cls, name, MISSING)
        made = given if is_known(given) and isinstance(given, Field) else Field(default=given)
        if is_known(made.default) and isinstance(made.default, (list, dict, set)):
            kind = type(made.default)
            raise ValueError(f"mutable default {kind} for field {name} is not allowed: use default_factory")
        if made is given and made.default is MISSING:
            delattr(cls, name)
        elif made is given:
            setattr(cls, name, made.default)
        made.name, made.type = name, _TYPES.get(annotation, annotation)
        made.kw_only = made.kw_only or kw_only
        made._is_stored = "InitVar" not in annotation
        found[name] = made
    return found


def _initializer(cls: Any, every: list[Field]) -> Any:
    taken = [f for f in every if f.init and not f.kw_only]
    for before, after in zip(taken, taken[1:]):
        if before._has_default and not after._has_default:
            raise TypeError(f"non-default argument {after.name!r} follows default argument")
    names = [f.name for f in taken + [f for f in every if f.init and f.kw_only]]
    optional = {f.name for f in every if f.init and f._has_default}

    def __init__(self: Any, /, *args: Any, **kwargs: Any) -> None:
        given = bind(f"{cls.__name__}.__init__", names, optional, args, kwargs)
        passed_on = []
        for each in every:
            if each.name in given:
                value = given[each.name]
            elif not each._has_default:
                continue
            else:
                value = each.default if each.default_factory is MISSING else each.default_factory()
            if each._is_stored:
                self.__dict__[each.name] = value
            else:
                passed_on.append(value)
        if hasattr(cls, "__post_init__"):
            self.__post_init__(*passed_on)

    return __init__


def _key(self: Any) -> tuple[Any, ...]:
    return tuple([getattr(self, each.name) for each in fields(self) if each.compare])


def _show(self: Any) -> str:
    shown = ", ".join([f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr])
    return f"{type(self).__name__}({shown})"


def _refuse(self: Any, name: str, _value: Any) -> None:
    raise FrozenInstanceError(f"cannot assign to field {name!r}")


def dataclass(cls: Any = None, /, **options: bool) -> Any:
    if cls is None:
        return lambda decorated: dataclass(decorated, **options)
    every: dict[str, Field] = {}
    for base in reversed(cls.__mro__[1:]):
        every.update(base.__dict__.get("__dataclass_fields__", {}))
    every.update(_own_fields(cls, options.get("kw_only", False)))
    cls.__dataclass_fields__ = every
    members: dict[str, Any] = {"__repr__": _show}
    if options.get("init", True):
        members["__init__"] = _initializer(cls, list(every.values()))
    if options.get("eq", True):
        members["__eq__"] = lambda self, other: type(self) is type(other) and _key(self) == _key(other)
        members["__hash__"] = lambda self: hash(_key(self))
    if options.get("order"):
        members["__lt__"] = lambda self, other: _key(self) < _key(other)
        members["__le__"] = lambda self, other: _key(self) <= _key(other)
    if options.get("frozen"):
        members["__setattr__"] = _refuse
    for name, member in members.items():
        if name not in cls.__dict__:
            setattr(cls, name, member)
    return cls


def is_dataclass(obj: Any) -> bool:
    kind = obj if isinstance(obj, type) else type(obj)
    return any(["__dataclass_fields__" in base.__dict__ for base in kind.__mro__])


def fields(class_or_instance: Any) -> tuple[Field, ...]:
    return tuple([each for each in class_or_instance.__dataclass_fields__.values() if each._is_stored])


def _plain(value: Any, convert: Any) -> Any:
    if not is_known(value):
        return value
    if type(value) in (list, tuple):
        return type(value)([_plain(item, convert) for item in value])
    if type(value) is dict:
        return {key: _plain(item, convert) for key, item in value.items()}
    return convert(value) if not isinstance(value, type) and is_dataclass(value) else copy.deepcopy(value)


def asdict(obj: Any, *, dict_factory: Any = dict) -> Any:
    if not is_dataclass(obj):
        raise TypeError("asdict() should be called on dataclass instances")
    return dict_factory([(each.name, _plain(getattr(obj, each.name), asdict)) for each in fields(obj)])


def astuple(obj: Any) -> tuple[Any, ...]:
    return tuple([_plain(getattr(obj, each.name), astuple) for each in fields(obj)])


def replace(obj: Any, /, **changes: Any) -> Any:
    kept = {each.name: getattr(obj, each.name) for each in fields(obj) if each.init}
    return type(obj)(**{**kept, **changes})
