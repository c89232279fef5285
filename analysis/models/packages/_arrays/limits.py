"""The limits of the dtypes, for `finfo` and `iinfo`."""

from typing import Any

from _arrays.scalars import INTEGER_RANGES
from _trainlint import is_known, unknown

# Bits, bits of the fraction, and the greatest exponent.
_FLOATS = {
    "float16": (16, 10, 15),
    "bfloat16": (16, 7, 127),
    "float32": (32, 23, 127),
    "float64": (64, 52, 1023),
}


class Limits:
    def __init__(self, name: Any) -> None:
        self.min: Any = unknown()
        self.max: Any = unknown()
        if not is_known(name):
            self.eps = self.tiny = unknown(float)
        elif name in INTEGER_RANGES:
            self.min, self.max = INTEGER_RANGES[name]
        elif name in _FLOATS:
            self.bits, fraction, exponent = _FLOATS[name]
            self.eps = 2.0**-fraction
            self.max = (2 - self.eps) * 2.0**exponent
            self.min = -self.max
            self.tiny = self.smallest_normal = 2.0 ** (1 - exponent)
