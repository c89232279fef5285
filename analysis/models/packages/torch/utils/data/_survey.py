"""One look at all the samples that a loader can give, which sorts them into kinds and finds those that fail.

Samples of one kind have the same structure, shapes and dtypes, so the model need see only one of them.
"""

from typing import Any

import _disk
from _arrays import Array, items
from _training.lineage import trail
from _trainlint import is_known, is_opaque, steps, surely

# The work that one survey may take, and that all may take together.
_BUDGET = 8_000_000
_TOTAL_BUDGET = 16_000_000
# So many samples are fetched whatever they cost. If all of them fail, the code is at fault and not the data.
_FEWEST = 4
# Stays under the length from which the interpreter would cut a loop short.
_CHUNK = 64
_LONGEST_STRUCTURE = 16
_STAND_INS = 100
_spent = 0


def slots(sample: Any, path: tuple[Any, ...] = ()) -> list[tuple[tuple[Any, ...], Any]]:
    """The arrays, numbers and other leaves of a sample, each with the keys that lead to it."""
    if is_opaque(sample) or len(path) > 3:
        return [(path, sample)]
    if isinstance(sample, dict):
        parts = [(key, value) for key, value in sample.items() if is_known(key)]
    elif isinstance(sample, (tuple, list)) and surely(len(sample) <= _LONGEST_STRUCTURE):
        parts = list(enumerate(sample))
    else:
        return [(path, sample)]
    return [slot for key, part in parts for slot in slots(part, (*path, key))]


def _plain(value: Any) -> Any:
    return value if is_known(value) else None


def _has_flat_box(array: Any, shape: Any) -> bool:
    """Whether rows of four, read as the corners of boxes, hold one without area. Detectors refuse those."""
    corners = items(array) if shape is not None and shape[1:] == (4,) else None
    if corners is None:
        return False
    starts = range(0, min(len(corners), 4 * _CHUNK), 4)
    return any(
        [
            surely(corners[at + 2] <= corners[at]) or surely(corners[at + 3] <= corners[at + 1])
            for at in starts
        ]
    )


def _form(value: Any) -> Any:
    if is_opaque(value):
        return None
    if isinstance(value, Array):
        shape = tuple([_plain(size) for size in value._shape]) if is_known(value._shape) else None
        return shape, _plain(value._dtype), _has_flat_box(value, shape)
    return _plain(len(value)) if isinstance(value, (tuple, list)) else type(value).__name__


def _roughly(size: Any) -> Any:
    """Small sizes count channels or objects. Of a large one, what matters is how often it can be halved."""
    return size if size is None or size <= 4 else -min(size & -size, 32)


def rough_kind(kind: Any) -> Any:
    return tuple([_rough_form(form) for _, form in kind])


def _rough_form(form: Any) -> Any:
    if isinstance(form, tuple) and form[0] is not None:
        return tuple([_roughly(size) for size in form[0]]), *form[1:]
    return form


def _numbers(value: Any) -> list[Any]:
    if is_opaque(value):
        return []
    found = items(value) if isinstance(value, Array) else [value]
    if found is None or len(found) > _CHUNK:
        return []
    return [number for number in found if is_known(number) and isinstance(number, int)]


def _is_stand_in(sample: Any) -> bool:
    """Whether its image is from no real file, as in a published dataset, so that all others are like it."""
    arrays = [value for _, value in slots(sample) if surely(isinstance(value, Array))]
    first = trail(arrays[0])[-1:] if arrays else []
    return any([operation == "read" and not is_known(operands[0]) for operation, operands, _, _ in first])


