"""Random numbers. A few are drawn in earnest, since they decide things, and many are unknown."""

from typing import Any

from _arrays import count, make
from _arrays.contents import is_worth_keeping
from _arrays.scalars import cast
from _arrays.shapes import broadcast
from _trainlint import blame, draw, inert, is_known, record, surely, unknown
from numpy._creation import arange, array, shape_of
from numpy._dtypes import name_of
from numpy._ndarray import array_of, ndarray, shape_error

_DRAWN = 4


def _sample(size: Any, limits: Any, dtype: str, pick: Any) -> Any:
    """`pick` turns a draw and the limits into a number."""
    is_plain = all([surely(isinstance(limit, (int, float))) for limit in limits])
    if size is None and is_plain:
        return pick(draw(), *limits)
    shape: Any = ()
    for limit in limits:
        shape = broadcast(shape, array_of(limit)._shape)
    if size is None and not is_known(shape):
        return unknown()
    result = make(ndarray, "rand", (), shape if size is None else shape_of(size), dtype)
    if is_plain and is_worth_keeping(result._shape) and result.size <= _DRAWN:
        result._items = [cast(pick(draw(), *limits), dtype) for _ in range(result.size)]
    return result


def uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return _sample(size, (low, high), "float64", lambda share, low, high: low + share * (high - low))


def random(size: Any = None) -> Any:
    return uniform(0.0, 1.0, size)


random_sample = ranf = sample = random


def rand(*sizes: Any) -> Any:
    return random(sizes or None)


def normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _sample(size, (loc, scale), "float64", lambda share, loc, scale: loc + (4 * share - 2) * scale)


def standard_normal(size: Any = None) -> Any:
    return normal(size=size)


def randn(*sizes: Any) -> Any:
    return normal(size=sizes or None)


def beta(a: Any, b: Any, size: Any = None) -> Any:
    return _sample(size, (a, b), "float64", lambda share, a, b: share)


def binomial(n: Any, p: Any, size: Any = None) -> Any:
    return _sample(
        size, (n, p), "int64", lambda share, n, p: int(share < p) if surely(n == 1) else unknown(int, 0)
    )


def poisson(lam: Any = 1.0, size: Any = None) -> Any:
    return _sample(size, (lam,), "int64", lambda share, lam: unknown(int, 0))


def dirichlet(alpha: Any, size: Any = None) -> Any:
    return make(ndarray, "rand", (), (*(() if size is None else shape_of(size)), len(alpha)), "float64")


def randint(low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
    if high is None:
        low, high = 0, low
    if surely(isinstance(high - low, (int, float))):
        low, high = int(low), int(high)
        if surely(low >= high):
            raise ValueError(blame("high <= 0" if surely(low == 0) else "low >= high", low, high))
    return _sample(
        size, (low, high), name_of(dtype), lambda share, low, high: low + int(share * (high - low))
    )


def choice(a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
    options = arange(a) if surely(isinstance(a, int)) else array_of(a)
    if not is_known(options._shape):
        return unknown()
    if not options.ndim:
        raise ValueError("a must be 1-dimensional or an integer")
    if options.ndim > 1:
        raise shape_error("a must be 1-dimensional", options)
    return _chosen(options, size, replace, p)


def _chosen(options: Any, size: Any, replace: Any, p: Any) -> Any:
    total = options.shape[0]
    shape = () if size is None else shape_of(size)
    if surely(total == 0) and surely(count(shape) > 0):
        raise ValueError("'a' cannot be empty unless no samples are taken")
    if p is not None and surely(len(p) != total):
        raise ValueError("'a' and 'p' must have same size")
    if surely(not replace) and surely(count(shape) > total):
        raise ValueError("Cannot take a larger sample than population when 'replace=False'")
    # An option whose chance is zero must not be drawn.
    if p is not None and not surely(array_of(p).all()):
        places = make(ndarray, "rand", (), shape, "int64")
    elif size is None:
        places = int(draw() * total)
    else:
        places = (arange(count(shape)) % total).reshape(shape)
    return options[places]


def permutation(x: Any) -> Any:
    return arange(x) if surely(isinstance(x, int)) else array(x)


def shuffle(x: Any) -> None:
    """The order is kept."""
    if surely(isinstance(x, range)):
        raise TypeError("'range' object does not support item assignment")


def seed(seed: Any = None) -> None:
    """Draws do not depend on it, but whether two transforms agree does."""
    record("seeded")


set_state = seed
get_state = inert


class RandomState:
    def __init__(self, seed: Any = None) -> None:
        self.uniform, self.random, self.random_sample, self.rand = uniform, random, random, rand
        self.normal, self.standard_normal, self.randn = normal, standard_normal, randn
        self.beta, self.binomial, self.poisson, self.randint = beta, binomial, poisson, randint
        self.choice, self.permutation, self.shuffle, self.seed = choice, permutation, shuffle, set_state

    def __escape__(self) -> None:
        """Draws do not depend on its state."""


class Generator(RandomState):
    def __init__(self, seed: Any = None) -> None:
        super().__init__()
        self.choice = self._choose

    def _choose(self, a: Any, size: Any = None, replace: Any = True, p: Any = None) -> Any:
        options = arange(a) if surely(isinstance(a, int)) else array_of(a)
        return _chosen(options, size, replace, p) if surely(options.ndim > 0) else unknown()

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: Any = False
    ) -> Any:
        if high is None:
            low, high = 0, low
        return randint(low, high + int(endpoint), size, dtype)


default_rng = Generator
