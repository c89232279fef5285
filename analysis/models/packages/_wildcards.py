"""Finds the paths that match a pattern, for `glob` and `pathlib`."""

import fnmatch
from os.path import join
from typing import Any

import _disk
from _trainlint import is_known


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


class _Search:
    def __init__(self, shows_hidden: bool) -> None:
        self.shows_hidden = shows_hidden
        self.is_whole = True

    def names(self, folder: str, shows_hidden: bool, needs_folder: bool) -> list[str]:
        kind = _disk.kind(folder or ".")
        if is_known(kind) and kind != "folder":
            return []
        found, is_whole = _disk.entries(folder or ".")
        self.is_whole = self.is_whole and is_whole
        return [
            name
            for name, kind in found
            if (kind == "folder" or not needs_folder) and (shows_hidden or not name.startswith("."))
        ]

    def beneath(self, folder: str, needs_folder: bool) -> list[str]:
        prefix = join(folder, "")
        found = [prefix + name for name in self.names(folder, self.shows_hidden, needs_folder)]
        for name in self.names(folder, self.shows_hidden, True):
            found += self.beneath(prefix + name, needs_folder)
        return found

    def step(self, folder: str, part: str, is_last: bool, is_recursive: bool) -> list[str]:
        if part == "**" and is_recursive:
            return self.step(folder, "", is_last, False) + self.beneath(folder, not is_last)
        if has_wildcard(part):
            names = self.names(folder, self.shows_hidden or part.startswith("."), not is_last)
            prefix = join(folder, "")
            return [prefix + name for name in fnmatch.filter(names, part)]
        path = join(folder, part)
        kind = _disk.kind(path or ".")
        self.is_whole = self.is_whole and is_known(kind)
        return [path] if is_known(kind) and kind is not None else []


def matches(folder: Any, pattern: Any, is_recursive: bool, shows_hidden: bool) -> list[Any]:
    """The paths that match the pattern from the folder on, marked as a listing."""
    if not is_known(folder) or not is_known(pattern):
        return _disk.listed([], False, pattern)
    search = _Search(shows_hidden)
    parts = (pattern.replace("\\", "/") if _disk.WINDOWS else pattern).split("/")
    # The fixed start of the pattern is kept as it is spelled.
    fixed = 0
    while fixed < len(parts) - 1 and not has_wildcard(parts[fixed]):
        fixed += 1
    start = join(folder, pattern[: sum([len(part) + 1 for part in parts[:fixed]])])
    found = [start]
    for index in range(fixed, len(parts)):
        is_last = index == len(parts) - 1
        found = [path for above in found for path in search.step(above, parts[index], is_last, is_recursive)]
    return _disk.listed(sorted([path for path in found if path]), search.is_whole, start or ".", pattern)
