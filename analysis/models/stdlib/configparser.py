import re
from collections.abc import MutableMapping
from typing import Any

import _disk
import _texts
from _trainlint import is_known, open_ended, surely, unknown

_UNSET: Any = object()
_BOOLEANS = {
    "1": True,
    "yes": True,
    "true": True,
    "on": True,
    "0": False,
    "no": False,
    "false": False,
    "off": False,
}


class Error(Exception):
    pass


class NoSectionError(Error):
    pass


class NoOptionError(Error):
    pass


def _boolean(text: Any) -> Any:
    if text.lower() not in _BOOLEANS:
        raise ValueError(f"Not a boolean: {text}")
    return _BOOLEANS[text.lower()]


def _typed(convert: Any) -> Any:
    def get(self: Any, *place: Any, fallback: Any = _UNSET, **_options: Any) -> Any:
        return self._converted(convert, *place, fallback=fallback)

    return get


class SectionProxy(MutableMapping):
    def __init__(self, parser: Any, name: str) -> None:
        self.parser, self.name = parser, name

    def _converted(self, convert: Any, option: str, default: Any = None, *, fallback: Any) -> Any:
        return self.parser._converted(
            convert, self.name, option, fallback=default if fallback is _UNSET else fallback
        )

    get, getint, getfloat, getboolean = _typed(str), _typed(int), _typed(float), _typed(_boolean)

    def __getitem__(self, key: str) -> Any:
        if not self.parser.has_option(self.name, key):
            raise KeyError(key)
        return self.parser.get(self.name, key)

    def __setitem__(self, key: str, value: Any) -> None:
        self.parser.set(self.name, key, value)

    def __delitem__(self, key: str) -> None:
        del self.parser._sections[self.name][key]

    def __iter__(self) -> Any:
        return iter(self.parser.options(self.name))

    def __len__(self) -> int:
        return len(self.parser.options(self.name))


class ConfigParser(MutableMapping):
    def __init__(self, defaults: Any = None, *, inline_comment_prefixes: Any = None, **_options: Any) -> None:
        self._sections: dict[str, Any] = {"DEFAULT": dict(defaults or {})}
        self._inline_comments = inline_comment_prefixes or ()

    def optionxform(self, optionstr: str) -> str:
        return optionstr.lower()

    def read(self, filenames: Any, encoding: Any = None) -> list[Any]:
        paths = filenames if isinstance(filenames, (list, tuple)) else [filenames]
        found = [path for path in paths if not surely(_disk.kind(path) != "file")]
        for path in found:
            self.read_string(_texts.read(path, encoding))
        return found

    def read_file(self, f: Any, source: Any = None) -> None:
        self.read_string(f.read())

    def read_string(self, string: Any, source: Any = None) -> None:
        if not is_known(string):
            self._sections = open_ended({"DEFAULT": open_ended({})})
            return
        section, key, depth = {}, None, 0  # type: ignore[var-annotated]
        for whole in string.splitlines():
            line = whole
            for prefix in self._inline_comments:
                line = line.partition(" " + prefix)[0]
            line, indent = line.strip(), len(whole) - len(whole.lstrip())
            if not line or line[0] in "#;":
                continue
            if key is not None and indent > depth:
                section[key] += "\n" + line
            elif line[0] == "[":
                section, key = self._sections.setdefault(line[1 : line.rfind("]")], {}), None
            else:
                name, *value = re.split(r"\s*[=:]\s*", line, maxsplit=1)
                key, depth = self.optionxform(name), indent
                section[key] = value[0] if value else None

    def _options(self, section: str) -> Any:
        if section not in self._sections:
            raise NoSectionError(f"No section: {section!r}")
        return {**self._sections["DEFAULT"], **self._sections[section]}

    def _converted(self, convert: Any, section: str, option: str, *, fallback: Any) -> Any:
        if fallback is not _UNSET and not self.has_option(section, option):
            return fallback
        options, key = self._options(section), self.optionxform(option)
        if key not in options:
            raise NoOptionError(f"No option {key!r} in section: {section!r}")
        text = options[key]
        if text is None:
            return None
        return convert(unknown(str) if "%" in text or "${" in text else text)

    get, getint, getfloat, getboolean = _typed(str), _typed(int), _typed(float), _typed(_boolean)

    def sections(self) -> list[str]:
        return [name for name in self._sections if name != "DEFAULT"]

    def options(self, section: str) -> list[str]:
        return list(self._options(section))

    def has_section(self, section: str) -> bool:
        return section in self._sections

    def has_option(self, section: str, option: str) -> bool:
        return section in self._sections and self.optionxform(option) in self._options(section)

    def add_section(self, section: str) -> None:
        self._sections[section] = {}

    def set(self, section: str, option: str, value: Any = None) -> None:
        self._options(section)
        self._sections[section][self.optionxform(option)] = value

    def items(self, section: Any = None) -> Any:
        return (
            super().items()
            if section is None
            else [(key, self.get(section, key)) for key in self.options(section)]
        )

    def write(self, fp: Any, space_around_delimiters: bool = True) -> None:
        fp.write(unknown(str))

    def __getitem__(self, key: str) -> SectionProxy:
        if key not in self._sections:
            raise KeyError(key)
        return SectionProxy(self, key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._sections[key] = {self.optionxform(name): str(item) for name, item in value.items()}

    def __contains__(self, key: Any) -> bool:
        return key in self._sections

    def __iter__(self) -> Any:
        return iter(self._sections)

    def __len__(self) -> int:
        return len(self._sections)


RawConfigParser = SafeConfigParser = ConfigParser
