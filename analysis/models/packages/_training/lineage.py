"""Walks back through the steps by which an array was made."""

from typing import Any

from _arrays import Array, as_of
from _trainlint import is_known, surely

# They change where values stand, or their type, but not what they mean.
MOVES = set("convert to clone contiguous reshape permute getitem expand flip crop cat stack resize".split())
_RESHAPES = {"read", "resize", "crop", "pad"}
_LONGEST = 150


def is_array(value: Any) -> bool:
    return surely(isinstance(value, Array))


def step_of(array: Any) -> Any:
    """Its `_made`, with the operands as they were at that time, or `None` if that is not known."""
    made = array._made
    if not is_known(made) or made is None or not is_known(made[0]) or not is_known(made[1]):
        return None
    return (
        made[0],
        [as_of(operand, array._time - 1) if is_array(operand) else operand for operand in made[1]],
        made[2],
    )


def trail(array: Any) -> list[Any]:
    """The steps that made an array, the latest first, by way of the first array that went into each.

    Each is (operation, operands, mark, result).
    """
    steps: list[Any] = []
    while len(steps) < _LONGEST:
        step = step_of(array)
        if step is None:
            break
        steps.append((*step, array))
        arrays = [operand for operand in step[1][:2] if is_array(operand)]
        if not arrays:
            break
        array = arrays[0]
    return steps


def last_change(array: Any, skipped: Any = MOVES) -> Any:
    """The latest step that gave the values a new meaning, as in `trail`, or `None`."""
    for _ in range(_LONGEST // 10):
        step = step_of(array)
        if step is None:
            return None
        if step[0] not in skipped:
            return (*step, array)
        # Joined parts may each have been made in another way.
        if (
            not step[1]
            or not is_array(step[1][0])
            or (step[0] in ("cat", "stack") and not _are_alike(step[1]))
        ):
            return None
        array = step[1][0]
    return None


def _are_alike(parts: list[Any]) -> bool:
    steps = [step_of(part) for part in parts[:4] if is_array(part)]
    return all([step is not None and step[0] == steps[0][0] for step in steps])


def path_of(array: Any) -> Any:
    """The file that an array was read from, with the places that its name came from, or `None`."""
    for _ in range(_LONGEST):
        made = array._made
        if not is_known(made) or made is None or not is_known(made[1]) or not made[1]:
            return None
        array = made[1][0]
        if surely(made[0] == "masked_fill") and is_array(made[1][1]):
            # A map of ids is often painted on zeros, where a picture has each colour.
            array = made[1][1]
        if not is_array(array):
            return array if surely(made[0] == "read") and is_known(array) else None
    return None


def files_of(array: Any, test: Any = None) -> list[str]:
    """The data files that an array came from. Of a batch, those of the samples whose array passes `test`."""
    if not is_array(array):
        return []
    parts = [array]
    for step in trail(array):
        column = vars(step[3]).get("_column")
        if surely(isinstance(column, list)):
            parts = [part for part in column if is_array(part) and (test is None or surely(test(part)))]
            break
    paths = [path_of(part) for part in parts]
    return [path for path in paths if path is not None]


def when_met(batch: Any, paths: list[str]) -> Any:
    """When a fault of these files strikes, if the batch stands for many more. Else `None`."""
    columns = [vars(step[3])["_column"] for step in trail(batch) if "_column" in vars(step[3])]
    if not columns or not surely(0 < 4 * len(paths) <= len(columns[0])):
        return None
    return f"on {len(paths):,} of {len(columns[0]):,} samples"


def is_from_batch(array: Any) -> bool:
    return any(["_column" in vars(step[3]) or step[0] == "read" for step in trail(array)])


def reshaped_at(array: Any) -> Any:
    """Where a sample got its size."""
    steps = trail(array)
    sizing = [step[2] for step in steps if step[0] in _RESHAPES]
    return sizing[0] if sizing else steps[-1][2] if steps else None


def stacked_from(tensor: Any, known: Any) -> tuple[Any, Any]:
    """The step of a batch that joins the samples, and its first part, whose id is among the `known`."""
    joined = None
    for _ in range(6):
        if joined is not None and id(tensor) in known:
            return joined, tensor
        made = tensor._made
        if not is_known(made) or made is None or not surely(made[0] in ("stack", "cat", "convert", "to")):
            break
        if not made[1] or not is_array(made[1][0]):
            break
        if made[0] in ("stack", "cat"):
            joined = tensor
        elif joined is not None and not surely(tensor._dtype == made[1][0]._dtype):
            break
        tensor = made[1][0]
    return None, None
