"""Composes a config from its defaults list and the overrides.

The defaults lists form a tree, whose configs are merged depth first, each into its package. An `override`
entry deep in the tree changes a choice that came before it, and an option may interpolate another group's
choice. So the tree is walked twice: the first walk only gathers the choices.
"""

from typing import Any

import _disk
import _texts
from _trainlint import blame, is_known, open_ended, surely
from omegaconf import DictConfig, OmegaConf
from omegaconf._interpolation import literal
from omegaconf._nodes import is_missing, merge_into, plain, wrap
from omegaconf.errors import OmegaConfBaseException

from .core.config_store import STORED
from .errors import ConfigCompositionException, MissingConfigException, OverrideParseException


def _below(above: str, name: str, separator: str) -> str:
    return f"{above}{separator}{name}".strip(separator)


def _package(above: str, name: str) -> str:
    if name.startswith("_global_"):
        return name.removeprefix("_global_").lstrip(".")
    return _below(above, name.replace("_here_", ""), ".")


def _header(text: Any) -> Any:
    """The package that the comment at the top of a file names."""
    for line in text.strip().splitlines():
        if not line.startswith("#"):
            break
        words = line[1:].split()
        if len(words) == 2 and words[0] == "@package" and "_group_" not in words[1]:
            return words[1]
    return None


class Composition:
    def __init__(self, folders: list[str], overrides: list[str]) -> None:
        self.folders, self.overrides = folders, overrides
        self.loaded: dict[str, Any] = {}
        # The option that is forced on each group, and the option that each group has got.
        self.forced: dict[str, Any] = {}
        self.choices: dict[str, Any] = {}
        self.appended: list[Any] = []
        self.assignments: list[str] = []
        self.parts: list[tuple[str, Any]] = []
        self.is_final = False
        self.is_whole = True
        for word in overrides:
            self._sort_override(word)

    def _is_group(self, name: str) -> bool:
        is_stored = any([path.startswith(name + "/") for path in STORED])
        return is_stored or any(
            [surely(_disk.kind(f"{folder}/{name}") == "folder") for folder in self.folders]
        )

    def _sort_override(self, word: str) -> None:
        key, equals, text = word.partition("=")
        if not equals and not key.startswith("~"):
            raise OverrideParseException(f"Error parsing override '{word}'\nmissing EQUAL at '<EOF>'")
        name = key.lstrip("+~")
        if not self._is_group(name.partition("@")[0]) and not name.startswith("hydra/"):
            self.assignments.append(word)
        elif key.startswith("+"):
            self.appended.append({name: literal(text)})
        else:
            self.forced[name] = None if key.startswith("~") else literal(text)

    def _load(self, path: str) -> Any:
        """The config, the package in its header, and its defaults list."""
        if path not in self.loaded:
            files = [f"{folder}/{path}.yaml" for folder in self.folders]
            files = [file for file in files if surely(_disk.kind(file) == "file")]
            if not files and path not in STORED:
                return None
            node = OmegaConf.load(files[0]) if files else wrap(STORED[path][0])
            package = _header(_texts.read(files[0], "utf-8")) if files else STORED[path][1]
            defaults = node._content.pop("defaults", None) if isinstance(node, DictConfig) else None
            self.loaded[path] = (node, package, plain(defaults, False) or [])
        return self.loaded[path]

    def _visit(self, path: str, package: str, is_placed: bool, is_optional: bool, extra: Any = ()) -> None:
        path = path.removesuffix(".yaml")
        found = self._load(path)
        if found is None:
            if self.is_final and not is_optional and self.is_whole and not path.startswith("hydra/"):
                raise MissingConfigException(f"Could not find '{path}'")
            return
        node, header, defaults = found
        if header is not None and not is_placed:
            package = _package("", header)
        if surely(isinstance(node, DictConfig)) and "searchpath" in (node._content.get("hydra") or ()):
            self.is_whole = False
        for entry in [*defaults, *([] if "_self_" in defaults else ["_self_"]), *extra]:
            if entry == "_self_":
                self.parts.append((package, node))
            else:
                self._follow(entry, path.rpartition("/")[0], package)

    def _follow(self, entry: Any, group_above: str, package_above: str) -> None:
        head, option = (entry, None) if isinstance(entry, str) else next(iter(entry.items()))
        *keywords, target = head.split()
        name, at, placed = target.partition("@")
        path = name[1:] if name.startswith("/") else _below(group_above, name, "/")
        relative = (name.rpartition("/")[0] if isinstance(entry, str) else name).strip("/")
        package = _package(package_above, placed if at else relative.replace("/", "."))
        if isinstance(entry, str):
            self._visit(path, package, bool(at), False)
            return
        key = f"{path}@{package}" if at else path
        if "override" in keywords:
            self.forced.setdefault(key, option)
            return
        option = self.choices[key] = self.forced.get(key, option)
        if is_missing(option) and self.is_final:
            raise ConfigCompositionException(blame(f"You must specify '{key}', e.g, {key}=<OPTION>", option))
        for each in [] if option is None else option if isinstance(option, list) else [option]:
            self._visit(f"{path}/{self._interpolated(str(each))}", package, bool(at), "optional" in keywords)

    def _interpolated(self, option: str) -> str:
        for group, choice in self.choices.items():
            option = option.replace("${" + group + "}", str(choice))
        return option

    def _check_forced(self) -> None:
        for key, option in self.forced.items():
            if key not in self.choices and not key.startswith("hydra/") and "@" not in key:
                advice = f"To append to your default list use +{key}={option}"
                raise ConfigCompositionException(
                    f"Could not override '{key}'. No match in the defaults list.\n{advice}"
                )

    def compose(self, name: Any) -> Any:
        if name is None:
            name = "_empty_"
            self.loaded[name] = (DictConfig({}), None, [])
        if self._load(name.removesuffix(".yaml")) is None:
            advice = "Check that it's in your config search path."
            raise MissingConfigException(f"Cannot find primary config '{name}'. {advice}")
        for is_final in (False, True):
            self.parts, self.is_final = [], is_final
            self._visit(name, "", False, False, self.appended)
        self._check_forced()
        config = DictConfig({"hydra": {}})
        for package, node in self.parts:
            for key in reversed(package.split(".") if package else []):
                node = {key: node}
            merge_into(config, wrap(node))
        if not self.is_whole:
            open_ended(config._content)
        OmegaConf.set_struct(config, True)
        for word in self.assignments:
            _assign(config, word)
        return config


def _assign(config: Any, word: str) -> None:
    key, _, text = word.partition("=")
    name = key.lstrip("+~")
    if key.startswith("~"):
        above, _, last = name.rpartition(".")
        del OmegaConf.select(config, above, default={last: None})[last]
        return
    value = literal(text)
    if is_known(value) and isinstance(value, str) and "," in text and text[0] not in "'\"$":
        # Of a sweep, the first run is followed.
        value = literal(text.partition(",")[0])
    try:
        OmegaConf.update(config, name, value, force_add=key.startswith(("+", "hydra.")))
    except OmegaConfBaseException as error:
        advice = f"To append to your config use +{word}"
        raise ConfigCompositionException(blame(f"Could not override '{name}'.\n{advice}", error))
