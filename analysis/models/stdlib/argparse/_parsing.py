"""Deals the words of a command out to the arguments.

Each word is first told to be an option or a value. An option takes as many of the values behind it as it may.
Each run of values that is left goes to as many of the remaining positional arguments as it can satisfy,
each of which takes the most that leaves enough for the others.
"""

from typing import Any

from _trainlint import blame, import_module, is_known, record, surely

from ._actions import (
    ONE_OR_MORE,
    OPTIONAL,
    PARSER,
    REMAINDER,
    SUPPRESS,
    ZERO_OR_MORE,
    ArgumentError,
    ArgumentTypeError,
    note,
    title,
)

_FALSE_WORDS = ("false", "0", "no", "off", "f", "n")
_ANY = 1 << 30
_LIMITS = {
    None: (1, 1),
    OPTIONAL: (0, 1),
    ZERO_OR_MORE: (0, _ANY),
    ONE_OR_MORE: (1, _ANY),
    REMAINDER: (0, _ANY),
    PARSER: (1, _ANY),
}
_EXPECTED = {None: "one argument", ONE_OR_MORE: "at least one argument", 1: "1 argument"}


def _limits(action: Any) -> tuple[int, int]:
    return _LIMITS.get(action.nargs, (action.nargs, action.nargs))


def _convert(action: Any, word: Any) -> Any:
    if action.type is None:
        return word
    if action.type is bool and is_known(word) and word.lower() in _FALSE_WORDS:
        record("bool-flag", flag=title(action), word=word, at=action._place)
    try:
        return blame(action.type(word), word)
    except ArgumentTypeError as error:
        raise ArgumentError(action, str(error))
    except (TypeError, ValueError):
        raise ArgumentError(action, f"invalid {getattr(action.type, '__name__', 'type')} value: {word!r}")


def _check(action: Any, value: Any) -> Any:
    if action.choices is not None and surely(value not in action.choices):
        choices = ", ".join([repr(choice) for choice in action.choices])
        raise ArgumentError(action, f"invalid choice: {value!r} (choose from {choices})")
    return value


def _is_text(value: Any) -> bool:
    return is_known(value) and isinstance(value, str)


def _values(action: Any, words: list[Any]) -> Any:
    if action.nargs in (PARSER, REMAINDER):
        if action.nargs == PARSER:
            _check(action, words[0])
        return [_convert(action, word) for word in words]
    if not words and action.nargs == OPTIONAL:
        value = action.const if action.option_strings else action.default
        return _check(action, _convert(action, value)) if _is_text(value) and value != SUPPRESS else value
    if not words and action.nargs == ZERO_OR_MORE and not action.option_strings:
        return [] if action.default is None else action.default
    values = [_check(action, _convert(action, word)) for word in words]
    return values[0] if action.nargs in (None, OPTIONAL) else values


def _is_number(word: str) -> bool:
    return word[1:].replace(".", "", 1).isdigit()


def nearest(parser: Any, word: str) -> list[Any]:
    """The note on the option that is most like the word, or else on the last one."""
    known = {
        option: action for option, action in parser._option_string_actions.items() if action.dest != SUPPRESS
    }
    found = import_module("_spelling").nearest(word.partition("=")[0], known)
    if found is not None:
        return [note(known[found])]
    return [[action._place, "the options are declared up to here"] for action in list(known.values())[-1:]]


