import re
from typing import Any


def _natural(value: Any) -> Any:
    """Text and numbers alternate, so that any two of these lists can be compared."""
    parts = re.split(r"(\d+)", str(value))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def natsorted(seq: Any, key: Any = None, reverse: bool = False, alg: Any = 0) -> list[Any]:
    return sorted(seq, key=lambda item: _natural(item if key is None else key(item)), reverse=reverse)


os_sorted = natsorted
