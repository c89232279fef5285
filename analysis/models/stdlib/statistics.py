from typing import Any

from _trainlint import surely, unknown


class StatisticsError(ValueError):
    pass


def mean(data: Any) -> Any:
    items = list(data)
    if surely(len(items) == 0):
        raise StatisticsError("mean requires at least one data point")
    return sum(items) / len(items)


def median(data: Any) -> Any:
    items = sorted(data)
    middle = len(items) // 2
    return items[middle] if len(items) % 2 else (items[middle - 1] + items[middle]) / 2


def stdev(_data: Any) -> Any:
    return unknown(float, 0)


fmean = mean
pstdev = pvariance = variance = stdev
