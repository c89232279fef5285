import math
from typing import Any


def make_divisible(x: Any, divisor: Any) -> Any:
    return math.ceil(x / divisor) * divisor
