"""Only what the run itself has pickled can be read back."""

import copy
from typing import Any

import _disk
from _trainlint import blame, is_known, surely, unknown

DEFAULT_PROTOCOL, HIGHEST_PROTOCOL = 4, 5


class PickleError(Exception):
    pass


class UnpicklingError(PickleError):
    pass


class _Pickled:
    def __init__(self, value: Any) -> None:
        self.value = copy.deepcopy(value)


def dump(obj: Any, file: Any, protocol: Any = None, **_options: Any) -> None:
    if surely(isinstance(file, str)):
        raise TypeError("file must have a 'write' attribute")
    if surely("b" not in file.mode):
        raise TypeError("write() argument must be str, not bytes")
    _disk.write(file.name, _Pickled(obj))


def load(file: Any, **_options: Any) -> Any:
    if surely(isinstance(file, str)):
        raise TypeError("file must have 'read' and 'readline' attributes")
    content = _disk.written(file.name)
    if is_known(content) and isinstance(content, _Pickled):
        return copy.deepcopy(content.value)
    return blame(unknown(), file.name)


def loads(data: Any, **_options: Any) -> Any:
    return unknown()


def dumps(obj: Any, protocol: Any = None, **_options: Any) -> Any:
    return unknown()
