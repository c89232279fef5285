"""Working out the items of a result from those of its operands, and reading them back as Python values."""

from typing import Any

from _arrays import SMALL, Array, any_item, count, has_items, items
from _arrays.scalars import COMPARISONS, FUNCTIONS, cast
from _arrays.shapes import is_fixed, nested, stretch
from _trainlint import is_known, is_opaque, math, open_ended, surely, unknown

# The most items that `tolist` spells out as unknown.
_LISTED = 2048
# The most items that a constant vector keeps.
LONG = 100_000
# Longer results share an allowance of items, so that a loop over a large table cannot use up the run's steps.
_SHORT = 1024
_allowance = 250_000


def is_worth_keeping(shape: Any, largest: int = 0) -> bool:
    """Whether to work out the items of a result, if its largest operand has that many."""
    global _allowance
    if not is_fixed(shape):
        return False
    total = count(shape)
    if total <= SMALL or total > largest:
        return total <= SMALL
    if total > _SHORT:
        _allowance -= total
    return total <= _SHORT or surely(_allowance >= 0)


def compute(result: Any, operation: str, operands: Any) -> Any:
    """Gives the result of an operation item by item its items, if all operands have theirs. Returns it."""
    largest = 0
    for operand in operands:
        if is_opaque(operand):
            return result
        if isinstance(operand, Array):
            if not has_items(operand):
                return result
            largest = max(largest, count(operand._shape))
    shape, dtype = result._shape, result._dtype
    if operation not in FUNCTIONS or not is_known(dtype) or not is_worth_keeping(shape, largest):
        return result
    total = count(shape)
    columns = []
    for operand in operands:
        if isinstance(operand, Array):
            columns.append(stretch(items(operand), operand._shape, shape))
        else:
            columns.append([as_compared(operand, operation, operands[0])] * total)
    function = FUNCTIONS[operation]
    if operation in COMPARISONS:
        result._items = [function(first, second) for first, second in zip(*columns)]
    else:
        result._items = [cast(function(*row), dtype) for row in zip(*columns)]
    return result


def as_compared(number: Any, operation: str, other: Any) -> Any:
    """A plain operand. For a comparison it is rounded as the array's items are, so that 0.1 equals 0.1."""
    if operation in COMPARISONS and isinstance(other, Array) and surely(other._dtype == "float32"):
        return cast(number, "float32") if surely(isinstance(number, float)) else number
    return number


def fill(array: Any, value: Any, limit: int = SMALL) -> Any:
    """Gives a constant array its items, if it has no more than the limit. Returns it."""
    if is_fixed(array._shape) and count(array._shape) <= limit:
        array._items = [cast(value, array._dtype)] * count(array._shape)
    return array


def progression(array: Any, start: Any, stop: Any, step: Any, limit: int = SMALL) -> Any:
    """Gives a vector the length, and within the limit the items, of `arange`. Returns it."""
    if not is_fixed((start, stop, step)):
        if surely(start == 0) and surely(step == 1) and surely(isinstance(stop, int)) and surely(stop >= 0):
            array._shape = (stop,)
        return array
    length = max(math("ceil", (stop - start) / step), 0)
    array._shape = (length,)
    if length > limit:
        return array
    if surely(array._dtype == "int64") and isinstance(start + stop + step, int):
        array._items = list(range(start, stop, step))
    else:
        array._items = [cast(start + index * step, array._dtype) for index in range(length)]
    return array


def spaced(array: Any, start: Any, stop: Any, has_end: Any) -> Any:
    """Gives a small vector the items of `linspace`, and returns it."""
    if is_worth_keeping(array._shape):
        length = array._shape[0]
        gaps = max(length - int(has_end), 1)
        array._items = [cast(start + (stop - start) * index / gaps, array._dtype) for index in range(length)]
    return array


def identity(array: Any) -> Any:
    """Gives a small matrix ones on its diagonal and zeros elsewhere, and returns it."""
    if is_worth_keeping(array._shape):
        height, width = array._shape
        array._items = [
            cast(int(row == column), array._dtype) for row in range(height) for column in range(width)
        ]
    return array


def cast_items(array: Any, dtype: Any) -> Any:
    found = items(array)
    if found is None or surely(dtype == array._dtype):
        return found
    return [cast(item, dtype) for item in found] if is_known(dtype) else None


def pick(result: Any, source: Any, positions: Any) -> Any:
    """Gives the result the items at these positions of the source, and returns it."""
    found = items(source)
    result._items = [found[position] for position in positions]
    return result


def known_items(array: Any) -> Any:
    """The items if every one is known, else `None`."""
    found = items(array)
    return found if found is not None and is_fixed(found) else None


def only_item(array: Any) -> Any:
    """The item of an array that has one."""
    found = items(array)
    if found:
        item = found[0]
        return any_item(array) if not is_known(item) and surely(array._is_learned) else item
    # One pixel is not worth reading the file.
    if surely(array._is_learned) or array._made is None or surely(array._made[0] == "getitem"):
        return any_item(array)
    from _arrays import values

    return values.some_item(array)


def to_list(array: Any) -> Any:
    found = items(array)
    shape = array._shape
    if found is not None:
        return nested(found, shape)
    if not is_known(shape):
        return unknown(outcome=surely(array._is_learned))
    if not shape:
        return only_item(array)
    return _unknown_rows(array, shape, _LISTED)


def any_items(array: Any, length: int) -> list[Any]:
    """Each is an unknown of its own, since one unknown equals itself."""
    return [any_item(array) for _ in range(length)]


def _unknown_rows(array: Any, shape: Any, room: int) -> Any:
    if not shape:
        return any_item(array)
    length = shape[0]
    if not is_known(length) or length > room:
        return open_ended([_unknown_rows(array, shape[1:], 4)])
    return [_unknown_rows(array, shape[1:], room // max(length, 1)) for _ in range(length)]
