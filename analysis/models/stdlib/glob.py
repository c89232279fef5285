from typing import Any

import _wildcards
from _disk import fspath
from _trainlint import is_known

__others__ = "contextlib fnmatch glob0 glob1 itertools magic_check magic_check_bytes os re stat sys translate"
has_magic = _wildcards.has_wildcard


def glob(
    pathname: Any, *, root_dir: Any = None, recursive: bool = False, include_hidden: bool = False
) -> Any:
    folder = "" if root_dir is None else fspath(root_dir) + "/"
    found = _wildcards.matches(folder, fspath(pathname), recursive, include_hidden)
    return found if is_known(folder) and not folder else [path.removeprefix(folder) for path in found]


def iglob(pathname: Any, **options: Any) -> Any:
    return iter(glob(pathname, **options))


def escape(pathname: Any) -> Any:
    return fspath(pathname).replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")
