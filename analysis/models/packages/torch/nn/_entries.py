from typing import Any

from _trainlint import is_known


def known_entries(store: dict[Any, Any]) -> Any:
    """The items of a dict, without `None` and unknowns, and with an end even if the dict has none."""
    found = {}
    for name, value in store.items():
        if is_known(value) and value is not None and is_known(name):
            found[name] = value
    return found.items()
