from typing import Any

from _disk import WINDOWS, fspath
from _trainlint import is_known, search, unknown


def _expression(pattern: str) -> str:
    parts = []
    position = 0
    while position < len(pattern):
        letter = pattern[position]
        position += 1
        is_negated = pattern.startswith("!", position)
        end = pattern.find("]", position + is_negated + 1) if letter == "[" else -1
        if end >= 0:
            members = [
                m if m.isalnum() or m == "-" else _literal(m) for m in pattern[position + is_negated : end]
            ]
            parts.append(("[^" if is_negated else "[") + "".join(members) + "]")
            position = end + 1
        else:
            parts.append(".*" if letter == "*" else "." if letter == "?" else _literal(letter))
    return "".join(parts)


def _literal(letter: str) -> str:
    return "\\" + letter if letter in "\\.^$*+?{}[]()|" else letter


def translate(pat: str) -> str:
    return f"(?s:{_expression(pat)})\\Z"


def _matches(expression: str, name: Any, flags: int) -> Any:
    return search(expression, flags, name, 0, "fullmatch") is not None if is_known(name) else unknown(bool)


def fnmatchcase(name: Any, pat: Any) -> Any:
    return _matches(_expression(pat), name, 0) if is_known(pat) else unknown(bool)


def fnmatch(name: Any, pat: Any) -> Any:
    return _matches(_expression(pat), fspath(name), 2 * WINDOWS) if is_known(pat) else unknown(bool)


def filter(names: Any, pat: Any) -> Any:
    if not is_known(pat):
        return unknown()
    if pat.startswith("*") and not WINDOWS and not any([letter in pat[1:] for letter in "*?["]):
        ending = pat[1:]
        return [name for name in names if name.endswith(ending)]
    expression = _expression(pat)
    return [name for name in names if _matches(expression, name, 2 * WINDOWS)]
