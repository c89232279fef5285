"""A path is its tidy text with forward slashes, which may be unknown."""

import os
from typing import Any

import _disk
from _disk import WINDOWS, fspath
from _trainlint import blame, import_module, is_known, is_opaque, open_ended, surely, unknown


def _tidy(text: Any) -> Any:
    if not is_known(text):
        return text
    if WINDOWS:
        text = text.replace("\\", "/")
    if "//" not in text and "./" not in text and text[-1:] not in "/.":
        return text
    parts = "/".join([part for part in text.split("/") if part and part != "."])
    return blame(("/" if text.startswith("/") else "") + parts or ".", text)


class Path:
    __others__ = """
    anchor as_uri chmod copy copy_into drive from_uri full_match group hardlink_to info is_block_device
    is_char_device is_fifo is_junction is_mount is_reserved is_socket lchmod link_to lstat move move_into
    owner parser readlink root samefile walk with_segments
    """
    _text: Any

    def __new__(cls, *parts: Any) -> Any:
        path = object.__new__(_Concrete if cls is Path else cls)
        path._text = _tidy(os.path.join(*parts) if len(parts) > 1 else fspath(parts[0])) if parts else "."
        return path

    def __fspath__(self) -> Any:
        return self._text.replace("/", "\\") if WINDOWS else self._text

    __str__ = __fspath__

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._text!r})"

    def __escape__(self) -> None:
        _disk.mention(self._text)

    def __merge__(self, other: "Path") -> "Path":
        return self if surely(self == other) else Path(unknown(str))

    def __deepcopy__(self, _memo: Any) -> "Path":
        return self

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: Any) -> Any:
        return isinstance(other, Path) and self._text == other._text

    def __lt__(self, other: "Path") -> Any:
        return self._text.replace("/", "\0") < other._text.replace("/", "\0")

    def __gt__(self, other: "Path") -> Any:
        return other < self

    def __le__(self, other: "Path") -> Any:
        return not other < self

    def __ge__(self, other: "Path") -> Any:
        return not self < other

    def __truediv__(self, other: Any) -> Any:
        if surely(isinstance(other, str)) and surely(other[:1] not in "/.") and not WINDOWS:
            return _of(_tidy(f"{self._text}/{other}"))
        if is_opaque(other) or isinstance(other, (str, Path)) or hasattr(other, "__fspath__"):
            return Path(self._text, other)
        return NotImplemented

    def __rtruediv__(self, other: Any) -> "Path":
        return Path(other, self._text)

    def joinpath(self, *parts: Any) -> "Path":
        return Path(self._text, *parts)

    def as_posix(self) -> Any:
        return self._text

    @property
    def parts(self) -> Any:
        if not is_known(self._text):
            return unknown()
        names = [part for part in self._text.split("/") if part and part != "."]
        return ("/", *names) if self._text.startswith("/") else tuple(names)

    @property
    def name(self) -> Any:
        text = self._text
        return text if not is_known(text) else "" if text == "." else text.rpartition("/")[2]

    @property
    def suffix(self) -> Any:
        return os.path.splitext(self._text)[1]

    @property
    def suffixes(self) -> list[str]:
        return ["." + part for part in self.name.lstrip(".").split(".")[1:]]

    @property
    def stem(self) -> Any:
        return os.path.splitext(self.name)[0]

    @property
    def parent(self) -> "Path":
        return Path(os.path.dirname(self._text))

    @property
    def parents(self) -> Any:
        if not is_known(self._text):
            return open_ended([self.parent])
        above = self.parent
        return () if above == self else (above, *above.parents)

    def with_name(self, name: Any) -> "Path":
        return Path(os.path.dirname(self._text), name)

    def with_stem(self, stem: Any) -> "Path":
        return self.with_name(stem + self.suffix)

    def with_suffix(self, suffix: Any) -> "Path":
        if is_known(suffix) and suffix and (suffix == "." or not suffix.startswith(".")):
            raise ValueError(f"Invalid suffix {suffix!r}")
        return Path(os.path.splitext(self._text)[0] + suffix)

    def is_absolute(self) -> Any:
        return os.path.isabs(self._text)

    def is_relative_to(self, *other: Any) -> Any:
        start = Path(*other).parts
        return self.parts[: len(start)] == start and (bool(start) or not self.is_absolute())

    def relative_to(self, *other: Any) -> "Path":
        base = Path(*other)
        if not is_known(self._text) or not is_known(base._text):
            return Path(unknown(str))
        if not self.is_relative_to(base):
            reason = "OR one path is relative and the other is absolute."
            raise ValueError(f"{self._text!r} is not in the subpath of {base._text!r} {reason}")
        return Path(*self.parts[len(base.parts) :])

    def match(self, pattern: Any) -> Any:
        wanted = Path(pattern).parts
        if not is_known(self._text) or not is_known(wanted):
            return unknown(bool)
        tail = self.parts[-len(wanted) :]
        fits = import_module("fnmatch").fnmatch
        return len(tail) == len(wanted) and all([fits(part, want) for part, want in zip(tail, wanted)])

    @classmethod
    def cwd(cls) -> "Path":
        return Path(_disk.working_folder())

    @classmethod
    def home(cls) -> "Path":
        return Path("~").expanduser()

    def expanduser(self) -> "Path":
        return Path(os.path.expanduser(self._text))

    def resolve(self, strict: bool = False) -> "Path":
        if strict:
            _disk.require(self._text)
        return Path(_disk.absolute(self._text))

    absolute = resolve

    def exists(self) -> Any:
        return os.path.exists(self._text)

    def is_file(self) -> Any:
        return os.path.isfile(self._text)

    def is_dir(self) -> Any:
        return os.path.isdir(self._text)

    def is_symlink(self) -> Any:
        return os.path.islink(self._text)

    def stat(self) -> Any:
        return os.stat(self._text)

    def iterdir(self) -> Any:
        return iter([blame(self / name, name) for name in os.listdir(self._text)])

    def glob(self, pattern: Any) -> Any:
        texts = import_module("_wildcards").matches(self._text, fspath(pattern), True, True)
        return iter([blame(_of(_tidy(text)), text) for text in texts])

    def rglob(self, pattern: Any) -> Any:
        return self.glob("**/" + pattern)

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        if not parents and surely(_disk.kind(self.parent) is None):
            raise _disk.error(FileNotFoundError, self)
        os.makedirs(self._text, exist_ok=exist_ok)

    def open(self, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
        return open(self._text, mode, *args, **kwargs)

    def read_text(self, encoding: Any = None, errors: Any = None) -> Any:
        return self.open(encoding=encoding, errors=errors).read()

    def read_bytes(self) -> Any:
        return self.open("rb").read()

    def write_text(self, data: Any, encoding: Any = None, errors: Any = None, newline: Any = None) -> Any:
        return self.open("w").write(data)

    def write_bytes(self, data: Any) -> Any:
        return self.open("wb").write(data)

    def touch(self, mode: int = 0o666, exist_ok: bool = True) -> None:
        self.open("a")

    def unlink(self, missing_ok: bool = False) -> None:
        if not missing_ok:
            _disk.require_file(self._text)
        _disk.remove(self._text)

    def rmdir(self) -> None:
        os.rmdir(self._text)

    def rename(self, target: Any) -> "Path":
        os.rename(self._text, target)
        return Path(target)

    replace = rename

    def symlink_to(self, target: Any, target_is_directory: bool = False) -> None:
        _disk.mention(self._text)


class PosixPath(Path):
    __others__ = ""


class WindowsPath(Path):
    __others__ = ""


_Concrete = WindowsPath if WINDOWS else PosixPath
PurePath = PurePosixPath = Path


def _of(tidy_text: Any) -> Path:
    path = object.__new__(_Concrete)
    path._text = tidy_text
    return path
