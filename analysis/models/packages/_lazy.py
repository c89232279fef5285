"""Stands in for the `__init__.py` of an installed package that gathers its sub-modules with `import *`.

Running such a file would read megabytes of source for the one model that a run builds. So its imports are
only listed, and a sub-module is imported when one of its names is first used. A name that comes by
`import *` is looked for in the text of the sub-modules.
"""

from typing import Any

from _trainlint import import_module, is_known, kind_of, listing, read_text, unknown


def _import_lines(source: str) -> list[str]:
    """The `from` statements at the top level, each on one line and without brackets or comments."""
    statements: list[str] = []
    is_continued = False
    for line in source.splitlines():
        code = line.partition("#")[0].rstrip()
        if is_continued:
            statements[-1] += code
        elif code.startswith("from "):
            statements.append(code)
        else:
            continue
        is_continued = code.endswith("\\") or statements[-1].count("(") > statements[-1].count(")")
    return [text.replace("\\", " ").replace("(", " ").replace(")", " ") for text in statements]


class LazyPackage:
    """Fills the globals of a package on demand. `get` is its `__getattr__`, and `load` its `__load__`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._package = names["__name__"]
        self._folder: Any = names["__path__"][0] if names.get("__path__") else None
        # The module and the original name of each listed name, and the modules of which all names are taken.
        self._listed: dict[str, tuple[str, str]] = {}
        self._starred: list[str] = []
        self._texts: dict[str, str] = {}
        if self._folder is not None:
            for statement in _import_lines(self._text("__init__")):
                self._note(statement)

    def _note(self, statement: str) -> None:
        source, _, imported = statement.removeprefix("from ").partition(" import")
        source = source.strip()
        if source == "." or source == "__future__":
            return
        module = self._package + source if source.startswith(".") else source
        for words in [item.split() for item in imported.split(",")]:
            if words == ["*"]:
                self._starred.append(module)
            elif words:
                self._listed[words[-1]] = (module, words[0])

    def _text(self, stem: str) -> str:
        if stem not in self._texts:
            text = read_text(f"{self._folder}/{stem}.py", "utf-8")
            self._texts[stem] = text if is_known(text) else ""
        return self._texts[stem]

    def _defines(self, stem: str, name: str) -> bool:
        text = self._text(stem)
        return (
            f"\ndef {name}(" in text
            or f"\nclass {name}(" in text
            or f"\nclass {name}:" in text
            or f"\n{name} = " in text
        )

    def _stems(self) -> list[str]:
        return [file[:-3] for file, _ in listing(self._folder) if file.endswith(".py") and file[0] != "_"]

    def home_of(self, name: str) -> Any:
        """The public sub-module that defines the name, imported, or `None`."""
        stems = self._stems()
        start = name[:4].lower()
        for stem in [stem for stem in stems if start in stem] + stems:
            if self._defines(stem, name):
                return import_module(f"{self._package}.{stem}")
        return None

    def mentioning(self, name: str) -> list[Any]:
        """The sub-modules that hold the name as a text, imported. Any of them may define it as it runs."""
        stems = [
            stem
            for stem in self._stems()
            if f"'{name}'" in self._text(stem) or f'"{name}"' in self._text(stem)
        ]
        return [import_module(f"{self._package}.{stem}") for stem in stems]

    def _is_submodule(self, name: str) -> bool:
        if kind_of(f"{self._folder}/{name}") == "folder":
            return True
        is_starred = f"{self._package}.{name}" in self._starred
        return kind_of(f"{self._folder}/{name}.py") == "file" and not (
            is_starred and self._defines(name, name)
        )

    def _find(self, name: str) -> Any:
        if name in self._listed:
            module, original = self._listed[name]
            return getattr(import_module(module), original)
        if self._is_submodule(name):
            return import_module(f"{self._package}.{name}")
        if self._starred and not name.startswith("_"):
            home = self.home_of(name)
            for module in self.mentioning(name) if home is None else [home]:
                if hasattr(module, name):
                    return getattr(module, name)
            # `import *` also hands on what a module without `__all__` has imported itself.
            for path in self._starred:
                if "__all__" not in self._text(path.rpartition(".")[2]) and hasattr(
                    import_module(path), name
                ):
                    return getattr(import_module(path), name)
        error: Any = AttributeError(f"module '{self._package}' has no attribute '{name}'")
        # Only with facts is it sure that the real package lacks the name too.
        if not name.startswith("_") and name not in self._text("__init__"):
            error._facts = {}
        raise error

    def get(self, name: str) -> Any:
        if self._folder is None or not is_known(name):
            return unknown()
        value = self._names[name] = self._find(name)
        return value

    def load(self) -> None:
        """Imports everything, as the real file does."""
        for path in self._starred:
            module = import_module(path)
            public = getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]
            self._names.update({name: getattr(module, name) for name in public})
        for name in self._listed:
            self.get(name)


class LazyDict(dict[Any, Any]):
    """A table of models whose entries are made on demand: `fill(table, key)` adds one, or with `None` all."""

    def __init__(self, fill: Any) -> None:
        super().__init__()
        self._fill = fill

    def _filled(self, key: Any = None) -> Any:
        if not is_known(key):
            return unknown()
        if key is None or not dict.__contains__(self, key):
            self._fill(self, key)
        return super()

    def __getitem__(self, key: Any) -> Any:
        if key not in self:
            raise KeyError(key)
        return dict.__getitem__(self, key)

    def __contains__(self, key: Any) -> Any:
        return self._filled(key).__contains__(key)

    def get(self, key: Any, default: Any = None) -> Any:
        return self._filled(key).get(key, default)

    def __iter__(self) -> Any:
        return self._filled().__iter__()

    def __len__(self) -> Any:
        return self._filled().__len__()

    def keys(self) -> Any:
        return self._filled().keys()

    def values(self) -> Any:
        return self._filled().values()

    def items(self) -> Any:
        return self._filled().items()
