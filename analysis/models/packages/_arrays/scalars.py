"""What the operations that work item by item do to one number.

They give `inf` and `nan` where Python raises.
"""

from typing import Any

from _trainlint import is_known, math, merge, surely, unknown

INFINITY = float("inf")
NAN = float("nan")
# The interpreter has no larger integers.
_GREATEST = 9223372036854775807
INTEGER_RANGES = {
    "uint8": (0, 255),
    "int8": (-128, 127),
    "uint16": (0, 65535),
    "int16": (-32768, 32767),
    "uint32": (0, 2**32 - 1),
    "int32": (-(2**31), 2**31 - 1),
    "uint64": (0, _GREATEST),
    "int64": (-_GREATEST - 1, _GREATEST),
}
# Multiplying by 2 ** (53 - n) + 1 and subtracting twice rounds a double to n significant bits (Veltkamp's
# split).
_SPLITTERS = {"float32": 2.0**29 + 1, "float16": 2.0**42 + 1, "bfloat16": 2.0**45 + 1}


def cast(value: Any, dtype: Any) -> Any:
    """The number as an array of that dtype stores it."""
    if not is_known(dtype):
        return unknown()
    if dtype in INTEGER_RANGES:
        return _cast_to_integer(value, dtype)
    if dtype == "float64":
        return float(value)
    if dtype in _SPLITTERS:
        value = float(value)
        if not surely(-1e38 < value < 1e38):
            return value
        scaled = value * _SPLITTERS[dtype]
        return scaled - (scaled - value)
    if dtype == "bool":
        return value != 0
    if dtype == "str":
        return str(value)
    return value if dtype == "object" else unknown()


def _cast_to_integer(value: Any, dtype: str) -> Any:
    if dtype == "int64" and surely(type(value) is int):
        return int(value)
    if not is_known(value):
        return int(value) if dtype in ("int64", "int32") else unknown(int)
    if isinstance(value, float) and not -9e18 < value < 9e18:
        return unknown(int)
    value = int(value)
    low, high = INTEGER_RANGES[dtype]
    if low <= value <= high:
        return value
    return (value - low) % (high - low + 1) + low if high < 2**62 else unknown(int)


def choose(condition: Any, first: Any, second: Any) -> Any:
    if not is_known(condition):
        return merge(first, second)
    return first if condition else second


def _divide(first: Any, second: Any) -> Any:
    if not surely(second == 0):
        return first / second
    return choose(first == 0, NAN, choose(first > 0, INFINITY, -INFINITY))


def _power(base: Any, exponent: Any) -> Any:
    if not is_known(base) or not is_known(exponent):
        return base * exponent * unknown(int)
    if base == 0 and exponent < 0:
        return INFINITY
    if base < 0 and exponent % 1 != 0:
        return NAN
    return base**exponent if abs(exponent) <= 64 else unknown(float)


def _logarithm(name: str) -> Any:
    def logarithm(value: Any) -> Any:
        if surely(value <= 0):
            return -INFINITY if surely(value == 0) else NAN
        return _math(name, value)

    return logarithm


def _math(name: str, value: Any) -> Any:
    if surely(-INFINITY < value < INFINITY):
        return math(name, value)
    return value * unknown(float)


def _exp(value: Any) -> Any:
    if surely(value == -INFINITY):
        return 0.0
    return INFINITY if surely(value > 700) else _math("exp", value)


def _rounding(function: Any) -> Any:
    return lambda value: function(value) if surely(-9e18 < value < 9e18) else value * unknown(int)


def _rounded(value: Any, digits: Any = 0) -> Any:
    return round(value, digits) if surely(-9e18 < value < 9e18) else value * unknown(int)


def _is_infinite(value: Any) -> Any:
    return (value == INFINITY) | (value == -INFINITY)


def _clamp(value: Any, low: Any, high: Any) -> Any:
    if low is not None:
        value = choose(value < low, low, value)
    return value if high is None else choose(value > high, high, value)


def _invert(value: Any) -> Any:
    return value == 0 if surely(isinstance(value, bool)) else ~value


FUNCTIONS: dict[str, Any] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": _divide,
    "floor_divide": lambda a, b: unknown() if surely(b == 0) else a // b,
    "trunc_divide": lambda a, b: unknown() if surely(b == 0) else int(a / b),
    "remainder": lambda a, b: unknown() if surely(b == 0) else a % b,
    "fmod": lambda a, b: unknown() if surely(b == 0) else a - b * int(a / b),
    "pow": _power,
    "maximum": lambda a, b: choose((b > a) | (b != b), b, a),
    "minimum": lambda a, b: choose((b < a) | (b != b), b, a),
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "gt": lambda a, b: a > b,
    "ge": lambda a, b: a >= b,
    "bitwise_and": lambda a, b: a & b,
    "bitwise_or": lambda a, b: a | b,
    "bitwise_xor": lambda a, b: a ^ b,
    "bitwise_left_shift": lambda a, b: a << b,
    "bitwise_right_shift": lambda a, b: a >> b,
    "bitwise_not": _invert,
    "logical_and": lambda a, b: (a != 0) & (b != 0),
    "logical_or": lambda a, b: (a != 0) | (b != 0),
    "logical_xor": lambda a, b: (a != 0) != (b != 0),
    "logical_not": lambda a: a == 0,
    "neg": lambda a: -a,
    "abs": abs,
    "sign": lambda a: int(a > 0) - int(a < 0),
    "square": lambda a: a * a,
    "relu": lambda a: _clamp(a, 0, None),
    "floor": _rounding(lambda a: a // 1),
    "ceil": _rounding(lambda a: -(-a // 1)),
    "trunc": _rounding(int),
    "round": _rounded,
    "reciprocal": lambda a: _divide(1, a),
    "sqrt": lambda a: _power(a, 0.5),
    "rsqrt": lambda a: _power(a, -0.5),
    "exp": _exp,
    "sigmoid": lambda a: 1 / (1 + _exp(-a)),
    "log": _logarithm("log"),
    "log2": _logarithm("log2"),
    "log10": _logarithm("log10"),
    "sin": lambda a: _math("sin", a),
    "cos": lambda a: _math("cos", a),
    "tan": lambda a: _math("tan", a),
    "atan": lambda a: _math("atan", a),
    "tanh": lambda a: _math("tanh", a),
    "deg2rad": lambda a: a * 0.017453292519943295,
    "rad2deg": lambda a: a * 57.29577951308232,
    "isnan": lambda a: a != a,
    "isinf": _is_infinite,
    "isfinite": lambda a: (a > -INFINITY) & (a < INFINITY),
    "clamp": _clamp,
    "where": choose,
    "masked_fill": lambda a, mask, value: choose(mask, value, a),
    "to": lambda a: a,
}
COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
