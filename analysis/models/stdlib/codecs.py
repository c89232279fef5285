import builtins
from typing import Any


def open(
    filename: Any, mode: str = "r", encoding: Any = None, errors: Any = None, buffering: int = -1
) -> Any:
    text_mode = mode if encoding is None else mode.replace("b", "")
    return builtins.open(filename, text_mode, encoding=encoding, errors=errors)
