import copy
from ast import literal_eval
from runpy import run_path
from typing import Any

import yaml
from _attribute_dicts import AttributeDict, pairs
from _spelling import with_namesake
from _trainlint import is_known, is_opaque, open_ended, surely, unknown

_VALID_TYPES = (tuple, list, str, int, float, bool, type(None))


def _decoded(value: Any) -> Any:
    """A text stands for the Python literal that it spells, if it spells one."""
    if not is_known(value) or not isinstance(value, str):
        return value
    try:
        return literal_eval(value)
    except (ValueError, SyntaxError):
        return value


def _coerced(new: Any, old: Any, full_key: str) -> Any:
    if is_opaque(new) or is_opaque(old) or type(new) is type(old) or new is None or old is None:
        return new
    if isinstance(new, dict) and isinstance(old, dict):
        return new
    if type(new) in (list, tuple) and type(old) in (list, tuple):
        return type(old)(new)
    kinds, values = f"{type(old)} vs. {type(new)}", f"{old} vs. {new}"
    raise ValueError(f"Type mismatch ({kinds}) with values ({values}) for config key: {full_key}")


class CfgNode(AttributeDict):
    __others__ = "DEPRECATED_KEYS IMMUTABLE NEW_ALLOWED RENAMED_KEYS key_is_deprecated key_is_renamed"
    _is_frozen = False
    _allows_new = False
    _ignored_keys: tuple[str, ...] = ()

    def __init__(self, init_dict: Any = None, key_list: Any = None, new_allowed: bool = False) -> None:
        for key, value in pairs(self, init_dict):
            self[key] = type(self)(value) if surely(isinstance(value, dict)) else copy.deepcopy(value)
        self.__dict__["_allows_new"] = new_allowed

    def _lacks(self, name: str) -> str:
        return name

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_frozen:
            raise AttributeError(f"Attempted to set {name} to {value}, but CfgNode is immutable")
        if is_known(value) and not isinstance(value, (CfgNode, *_VALID_TYPES)):
            raise AssertionError(f"Invalid type {type(value)} for key {name}")
        self[name] = value

    def __str__(self) -> Any:
        return unknown(str)

    def dump(self, **options: Any) -> Any:
        return yaml.dump(self, **options)

    def _set_all(self, name: str, value: bool) -> None:
        self.__dict__[name] = value
        for child in self.values():
            if surely(isinstance(child, CfgNode)):
                child._set_all(name, value)

    def freeze(self) -> None:
        self._set_all("_is_frozen", True)

    def defrost(self) -> None:
        self._set_all("_is_frozen", False)

    def set_new_allowed(self, is_new_allowed: bool) -> None:
        self._set_all("_allows_new", is_new_allowed)

    def is_frozen(self) -> bool:
        return self._is_frozen

    def is_new_allowed(self) -> bool:
        return self._allows_new

    def register_deprecated_key(self, key: str) -> None:
        self.__dict__["_ignored_keys"] = (*self._ignored_keys, key)

    def register_renamed_key(self, old_name: str, new_name: str, message: Any = None) -> None:
        pass

    def clone(self) -> "CfgNode":
        return copy.deepcopy(self)

    @classmethod
    def load_cfg(cls, cfg_file_obj_or_str: Any) -> Any:
        name = getattr(cfg_file_obj_or_str, "name", "")
        data = run_path(name)["cfg"] if surely(name.endswith(".py")) else yaml.safe_load(cfg_file_obj_or_str)
        return cls(data) if is_known(data) else data

    def _forget(self) -> None:
        """After a merge of what is not known, any setting may have any value."""
        for key, value in list(self.items()):
            if surely(isinstance(value, CfgNode)):
                value._forget()
            else:
                self[key] = unknown()
        open_ended(self)

    def _merge(self, other: Any, prefix: str, root: "CfgNode") -> None:
        if not is_known(other):
            self._forget()
            return
        for key, given in list(other.items()):
            value, full_key = _decoded(copy.deepcopy(given)), f"{prefix}{key}"
            if surely(isinstance(value, dict)) and surely(isinstance(self.get(key), CfgNode)):
                self[key]._merge(value, full_key + ".", root)
            elif key in self:
                self[key] = _coerced(value, self[key], full_key)
            elif self._allows_new:
                self[key] = value
            elif full_key not in root._ignored_keys:
                raise with_namesake(KeyError(f"Non-existent config key: {full_key}"), key, self)

    def merge_from_other_cfg(self, cfg_other: Any) -> None:
        self._merge(cfg_other, "", self)

    def merge_from_file(self, cfg_filename: Any) -> None:
        self.merge_from_other_cfg(self.load_cfg(open(cfg_filename)))

    def merge_from_list(self, cfg_list: Any) -> None:
        if not is_known(cfg_list):
            self._forget()
            return
        if cfg_list is None:
            raise TypeError("object of type 'NoneType' has no len()")
        if len(cfg_list) % 2:
            raise AssertionError(f"Override list has odd length: {cfg_list}; it must be a list of pairs")
        for full_key, given in zip(cfg_list[::2], cfg_list[1::2]):
            if full_key not in self._ignored_keys:
                self._override(full_key, _decoded(given))

    def _override(self, full_key: str, value: Any) -> None:
        node: Any = self
        for key in full_key.split("."):
            if key not in node:
                raise with_namesake(AssertionError(f"Non-existent key: {full_key}"), key, node)
            holder, node = node, node[key]
        holder[key] = _coerced(value, node, full_key)


load_cfg = CfgNode.load_cfg
