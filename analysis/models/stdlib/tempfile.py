import os
from typing import Any

import _disk
from _trainlint import unknown

_count = 0


def gettempdir() -> str:
    folder = "C:/Temp" if _disk.WINDOWS else "/tmp"
    _disk.make_folder(folder)
    return folder


def mktemp(suffix: Any = None, prefix: Any = None, dir: Any = None) -> Any:
    global _count
    _count += 1
    return os.path.join(dir or gettempdir(), f"{prefix or 'tmp'}{_count:08}{suffix or ''}")


def mkdtemp(suffix: Any = None, prefix: Any = None, dir: Any = None) -> Any:
    path = mktemp(suffix, prefix, dir)
    os.mkdir(path)
    return path


def mkstemp(suffix: Any = None, prefix: Any = None, dir: Any = None, text: bool = False) -> Any:
    path = mktemp(suffix, prefix, dir)
    _disk.write(path, unknown())
    return unknown(int, 3), path


def NamedTemporaryFile(
    mode: str = "w+b", *_args: Any, suffix: Any = None, prefix: Any = None, dir: Any = None, **_kwargs: Any
) -> Any:
    return open(mktemp(suffix, prefix, dir), mode)


TemporaryFile = NamedTemporaryFile


class TemporaryDirectory:
    def __init__(self, suffix: Any = None, prefix: Any = None, dir: Any = None) -> None:
        self.name = mkdtemp(suffix, prefix, dir)

    def __enter__(self) -> Any:
        return self.name

    def __exit__(self, *_error: Any) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        _disk.remove(self.name)
