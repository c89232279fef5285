from typing import Any

from _trainlint import blame, is_known, unknown
from _trainlint import search as _search

IGNORECASE = I = 2  # noqa: E741
LOCALE = L = 4
MULTILINE = M = 8
DOTALL = S = 16
UNICODE = U = 32
VERBOSE = X = 64
ASCII = A = 256
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


class error(Exception):
    pass


class Match:
    __others__ = "endpos lastgroup lastindex pos re regs"

    def __init__(self, string: str, spans: list[Any], numbers: dict[str, int]) -> None:
        self.string, self._spans, self._numbers = string, spans, numbers

    def span(self, group: Any = 0) -> tuple[int, int]:
        number = self._numbers.get(group, group)
        if isinstance(number, str) or number >= len(self._spans):
            raise IndexError("no such group")
        return self._spans[number] or (-1, -1)

    def start(self, group: Any = 0) -> int:
        return self.span(group)[0]

    def end(self, group: Any = 0) -> int:
        return self.span(group)[1]

    def __getitem__(self, group: Any, default: Any = None) -> Any:
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def group(self, *groups: Any) -> Any:
        return (
            tuple([self[group] for group in groups]) if len(groups) > 1 else self[groups[0] if groups else 0]
        )

    def groups(self, default: Any = None) -> tuple[Any, ...]:
        return tuple(
            [default if span is None else self.string[span[0] : span[1]] for span in self._spans[1:]]
        )

    def groupdict(self, default: Any = None) -> dict[str, Any]:
        return {name: self.__getitem__(name, default) for name in self._numbers}

    def expand(self, template: str) -> str:
        text = ""
        while "\\" in template:
            before, _, template = template.partition("\\")
            if template.startswith("g<"):
                name, _, template = template[2:].partition(">")
                text += before + (self[int(name) if name.isdigit() else name] or "")
                continue
            letter, template = template[:1], template[1:]
            text += before + (
                (self[int(letter)] or "") if letter.isdigit() else _ESCAPES.get(letter, "\\" + letter)
            )
        return text + template


class Pattern:
    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern, self.flags = pattern, flags

    def __deepcopy__(self, _memo: Any) -> "Pattern":
        return self

    def _find(self, string: Any, start: int, mode: str) -> Any:
        if not is_known(string) or not is_known(self.pattern):
            return unknown()
        if not isinstance(string, str):
            raise TypeError("expected string or bytes-like object")
        found = _search(self.pattern, self.flags, string, start, mode)
        return Match(string, *found) if is_known(found) and found is not None else found

    def search(self, string: Any, pos: int = 0) -> Any:
        return self._find(string, pos, "search")

    def match(self, string: Any, pos: int = 0) -> Any:
        return self._find(string, pos, "match")

    def fullmatch(self, string: Any, pos: int = 0) -> Any:
        return self._find(string, pos, "fullmatch")

    def _all(self, string: Any, most: int = 0) -> Any:
        matches: list[Match] = []
        position = 0
        while not most or len(matches) < most:
            found = self._find(string, position, "search")
            if not is_known(found):
                return found
            if found is None:
                break
            matches.append(found)
            start, end = found._spans[0]
            position = end + (start == end)
            if position > len(string):
                break
        return matches

    def finditer(self, string: Any) -> Any:
        return iter(self._all(string))

    def findall(self, string: Any) -> Any:
        matches = self._all(string)
        if not is_known(matches):
            return matches
        rows = [found.groups("") or (found[0],) for found in matches]
        return [row[0] if len(row) == 1 else row for row in rows]

    def split(self, string: Any, maxsplit: int = 0) -> Any:
        matches = self._all(string, maxsplit)
        if not is_known(matches):
            return matches
        parts, position = [], 0
        for found in matches:
            parts += [string[position : found.start()], *found.groups()]
            position = found.end()
        return [*parts, string[position:]]

    def subn(self, repl: Any, string: Any, count: int = 0) -> tuple[Any, Any]:
        matches = self._all(string, count)
        if not is_known(matches) or not is_known(repl):
            return blame(unknown(str), string), unknown(int, 0)
        text, position = "", 0
        for found in matches:
            text += string[position : found.start()] + (repl(found) if callable(repl) else found.expand(repl))
            position = found.end()
        return text + string[position:], len(matches)

    def sub(self, repl: Any, string: Any, count: int = 0) -> Any:
        return self.subn(repl, string, count)[0]


def compile(pattern: Any, flags: int = 0) -> Pattern:
    return pattern if is_known(pattern) and isinstance(pattern, Pattern) else Pattern(pattern, flags)


def search(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).search(string)


def match(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).match(string)


def fullmatch(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).fullmatch(string)


def finditer(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).finditer(string)


def findall(pattern: Any, string: Any, flags: int = 0) -> Any:
    return compile(pattern, flags).findall(string)


def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: Any, count: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).subn(repl, string, count)


def escape(pattern: Any) -> Any:
    return "".join(["\\" + letter if letter in "()[]{}?*+-|^$\\.&~# " else letter for letter in pattern])
