import os
from typing import Any

import _disk
from _trainlint import inert, surely


class SameFileError(OSError):
    pass


def _into(src: Any, dst: Any) -> Any:
    return os.path.join(dst, os.path.basename(src)) if surely(os.path.isdir(dst)) else dst


def copyfile(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    _disk.require_file(src)
    if surely(_disk.absolute(src) == _disk.absolute(dst)):
        raise SameFileError(f"{src!r} and {dst!r} are the same file")
    _disk.copy(src, dst)
    return dst


def copy(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    if not surely(_disk.kind(dst) in ("file", "folder", None)):
        # It may be a folder, and so must not be taken for a file.
        _disk.require_file(src)
        _disk.mention(dst)
        return dst
    return copyfile(src, _into(src, dst))


copy2 = copy


def copytree(src: Any, dst: Any, *_options: Any, dirs_exist_ok: bool = False, **_others: Any) -> Any:
    _disk.require_folder(src)
    os.makedirs(dst, exist_ok=dirs_exist_ok)
    _disk.mention(dst)
    return dst


def move(src: Any, dst: Any, copy_function: Any = None) -> Any:
    target = _into(src, dst)
    os.rename(src, target)
    return target


def rmtree(path: Any, ignore_errors: bool = False, onerror: Any = None) -> None:
    if not ignore_errors and onerror is None:
        _disk.require_folder(path)
    _disk.remove(path)


def unpack_archive(filename: Any, extract_dir: Any = None, format: Any = None) -> None:
    _disk.unsettle()


def make_archive(base_name: Any, *_args: Any, **_kwargs: Any) -> Any:
    _disk.unsettle()
    return inert()


copyfileobj = disk_usage = get_terminal_size = ignore_patterns = which = inert()
