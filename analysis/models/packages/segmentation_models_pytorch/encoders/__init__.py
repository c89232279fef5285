"""Runs the installed file of this name, but imports each family of encoders only when one is asked for.

The real file imports them all, and with them much of timm, torchvision and pretrainedmodels.
"""

from typing import Any

from _lazy import LazyDict
from _trainlint import import_module, read_text

_folder = __path__[0]
# The name of the table of encoders in each sub-module that has one.
_tables: dict[str, str] = {}


def _without_tables(source: str) -> str:
    kept = []
    for line in source.splitlines():
        words = line.split()
        if line.startswith("from .") and len(words) == 4 and words[3].endswith("_encoders"):
            _tables[words[1][1:]] = words[3]
        elif not line.startswith("encoders.update("):
            kept.append(line)
    return "\n".join(kept)


def _fill(table: Any, name: Any) -> None:
    for stem, variable in _tables.items():
        if name is None or f'"{name}"' in read_text(f"{_folder}/{stem}.py", "utf-8"):
            for key, entry in getattr(import_module(f"{__name__}.{stem}"), variable).items():
                dict.setdefault(table, key, entry)
    if name is not None and not dict.__contains__(table, name):
        _fill(table, None)


exec(_without_tables(read_text(f"{_folder}/__init__.py", "utf-8")), globals())
encoders = LazyDict(_fill)
