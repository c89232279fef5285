from contextlib import AbstractContextManager
from typing import Any


class Future:
    def __init__(self, work: Any) -> None:
        self._value: Any = None
        self._error: Exception | None = None
        try:
            self._value = work()
        except Exception as error:
            self._error = error

    def result(self, timeout: Any = None) -> Any:
        if self._error is not None:
            raise self._error
        return self._value

    def exception(self, timeout: Any = None) -> Any:
        return self._error

    def done(self) -> bool:
        return True

    def add_done_callback(self, fn: Any) -> None:
        fn(self)


class Executor(AbstractContextManager):
    def __init__(self, *_args: Any, **_kwargs: Any) -> None:
        pass

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> Future:
        return Future(lambda: fn(*args, **kwargs))

    def map(self, fn: Any, *iterables: Any, timeout: Any = None, chunksize: int = 1) -> Any:
        futures = [self.submit(fn, *arguments) for arguments in zip(*iterables)]
        return map(Future.result, futures)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        pass


ProcessPoolExecutor = ThreadPoolExecutor = Executor


def as_completed(fs: Any, timeout: Any = None) -> Any:
    return iter(list(fs))


def wait(fs: Any, timeout: Any = None, return_when: Any = None) -> tuple[Any, Any]:
    return set(fs), set()
