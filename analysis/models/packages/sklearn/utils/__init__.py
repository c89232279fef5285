from typing import Any

from _rows import MOST_ROWS, array_of, mixed
from _trainlint import is_known, surely, unknown


def check_consistent_length(*arrays: Any) -> Any:
    """Also returns the length, which may be unknown."""
    lengths = [len(array) for array in arrays if array is not None]
    if any([surely(length != lengths[0]) for length in lengths]):
        error: Any = ValueError(f"Found input variables with inconsistent numbers of samples: {lengths}")
        error._facts = {"rule": "shape-mismatch"}
        raise error
    return lengths[0]


def _safe_indexing(rows: Any, indices: Any) -> Any:
    if not is_known(rows) or not is_known(indices):
        return unknown()
    if hasattr(rows, "iloc"):
        return rows.iloc[indices]
    if hasattr(rows, "shape"):
        return rows[array_of(indices, "int64")]
    return [rows[index] for index in indices]


def shuffle(*arrays: Any, random_state: Any = None, n_samples: Any = None) -> Any:
    count = check_consistent_length(*arrays)
    order = mixed(count)[:n_samples] if surely(count <= MOST_ROWS) else unknown()
    results = [_safe_indexing(array, order) for array in arrays]
    return results[0] if len(results) == 1 else results
