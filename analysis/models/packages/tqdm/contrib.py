from typing import Any


def tenumerate(iterable: Any, start: int = 0, *_args: Any, **_kwargs: Any) -> Any:
    return enumerate(iterable, start)


def tzip(*iterables: Any, **_kwargs: Any) -> Any:
    return zip(*iterables)
