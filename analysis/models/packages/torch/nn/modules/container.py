from collections import OrderedDict
from typing import Any

from _trainlint import is_known, is_opaque, is_open_ended, open_ended, surely, unknown
from torch._tensor import Tensor
from torch.nn.modules.module import Module
from torch.nn.parameter import Parameter


def _position(index: Any, length: int) -> Any:
    if isinstance(index, Tensor):
        index = index.item()
    if surely(index < -length) or surely(index >= length):
        raise IndexError(f"index {index} is out of range")
    return index


def _pairs(entries: Any) -> Any:
    return entries.items() if hasattr(entries, "items") else entries


def _as_parameter(value: Any) -> Any:
    return (
        Parameter(value) if surely(isinstance(value, Tensor)) and not isinstance(value, Parameter) else value
    )


class _ModuleSequence(Module):
    """What `Sequential` and `ModuleList` share."""

    __others__ = "_get_abs_string_index _get_item_by_idx"

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Any:
        return iter(self._modules.values())

    def __getitem__(self, idx: Any) -> Any:
        if is_opaque(idx):
            return unknown()
        if isinstance(idx, slice):
            return self._slice(idx)
        return list(self._modules.values())[_position(idx, len(self._modules))]

    def __setitem__(self, idx: Any, module: Any) -> None:
        setattr(self, list(self._modules)[_position(idx, len(self._modules))], module)

    def __delitem__(self, idx: Any) -> None:
        modules = list(self._modules.values())
        del modules[idx if isinstance(idx, slice) else _position(idx, len(modules))]
        self._renumber(modules)

    def __iadd__(self, modules: Any) -> Any:
        return self.extend(modules)

    def _renumber(self, modules: list[Any]) -> None:
        self._modules.clear()
        self.extend(modules)

    def append(self, module: Any) -> Any:
        self.add_module(str(len(self._modules)), module)
        return self

    def extend(self, modules: Any) -> Any:
        if is_opaque(modules):
            open_ended(self._modules)
            return self
        if not isinstance(modules, (list, tuple)) and not hasattr(modules, "__iter__"):
            name = type(modules).__name__
            raise TypeError(f"ModuleList.extend should be called with an iterable, but got {name}")
        for module in modules:
            self.add_module(str(len(self._modules)), module)
        if is_open_ended(modules):
            open_ended(self._modules)
        return self

    def insert(self, index: Any, module: Any) -> Any:
        modules = list(self._modules.values())
        modules.insert(index, module)
        self._renumber(modules)
        return self

    def pop(self, key: Any) -> Any:
        module = self[key]
        del self[key]
        return module


class Sequential(_ModuleSequence):
    def __init__(self, *args: Any) -> None:
        super().__init__()
        if surely(len(args) == 1) and surely(isinstance(args[0], OrderedDict)):
            for name, module in args[0].items():
                self.add_module(name, module)
        else:
            _ModuleSequence.extend(self, args)

    def __add__(self, other: Any) -> Any:
        return Sequential(*self, *other)

    def __mul__(self, other: Any) -> Any:
        return Sequential(*(list(self) * other))

    __rmul__ = __mul__

    def _slice(self, idx: slice) -> Any:
        return type(self)(OrderedDict(list(self._modules.items())[idx]))

    def forward(self, input: Any) -> Any:
        if is_open_ended(self._modules):
            return unknown()(input)
        for module in self._modules.values():
            input = module(input)
        return input


class ModuleList(_ModuleSequence):
    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        if not surely(modules is None):
            _ModuleSequence.extend(self, modules)

    def __add__(self, other: Any) -> Any:
        return ModuleList([*self, *other])

    def _slice(self, idx: slice) -> Any:
        return type(self)(list(self._modules.values())[idx])


class _NamedParts(Module):
    """What `ModuleDict` and `ParameterDict` share. Each gives its dict as `_entries()`."""

    def __getitem__(self, key: Any) -> Any:
        entries = self._entries()
        if surely(key not in entries):
            raise KeyError(key)
        return entries[key]

    def __delitem__(self, key: Any) -> None:
        del self._entries()[key]

    def __len__(self) -> int:
        return len(self._entries())

    def __iter__(self) -> Any:
        return iter(self._entries())

    def __contains__(self, key: Any) -> bool:
        return key in self._entries()

    def clear(self) -> None:
        self._entries().clear()

    def pop(self, key: Any) -> Any:
        value = self[key]
        del self[key]
        return value

    def keys(self) -> Any:
        return self._entries().keys()

    def values(self) -> Any:
        return self._entries().values()

    def items(self) -> Any:
        return self._entries().items()

    def update(self, modules: Any) -> None:
        if not is_known(modules) or is_open_ended(modules):
            open_ended(self._entries())
        for key, value in _pairs(modules) if is_known(modules) else ():
            self.__setitem__(key, value)


class ModuleDict(_NamedParts):
    def __init__(self, modules: Any = None) -> None:
        super().__init__()
        if not surely(modules is None):
            self.update(modules)

    def __setitem__(self, key: str, module: Any) -> None:
        self.add_module(key, module)

    def _entries(self) -> dict[str, Any]:
        return self._modules


class ParameterDict(_NamedParts):
    __others__ = "_keys __ior__ __or__ __reversed__ __ror__ copy fromkeys popitem setdefault"

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        if not surely(parameters is None):
            self.update(parameters)

    def __setitem__(self, key: str, value: Any) -> None:
        _keep(self, key, value)

    def _entries(self) -> dict[str, Any]:
        return self._parameters

    def get(self, key: str, default: Any = None) -> Any:
        return self._parameters.get(key, default)


class ParameterList(Module):
    __others__ = "_get_abs_string_index _size"

    def __init__(self, values: Any = None) -> None:
        super().__init__()
        if not surely(values is None):
            self.extend(values)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Any:
        return iter(self._parameters.values())

    def __getitem__(self, idx: Any) -> Any:
        values = list(self._parameters.values())
        return type(self)(values[idx]) if isinstance(idx, slice) else values[_position(idx, len(values))]

    def __setitem__(self, idx: Any, value: Any) -> None:
        _keep(self, list(self._parameters)[_position(idx, len(self))], value)

    def __iadd__(self, values: Any) -> Any:
        return self.extend(values)

    def append(self, value: Any) -> Any:
        _keep(self, str(len(self._parameters)), value)
        return self

    def extend(self, values: Any) -> Any:
        for value in values:
            self.append(value)
        return self


def _keep(container: Any, key: str, value: Any) -> None:
    """The containers of parameters take any object, but only a parameter or `None` is followed."""
    value = _as_parameter(value)
    is_followed = surely(value is None) or surely(isinstance(value, Parameter))
    container.register_parameter(key, value if is_followed else unknown())
