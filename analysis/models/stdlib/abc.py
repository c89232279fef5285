from typing import Any

from _trainlint import is_known

ABCMeta = type


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


abstractclassmethod, abstractproperty, abstractstaticmethod = classmethod, property, staticmethod


class ABC:
    __others__ = "register __abstractmethods__"

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        missing = sorted(_abstract_methods(cls))
        if missing:
            noun = "methods" if len(missing) > 1 else "method"
            names = ", ".join(missing)
            raise TypeError(f"Can't instantiate abstract class {cls.__name__} with abstract {noun} {names}")
        following: Any = super().__new__
        return following(cls) if following is object.__new__ else following(cls, *args, **kwargs)


def _abstract_methods(cls: type) -> set[str]:
    """Those that no class overrides. Any may be overridden by an unknown base, or by a part of torch."""
    missing: set[str] = set()
    for base in reversed(cls.__mro__[:-1]):
        if not is_known(base):
            return set()
        if base.__module__.startswith("torch."):
            missing.clear()
            continue
        for name, member in vars(base).items():
            if type(member) is type(abstractmethod) and "__isabstractmethod__" in member.__dict__:
                missing.add(name)
            else:
                missing.discard(name)
    return missing
