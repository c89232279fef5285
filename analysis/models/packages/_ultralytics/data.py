"""A `data.yaml`: its keys, its classes and its paths."""

import os
from typing import Any

import _disk
from _trainlint import blame, is_known, lose, surely, unknown
from _ultralytics import files

_SPLITS = ("train", "val", "test")
# How many levels of the project are searched for data that a wrong `path` was meant to name.
_SEARCH_DEPTH = 3
_WIDEST_SEARCHED = 50


def _check_keys(name: str, data: Any) -> None:
    if "val" not in data and "validation" in data:
        data["val"] = data.pop("validation")
    for key in ("train", "val"):
        if key not in data:
            text = f"{name} '{key}:' key missing ❌.\n'train' and 'val' are required in all data YAMLs."
            near = [[it, f"this is not `{key}`"] for it in data if str(it).lower().startswith(key)]
            raise files.failure(SyntaxError(text), "missing-key", [data["yaml_file"]], near)
    if data.get("names") is None and "nc" not in data:
        text = f"{name} key missing ❌.\n either 'names' or 'nc' are required in all data YAMLs."
        raise files.failure(SyntaxError(text), "missing-key", [data["yaml_file"]])


def _class_names(name: str, data: Any) -> Any:
    names, count = data.get("names"), data.get("nc")
    if names is None:
        return {at: f"class_{at}" for at in range(count)} if isinstance(count, int) else unknown()
    if not isinstance(names, (list, dict)):
        return unknown()
    if isinstance(count, int) and len(names) != count:
        text = f"{name} 'names' length {len(names)} and 'nc: {count}' must match."
        notes = [[count, f"`nc` is {count}"], *[[it, f"`names` has {len(names)}"] for it in list(names)[:1]]]
        raise files.failure(SyntaxError(text), "uncaught-exception", notes=notes)
    pairs = enumerate(names) if isinstance(names, list) else names.items()
    names = {int(key): str(value) for key, value in pairs}
    if names and max(names) >= len(names):
        text = (
            f"{len(names)}-class dataset requires class indices 0-{len(names) - 1}, but you have invalid "
            f"class indices {min(names)}-{max(names)} defined in your dataset YAML."
        )
        raise files.failure(KeyError(text), "missing-key")
    return names


def _holds(folder: str, tail: str, depth: int) -> bool:
    if surely(os.path.exists(os.path.join(folder, tail))):
        return True
    inner = [name for name, kind in _disk.entries(folder)[0] if kind == "folder" and name[0] != "."]
    if depth == 0 or len(inner) > _WIDEST_SEARCHED:
        return False
    return any([_holds(os.path.join(folder, name), tail, depth - 1) for name in inner])


def _root(data: Any) -> Any:
    """A relative `path` may also start from a folder that is named in the settings of the user's machine.

    That folder is `datasets` by default. It is taken to be no other only if the data lies in the project.
    """
    path = data.get("path") or os.path.dirname(data["yaml_file"]) or "."
    if not isinstance(path, str):
        return unknown(str)
    if os.path.isabs(path) or path[1:2] == ":" or not data.get("path"):
        return path
    tail = data["val"] if isinstance(data["val"], str) else ""
    candidates = [path, os.path.join("datasets", path), os.path.join("../datasets", path)]
    found = [root for root in candidates if surely(os.path.exists(os.path.join(root, tail)))]
    found += [root for root in candidates if surely(os.path.exists(root))]
    if found:
        return found[0]
    if tail and _holds(".", tail, _SEARCH_DEPTH):
        return candidates[1]
    return lose(f"`{path}` may be in the folder that Ultralytics keeps its datasets in")


def _resolved(root: Any, entry: Any) -> Any:
    if surely(isinstance(entry, list)):
        return [_resolved(root, part) for part in entry]
    if not surely(isinstance(entry, str)):
        return unknown()
    path = os.path.abspath(os.path.join(root, entry))
    if entry.startswith("../") and not surely(os.path.exists(path)):
        return os.path.abspath(os.path.join(root, entry[3:]))
    return path


def as_list(entry: Any) -> list[Any]:
    return entry if surely(isinstance(entry, list)) else [entry]


def check_det_dataset(dataset: Any, autodownload: Any = True, split: Any = "") -> Any:
    name = _disk.fspath(dataset)
    if not is_known(name) or not name.endswith((".yaml", ".yml")):
        return lose("the dataset is not given by a YAML file that is known")
    path = files.require(name)
    data = files.read(path)
    if not surely(isinstance(data, dict)):
        return lose(f"`{name}` is not known")
    data["yaml_file"] = path
    _check_keys(name, data)
    data["names"] = _class_names(name, data)
    data["nc"] = blame(len(data["names"]), data.get("nc"))
    is_downloaded = bool(data.get("download")) and surely(autodownload)
    root = _root(data)
    for key in _SPLITS:
        if data.get(key):
            data[key] = _resolved(root, data[key])
    for entry in as_list(data.get(split or "val") or []):
        if surely(os.path.exists(entry)):
            continue
        if is_downloaded:
            lose("the dataset would be downloaded")
            return {**data, **dict.fromkeys(_SPLITS, unknown())}
        if surely(not os.path.exists(entry)):
            error = FileNotFoundError(f"Dataset '{name}' images not found, missing path '{entry}'")
            raise files.failure(error, "missing-file", [entry])
    return data
