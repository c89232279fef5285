"""einops: the shapes that its patterns give."""

from typing import Any

from _arrays import Array, any_size, count, failure
from _trainlint import escape, is_known, is_opaque, surely, unknown


class EinopsError(RuntimeError):
    pass


def _groups(side: str) -> list[list[str]]:
    """The axes of one side of a pattern, each as the names that make it up. A bare ellipsis is `["..."]`."""
    groups: list[list[str]] = []
    is_open = False
    for word in side.replace("(", " ( ").replace(")", " ) ").split():
        if word in "()":
            is_open = word == "("
            groups += [[]] if is_open else []
        elif is_open:
            groups[-1].append("(...)" if word == "..." else word)
        else:
            groups.append([word])
    return groups


def _read_sizes(groups: Any, shape: Any, sizes: Any) -> Any:
    """Adds the size of each name to those that are given. Returns what is wrong, if anything."""
    rest = len(shape) - len(groups) + 1
    if ["..."] in groups:
        if rest < 0:
            return f"Wrong shape: expected >={len(groups) - 1} dims. Received {len(shape)}-dim tensor."
        at = groups.index(["..."])
        sizes["..."], sizes["(...)"] = shape[at : at + rest], count(shape[at : at + rest])
        groups, shape = groups[:at] + groups[at + 1 :], (*shape[:at], *shape[at + rest :])
    elif rest != 1:
        return f"Wrong shape: expected {len(groups)} dims. Received {len(shape)}-dim tensor."
    for group, length in zip(groups, shape):
        unsized = [name for name in group if name not in sizes and not name.isdigit()]
        product = count([_size(name, sizes) for name in group if name not in unsized])
        if not unsized and surely(length != product):
            return f"Shape mismatch, {length} != {product}"
        if unsized and surely(length % product != 0):
            return f"Shape mismatch, can't divide axis of length {length} in chunks of {product}"
        if len(unsized) == 1:
            sizes[unsized[0]] = length // product
    return None


def _size(name: str, sizes: Any) -> Any:
    return int(name) if name.isdigit() else sizes.get(name, any_size())


def _apply(tensor: Any, pattern: Any, kind: str, operation: Any, given: Any) -> Any:
    if is_opaque(tensor) or not isinstance(tensor, Array) or not is_known(pattern):
        return escape(tensor)
    left, _, right = pattern.partition("->")
    sizes = dict(given)
    fault = _read_sizes(_groups(left), tensor._shape, sizes) if is_known(tensor._shape) else None
    if fault is not None:
        text = f' Error while processing {kind}-reduction pattern "{pattern}".\n'
        text += f" Input tensor shape: {tensor.shape}. Additional info: {given}.\n {fault}"
        raise failure(EinopsError(text), "shape-mismatch", tensor)
    shape: list[Any] = []
    for group in _groups(right):
        if group != ["..."]:
            shape.append(count([_size(name, sizes) for name in group]))
        elif "..." in sizes:
            shape.extend(sizes["..."])
        else:
            return tensor._derive(operation, (tensor,), unknown())
    return tensor._derive(operation, (tensor,), tuple(shape))


def rearrange(tensor: Any, pattern: Any, **axes_lengths: Any) -> Any:
    return _apply(tensor, pattern, "rearrange", "reshape", axes_lengths)


def repeat(tensor: Any, pattern: Any, **axes_lengths: Any) -> Any:
    return _apply(tensor, pattern, "repeat", "repeat", axes_lengths)


def reduce(tensor: Any, pattern: Any, reduction: Any, **axes_lengths: Any) -> Any:
    return _apply(tensor, pattern, reduction, "reduce", axes_lengths)
