import sys
from ast import literal_eval
from typing import Any

from _trainlint import is_known, lose, parameters


def _value(word: str) -> Any:
    try:
        return literal_eval(word)
    except (ValueError, SyntaxError):
        return word


def _split(words: list[str]) -> tuple[list[str], dict[str, Any]]:
    plain, flags = [], {}
    while words:
        word = words.pop(0)
        name, equals, text = word.lstrip("-").partition("=")
        if not word.startswith("-") or not name[:1].isalpha():
            plain.append(word)
        elif equals or (words and not words[0].startswith("--")):
            flags[name.replace("-", "_")] = _value(text if equals else words.pop(0))
        else:
            flags[name.replace("-", "_")] = True
    return plain, flags


def _call(target: Any, plain: list[str], flags: dict[str, Any]) -> Any:
    """Calls it with the words and the flags that it takes, and removes those. A class takes only flags."""
    is_class = isinstance(target, type)
    found = parameters(target.__init__ if is_class else target) or []
    names = [name for name, kind, _, _ in found if kind in ("positional", "keyword") and name != "self"]
    takes_any = any([kind == "kwargs" for _, kind, _, _ in found])
    for name in names:
        if flags.pop("no" + name, None):
            flags[name] = False
    kwargs = {name: flags.pop(name) for name in list(flags) if takes_any or name in names}
    for name in [] if is_class else names:
        if plain and name not in kwargs:
            kwargs[name] = _value(plain.pop(0))
    return target(**kwargs)


def Fire(component: Any = None, command: Any = None, name: Any = None) -> Any:
    plain, flags = _split(command.split() if isinstance(command, str) else list(command or sys.argv[1:]))
    if component is None:
        component = sys.modules["__main__"]
    while is_known(component):
        is_function = callable(component) and not isinstance(component, type)
        if callable(component):
            component = _call(component, plain, flags)
        if not plain:
            return component
        if is_function:
            break
        word = plain.pop(0).replace("-", "_")
        component = component[word] if isinstance(component, dict) else getattr(component, word)
    return lose("the command that `fire` would run is not known")
