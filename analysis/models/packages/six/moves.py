from builtins import filter, map, range, zip  # noqa: UP029
from functools import reduce

xrange = range

__all__ = ["filter", "map", "range", "reduce", "xrange", "zip"]
