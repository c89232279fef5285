"""The members of a named tuple's class."""

from typing import Any

from _binding import bind


def _field(index: int) -> property:
    return property(lambda self: tuple.__getitem__(self, index))


def _make(cls: Any, iterable: Any) -> Any:
    return tuple.__new__(cls, iterable)


def _asdict(self: Any) -> dict[str, Any]:
    return dict(zip(self._fields, self))


def _replace(self: Any, /, **changes: Any) -> Any:
    strangers = [name for name in changes if name not in self._fields]
    if strangers:
        raise ValueError(f"Got unexpected field names: {strangers!r}")
    return tuple.__new__(type(self), [changes.get(name, old) for name, old in zip(self._fields, self)])


def _show(self: Any) -> str:
    shown = ", ".join([f"{name}={value!r}" for name, value in zip(self._fields, self)])
    return f"{type(self).__name__}({shown})"


def members(fields: list[str], defaults: dict[str, Any]) -> dict[str, Any]:
    def new(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Older code gives defaults by assigning to `__new__.__defaults__`.
        assigned = new.__dict__.get("__defaults__")
        optional = dict(zip(reversed(fields), reversed(assigned))) if assigned else defaults
        given = {**optional, **bind(f"{cls.__name__}.__new__", fields, optional, args, kwargs)}
        return tuple.__new__(cls, [given[name] for name in fields])

    return {
        "__others__": "",
        "__new__": new,
        "__repr__": _show,
        "_fields": tuple(fields),
        "_field_defaults": defaults,
        "_make": classmethod(_make),
        "_asdict": _asdict,
        "_replace": _replace,
        **{name: _field(index) for index, name in enumerate(fields)},
    }
