"""Operations that move items without changing them. Their callers have checked the arguments."""

from typing import Any

from _arrays import LOST, UNTOLD, Array, any_size, count, has_items, items, share
from _arrays.contents import cast_items, is_worth_keeping, known_items, pick
from _arrays.scalars import cast
from _arrays.shapes import (
    all_known,
    is_fixed,
    replaced,
    sliced,
    stretched_strides,
    strides_of,
    unknown_sizes,
    walk,
)
from _trainlint import here, in_doubt, is_known, is_opaque, shallow_copy, steps, surely, unknown


def reshape(array: Any, shape: Any) -> Any:
    view = array._derive("reshape", (array,), shape)
    return share(view, array, None if has_items(array) and is_fixed(shape) else UNTOLD)


def is_in_order(array: Any) -> bool:
    """Whether its items, if it has any, lie one after another in its base."""
    positions = array._positions
    if not surely(isinstance(positions, list)) or not positions:
        return True
    return positions == list(range(positions[0], positions[0] + len(positions)))


def reshape_or_copy(array: Any, shape: Any) -> Any:
    if is_in_order(array) or not is_fixed(shape):
        return reshape(array, shape)
    result = array._derive("reshape", (array,), shape)
    result._items = items(array)
    return result


def become(array: Any, view: Any) -> None:
    """Gives an array the shape and the order of a view of it. Nothing is written to its memory."""
    former = shallow_copy(array)
    array._made = (view._made[0], (former,), here())
    array._former, array._time = former, steps()
    array._source = array._values = None
    array._shape = view._shape
    # The arms of a branch are merged attribute by attribute, which two ranks do not survive.
    if in_doubt():
        array._shape, array._items, array._positions = unknown(), LOST, LOST
    elif array._base is None:
        array._items = items(view)
    else:
        array._positions = view._positions


def squeezed(shape: Any, axes: Any) -> Any:
    """The shape without those of the axes whose size is 1. `None` stands for all axes."""
    if not is_known(shape) or not is_known(axes):
        return unknown()
    sizes = []
    for axis, size in enumerate(shape):
        if (axes is not None and axis not in axes) or surely(size != 1):
            sizes.append(size)
        elif not is_known(size):
            return unknown()
    return tuple(sizes)


def at_least(array: Any, rank: int) -> Any:
    """The array with axes added as `atleast_2d` and its kin do."""
    shape = array._shape
    if not is_known(shape) or len(shape) >= rank:
        return array if is_known(shape) else reshape(array, shape)
    padded = (*[1] * (min(rank, 2) - len(shape)), *shape)
    return reshape(array, (*padded, 1) if rank == 3 else padded)


def blurred(array: Any, operation: str, *, keeps_rank: bool = True) -> Any:
    """The result of a move whose arguments are unknown."""
    shape = unknown_sizes(array._shape) if keeps_rank else unknown()
    return share(array._derive(operation, (array,), shape), array, UNTOLD)


def permute(array: Any, axes: Any) -> Any:
    old = array._shape
    shape = tuple([old[axis] for axis in axes])
    positions = UNTOLD
    if has_items(array):
        strides = strides_of(old)
        positions = walk(shape, [strides[axis] for axis in axes])
    return share(array._derive("permute", (array,), shape), array, positions)


def swapped(rank: int, first: int, second: int) -> list[int]:
    axes = list(range(rank))
    axes[first], axes[second] = second, first
    return axes


def moved(rank: int, sources: Any, targets: Any) -> list[int]:
    """The order of the axes once some have gone to new places."""
    axes = [axis for axis in range(rank) if axis not in sources]
    for target, source in sorted(zip(targets, sources)):
        axes.insert(target, source)
    return axes


def expand(array: Any, shape: Any) -> Any:
    positions = UNTOLD
    old = array._shape
    if has_items(array) and is_worth_keeping(shape, count(old)):
        positions = walk(shape, stretched_strides(old, strides_of(old), shape))
    return share(array._derive("expand", (array,), shape), array, positions)


