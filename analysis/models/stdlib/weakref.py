"""Nothing is ever collected, so a weak reference is a strong one."""

from typing import Any

WeakKeyDictionary = WeakValueDictionary = dict
WeakSet = set


class ref:
    def __init__(self, target: Any, callback: Any = None) -> None:
        self._get = lambda: target

    def __call__(self) -> Any:
        return self._get()


def proxy(target: Any, callback: Any = None) -> Any:
    return target
