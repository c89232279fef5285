"""Which values an array can hold, worked out on demand by following `_made` back.

A few values are kept as a table with a row for each value of the array that they stem from, its root. An
operation item by item maps the rows. Two tables with the same root describe the same pixels row by row, so
they can be combined exactly: that is how `mask[mask == 255] = 1` is followed. Whatever moves pixels starts a
new root. Many values are kept as a range, which only operations that keep or reverse the order can follow.
"""

from typing import Any

from _arrays import WRITES_KEPT, Array, any_item, as_of
from _arrays.contents import as_compared, known_items
from _arrays.scalars import COMPARISONS, FUNCTIONS, INTEGER_RANGES, cast
from _arrays.shapes import is_fixed
from _trainlint import is_known, is_opaque, shallow_copy, steps, surely

_DEPTH = 120
_MEMBERS = 1024
# A slice that is shorter than this is more likely to choose channels or columns than to crop.
_SHORTEST_CROP = 16
_NUMBERS = {"bool", "float16", "bfloat16", "float32", "float64", *INTEGER_RANGES}


class Values:
    # The values in order, or `None` for a range.
    members: Any = None
    low: Any
    high: Any
    # Whether the members, or both ends of the range, do occur: in some sample, for some draw.
    occur = True
    # Whether nothing else occurs.
    is_whole = True
    # Whether they occur in this very array, not only in one like it.
    is_exact = False
    # Whether every channel holds the same, as in a grey image that is read as a coloured one.
    is_grey = False
    _rows: Any = None
    _files: Any = ()
    _root: Any = None

    def files(self, test: Any = None) -> list[str]:
        """The files that hold a member that passes the test. Of a range, all files."""
        found: dict[str, None] = {}
        for index, paths in enumerate(self._files):
            if test is None or self._rows is None or surely(test(self._rows[index])):
                for path in paths:
                    found[path] = None
        return list(found)


def among(members: Any, path: Any = None, *, occur: bool = True, is_grey: bool = False) -> Any:
    """Just these values, as the file at that path holds them."""
    found = _table(Values(), list(members))
    if found is not None:
        found._files = [() if path is None else (path,)] * len(found._rows)
        found._root = object()
        found.occur = found.is_exact = occur
        found.is_grey = is_grey
    return found


def between(low: Any, high: Any, path: Any = None, *, occur: bool = False) -> Any:
    found = _range(Values(), low, high)
    if found is not None:
        found._files = [() if path is None else (path,)]
        found.occur = occur
    return found


def of(array: Any) -> Any:
    """The `Values` of an array, or `None` if nothing is known of them."""
    return _at(array, steps(), 0) if surely(isinstance(array, Array)) else None


def mapped(array: Any, function: Any) -> Any:
    """The values after a function of one number, if they are few."""
    found = of(array)
    if found is None or found._rows is None:
        return None
    return _table(found, [function(row) for row in found._rows])


def pooled(arrays: Any) -> Any:
    """The values of a batch that stands for all of these arrays."""
    return _loosened(_union([of(array) for array in arrays]), is_exact=False)


def some_item(array: Any) -> Any:
    """An item of an array, which is known if all are the same."""
    found = of(array)
    if found is None or not found.is_whole or not found.is_exact or found.low != found.high:
        return any_item(array)
    return found.low


def first_beyond(array: Any, low: Any, high: Any) -> Any:
    """A value outside these bounds that does occur, with the files that hold one, or `None`."""
    found = of(array)
    if found is None or not found.occur:
        return None
    for value in found.members or (found.low, found.high):
        if surely(value < low) or surely(value > high):
            return value, found.files(lambda member: member < low or member > high)
    return None


def _table(like: Any, rows: Any) -> Any:
    if not rows or not is_fixed(rows) or any([row != row for row in rows]):
        return None
    found = shallow_copy(like)
    found._rows = rows
    found.members = sorted(set(rows))
    found.low, found.high = found.members[0], found.members[-1]
    return found


def _range(like: Any, one: Any, other: Any) -> Any:
    if not is_known(one) or not is_known(other) or one != one or other != other:
        return None
    found = shallow_copy(like)
    found._rows = found.members = found._root = None
    found.low, found.high = min(one, other), max(one, other)
    found.is_exact = False
    return found


