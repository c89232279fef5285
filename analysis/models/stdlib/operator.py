from typing import Any

from _trainlint import is_known


def add(a: Any, b: Any) -> Any:
    return a + b


def sub(a: Any, b: Any) -> Any:
    return a - b


def mul(a: Any, b: Any) -> Any:
    return a * b


def truediv(a: Any, b: Any) -> Any:
    return a / b


def floordiv(a: Any, b: Any) -> Any:
    return a // b


def mod(a: Any, b: Any) -> Any:
    return a % b


def pow(a: Any, b: Any) -> Any:
    return a**b


def matmul(a: Any, b: Any) -> Any:
    return a @ b


def and_(a: Any, b: Any) -> Any:
    return a & b


def or_(a: Any, b: Any) -> Any:
    return a | b


def xor(a: Any, b: Any) -> Any:
    return a ^ b


def lt(a: Any, b: Any) -> Any:
    return a < b


def le(a: Any, b: Any) -> Any:
    return a <= b


def eq(a: Any, b: Any) -> Any:
    return a == b


def ne(a: Any, b: Any) -> Any:
    return a != b


def ge(a: Any, b: Any) -> Any:
    return a >= b


def gt(a: Any, b: Any) -> Any:
    return a > b


def is_(a: Any, b: Any) -> Any:
    return a is b


def is_not(a: Any, b: Any) -> Any:
    return a is not b


def contains(a: Any, b: Any) -> Any:
    return b in a


def getitem(a: Any, b: Any) -> Any:
    return a[b]


def iadd(a: Any, b: Any) -> Any:
    a += b
    return a


def neg(a: Any) -> Any:
    return -a


def not_(a: Any) -> Any:
    return not a


def index(a: Any) -> Any:
    if is_known(a) and not isinstance(a, int) and not hasattr(a, "__index__"):
        raise TypeError(f"{type(a).__name__!r} object cannot be interpreted as an integer")
    return int(a)


concat, iconcat, truth = add, iadd, bool


def _getter(fetch: Any, keys: tuple[Any, ...]) -> Any:
    if len(keys) == 1:
        return _Unbound(lambda value: fetch(value, keys[0]))
    return _Unbound(lambda value: tuple([fetch(value, key) for key in keys]))


class _Unbound:
    """A function that does not become a method in a class."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, value: Any) -> Any:
        return self._function(value)


def _dotted(value: Any, names: str) -> Any:
    for name in names.split("."):
        value = getattr(value, name)
    return value


def itemgetter(*items: Any) -> Any:
    return _getter(getitem, items)


def attrgetter(*attrs: str) -> Any:
    return _getter(_dotted, attrs)


def methodcaller(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return _Unbound(lambda value: getattr(value, name)(*args, **kwargs))
