from typing import Any

from _attribute_dicts import AttributeDict, converted, pairs
from _trainlint import surely


class EasyDict(AttributeDict):
    __others__ = ""

    def __init__(self, d: Any = None, **kwargs: Any) -> None:
        self.update(d, **kwargs)
        if type(self) is not EasyDict:
            self.update(
                {name: value for name, value in vars(type(self)).items() if not name.startswith("__")}
            )

    def __setitem__(self, key: Any, value: Any) -> None:
        dict.__setitem__(
            self, key, value if surely(isinstance(value, EasyDict)) else converted(value, EasyDict)
        )

    def update(self, e: Any = None, **f: Any) -> None:
        for key, value in pairs(self, e) + pairs(self, f):
            self[key] = value

    @property
    def __dict__(self) -> Any:
        return self
