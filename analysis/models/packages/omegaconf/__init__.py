import sys
from contextlib import contextmanager
from typing import Any

import _texts
from _trainlint import blame, is_known, parse_yaml, surely, unknown

from . import _interpolation, _nodes
from ._interpolation import ABSENT, RESOLVERS
from ._nodes import MISSING, Container, DictConfig, ListConfig, merge_into, plain, wrap
from .errors import MissingMandatoryValue


def _parsed(stream: Any) -> Any:
    text, path = _texts.source(stream)
    if not is_known(text):
        return unknown()
    try:
        data = parse_yaml(text, path, "omegaconf")
    except ValueError as error:
        raise ValueError(blame(str(error), error, text))
    return wrap({} if data is None else {data: None} if surely(isinstance(data, str)) else data)


class OmegaConf:
    is_config = staticmethod(lambda obj: isinstance(obj, Container))
    is_dict = staticmethod(lambda obj: isinstance(obj, DictConfig))
    is_list = staticmethod(lambda obj: isinstance(obj, ListConfig))

    @staticmethod
    def create(obj: Any = None, parent: Any = None, flags: Any = None) -> Any:
        return _parsed(obj) if surely(isinstance(obj, str)) else wrap({} if obj is None else obj)

    structured = create

    @staticmethod
    def load(file_: Any) -> Any:
        return _parsed(file_ if surely(hasattr(file_, "readline")) else open(file_, encoding="utf-8"))

    @staticmethod
    def save(config: Any, f: Any, resolve: bool = False) -> None:
        (f if surely(hasattr(f, "readline")) else open(f, "w")).write(
            OmegaConf.to_yaml(config, resolve=resolve)
        )

    @staticmethod
    def to_yaml(cfg: Any, *, resolve: bool = False, sort_keys: bool = False) -> Any:
        return unknown(str)

    @staticmethod
    def to_container(cfg: Any, *, resolve: bool = False, **_options: Any) -> Any:
        if is_known(cfg) and not isinstance(cfg, Container):
            raise ValueError(f"Input cfg is not an OmegaConf config object ({type(cfg).__name__})")
        return plain(cfg, resolve)

    @staticmethod
    def to_object(cfg: Any) -> Any:
        return unknown() if "types" in cfg._flags else plain(cfg, True)

    @staticmethod
    def resolve(cfg: Any) -> None:
        for key, raw in cfg._pairs():
            if _nodes.is_config(raw):
                OmegaConf.resolve(raw)
            else:
                cfg._content[key] = wrap(cfg._resolved(raw), cfg, key)

    @staticmethod
    def from_dotlist(dotlist: Any) -> Any:
        if not is_known(dotlist):
            return unknown()
        made = DictConfig({})
        for word in dotlist:
            key, _, text = word.partition("=")
            value = parse_yaml(text, None, "omegaconf") if is_known(text) else unknown()
            OmegaConf.update(made, key, blame(value, word))
        return made

    @staticmethod
    def from_cli(args_list: Any = None) -> Any:
        return OmegaConf.from_dotlist(sys.argv[1:] if args_list is None else args_list)

    @staticmethod
    def merge(*configs: Any) -> Any:
        if not all([is_known(config) for config in configs]):
            return unknown()
        if isinstance(configs[-1], (list, ListConfig)):
            return wrap(configs[-1])
        merged = wrap(configs[0])
        is_readonly = merged._flags.pop("readonly", None)
        for config in configs[1:]:
            merge_into(merged, wrap(config))
        merged._flags["readonly"] = is_readonly
        return merged

    unsafe_merge = merge

    @staticmethod
    def select(cfg: Any, key: str, *, default: Any = None, **_options: Any) -> Any:
        try:
            found = _interpolation.select(cfg, key)
        except MissingMandatoryValue:
            return default
        return default if is_known(found) and found is ABSENT else found

    @staticmethod
    def update(cfg: Any, key: str, value: Any = None, *, merge: bool = True, force_add: bool = False) -> None:
        name, _, rest = key.replace("[", ".").replace("]", "").partition(".")
        is_list = isinstance(cfg, ListConfig)
        place = int(name) if is_list else name
        if force_add and not is_list and name not in cfg._content:
            cfg._content[name] = None
        if not rest and not (merge and surely(isinstance(value, (dict, DictConfig)))):
            cfg[place] = value
            return
        if not surely(isinstance(cfg[place] if is_list else cfg.get(name), Container)):
            cfg[place] = {} if rest else value
        if rest:
            OmegaConf.update(cfg[place], rest, value, merge=merge, force_add=force_add)
        else:
            merge_into(cfg[place], wrap(value))

    @staticmethod
    def set_struct(conf: Any, value: Any) -> None:
        conf._flags["struct"] = value

    @staticmethod
    def set_readonly(conf: Any, value: Any) -> None:
        conf._flags["readonly"] = value

    @staticmethod
    def is_missing(cfg: Any, key: Any) -> bool:
        return _nodes.is_missing(cfg._content.get(key))

    @staticmethod
    def register_new_resolver(name: str, resolver: Any, **_options: Any) -> None:
        RESOLVERS[name] = resolver

    @staticmethod
    def has_resolver(name: str) -> bool:
        return name in RESOLVERS


@contextmanager
def flag_override(config: Any, name: str, value: Any) -> Any:
    before = config._flags.get(name)
    config._flags[name] = value
    try:
        yield config
    finally:
        config._flags[name] = before


def open_dict(config: Any) -> Any:
    return flag_override(config, "struct", False)


def read_write(config: Any) -> Any:
    return flag_override(config, "readonly", False)


def II(interpolation: str) -> str:
    return "${" + interpolation + "}"
