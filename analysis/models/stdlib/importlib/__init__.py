from typing import Any

import _trainlint
from _trainlint import is_known, lose


def import_module(name: Any, package: Any = None) -> Any:
    if not is_known(name):
        return lose("the name of the module to import is not known")
    relative = name.lstrip(".")
    levels = len(name) - len(relative)
    if not levels:
        return _trainlint.import_module(name)
    if not package:
        raise TypeError(f"the 'package' argument is required to perform a relative import for {name!r}")
    base = package.rsplit(".", levels - 1)[0]
    return _trainlint.import_module(f"{base}.{relative}" if relative else base)


def reload(module: Any) -> Any:
    return module


def invalidate_caches() -> None:
    pass
