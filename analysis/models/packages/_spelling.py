"""Finds the name that was probably meant."""

from typing import Any

from _trainlint import is_known

# The percentage of shared pairs of letters from which two names count as alike.
_ALIKE = 50


def _resemblance(first: str, second: str) -> int:
    first, second = first.replace("_", "-").lower(), second.replace("_", "-").lower()
    shared = [index for index in range(len(first) - 1) if first[index : index + 2] in second]
    return 200 * len(shared) // max(len(first) + len(second) - 2, 1)


def nearest(name: Any, names: Any) -> Any:
    """The one of the names that is most like it, with its places, or `None`."""
    texts = [other for other in names if is_known(other) and isinstance(other, str)]
    if not texts or not is_known(name) or not isinstance(name, str):
        return None
    best = max(texts, key=lambda other: _resemblance(name, other))
    return best if _resemblance(name, best) >= _ALIKE else None


def with_namesake(error: Any, name: Any, keys: Any) -> Any:
    """The error for a missing key, with a note on the key that is most like it."""
    found = nearest(name, keys)
    if found is not None:
        error._facts = {"notes": [[found, f"there is a `{found}` here"]]}
    return error
