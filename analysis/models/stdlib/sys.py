from typing import Any

import _disk
from _trainlint import MODULES, arguments, inert, search_path, unknown
from _trainlint import version as _installed


class _Version(tuple):
    major = property(lambda self: self[0])
    minor = property(lambda self: self[1])
    micro = property(lambda self: self[2])
    releaselevel = property(lambda self: self[3])


class _Console:
    encoding = "utf-8"
    closed = False
    buffer = inert()

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: Any) -> Any:
        return len(text)

    def flush(self) -> None:
        pass

    def isatty(self) -> Any:
        return unknown(bool)


argv = arguments()
path = search_path()
modules = MODULES
_release = [int(part) for part in (_installed("python") or "3.10").split(".")[:3] if part.isdigit()]
version_info = _Version((*(*_release, 0)[:3], "final", 0))
version = f"{version_info[0]}.{version_info[1]}.{version_info[2]} (main)"
platform = "win32" if _disk.WINDOWS else "linux"
executable = "python"
byteorder = "little"
maxsize = 9223372036854775807
stdout = __stdout__ = _Console("<stdout>")
stderr = __stderr__ = _Console("<stderr>")


def exit(status: Any = None) -> None:
    raise SystemExit(status)


def getdefaultencoding() -> str:
    return "utf-8"


def getsizeof(_value: Any, _default: Any = None) -> Any:
    return unknown(int, 1)


setrecursionlimit = getrecursionlimit = exc_info = _getframe = inert()
