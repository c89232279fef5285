from typing import Any

from _trainlint import here, import_module, is_known, shallow_copy, unknown

# Python 3.10 dropped these aliases of `collections.abc`.
_MOVED = "Callable Container Hashable Iterable Iterator Mapping MutableMapping MutableSet Sequence Set Sized"


class OrderedDict(dict):
    __others__ = ""

    def move_to_end(self, key: Any, last: bool = True) -> None:
        if key not in self:
            raise KeyError(key)
        value = dict.pop(self, key)
        behind = [] if last else list(dict.items(self))
        if behind:
            dict.clear(self)
        dict.__setitem__(self, key, value)
        dict.update(self, behind)

    def popitem(self, last: bool = True) -> tuple[Any, Any]:
        if not self:
            raise KeyError("dictionary is empty")
        key = list(self)[-1 if last else 0]
        return key, dict.pop(self, key)

    def copy(self) -> Any:
        return shallow_copy(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items()) if self else ''})"


class defaultdict(dict):
    __others__ = ""

    def __init__(self, default_factory: Any = None, /, *args: Any, **kwargs: Any) -> None:
        dict.__init__(self, *args, **kwargs)
        self.default_factory = default_factory

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self) -> Any:
        return shallow_copy(self)


def namedtuple(
    typename: str, field_names: Any, *, rename: bool = False, defaults: Any = None, module: Any = None
) -> Any:
    if not is_known(field_names):
        return unknown()
    fields = field_names.replace(",", " ").split() if isinstance(field_names, str) else list(field_names)
    last_defaults = dict(zip(reversed(fields), reversed(list(defaults or ()))))
    return type(typename, (tuple,), import_module("collections._named").members(fields, last_defaults))


def __getattr__(name: str) -> Any:
    if name == "abc":
        return import_module("collections.abc")
    if name in ("ChainMap", "Counter", "UserDict", "deque"):
        return getattr(import_module("collections._containers"), name)
    if name not in _MOVED.split():
        return unknown()
    if import_module("_releases").at_least("python", 3, 10):
        error: Any = AttributeError(f"module 'collections' has no attribute {name!r}")
        error._facts = {"notes": [[here(), f"since Python 3.10 it is only `collections.abc.{name}`"]]}
        raise error
    return getattr(import_module("collections.abc"), name)