class Parsing:
    def __init__(self, parser: Any, words: list[Any], namespace: Any) -> None:
        self.parser, self.words, self.namespace = parser, words, namespace
        self.positionals = [action for action in parser._actions if not action.option_strings]
        self.seen: list[Any] = []
        self.given: list[Any] = []
        self.extras: list[Any] = []
        # For the index of each option: its action, its full name, and the value that is attached to it.
        self.options: dict[int, tuple[Any, str, Any]] = {}
        for index, word in enumerate(words):
            if surely(word == "--"):
                break
            option = self._option(word)
            if option is not None:
                self.options[index] = option

    def _option(self, word: Any) -> Any:
        known, prefixes = self.parser._option_string_actions, self.parser.prefix_chars
        if not is_known(word) or len(word) < 2 or word[0] not in prefixes:
            return None
        name, equals, attached = word.partition("=")
        value = attached if equals else None
        if name in known:
            return known[name], name, value
        is_long = word[1] in prefixes
        fits = []
        for option, action in known.items():
            if not is_long and option == word[:2]:
                fits.append((action, option, word[2:]))
            elif option.startswith(name) and (self.parser.allow_abbrev or not is_long):
                fits.append((action, option, value))
        if any([fit[0] is not fits[0][0] for fit in fits]):
            matches = ", ".join([fit[1] for fit in fits])
            self.parser._fail(f"ambiguous option: {word} could match {matches}", [note(fits[0][0])])
        if fits:
            return fits[0]
        return None if _is_number(word) or " " in word else (None, word, None)

    def _take(self, action: Any, words: list[Any], option: Any = None) -> None:
        self.seen.append(action)
        values = _values(action, words)
        if words or option:
            self._check_exclusion(action)
        if not surely(_is_text(values) and values == SUPPRESS):
            action(self.parser, self.namespace, values, option)

    def _check_exclusion(self, action: Any) -> None:
        for group in self.parser._mutually_exclusive_groups:
            rivals = [other for other in group._group_actions if other is not action and other in self.given]
            if rivals and action in group._group_actions:
                raise ArgumentError(action, f"not allowed with argument {title(rivals[0])}")
        self.given.append(action)

    def _end_of_values(self, start: int) -> int:
        return min([index for index in self.options if index >= start], default=len(self.words))

    def _take_option(self, index: int) -> int:
        action, option, attached = self.options[index]
        if action is None:
            self.extras.append(self.words[index])
            return index + 1
        least, most = _limits(action)
        if attached is not None and most == 0:
            following = option[0] + attached[:1]
            if len(option) != 2 or following not in self.parser._option_string_actions:
                raise ArgumentError(action, f"ignored explicit argument {attached!r}")
            self._take(action, [], option)
            self.options[index] = (
                self.parser._option_string_actions[following],
                following,
                attached[1:] or None,
            )
            return index
        end = len(self.words) if action.nargs == REMAINDER else self._end_of_values(index + 1)
        words = self.words[index + 1 : end][:most] if attached is None else [attached]
        if "--" in words and action.nargs != REMAINDER:
            words = words[: words.index("--")]
        if len(words) < least:
            expected = _EXPECTED.get(action.nargs, f"{action.nargs} arguments")
            raise ArgumentError(action, blame(f"expected {expected}", self.words[index]))
        self._take(action, words, blame(option, self.words[index]))
        return index + 1 + (len(words) if attached is None else 0)

    def _take_positionals(self, start: int) -> int:
        end = self._end_of_values(start)
        values = [index for index in range(start, end) if not surely(self.words[index] == "--")]
        least = [_limits(action)[0] for action in self.positionals]
        while sum(least) > len(values):
            least.pop()
        for number in range(len(least)):
            action = self.positionals[0]
            if action.nargs in (PARSER, REMAINDER):
                self._take(self.positionals.pop(0), self.words[values[0] if values else end :])
                return len(self.words)
            if action.nargs == ZERO_OR_MORE and not values and end < len(self.words):
                # Since Python 3.12, it waits for values behind the options.
                break
            count = min(_limits(action)[1], len(values) - sum(least[number + 1 :]))
            self._take(self.positionals.pop(0), [self.words[index] for index in values[:count]])
            values = values[count:]
        self.extras += [self.words[index] for index in values]
        return end

    def _check_required(self) -> None:
        missing = [action for action in self.parser._actions if action.required and action not in self.seen]
        if missing:
            names = ", ".join([title(action) for action in missing])
            self.parser._fail(f"the following arguments are required: {names}", [note(missing[0])])
        for group in self.parser._mutually_exclusive_groups:
            members = group._group_actions
            if group.required and not any([action in self.given for action in members]):
                names = " ".join([title(action) for action in members])
                self.parser._fail(f"one of the arguments {names} is required", [note(members[0])])

    def run(self) -> list[Any]:
        """Fills the namespace, and returns the words that nothing took."""
        index = 0
        while index < len(self.words):
            index = self._take_option(index) if index in self.options else self._take_positionals(index)
        self._take_positionals(index)
        self._check_required()
        for action in self.parser._actions:
            if action.type is None or not _is_text(action.default) or action in self.seen:
                continue
            if surely(getattr(self.namespace, action.dest, None) == action.default):
                setattr(self.namespace, action.dest, _convert(action, action.default))
        return self.extras
