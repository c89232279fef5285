from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any

from _trainlint import inert


class AsyncResult:
    wait = inert()

    def __init__(self, work: Any, callback: Any) -> None:
        future: Any = Future(work)  # type: ignore[call-arg]
        self.get, self.ready = future.result, future.done
        if callback is not None and future.exception() is None:
            callback(future.result())


class Pool(AbstractContextManager):
    close = join = terminate = inert()

    def __init__(
        self, processes: Any = None, initializer: Any = None, initargs: Any = (), **_options: Any
    ) -> None:
        if initializer is not None:
            initializer(*initargs)

    def apply(self, func: Any, args: Any = (), kwds: Any = None) -> Any:
        return func(*args, **(kwds or {}))

    def map(self, func: Any, iterable: Any, chunksize: Any = None) -> list[Any]:
        return [func(item) for item in iterable]

    def starmap(self, func: Any, iterable: Any, chunksize: Any = None) -> list[Any]:
        return [func(*arguments) for arguments in iterable]

    def imap(self, func: Any, iterable: Any, chunksize: Any = None) -> Any:
        return iter(self.map(func, iterable))

    imap_unordered = imap

    def apply_async(
        self, func: Any, args: Any = (), kwds: Any = None, callback: Any = None, **_options: Any
    ) -> Any:
        return AsyncResult(lambda: self.apply(func, args, kwds), callback)

    def map_async(self, func: Any, iterable: Any, chunksize: Any = None, callback: Any = None) -> Any:
        return AsyncResult(lambda: self.map(func, iterable), callback)


ThreadPool = Pool
