from functools import update_wrapper
from typing import Any


class AbstractContextManager:
    __others__ = ""

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_error: Any) -> Any:
        return None


class ContextDecorator:
    __others__ = ""

    def _fresh(self) -> Any:
        return self

    def __call__(self, function: Any) -> Any:
        def within(*args: Any, **kwargs: Any) -> Any:
            with self._fresh():
                return function(*args, **kwargs)

        return update_wrapper(within, function)


class _FromGenerator(ContextDecorator):
    def __init__(self, start: Any) -> None:
        self._start = start

    def _fresh(self) -> Any:
        return _FromGenerator(self._start)

    def __enter__(self) -> Any:
        self._generator = self._start()
        return next(self._generator)

    def __exit__(self, kind: Any, error: Any, _traceback: Any) -> bool:
        if kind is None:
            next(self._generator, None)
            return False
        try:
            self._generator.throw(error)
        except StopIteration:
            return True
        except BaseException as raised:
            if raised is not error:
                raise
        return False


def contextmanager(function: Any) -> Any:
    def manager(*args: Any, **kwargs: Any) -> Any:
        return _FromGenerator(lambda: function(*args, **kwargs))

    return update_wrapper(manager, function)


class nullcontext(AbstractContextManager):
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result


redirect_stderr = redirect_stdout = nullcontext


class closing(nullcontext):
    def __exit__(self, *_error: Any) -> None:
        self.enter_result.close()


class suppress(nullcontext):
    def __init__(self, *exceptions: type) -> None:
        super().__init__()
        self._exceptions = exceptions

    def __exit__(self, kind: Any, _error: Any, _traceback: Any) -> bool:
        return kind is not None and issubclass(kind, self._exceptions)


class ExitStack(AbstractContextManager):
    def __init__(self) -> None:
        self._exits: list[Any] = []

    def enter_context(self, manager: Any) -> Any:
        entered = manager.__enter__()
        self._exits.append(manager.__exit__)
        return entered

    def callback(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._exits.append(lambda *_error: function(*args, **kwargs) and False)
        return function

    def __exit__(self, *error: Any) -> bool:
        has_failed = error[0] is not None
        while self._exits:
            if self._exits.pop()(*error):
                error = (None, None, None)
        return has_failed and error[0] is None

    def close(self) -> None:
        self.__exit__(None, None, None)