def rearrange(array: Any, operation: str, shape: Any, choose: Any, details: Any = ()) -> Any:
    """A copy whose indices along each axis are `choose(axis, size)` of the array."""
    result = array._derive(operation, (array, *details), shape)
    old = array._shape
    if not has_items(array) or not is_worth_keeping(shape, 4 * count(old)):
        return result
    positions = [0]
    for axis, stride in enumerate(strides_of(old)):
        indices = choose(axis, old[axis])
        positions = [position + index * stride for position in positions for index in indices]
    return pick(result, array, positions)


def flip(array: Any, axes: Any) -> Any:
    def choose(axis: int, size: int) -> Any:
        return range(size)[::-1] if axis in axes else range(size)

    return rearrange(array, "flip", array._shape, choose, (axes[0] if len(axes) == 1 else unknown(int),))


def roll(array: Any, shifts: Any) -> Any:
    """The shifts are a dict by axis."""
    if not is_fixed(list(shifts.values())):
        return array._derive("roll", (array,), array._shape)

    def choose(axis: int, size: int) -> Any:
        return [(index - shifts.get(axis, 0)) % size for index in range(size)]

    return rearrange(array, "roll", array._shape, choose)


def quarter_turns(array: Any, turns: Any, first: int, second: int) -> Any:
    shape = array._shape
    if not is_known(turns):
        if not surely(shape[first] == shape[second]):
            shape = replaced(replaced(shape, first, any_size()), second, any_size())
        return array._derive("permute", (array,), shape)
    turns %= 4
    if turns % 2 == 0:
        return flip(array, [first, second] if turns else [])
    return permute(flip(array, [second if turns == 1 else first]), swapped(len(shape), first, second))


def tile(array: Any, times: Any) -> Any:
    rank = max(len(times), len(array._shape))
    times = (*[1] * (rank - len(times)), *times)
    if rank > len(array._shape):
        array = reshape(array, (*[1] * (rank - len(array._shape)), *array._shape))
    shape = tuple([size * each for size, each in zip(array._shape, times)])
    return rearrange(array, "repeat", shape, lambda axis, size: list(range(size)) * times[axis])


def repeat_each(array: Any, times: Any, along: int) -> Any:
    """Repeats the items along an axis, all equally often or as a list or an array says."""
    old = array._shape
    if surely(isinstance(times, Array)):
        times = known_items(times) or unknown()
    if is_opaque(times) or (not isinstance(times, int) and not all_known(times)):
        return array._derive("index_select", (array,), replaced(old, along, any_size()))
    if not isinstance(times, int) and len(times) == 1:
        times = times[0]
    is_even = isinstance(times, int)
    shape = replaced(old, along, old[along] * times if is_even else sum(times))

    def choose(axis: int, size: int) -> Any:
        if axis != along:
            return range(size)
        return [index for index in range(size) for _ in range(times if is_even else times[index])]

    return rearrange(array, "repeat" if is_even else "index_select", shape, choose)


def join(result: Any, arrays: Any, axis: int) -> Any:
    """Gives the result of a concatenation or a stacking its items, and returns it."""
    for array in arrays:
        if not has_items(array):
            return result
    if not is_fixed(result._shape) or not is_known(result._dtype):
        return result
    rows = count(result._shape[:axis])
    parts = [cast_items(array, result._dtype) for array in arrays]
    flat: list[Any] = []
    for index in range(rows):
        for part in parts:
            step = len(part) // rows
            flat.extend(part[index * step : (index + 1) * step])
    result._items = flat
    return result


def common_shape(shapes: Any) -> Any:
    """What is known of several shapes of one rank that must be the same."""
    sizes = list(shapes[0])
    for shape in shapes[1:]:
        for axis, size in enumerate(shape):
            if not is_known(sizes[axis]):
                sizes[axis] = size
    return tuple(sizes)


