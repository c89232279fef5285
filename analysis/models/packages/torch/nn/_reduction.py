from typing import Any

from _trainlint import is_known, surely, unknown

_CODES = {"none": 0, "mean": 1, "elementwise_mean": 1, "sum": 2}


def get_enum(reduction: Any) -> Any:
    if not is_known(reduction):
        return unknown(int, 0, 2)
    if reduction not in _CODES:
        raise ValueError(f"{reduction} is not a valid value for reduction")
    return _CODES[reduction]


def legacy_get_string(size_average: Any, reduce: Any, emit_warning: Any = True) -> str:
    if (size_average is None or size_average) and (reduce is None or reduce):
        return "mean"
    return "sum" if reduce is None or reduce else "none"


def chosen(size_average: Any, reduce: Any, reduction: Any) -> Any:
    """The two old arguments outrank `reduction`."""
    if surely(size_average is None) and surely(reduce is None):
        return reduction
    return legacy_get_string(size_average, reduce)
