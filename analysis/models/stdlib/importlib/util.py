import sys
from typing import Any

import _disk
from _trainlint import is_known, surely, unknown, version

from .machinery import ModuleSpec, SourceFileLoader


def spec_from_file_location(name: str, location: Any, **_options: Any) -> ModuleSpec:
    return ModuleSpec(name, SourceFileLoader(name, location), origin=location)


def module_from_spec(spec: Any) -> Any:
    """The file is run at once, since `exec_module` always follows."""
    return spec.loader.load_module()


def find_spec(name: Any, package: Any = None) -> Any:
    if not is_known(name):
        return unknown()
    for folder in sys.path:
        stem = f"{folder or '.'}/{name.replace('.', '/')}"
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if surely(_disk.kind(path) == "file"):
                return spec_from_file_location(name, path)
    return ModuleSpec(name, unknown(), origin=unknown(str)) if version(name) else unknown()
