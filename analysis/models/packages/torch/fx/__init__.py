"""Only the marks that libraries put on their functions. Tracing gives an unknown module."""

from typing import Any


def wrap(fn_or_name: Any) -> Any:
    return fn_or_name
