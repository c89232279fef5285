"""Rows of data, as pandas and scikit-learn take and give them."""

from math import gcd
from typing import Any

import numpy as np
from _arrays import Array, any_item, items, make
from _trainlint import blame, is_known, is_open_ended, surely

# More would use up the steps that a run may take.
MOST_ROWS = 60_000


def is_whole(cells: Any) -> bool:
    """Whether it is known how many items the list has."""
    return is_known(cells) and not is_open_ended(cells)


def are_known(cells: Any) -> bool:
    return cells is not None and is_whole(cells) and all([is_known(cell) for cell in cells])


def listed(value: Any) -> Any:
    """The items of a list, an array or a column, to be read only; `None` if their number is unknown."""
    if not is_known(value):
        return None
    if isinstance(value, Array):
        if not surely(len(value._shape) > 0) or not surely(value._shape[0] <= MOST_ROWS):
            return None
        if len(value._shape) > 1:
            return list(value)  # type: ignore[call-overload]
        found = items(value)
        return [any_item(value)] * value._shape[0] if found is None else found
    cells = value._cells if hasattr(value, "_cells") else value if type(value) is list else list(value)
    return cells if is_whole(cells) else None


def array_of(cells: Any, dtype: Any, shape: Any = None) -> Any:
    array = make(np.ndarray, "array", (), (blame(len(cells), cells),) if shape is None else shape, dtype)
    array._items = list(cells) if is_whole(cells) else None
    return array


def mixed(count: int) -> list[int]:
    """The numbers below `count`, in an order that stands for a shuffle.

    Tables are often sorted by class, and a part of one must still hold every class, as it would after a real
    shuffle. Steps of `count` over the golden ratio spread any run of consecutive positions evenly over the
    whole.
    """
    step = max(1, round(count * 0.618034))
    while gcd(step, count) > 1:
        step += 1
    return [index * step % count for index in range(count)]
