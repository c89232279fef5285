"""Commands are parsed by `argparse`, so a wrong command is refused in its words."""

import argparse
import sys
from typing import Any

import _disk
from _trainlint import inert, is_known, surely, unknown

echo = secho = style = confirm = prompt = inert()
BOOL, FLOAT, INT, STRING = bool, float, int, str
_TRUE_WORDS = ("1", "true", "t", "yes", "y", "on")


class ClickException(Exception):
    pass


BadParameter = UsageError = ClickException


def Choice(choices: Any, case_sensitive: bool = True) -> Any:
    def convert(word: Any) -> Any:
        for choice in choices:
            if str(choice) == str(word) or (not case_sensitive and choice.lower() == word.lower()):
                return choice
        raise argparse.ArgumentTypeError(f"{word!r} is not one of {', '.join(map(repr, choices))}.")

    return convert


def Path(exists: bool = False, *_args: Any, path_type: Any = None, **_kwargs: Any) -> Any:
    def convert(word: Any) -> Any:
        if exists and surely(_disk.kind(word) is None):
            raise argparse.ArgumentTypeError(f"Path {word!r} does not exist.")
        return (path_type or str)(word)

    return convert


def File(mode: str = "r", **_options: Any) -> Any:
    return argparse.FileType(mode)


def IntRange(*_limits: Any, **_options: Any) -> Any:
    return int


def FloatRange(*_limits: Any, **_options: Any) -> Any:
    return float


class Context:
    def __init__(self, parent: Any = None) -> None:
        self.parent, self.obj = parent, parent and parent.obj
        self.params: dict[str, Any] = {}

    def ensure_object(self, kind: type) -> Any:
        self.obj = kind() if self.obj is None else self.obj
        return self.obj


_contexts = [Context()]


def get_current_context() -> Context:
    return _contexts[-1]


def _converter(options: dict[str, Any]) -> Any:
    default = options.get("default")
    kind = options.get("type") or (type(default) if isinstance(default, (int, float)) else str)
    if not is_known(kind) or not callable(kind):
        return lambda _word: unknown()
    return (lambda word: str(word).lower() in _TRUE_WORDS) if kind is bool else kind


def _declare(parser: Any, names: tuple[str, ...], options: dict[str, Any]) -> str:
    """Adds an option or an argument to the parser, and returns the name of its parameter."""
    flags = [name.partition("/")[0].strip() for name in names if name.startswith("-")]
    words = [name for name in names if not name.startswith("-")]
    dest = (words[0] if words else max(flags, key=len)).lstrip("-").replace("-", "_").lower()
    negations = [name.partition("/")[2].strip() for name in names if "/" in name]
    nargs = options.get("nargs", 1)
    default: Any = options.get("default")
    shared = {"dest": dest, "default": default() if surely(callable(default)) else default}
    if negations or options.get("is_flag") or "flag_value" in options:
        value = options.get("flag_value", bool(negations) or not default)
        parser.add_argument(*flags, action="store_const", const=value, dest=dest, default=default or False)
        if negations:
            parser.add_argument(*negations, action="store_false", dest=dest)
    elif options.get("count"):
        parser.add_argument(*flags, action="count", dest=dest, default=0)
    elif flags:
        shared.update(
            action="append" if options.get("multiple") else "store", nargs=None if nargs == 1 else nargs
        )
        parser.add_argument(
            *flags, type=_converter(options), required=options.get("required", False), **shared
        )
    else:
        is_optional = default is not None or not options.get("required", True)
        shared["nargs"] = "*" if nargs < 0 else nargs if nargs > 1 else "?" if is_optional else None
        parser.add_argument(type=_converter(options), **shared)
    return dest


class Command:
    def __init__(self, callback: Any, name: Any, is_group: bool, settings: Any) -> None:
        self.callback, self.name = callback, name or callback.__name__.replace("_", "-")
        self.commands: Any = {} if is_group else None
        self._allows_extras = bool(settings)

    def add_command(self, cmd: "Command", name: Any = None) -> "Command":
        self.commands[name or cmd.name] = cmd
        return cmd

    def command(self, *args: Any, **kwargs: Any) -> Any:
        return lambda callback: self.add_command(command(*args, **kwargs)(callback))

    def _invoke(self, words: list[str], context: Context) -> Any:
        parser = argparse.ArgumentParser(allow_abbrev=False, conflict_handler="resolve")
        declared = self.callback.__dict__.get("__click_params__", [])[::-1]
        dests = [_declare(parser, names, options) for names, options in declared]
        if self.commands is not None:
            parser.add_argument("_rest", nargs=argparse.REMAINDER)
        parsed = vars(parser.parse_known_args(words)[0] if self._allows_extras else parser.parse_args(words))
        for dest, (_, options) in zip(dests, declared):
            value = parsed[dest]
            if options.get("multiple") or surely(isinstance(value, list)):
                value = tuple(value or ())
            context.params[dest] = (
                options["callback"](context, inert(), value) if "callback" in options else value
            )
        _contexts.append(context)
        result = self.callback(**context.params)
        if not parsed.get("_rest"):
            return result
        name, *rest = parsed["_rest"]
        if name not in self.commands:
            parser.error(f"No such command {name!r}.")
        return self.commands[name]._invoke(rest, Context(context))

    def __call__(
        self, args: Any = None, *, obj: Any = None, standalone_mode: bool = True, **_options: Any
    ) -> Any:
        context = Context()
        context.obj = obj
        result = self._invoke(sys.argv[1:] if args is None else args, context)
        if standalone_mode:
            raise SystemExit(0)
        return result

    main = __call__


def command(
    name: Any = None, *, context_settings: Any = None, _is_group: bool = False, **_options: Any
) -> Any:
    if callable(name):
        return Command(name, None, _is_group, None)
    return lambda callback: Command(callback, name, _is_group, context_settings)


def group(name: Any = None, **options: Any) -> Any:
    return command(name, _is_group=True, **options)


def option(*names: str, **options: Any) -> Any:
    def decorate(target: Any) -> Any:
        callback = target.callback if isinstance(target, Command) else target
        callback.__dict__.setdefault("__click_params__", []).append((names, options))
        return target

    return decorate


argument = option


def pass_context(function: Any) -> Any:
    def with_context(*args: Any, **kwargs: Any) -> Any:
        return function(get_current_context(), *args, **kwargs)

    with_context.__name__ = function.__name__
    with_context.__dict__.update(function.__dict__)
    return with_context


def version_option(*_args: Any, **_kwargs: Any) -> Any:
    return lambda target: target