def _loosened(found: Any, *, occur: bool = True, is_whole: bool = True, is_exact: bool = True) -> Any:
    """The values after their pixels have moved, with no more certainty than is given."""
    if found is None:
        return None
    found = shallow_copy(found)
    found._root = object()
    found.occur = found.occur and occur
    found.is_whole = found.is_whole and is_whole
    found.is_exact = found.is_exact and is_exact and found.occur and found.is_whole
    return found if found.occur or found.is_whole else None


def _is_constant(found: Any) -> bool:
    return found.is_whole and found.low == found.high


def _union(parts: Any) -> Any:
    """What occurs outranks what only may, so parts of the second kind are dropped unless they add nothing."""
    present = [part for part in parts if part is not None]
    kept = [part for part in present if part.occur] or present
    if not kept:
        return None
    found = shallow_copy(kept[0])
    if any([part._rows is None for part in kept]):
        found._files = [paths for part in kept for paths in part._files]
        found = _range(found, min([part.low for part in kept]), max([part.high for part in kept]))
    else:
        holders: dict[Any, list[str]] = {}
        for part in kept:
            for row, paths in zip(part._rows, part._files):
                holders.setdefault(row, []).extend(paths)
        found._files = list(holders.values())
        found = _table(found, list(holders))
    found.is_whole = len(present) == len(parts) and all([_covers(found, part) for part in present])
    found.is_exact = found.is_whole and all([part.is_exact for part in parts])
    found.is_grey = all([part.is_grey for part in kept]) and len(kept) == 1
    return found


def _covers(found: Any, part: Any) -> bool:
    if not part.is_whole or part.occur:
        return part.is_whole
    if found.members is None:
        return found.low <= part.low and part.high <= found.high
    return part.members is not None and set(part.members) <= set(found.members)


def _at(array: Any, time: Any, depth: int) -> Any:
    """The values that an array had at that time."""
    owner = array if array._base is None else array._base
    writes = owner._writes
    array = as_of(array, time)
    if depth > _DEPTH or not surely(array._time <= time) or not is_known(writes):
        return None
    if len(writes) >= WRITES_KEPT and not surely(writes[0] <= array._time):
        return None
    for write in writes:
        if not surely(write <= array._time) and not surely(write > time):
            return None
    if not surely(isinstance(array._values, tuple)):
        array._values = (_work_out(array, depth + 1),)
    return array._values[0]


def _work_out(array: Any, depth: int) -> Any:
    source, made = array._source, array._made
    if not is_known(source) or not is_known(made):
        return None
    if source is not None:
        found = source()
        return found if surely(isinstance(found, Values)) else None
    if not surely(array._dtype in _NUMBERS):
        return None
    listed = known_items(array) if array._base is None or not array._base._writes else None
    if listed is not None:
        members = set(listed)
        return among(members) if len(members) <= _MEMBERS else between(min(members), max(members), occur=True)
    if made is None or not is_known(made[0]) or not is_known(made[1]):
        return None
    operation = made[0]
    rule = _RULES.get(operation, _item_by_item if operation in FUNCTIONS else None)
    if rule is None:
        return None

    def read(operand: Any) -> Any:
        if is_opaque(operand):
            return None
        if isinstance(operand, Array):
            # The former self of an array that was changed in place is read just before that change.
            return _at(operand, array._time - 1, depth)
        return among([operand]) if isinstance(operand, (int, float)) else None

    return rule(array, made[1], read)


def _item_by_item(array: Any, operands: Any, read: Any, operation: Any = None) -> Any:
    operation = operation or array._made[0]
    parts = [
        None if operand is None else read(as_compared(operand, operation, operands[0]))
        for operand in operands
    ]
    if any([part is None and operand is not None for part, operand in zip(parts, operands)]):
        return _bounded(array, operation, parts)
    varying = [part for part in parts if part is not None and not _is_constant(part)]
    lead: Any = varying[0] if varying else parts[0]
    function = FUNCTIONS[operation]

    def apply(index: int, own: Any) -> Any:
        row = [_entry(part, lead, index, own) for part in parts]
        return cast(function(*row), array._dtype)

    if lead._rows is not None and all([part._root is lead._root for part in varying]):
        return _table(lead, [apply(index, row) for index, row in enumerate(lead._rows)])
    if len(varying) == 1 and _keeps_order(array, operation, lead, parts):
        one, other = apply(0, lead.low), apply(0, lead.high)
        if operation not in COMPARISONS:
            return _range(lead, one, other)
        return _loosened(among({one, other}, occur=lead.occur), is_whole=lead.is_whole, is_exact=False)
    return _bounded(array, operation, parts)


