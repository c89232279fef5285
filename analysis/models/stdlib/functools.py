from typing import Any

from _trainlint import inert, is_known, surely

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__")


class partial:
    __others__ = ""

    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if surely(type(func) is partial):
            func, args, keywords = func.func, func.args + args, {**func.keywords, **keywords}
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def partialmethod(func: Any, /, *args: Any, **keywords: Any) -> Any:
    return lambda self, *more, **others: func(self, *args, *more, **{**keywords, **others})


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = None
) -> Any:
    if type(wrapped) is type(update_wrapper):
        for name in assigned:
            setattr(wrapper, name, getattr(wrapped, name, None))
        wrapper.__dict__.update(wrapped.__dict__)
    else:
        wrapper.__name__ = getattr(wrapped, "__name__", "wrapper")
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = None) -> Any:
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned)


def reduce(function: Any, iterable: Any, *initial: Any) -> Any:
    items = [*initial, *iterable]
    if surely(len(items) == 0):
        raise TypeError("reduce() of empty iterable with no initial value")
    total = items[0]
    for item in items[1:]:
        total = function(total, item)
    return total


def cache(function: Any) -> Any:
    results: dict[Any, Any] = {}

    def cached(*args: Any, **kwargs: Any) -> Any:
        key = (*args, *kwargs, *kwargs.values())
        if not all([is_known(part) for part in key]):
            return function(*args, **kwargs)
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    cached.__dict__.update(cache_clear=results.clear, cache_info=inert())
    return update_wrapper(cached, function)


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    return cache(maxsize) if surely(callable(maxsize)) else cache


class cached_property:
    def __init__(self, func: Any) -> None:
        self.func = func

    def __get__(self, instance: Any, _owner: Any = None) -> Any:
        if instance is None:
            return self
        if self.func.__name__ not in instance.__dict__:
            instance.__dict__[self.func.__name__] = self.func(instance)
        return instance.__dict__[self.func.__name__]


def cmp_to_key(compare: Any) -> Any:
    class Key:
        def __init__(self, value: Any) -> None:
            self.value = value

        def __lt__(self, other: Any) -> Any:
            return compare(self.value, other.value) < 0

    return Key


def total_ordering(cls: Any) -> Any:
    """The reflected operators follow from `<` and `<=`."""
    own = vars(cls)
    if "__lt__" not in own and "__gt__" not in own:
        at_most = own.get("__le__", lambda self, other: other >= self)
        cls.__lt__ = lambda self, other: at_most(self, other) and self != other
    if "__le__" not in own and "__ge__" not in own:
        cls.__le__ = lambda self, other: self < other or self == other
    return cls
