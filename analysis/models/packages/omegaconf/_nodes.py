"""The two containers. Each keeps its items unresolved in `_content`, and knows its parent."""

from collections.abc import MutableMapping, MutableSequence
from typing import Any

import _releases
from _spelling import with_namesake
from _trainlint import (
    blame,
    escape,
    import_module,
    is_known,
    is_open_ended,
    open_ended,
    shallow_copy,
    surely,
    unknown,
)

from ._interpolation import ABSENT, resolve
from .errors import (
    ConfigAttributeError,
    ConfigIndexError,
    ConfigKeyError,
    MissingMandatoryValue,
    ReadonlyConfigError,
)

MISSING = "???"
# Before 2.1, a missing key gave `None`.
_IS_LENIENT = _releases.before("omegaconf", 2, 1)


def is_missing(raw: Any) -> bool:
    return is_known(raw) and isinstance(raw, str) and raw == MISSING


def is_config(value: Any) -> bool:
    return is_known(value) and isinstance(value, Container)


def wrap(value: Any, parent: Any = None, key: Any = None) -> Any:
    """The value as it is kept in a config. A container is copied."""
    if not is_known(value) or value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Container):
        made = wrap(value._content, parent, key)
        made._flags.update(value._flags)
        return made
    if isinstance(value, dict):
        return DictConfig(value, key, parent)
    if isinstance(value, (list, tuple)):
        return ListConfig(value, key, parent)
    return _structured(value, parent, key) if import_module("dataclasses").is_dataclass(value) else value


def _structured(value: Any, parent: Any, key: Any) -> Any:
    dataclasses = import_module("dataclasses")
    content = {}
    for field in dataclasses.fields(value):
        has_factory = isinstance(value, type) and field.default_factory is not dataclasses.MISSING
        content[field.name] = field.default_factory() if has_factory else getattr(value, field.name, MISSING)
    made = DictConfig(content, key, parent)
    made._flags["types"] = {field.name: field.type for field in dataclasses.fields(value)}
    return made


def plain(value: Any, resolves: bool) -> Any:
    if not is_config(value):
        return value
    content = shallow_copy(value._content)
    for key, raw in value._pairs():
        content[key] = plain(value._resolved(raw) if resolves else raw, resolves)
    return content


class Container:
    __others__ = "_get_flag _get_node _get_parent _metadata _set_flag _set_parent"
    _content: Any
    _flags: dict[str, Any]
    _key: Any
    _parent: Any

    def __init__(self, content: Any, key: Any = None, parent: Any = None, **_options: Any) -> None:
        source = content._content if is_config(content) else content
        own = blame(self._copied(source), source)
        self.__dict__.update(_content=own, _key=key, _parent=parent, _flags={})
        for name, value in self._pairs():
            own[name] = wrap(value, self, name)

    def _copied(self, source: Any) -> Any:
        raise NotImplementedError

    def _pairs(self) -> list[tuple[Any, Any]]:
        content = self._content
        return list(content.items() if isinstance(content, dict) else enumerate(content))

    def _root(self) -> Any:
        return self if self._parent is None else self._parent._root()

    def _flag(self, name: str) -> Any:
        own = self._flags.get(name)
        return self._parent._flag(name) if own is None and self._parent is not None else own

    def _full_key(self, key: Any) -> str:
        above = "" if self._parent is None else self._parent._full_key(self._key)
        return f"{above}[{key}]" if isinstance(self, ListConfig) else f"{above}.{key}".lstrip(".")

    def _error(self, kind: Any, message: str, key: Any) -> Exception:
        details = f"\n    full_key: {self._full_key(key)}\n    object_type={type(self._content).__name__}"
        error = kind(blame(message + details, self._content))
        return (
            error
            if isinstance(self, ListConfig) or surely(key in self._content)
            else with_namesake(error, key, self._content)
        )

    def _resolved(self, raw: Any) -> Any:
        if is_known(raw) and isinstance(raw, str) and "${" in raw:
            return resolve(raw, self)
        return raw

    def _value(self, key: Any) -> Any:
        raw = self._content[key]
        if not is_known(raw) or not isinstance(raw, str):
            return raw
        if raw == MISSING:
            raise self._error(
                MissingMandatoryValue, blame(f"Missing mandatory value: {self._full_key(key)}", raw), key
            )
        return self._resolved(raw)

    def _check_writable(self, key: Any) -> None:
        if self._flag("readonly"):
            raise self._error(ReadonlyConfigError, "Cannot change read-only config container", key)

    def __len__(self) -> int:
        return len(self._content)

    def __repr__(self) -> str:
        return repr(plain(self, False))

    def __eq__(self, other: Any) -> Any:
        return plain(self, True) == plain(wrap(other) if surely(isinstance(other, tuple)) else other, True)

    def __hash__(self) -> int:
        return id(self)

    def __deepcopy__(self, _memo: Any = None) -> Any:
        return wrap(self, self._parent, self._key)

    copy = __copy__ = __deepcopy__

    def __escape__(self) -> None:
        escape(self._content)