def _entry(part: Any, lead: Any, index: int, own: Any) -> Any:
    if part is None or part is lead:
        return None if part is None else own
    return part.low if _is_constant(part) else part._rows[index]


def _keeps_order(array: Any, operation: str, lead: Any, parts: Any) -> bool:
    """Whether the ends of a range are mapped to the ends of the result, with no wrapping round."""
    if operation in ("lt", "le", "gt", "ge"):
        return True
    is_first = lead is parts[0]
    if operation not in _MONOTONE or (operation in ("div", "floor_divide", "clamp") and not is_first):
        return False
    if array._dtype not in INTEGER_RANGES:
        return array._dtype != "bool"
    low, high = INTEGER_RANGES[array._dtype]
    for end in (lead.low, lead.high):
        value = FUNCTIONS[operation](*[_entry(part, lead, 0, end) for part in parts])
        if not surely(low - 1 < value < high + 1):
            return False
    return True


def _bounded(array: Any, operation: str, parts: Any) -> Any:
    """What an operation can give at most, whatever goes in."""
    if array._dtype == "bool":
        return among([False, True], occur=False)
    if operation in ("where", "masked_fill"):
        choices = [parts[1], parts[2]] if operation == "where" else [parts[0], parts[2]]
        return _union([_loosened(part, occur=False) for part in choices])
    if operation == "clamp" and all([part is not None and _is_constant(part) for part in parts[1:]]):
        return between(parts[1].low, parts[2].low)
    return _LIMITS.get(operation)


def _same(array: Any, operands: Any, read: Any) -> Any:
    found = read(operands[0])
    if surely(operands[0]._dtype == array._dtype):
        return found
    return _item_by_item(array, operands[:1], read, "to")


def _moved(array: Any, operands: Any, read: Any) -> Any:
    return _loosened(_same(array, operands, read))


def _cropped(array: Any, operands: Any, read: Any) -> Any:
    return _loosened(_same(array, operands, read), is_exact=False)


def _drawn(array: Any, operands: Any, read: Any) -> Any:
    return _cropped(array, operands, read) if surely(operands[2]) else None


def _resized(array: Any, operands: Any, read: Any) -> Any:
    found = _cropped(array, operands, read)
    interpolation = operands[1]
    if found is None or surely(interpolation == "nearest") or _is_constant(found):
        return found
    if not is_known(interpolation):
        return None
    blended = _range(found, found.low, found.high)
    # Kernels with negative lobes overshoot.
    return _loosened(blended, is_whole=interpolation in ("bilinear", "linear", "trilinear", "area"))


def _warped(array: Any, operands: Any, read: Any) -> Any:
    return _loosened(_resized(array, operands, read), is_whole=False)


def _padded(array: Any, operands: Any, read: Any) -> Any:
    found = read(operands[0])
    filling = read(operands[1]) if len(operands) > 1 else None
    if filling is not None:
        filling = _loosened(_table(filling, [cast(filling.low, array._dtype)]), occur=False)
    return _loosened(_union([found, filling])) if found is not None and found.occur else None


def _joined(array: Any, operands: Any, read: Any) -> Any:
    return _loosened(_union([read(operand) for operand in operands if isinstance(operand, Array)]))


def _merged(array: Any, operands: Any, read: Any) -> Any:
    first, second = read(operands[0]), read(operands[1])
    if first is None or second is None:
        return None
    is_alike = (first.members, first.low, first.high, first.occur) == (
        second.members,
        second.low,
        second.high,
        second.occur,
    )
    return _loosened(_union([_loosened(part, occur=is_alike) for part in (first, second)]), is_exact=False)


