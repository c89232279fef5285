from collections import namedtuple
from typing import Any

import _disk
from _trainlint import surely, unknown

ModuleInfo = namedtuple("ModuleInfo", "module_finder name ispkg")


def iter_modules(path: Any, prefix: str = "") -> Any:
    for folder in path:
        for name in _disk.names(folder):
            if surely(_disk.kind(f"{folder}/{name}/__init__.py") == "file"):
                yield ModuleInfo(unknown(), prefix + name, True)
            elif name.endswith(".py") and name != "__init__.py":
                yield ModuleInfo(unknown(), prefix + name[:-3], False)


def walk_packages(path: Any, prefix: str = "", onerror: Any = None) -> Any:
    for folder in path:
        for info in iter_modules([folder], prefix):
            yield info
            if info.ispkg:
                yield from walk_packages([f"{folder}/{info.name.removeprefix(prefix)}"], info.name + ".")
