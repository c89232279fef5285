from typing import Any

from _trainlint import is_known, unknown


def _position(a: Any, lo: int, hi: Any, is_before: Any) -> Any:
    hi = len(a) if hi is None else hi
    while is_known(hi) and lo < hi:
        middle = (lo + hi) // 2
        goes_right = is_before(a[middle])
        if not is_known(goes_right):
            return unknown(int, lo, hi)
        lo, hi = (middle + 1, hi) if goes_right else (lo, middle)
    return lo if is_known(hi) else unknown(int, lo)


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None) -> Any:
    return _position(a, lo, hi, lambda item: item < x)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None) -> Any:
    return _position(a, lo, hi, lambda item: item <= x)


def insort(a: Any, x: Any) -> None:
    a.insert(bisect_right(a, x), x)


bisect, insort_right = bisect_right, insort
