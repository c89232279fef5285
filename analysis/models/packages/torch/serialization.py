"""Checkpoints. One that the run saves is kept in the disk's overlay; of a real one, the metadata is read."""

import copy
import pickle
from collections import OrderedDict
from typing import Any

import _disk
import _training
from _releases import at_least
from _trainlint import (
    blame,
    from_file,
    is_known,
    is_open_ended,
    lose,
    read_data,
    record,
    shallow_copy,
    stage,
    surely,
    unknown,
)
from torch._dtypes import device_name
from torch._tensor import Tensor, derive
from torch.nn import Module

# Classes that checkpoints commonly hold, and that no release loads with `weights_only`.
_REFUSED = ("argparse.Namespace", "numpy.")
_has_allowed_more = False


class _Saved:
    def __init__(self, content: Any) -> None:
        self.content = content


def _copied(value: Any, device: Any) -> Any:
    """A copy that later changes do not reach, with its tensors on the device, if one is given."""
    if not is_known(value) or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, Tensor):
        return value if surely(device is None) else value.to(device)
    if isinstance(value, Module):
        return copy.deepcopy(value).to(device)
    if type(value) in (dict, OrderedDict):
        twin = shallow_copy(value)
        for key, item in value.items():
            twin[key] = _copied(item, device)
        return twin
    if type(value) in (list, tuple) and not is_open_ended(value):
        return type(value)([_copied(item, device) for item in value])
    return copy.copy(value)


def _restored(data: Any, path: str, device: Any) -> Any:
    """The objects that the plain data of a checkpoint stands for."""
    if isinstance(data, list):
        return [_restored(item, path, device) for item in data]
    if not isinstance(data, dict):
        return data
    if "$tensor" in data:
        return from_file(derive("read", (path,), tuple(data["$tensor"]), data["dtype"], device), path)
    if "$unknown" in data:
        return from_file(unknown(), path)
    restored = OrderedDict()
    for key, item in data["$items"] if "$items" in data else data.items():
        restored[tuple(key) if isinstance(key, list) else _restored(key, path, device)] = _restored(
            item, path, device
        )
    restored._metadata = unknown()  # type: ignore[attr-defined]
    return from_file(restored, path)


def _refused_class(value: Any, depth: int = 3) -> Any:
    """The name of a class near the top of a checkpoint, or of its plain data, that `weights_only` refuses."""
    if not is_known(value):
        return None
    name = f"{type(value).__module__}.{type(value).__name__}"
    if isinstance(value, dict) and surely("$unknown" in value):
        name = value["$unknown"]
    if isinstance(value, Module) or surely(name.startswith(_REFUSED)):
        return name
    for item in value.values() if isinstance(value, dict) and depth else ():
        found = _refused_class(item, depth - 1)
        if found is not None:
            return found
    return None


def _check_weights_only(content: Any, path: Any) -> None:
    name = None if _has_allowed_more else _refused_class(content)
    if name is not None:
        error: Any = pickle.UnpicklingError(
            f"Weights only load failed. Unsupported global: GLOBAL {name} was not an allowed global by "
            "default."
        )
        error._facts = {"paths": [_disk.absolute(path)]}
        raise error


def add_safe_globals(safe_globals: Any) -> Any:
    global _has_allowed_more
    _has_allowed_more = True
    return unknown()


safe_globals = add_safe_globals


def _path_of(f: Any, method: str) -> Any:
    """The path of a file or a file object. That of a buffer in memory is `None`."""
    if not is_known(f) or isinstance(f, str) or hasattr(f, "__fspath__"):
        return _disk.fspath(f)
    if surely(not hasattr(f, method)):
        text = "expected 'f' to be string, path, or a file-like object with a 'write' attribute"
        if method == "seek":
            text = (
                f"'{type(f).__name__}' object has no attribute 'seek'. You can only torch.load from a file "
                "that is "
            )
            text += (
                "seekable. Please pre-load the data into a buffer like io.BytesIO and try to load from it "
                "instead."
            )
        raise blame(AttributeError(text), f)
    return getattr(f, "name", None)


def write(content: Any, path: Any) -> None:
    _disk.write(path, _Saved(_copied(content, None)))
    record("saved", path=path)


def save(obj: Any, f: Any, *args: Any, **options: Any) -> None:
    before = stage("saving")
    path = _path_of(f, "write")
    try:
        if not surely(path is None):
            write(obj, path)
    except OSError as cause:
        folder = path.replace("\\", "/").rpartition("/")[0]
        is_folder = isinstance(cause, IsADirectoryError)
        error: Any = RuntimeError(
            f"File {path} cannot be opened." if is_folder else f"Parent directory {folder} does not exist."
        )
        error._facts = {"rule": "missing-file"}
        raise blame(error, path)
    stage(before)


def read(path: Any, device: Any, is_weights_only: Any = False) -> Any:
    """What a checkpoint holds. Without a device, its tensors are where they were saved from."""
    real = _disk.require_file(path)
    saved = _disk.written(path)
    if surely(isinstance(saved, _Saved)):
        if is_weights_only:
            _check_weights_only(saved.content, path)
        content = _copied(saved.content, device)
    elif is_known(real):
        data = read_data("checkpoint", real)
        if surely(isinstance(data, dict)) and surely(
            list(data) in (["error", "damaged"], ["damaged", "error"])
        ):
            return lose(f"`{path}` could not be read: {data['error']}")
        if is_weights_only:
            _check_weights_only(data, path)
        content = _restored(data, real, unknown(str) if surely(device is None) else device_name(device))
    else:
        content = blame(unknown(), path)
    record("loaded", path=path)
    _training.checkpoint_read(path, content)
    return content


def load(f: Any, map_location: Any = None, pickle_module: Any = None, **options: Any) -> Any:
    path = _path_of(f, "seek")
    if surely(path is None):
        return unknown()
    is_rule = surely(callable(map_location)) or surely(isinstance(map_location, dict))
    weights_only = options.get("weights_only")
    if surely(weights_only is None):
        weights_only = pickle_module is None and at_least("torch", 2, 6)
    return read(path, unknown(str) if is_rule else map_location, surely(weights_only))
