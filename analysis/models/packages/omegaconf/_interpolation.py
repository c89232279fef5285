"""Resolves `${a.b}`, `${.sibling}` and `${resolver:argument}`, from the innermost outwards."""

import os
from typing import Any

from _trainlint import blame, is_known, parse_yaml, unknown

from .errors import InterpolationKeyError

ABSENT: Any = object()


def _variable(name: str, default: Any = ABSENT) -> Any:
    if name in os.environ or default is ABSENT:
        return os.environ[name]
    return default if default is None else str(default)


RESOLVERS: dict[str, Any] = {"oc.env": _variable, "env": _variable}


def literal(text: Any) -> Any:
    """The value of a word in an override or among a resolver's arguments."""
    if not is_known(text):
        return unknown()
    word = text.strip()
    if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0]:
        return word[1:-1]
    if word.lower() in ("true", "false", "null"):
        return blame(None if word.lower() == "null" else word.lower() == "true", text)
    if word.startswith(("[", "{")):
        return blame(parse_yaml(word.replace(":", ": ") if word[0] == "{" else word, None, "omegaconf"), text)
    digits = word.lstrip("+-")
    if digits[:1] == "0" and digits[1:2].isdigit():
        return word
    for kind in (int, float):
        try:
            return blame(kind(word), text)
        except ValueError:
            continue
    return word


def select(node: Any, key: str) -> Any:
    """The value at a dotted key, or `ABSENT`. Each leading dot but the first climbs one level."""
    names = key.lstrip(".")
    for _ in range(len(key) - len(names) - 1):
        node = node._parent
    for name in names.replace("[", ".").replace("]", "").split(".") if names else ():
        if not is_known(node):
            break
        if not hasattr(type(node), "_child"):
            return ABSENT
        node = node._child(name)
    return node


def _evaluate(body: str, inner: dict[str, Any], node: Any) -> Any:
    name, colon, arguments = body.partition(":")
    if not colon:
        key = _joined(body, inner)
        found = (
            select(node if key.startswith(".") else node._root(), key.strip()) if is_known(key) else unknown()
        )
        if is_known(found) and found is ABSENT:
            raise InterpolationKeyError(f"Interpolation key {key!r} not found")
        return found
    # Another library may have registered it, and brackets or quotes may hide commas.
    if name not in RESOLVERS or ("," in arguments and any([mark in arguments for mark in "[{'\""])):
        return unknown()
    words = [word.strip() for word in arguments.split(",")] if arguments else []
    return RESOLVERS[name](
        *[inner[word] if word in inner else literal(_joined(word, inner)) for word in words]
    )


def _joined(text: Any, inner: dict[str, Any]) -> Any:
    for token, value in inner.items():
        if is_known(text) and token in text:
            text = text.replace(token, str(value))
    return text


def resolve(text: str, node: Any) -> Any:
    """Each interpolation becomes a token, so that one which stands alone keeps the type of its value."""
    inner: dict[str, Any] = {}
    while "${" in text:
        start = text.rfind("${")
        end = text.find("}", start)
        if end < 0 or text[start - 1 : start] == "\\":
            return unknown()
        token = f"\0{len(inner)}\0"
        inner[token] = _evaluate(text[start + 2 : end], inner, node)
        text = text[:start] + token + text[end + 1 :]
    return inner[text] if text in inner else _joined(text, inner)