def _selected(array: Any, operands: Any, read: Any) -> Any:
    """A part of an array. If an array chose it, that is the second operand."""
    source = operands[0]
    found = read(source)
    if len(operands) == 1 or found is None and len(operands) > 2:
        return _sliced(source._shape, array._shape, found)
    chooser = read(operands[1]) if len(operands) == 2 else None
    table = known_items(source)
    if chooser is None or chooser._rows is None:
        return _loosened(found, occur=False)
    if surely(operands[1]._dtype == "bool"):
        return _filtered(found, chooser)
    if (
        table is not None
        and len(source._shape) == 1
        and -len(table) <= chooser.low <= chooser.high < len(table)
    ):
        return _table(chooser, [table[int(row)] for row in chooser._rows])
    return _loosened(found, occur=False)


def _filtered(found: Any, mask: Any) -> Any:
    if found is None or found._root is not mask._root:
        return _loosened(found, occur=False)
    kept = [index for index, is_kept in enumerate(mask._rows) if is_kept]
    chosen = _table(found, [found._rows[index] for index in kept])
    if chosen is not None:
        chosen._files = [found._files[index] for index in kept]
    return _loosened(chosen)


def _sliced(before: Any, after: Any, found: Any) -> Any:
    """Values still occur after a crop, for some draw, but not after a choice of channels that may differ."""
    if found is None or _is_constant(found):
        return found
    if not is_fixed(before) or not is_fixed(after):
        return _loosened(found, occur=False)
    old = [size for size in before if size != 1]
    new = [size for size in after if size != 1]
    if old == new or (found.is_grey and new == [size for size in old if size != 3]):
        return _loosened(found)
    is_crop = len(old) == len(new) and all([a == b or b >= _SHORTEST_CROP for a, b in zip(old, new)])
    return _loosened(found, occur=is_crop, is_exact=False)


def _assigned(array: Any, operands: Any, read: Any) -> Any:
    """After `array[index] = value`. Masks and whole arrays have operations of their own."""
    written = _loosened(read(operands[1]), occur=False)
    if written is not None and written._rows is not None:
        written = _table(written, [cast(row, array._dtype) for row in written._rows])
    return _loosened(_union([_loosened(read(operands[0]), occur=False), written]))


def _filled(array: Any, operands: Any, read: Any) -> Any:
    """The last operand is the value, which is broadcast."""
    return _loosened(_item_by_item(array, operands[-1:], read, "to"))


def _extreme(array: Any, operands: Any, read: Any) -> Any:
    found = read(operands[0])
    if found is None or not found.is_exact or not surely(array._shape == ()):
        return _loosened(found, occur=False)
    is_greatest = array._made[0] in ("max", "any")
    return among([cast(found.high if is_greatest else found.low, array._dtype)])


def _truth(array: Any, operands: Any, read: Any) -> Any:
    if surely(operands[0]._dtype == "bool"):
        return _extreme(array, operands, read)
    return among([False, True], occur=False)


def _fraction(array: Any, operands: Any, read: Any) -> Any:
    return between(0.0, 1.0)


def _indicator(array: Any, operands: Any, read: Any) -> Any:
    return among([cast(0, array._dtype), cast(1, array._dtype)], occur=False)


_MONOTONE = set(
    "add sub mul div floor_divide neg relu clamp maximum minimum floor ceil trunc round to".split()
)
_LIMITS = {"sigmoid": between(0.0, 1.0), "tanh": between(-1.0, 1.0)}
_RULES = {
    **dict.fromkeys(["convert", "to", "clone", "detach", "contiguous", "bgr"], _same),
    **dict.fromkeys(["reshape", "permute", "flip", "roll", "expand", "repeat", "sort", "unique"], _moved),
    **dict.fromkeys(["rotate", "warp"], _warped),
    **dict.fromkeys(["cat", "stack"], _joined),
    **dict.fromkeys(["full", "fill", "copy"], _filled),
    **dict.fromkeys(["max", "min"], _extreme),
    **dict.fromkeys(["any", "all"], _truth),
    "crop": _cropped,
    "random": _drawn,
    "resize": _resized,
    "pad": _padded,
    "merge": _merged,
    "getitem": _selected,
    "setitem": _assigned,
    "softmax": _fraction,
    "one_hot": _indicator,
}
