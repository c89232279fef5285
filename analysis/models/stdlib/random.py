"""Shuffling and sampling keep the order, so that lists which are shuffled alike stay paired."""

from typing import Any

from _trainlint import (
    blame,
    bounds,
    draw,
    import_module,
    inert,
    is_known,
    is_open_ended,
    open_ended,
    record,
    surely,
    unknown,
)

__others__ = """
BPF LOG4 NV_MAGICCONST RECIP_BPF SG_MAGICCONST TWOPI binomialvariate paretovariate randbytes vonmisesvariate
weibullvariate
"""


class Random:
    def __init__(self, x: Any = None) -> None:
        pass

    def seed(self, a: Any = None, version: int = 2) -> None:
        record("seeded")

    getstate = setstate = inert()

    def random(self) -> float:
        return draw()

    def uniform(self, a: Any, b: Any) -> Any:
        return a + (b - a) * draw()

    def triangular(self, low: Any = 0.0, high: Any = 1.0, mode: Any = None) -> Any:
        return self.uniform(low, high)

    def gauss(self, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
        return self.uniform(mu - sigma, mu + sigma)

    normalvariate = gauss

    def betavariate(self, alpha: Any, beta: Any) -> float:
        return draw()

    def expovariate(self, *_parameters: Any) -> Any:
        return unknown(float, 0)

    gammavariate = lognormvariate = expovariate

    def getrandbits(self, k: Any) -> Any:
        return self.randrange(2 ** min(k, 62))

    def randrange(self, start: Any, stop: Any = None, step: Any = 1) -> Any:
        low, high = (0, start) if stop is None else (start, stop)
        for limit, title in ((low, "arg 1"), (high, "arg 1" if stop is None else "stop")):
            if is_known(limit) and isinstance(limit, float) and limit != int(limit):
                raise ValueError(f"non-integer {title} for randrange()")
        low, high = int(low), int(high)
        if not is_known(low) or not is_known(high):
            return unknown(int, bounds(low)[0], bounds(high - 1)[1])
        count = len(range(low, high, step))
        if count == 0:
            limits = "" if stop is None else f" ({low}, {high}, {high - low})"
            raise ValueError(blame(f"empty range for randrange(){limits}", low, high))
        return low + step * int(draw() * count)

    def randint(self, a: Any, b: Any) -> Any:
        return self.randrange(a, b + 1)

    def choice(self, seq: Any) -> Any:
        if surely(len(seq) == 0):
            raise IndexError(blame("list index out of range", seq))
        return seq[self.randrange(len(seq))]

    def choices(self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
        if surely(isinstance(weights, (list, tuple))):
            if surely(len(weights) != len(population)):
                raise ValueError("The number of weights does not match the population")
            population = [item for item, weight in zip(population, weights) if not surely(weight == 0)]
        return [self.choice(population) for _ in range(k)]

    def shuffle(self, x: Any) -> None:
        if surely(isinstance(x, (tuple, range, str))) and surely(len(x) > 1):
            raise TypeError(f"{type(x).__name__!r} object does not support item assignment")

    def sample(self, population: Any, k: Any) -> Any:
        if surely(isinstance(population, set)) and import_module("_releases").at_least("python", 3, 11):
            raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        items = population if surely(isinstance(population, range)) else list(population)
        if surely(k > len(items)) or surely(k < 0):
            raise ValueError(blame("Sample larger than population or is negative", k, population))
        if is_open_ended(items) or not is_known(k):
            return open_ended([items[0]])
        # A few items come from a drawn place, so that each can be picked.
        start = self.randrange(len(items) - k + 1) if k < 4 else 0
        return list(items[start : start + k])


SystemRandom = Random
_shared = Random()
betavariate, choice, choices = _shared.betavariate, _shared.choice, _shared.choices
expovariate = gammavariate = lognormvariate = _shared.expovariate
gauss = normalvariate = _shared.gauss
getrandbits, getstate, setstate = _shared.getrandbits, _shared.getstate, _shared.setstate
randint, random, randrange, sample = _shared.randint, _shared.random, _shared.randrange, _shared.sample
seed, shuffle, triangular, uniform = _shared.seed, _shared.shuffle, _shared.triangular, _shared.uniform