class DictConfig(Container, MutableMapping):
    __others__ = "items_ex"

    def _copied(self, source: Any) -> Any:
        return dict(source) if is_known(source) else open_ended({})

    def _is_closed(self) -> bool:
        if "types" in self._flags and self._flags.get("struct") is None:
            return True
        return bool(self._flag("struct"))

    def _child(self, name: str) -> Any:
        return self._value(name) if name in self._content else ABSENT

    def _lookup(self, key: Any, error: Any) -> Any:
        if surely(key not in self._content):
            if self._is_closed():
                raise self._error(error, f"Key '{key}' is not in struct", key)
            if _IS_LENIENT:
                return None
            raise self._error(error, f"Missing key {key}", key)
        return self._value(key)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._lookup(name, ConfigAttributeError)

    def __getitem__(self, key: Any) -> Any:
        return self._lookup(key, ConfigKeyError)

    def _set(self, key: Any, value: Any, error: Any) -> None:
        self._check_writable(key)
        if surely(key not in self._content) and self._is_closed():
            raise self._error(error, f"Key '{key}' is not in struct", key)
        self._content[key] = wrap(self._typed(key, value), self, key)

    def _typed(self, key: Any, value: Any) -> Any:
        kind = self._flags["types"].get(key) if "types" in self._flags else None
        if kind not in (int, float, str) or not surely(isinstance(value, (str, int, float))):
            return value
        return (
            value if surely(isinstance(value, str) and ("${" in value or value == MISSING)) else kind(value)
        )

    def __setattr__(self, name: str, value: Any) -> None:
        self._set(name, value, ConfigAttributeError)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._set(key, value, ConfigKeyError)

    def __delitem__(self, key: Any) -> None:
        self._content.pop(key, None)

    __delattr__ = __delitem__

    def __iter__(self) -> Any:
        return iter(self._content)

    def __contains__(self, key: Any) -> bool:
        return key in self._content and not is_missing(self._content[key])

    def get(self, key: Any, default_value: Any = None) -> Any:
        return self._value(key) if key in self else default_value

    def keys(self) -> Any:
        return self._content.keys()

    def merge_with(self, *others: Any) -> None:
        for other in others:
            merge_into(self, wrap(other) if is_known(other) else DictConfig(other))

    def merge_with_dotlist(self, dotlist: Any) -> None:
        self.merge_with(import_module("omegaconf").OmegaConf.from_dotlist(dotlist))

    def merge_with_cli(self) -> None:
        self.merge_with(import_module("omegaconf").OmegaConf.from_cli())

    def pretty(self, resolve: bool = False) -> Any:
        return unknown(str)


class ListConfig(Container, MutableSequence):
    def _copied(self, source: Any) -> Any:
        return list(source) if is_known(source) else open_ended([unknown()])

    def _child(self, name: str) -> Any:
        return self._value(int(name)) if name.isdigit() and int(name) < len(self) else ABSENT

    def __getitem__(self, index: Any) -> Any:
        if surely(isinstance(index, slice)):
            return ListConfig(list(self)[index], self._key, self._parent)
        if not is_open_ended(self._content) and surely(not -len(self) <= index < len(self)):
            raise self._error(ConfigIndexError, "list index out of range", index)
        return self._value(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._check_writable(index)
        self._content[index] = wrap(value, self, index)

    def __delitem__(self, index: Any) -> None:
        del self._content[index]

    def __iter__(self) -> Any:
        return iter([self._resolved(raw) for raw in self._content])

    def __add__(self, other: Any) -> "ListConfig":
        return ListConfig([*self, *other])

    def __radd__(self, other: Any) -> "ListConfig":
        return ListConfig([*other, *self])

    def insert(self, index: int, value: Any) -> None:
        self._content.insert(index, wrap(value, self, index))

    def pop(self, index: int = -1) -> Any:
        return self._resolved(self._content.pop(index))


def merge_into(target: Any, source: Any) -> None:
    if is_open_ended(source._content):
        open_ended(target._content)
    blame(target._content, source._content)
    for key, raw in source._pairs():
        if surely(isinstance(raw, DictConfig)) and surely(isinstance(target._content.get(key), DictConfig)):
            merge_into(target._content[key], raw)
        elif not (is_missing(raw) and key in target._content):
            target._set(key, raw, ConfigKeyError)
