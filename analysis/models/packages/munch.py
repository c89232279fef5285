from typing import Any

from _attribute_dicts import AttributeDict, converted


class Munch(AttributeDict):
    __others__ = "fromJSON fromYAML toJSON toYAML"

    def _lacks(self, name: str) -> str:
        return name

    @classmethod
    def fromDict(cls, d: Any) -> Any:
        return converted(d, cls)

    def toDict(self) -> Any:
        return converted(self, dict)

    def copy(self) -> Any:
        return converted(self, type(self))

    @property
    def __dict__(self) -> Any:
        return self.toDict()


def munchify(x: Any, factory: Any = Munch) -> Any:
    return converted(x, factory)


def unmunchify(x: Any) -> Any:
    return converted(x, dict)
