"""Finds and reads YAML files, which may be the library's own."""

import os
import sys
from typing import Any

import _disk
import yaml
from _trainlint import blame, is_known, kind_of, listing, package_folder, surely, unknown

# Where a bare name such as `coco8.yaml` can be found.
_SHIPPED = ("cfg", "models", "datasets", "yolo/cfg")


def library_folder() -> Any:
    file: Any = vars(sys.modules["ultralytics"]).get("__file__")
    return os.path.dirname(file) if surely(isinstance(file, str)) else package_folder("ultralytics")


def _ending_in(folder: str, tail: str) -> list[str]:
    found = [f"{folder}/{tail}"] if surely(kind_of(f"{folder}/{tail}") == "file") else []
    inner = [f"{folder}/{name}" for name, kind in listing(folder) if kind == "folder"]
    return found + [path for below in inner for path in _ending_in(below, tail)]


def find(path: Any) -> Any:
    """The path of the file, `None` if there is surely none, or an unknown."""
    if not is_known(path) or "://" in path:
        return unknown(str)
    if surely(os.path.exists(path)):
        return path
    root = library_folder()
    if root is None:
        return None if surely(not os.path.exists(path)) and os.path.isabs(path) else unknown(str)
    folders = [f"{root}/{name}" for name in _SHIPPED if kind_of(f"{root}/{name}") == "folder"]
    found = [file for folder in folders for file in _ending_in(folder, path)]
    found += [file for file in (f"{root}/{path}", f"{root}/../{path}") if surely(os.path.isfile(file))]
    if found:
        return blame(found[0], path)
    return None if surely(not os.path.exists(path)) else unknown(str)


def require(path: Any) -> Any:
    found = find(path)
    if surely(found is None):
        raise failure(FileNotFoundError(f"'{path}' does not exist"), "missing-file", [path])
    return found


def read(path: Any) -> Any:
    if not is_known(path):
        return unknown()
    # The library ignores what is not UTF-8.
    with open(path, encoding="utf-8", errors="ignore") as file:
        data = yaml.safe_load(file)
    return {} if surely(data is None) else data


def failure(error: Any, rule: str, paths: Any = (), notes: Any = ()) -> Any:
    """The error, to be reported at the setting that it is about."""
    files = [_disk.absolute(path) for path in paths]
    error._facts = {"rule": rule, "paths": files, "notes": list(notes), "is_configured": True}
    return error
