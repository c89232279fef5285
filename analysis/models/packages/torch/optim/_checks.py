"""The operations that torch applies to options, which fail on purpose for what is not a number.

YAML reads `1e-3` as a text, and a flag without `type` is one too.
"""

from typing import Any

from _trainlint import blame, surely


def _is_no_number(value: Any) -> bool:
    return surely(value is None) or surely(isinstance(value, (str, list, tuple, dict)))


def _check_comparable(sign: str, left: Any, right: Any) -> None:
    if _is_no_number(left) or _is_no_number(right):
        kinds = f"'{type(left).__name__}' and '{type(right).__name__}'"
        raise TypeError(blame(f"'{sign}' not supported between instances of {kinds}", left, right))


def at_most(left: Any, right: Any) -> Any:
    _check_comparable("<=", left, right)
    return left <= right


def less(left: Any, right: Any) -> Any:
    _check_comparable("<", left, right)
    return left < right


def item_of(pair: Any, index: int) -> Any:
    if surely(isinstance(pair, (int, float))):
        raise TypeError(blame(f"'{type(pair).__name__}' object is not subscriptable", pair))
    return pair[index]


def check_operands(sign: str, left: Any, right: Any) -> None:
    if _is_no_number(left) or _is_no_number(right):
        kinds = f"'{type(left).__name__}' and '{type(right).__name__}'"
        raise TypeError(blame(f"unsupported operand type(s) for {sign}: {kinds}", left, right))


def check_iterable(value: Any) -> None:
    is_sequence = hasattr(value, "__iter__") | hasattr(value, "__getitem__") | hasattr(value, "__next__")
    if surely(callable(value)) and surely(not is_sequence) or surely(isinstance(value, (int, float))):
        raise TypeError(blame(f"'{type(value).__name__}' object is not iterable", value))


def entry_of(entries: Any, key: str) -> Any:
    if surely(isinstance(entries, dict)) and surely(key not in entries):
        raise blame(KeyError(key), entries)
    return entries[key]
