from typing import Any

from _trainlint import is_known, surely, unknown
from _trainlint import math as _math

__others__ = """
cbrt comb dist exp2 factorial fma frexp gamma isqrt ldexp lgamma modf nextafter perm remainder sumprod ulp
"""
e, pi, tau = 2.718281828459045, 3.141592653589793, 6.283185307179586
inf, nan = float("inf"), float("nan")


def _real(value: Any) -> Any:
    if not is_known(value) or isinstance(value, (int, float)):
        return value
    if isinstance(value, (str, list, tuple, dict)) or value is None:
        raise TypeError(f"must be real number, not {type(value).__name__}")
    return float(value)


def _function(name: str) -> Any:
    return lambda *numbers: _math(name, *[_real(number) for number in numbers])


acos, acosh, asin, asinh, atan, atan2, atanh = map(
    _function, "acos acosh asin asinh atan atan2 atanh".split()
)
cos, cosh, sin, sinh, tan, tanh, erf, erfc = map(_function, "cos cosh sin sinh tan tanh erf erfc".split())
exp, expm1, log1p, pow, copysign, fmod = map(_function, "exp expm1 log1p pow copysign fmod".split())
ceil, floor, trunc, isnan, isinf, isfinite = map(_function, "ceil floor trunc isnan isinf isfinite".split())


def _logarithm(name: str, x: Any) -> Any:
    x = _real(x)
    if surely(x <= 0):
        raise ValueError("math domain error")
    return _math(name, x)


def log(x: Any, base: Any = None) -> Any:
    return _logarithm("log", x) if base is None else _logarithm("log", x) / _logarithm("log", base)


def log2(x: Any) -> Any:
    return _logarithm("log2", x)


def log10(x: Any) -> Any:
    return _logarithm("log10", x)


def sqrt(x: Any) -> Any:
    x = _real(x)
    if surely(x < 0):
        raise ValueError("math domain error")
    return _math("sqrt", x)


def fabs(x: Any) -> Any:
    return abs(float(x))


def degrees(x: Any) -> Any:
    return _real(x) * (180 / pi)


def radians(x: Any) -> Any:
    return _real(x) * (pi / 180)


def hypot(*coordinates: Any) -> Any:
    return sqrt(sum([_real(x) ** 2 for x in coordinates]))


def fsum(numbers: Any) -> Any:
    return float(sum(numbers))


def prod(iterable: Any, *, start: Any = 1) -> Any:
    for number in iterable:
        start = start * number
    return start


def gcd(*integers: Any) -> Any:
    divisor = 0
    for number in integers:
        if not is_known(number):
            return unknown(int, 0)
        while number:
            divisor, number = number, divisor % number
    return abs(divisor)


def lcm(*integers: Any) -> Any:
    multiple = 1
    for number in integers:
        multiple = abs(multiple * number) // gcd(multiple, number)
    return multiple


def isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> Any:
    return a == b or abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