class Survey:
    """Samples go by their position in the pool, which `fetch` takes."""

    def __init__(self, fetch: Any, size: Any, is_brief: bool) -> None:
        self._fetch = fetch
        self.samples: dict[int, Any] = {}
        self.kind_at: dict[int, Any] = {}
        self.kinds: dict[Any, list[int]] = {}
        # For each slot: what every sample has there, and its least and greatest integer with their positions.
        self.columns: dict[Any, list[Any]] = {}
        self.extremes: dict[Any, list[tuple[int, int]]] = {}
        # Each as (position, error, files).
        self.failures: list[tuple[int, Any, list[str]]] = []
        self.is_whole = False
        if is_known(size):
            self._look_at(size, is_brief)
        else:
            self._try(0)

    def _look_at(self, size: int, is_brief: bool) -> None:
        global _spent
        start = steps()
        first = list(range(size)) if size <= _FEWEST else [0, 1, size // 2, size - 1]
        # The first sample pays for imports too, and so tells nothing of the cost of the others.
        self._try_all(first[:1])
        before = steps()
        self._try_all(first[1:])
        self.is_whole = size <= _FEWEST
        if self.is_whole or is_brief or not self.samples:
            return
        cost = (steps() - before) // (_FEWEST - 1) + 1
        # In a loop that is cut short, what has been spent becomes unknown.
        allowed = min(_BUDGET, max(_TOTAL_BUDGET - _spent, 0)) if is_known(_spent) else 0
        stride = size * cost // max(allowed, 1) + 1
        if all([_is_stand_in(sample) for sample in self.samples.values()]):
            # Its labels go round in turn, so a step that ends in 1 meets each of 10 or 100.
            stride = size // _STAND_INS // 100 * 100 + 1 if size >= 100 * _STAND_INS else stride
        self.is_whole = stride == 1
        positions = range(2, size - 1, stride)
        self._try_chunks(positions, start + 2 * allowed)
        _spent += steps() - start

    def _try_chunks(self, positions: Any, deadline: int) -> None:
        if steps() > deadline:
            self.is_whole = False
        elif len(positions) <= _CHUNK:
            self._try_all(positions)
        else:
            half = len(positions) // 2
            self._try_chunks(positions[:half], deadline)
            self._try_chunks(positions[half:], deadline)

    def _try_all(self, positions: Any) -> None:
        for position in positions:
            if position not in self.samples:
                self._try(position)

    def _try(self, position: int) -> None:
        _disk.opened = []
        try:
            sample = self._fetch(position)
        except Exception as error:
            self.failures.append((position, error, [path for path in _disk.opened if is_known(path)]))
            return
        self.samples[position] = sample
        leaves = slots(sample)
        kind = self.kind_at[position] = tuple([(path, _form(value)) for path, value in leaves])
        self.kinds.setdefault(kind, []).append(position)
        for path, value in leaves:
            self.columns.setdefault(path, []).append(value)
            numbers = _numbers(value)
            if numbers:
                low, high = (min(numbers), position), (max(numbers), position)
                least, greatest = self.extremes.get(path, [low, high])
                self.extremes[path] = [
                    low if low[0] < least[0] else least,
                    high if high[0] > greatest[0] else greatest,
                ]

    def sample(self, position: int) -> Any:
        if not surely(position in self.samples):
            self.samples[position] = self._fetch(position)
        return self.samples[position]

    def again(self, position: int) -> Any:
        """The sample with other random draws."""
        return self._fetch(position)

    def usual(self) -> int:
        """The position of a sample of the commonest kind."""
        return max(self.kinds.values(), key=len)[0]

    def unusual(self, most: int) -> list[int]:
        """The positions of samples that may fail where the usual one does not, the most different first."""
        seen = {rough_kind(self.kind_at[self.usual()])}
        different, similar = [], []
        for kind, positions in list(self.kinds.items())[: 4 * _CHUNK]:
            rough = rough_kind(kind)
            if rough not in seen:
                seen.add(rough)
                different.append(positions[0])
            elif positions[0] != self.usual():
                similar.append(positions[0])
        extreme = [position for ends in list(self.extremes.values())[:2] for _, position in ends]
        return list(dict.fromkeys([*different[:most], *extreme, *similar[:2]]))

    def first_failure(self) -> tuple[int, Any]:
        """Its position and its error, which names the files of all the samples that fail alike."""
        position, error, _ = min(self.failures, key=lambda failure: failure[0])
        if not self.samples:
            return position, error
        facts = dict(vars(error).get("_facts", {}))
        alike = [failure for failure in self.failures if type(failure[1]) is type(error)]
        paths = [path for _, other, files in alike for path in _named_files(other) or files]
        if "rule" not in facts and not isinstance(error, FileNotFoundError):
            facts["rule"] = "bad-sample"
        looked_at = len(self.samples) + len(self.failures)
        which = f"{len(alike):,} of {looked_at:,} samples" + ("" if self.is_whole else " that were tried")
        error._facts = {**facts, "paths": paths, "when": f"on {which}"}
        return position, error


def _named_files(error: Any) -> list[str]:
    return vars(error).get("_facts", {}).get("paths", [])
