"""What the libraries share whose dicts give their items as attributes."""

from typing import Any

from _spelling import with_namesake
from _trainlint import blame, is_known, is_opaque, is_open_ended, open_ended


class AttributeDict(dict):
    __others__ = ""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return dict.__getitem__(self, name)
        raise with_namesake(AttributeError(blame(self._lacks(name), self)), name, self)

    def _lacks(self, name: str) -> str:
        return f"{type(self).__name__!r} object has no attribute {name!r}"

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __delattr__(self, name: str) -> None:
        del self[name]


def pairs(target: Any, source: Any) -> list[tuple[Any, Any]]:
    """The items to copy from the source. If they are not all known, the target becomes open-ended."""
    if is_opaque(source) or is_open_ended(source):
        open_ended(target)
    if is_opaque(source) or source is None:
        return []
    blame(target, source)
    return list(dict.items(source if isinstance(source, dict) else dict(source)))


def converted(value: Any, kind: Any) -> Any:
    """The value with each dict in it made one of this class."""
    if not is_known(value):
        return value
    if isinstance(value, dict):
        made = kind()
        for key, item in pairs(made, value):
            dict.__setitem__(made, key, converted(item, kind))
        return made
    if type(value) in (list, tuple):
        return blame(type(value)([converted(item, kind) for item in value]), value)
    return value
