"""Subclasses of `Tensor` are not followed, so none overrides anything."""

from typing import Any


def has_torch_function(*values: Any) -> bool:
    return False


has_torch_function_unary = has_torch_function_variadic = has_torch_function
