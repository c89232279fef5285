"""Objects that are found again by name. The real ones keep their tables through a metaclass."""

from typing import Any

import _openmmlab  # noqa: F401
from _trainlint import is_known

ManagerMeta = type


def _accquire_lock() -> None:
    """There is only one thread."""


_release_lock = _accquire_lock


class ManagerMixin:
    _instance_dict: dict[Any, Any]

    def __init_subclass__(cls) -> None:
        cls._instance_dict = {}

    def __init__(self, name: Any = "", **kwargs: Any) -> None:
        self.instance_name = self._instance_name = name

    @classmethod
    def get_instance(cls, name: Any, **kwargs: Any) -> Any:
        # A name that holds the time is new each time.
        key = name if is_known(name) and not name.startswith("overwrite-") else len(cls._instance_dict)
        if key not in cls._instance_dict:
            cls._instance_dict[key] = cls(name=name, **kwargs)
        return cls._instance_dict[key]

    @classmethod
    def get_current_instance(cls) -> Any:
        return list(cls._instance_dict.values())[-1] if cls._instance_dict else cls.get_instance("mmengine")

    @classmethod
    def check_instance_created(cls, name: Any) -> Any:
        return name in cls._instance_dict