def narrow(array: Any, axis: int, start: Any, length: Any, *, drops_axis: bool = False) -> Any:
    """A view of some neighbours along an axis, or of one without the axis."""
    old = array._shape
    kept = replaced(old, axis, length)
    positions = UNTOLD
    if has_items(array) and is_known(start) and is_known(length):
        strides = strides_of(old)
        positions = walk(kept, strides, start * strides[axis])
    view = array._derive("getitem", (array,), replaced(old, axis) if drops_axis else kept)
    return share(view, array, positions)


def row(array: Any, index: Any) -> Any:
    """One item of the first axis, as iterating gives it."""
    if not is_known(array._shape):
        return part_of(array, unknown())
    return narrow(array, 0, index, 1, drops_axis=True)


def part_of(array: Any, shape: Any) -> Any:
    """A view of some of the items."""
    return share(array._derive("getitem", (array,), shape), array, UNTOLD)


def grid(vectors: Any, swaps_first_two: Any) -> list[Any]:
    """For each vector, the coordinates along it of every point of the grid that they span."""
    places = list(range(len(vectors)))
    if swaps_first_two and len(vectors) > 1:
        places[:2] = [1, 0]
    shape = tuple([vectors[place]._shape[0] for place in places])
    return [
        expand(reshape(vector, replaced((1,) * len(shape), place, shape[place])), shape)
        for vector, place in zip(vectors, places)
    ]


def split(array: Any, axis: int, sizes: Any) -> list[Any]:
    parts = []
    start = 0
    for size in sizes:
        parts.append(narrow(array, axis, start, size))
        start += size
    return parts


def section_sizes(total: Any, sections: Any) -> list[Any]:
    """The sizes of so many nearly equal parts, or of the parts between a list of indices."""
    if isinstance(sections, int):
        return [total // sections + int(index < total % sections) for index in range(sections)]
    if not is_known(total) or not is_fixed(sections):
        return [any_size() for _ in range(len(sections) + 1)]
    return [sliced(total, start, stop)[1] for start, stop in zip([0, *sections], [*sections, total])]


def triangle(array: Any, name: str, offset: Any) -> Any:
    """The array with zeros below a diagonal for `triu`, or above it for `tril`."""
    result = array._derive(name, (array,), array._shape)
    if has_items(array) and is_known(offset) and len(array._shape) > 1:
        height, width = array._shape[-2:]
        sign = 1 if name == "triu" else -1
        zero = cast(0, array._dtype)
        result._items = [
            item if sign * (position % width - position // width % height - offset) >= 0 else zero
            for position, item in enumerate(items(array))
        ]
    return result


def diagonal_length(height: Any, width: Any, offset: Any) -> Any:
    if not is_fixed((height, width, offset)):
        return any_size()
    return max(min(height - max(-offset, 0), width - max(offset, 0)), 0)


def diagonal(array: Any, offset: Any) -> Any:
    """The diagonal of a matrix, or the matrix with a vector on its diagonal."""
    shape = array._shape
    if not is_fixed(shape) or not is_known(offset):
        return array._derive("diag", (array,), unknown_sizes((0,) * (3 - len(shape))))
    top, left = max(-offset, 0), max(offset, 0)
    if len(shape) == 2:
        length = diagonal_length(shape[0], shape[1], offset)
        result = array._derive("diag", (array,), (length,))
        return (
            pick(result, array, walk([length], [shape[1] + 1], top * shape[1] + left))
            if has_items(array)
            else result
        )
    side = shape[0] + abs(offset)
    result = array._derive("diag", (array,), (side, side))
    if has_items(array) and is_worth_keeping(result._shape):
        flat = [cast(0, array._dtype)] * (side * side)
        for index, item in enumerate(items(array)):
            flat[(top + index) * side + left + index] = item
        result._items = flat
    return result
