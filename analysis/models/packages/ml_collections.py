import sys
from contextlib import nullcontext
from typing import Any

from _attribute_dicts import AttributeDict, converted, pairs
from _trainlint import surely


class ConfigDict(AttributeDict):
    """It is never locked, and checks no types."""

    __others__ = """
    as_configdict convert_dict copy_and_resolve_references get_oneway_ref get_ref get_type is_locked
    is_type_safe iteritems iterkeys itervalues to_json to_json_best_effort to_yaml update_from_flattened_dict
    """

    def __init__(self, initial_dictionary: Any = None, **_options: Any) -> None:
        self.update(initial_dictionary)

    def _lacks(self, name: str) -> str:
        return repr(repr(name))

    def __setitem__(self, key: Any, value: Any) -> None:
        dict.__setitem__(self, key, converted(value, ConfigDict) if surely(type(value) is dict) else value)

    def update(self, other: Any = None, /, **kwargs: Any) -> None:
        for key, value in pairs(self, other) + pairs(self, kwargs):
            if surely(isinstance(value, dict)) and surely(isinstance(self.get(key), ConfigDict)):
                self[key].update(value)
            else:
                self[key] = value

    def to_dict(self) -> Any:
        return converted(self, dict)

    def lock(self) -> "ConfigDict":
        return self

    unlock = lock

    def unlocked(self) -> Any:
        return nullcontext(self)

    ignore_type = unlocked


FrozenConfigDict = ConfigDict
config_dict = sys.modules[__name__]
