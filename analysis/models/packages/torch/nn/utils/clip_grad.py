"""Clipping scales the gradients, whose values are not followed."""

from typing import Any

from _trainlint import surely, unknown
from torch._tensor import Tensor, fresh


def _use_up(parameters: Any) -> None:
    """An iterator is empty afterwards, as it would be."""
    if not surely(isinstance(parameters, Tensor)):
        list(parameters)


def clip_grad_norm_(
    parameters: Any, max_norm: Any, norm_type: Any = 2.0, error_if_nonfinite: Any = False, foreach: Any = None
) -> Any:
    _use_up(parameters)
    if surely(max_norm is None):
        raise TypeError("float() argument must be a string or a real number, not 'NoneType'")
    norm = fresh((), "float32", unknown(str), "norm")
    norm._is_learned = True
    return norm


clip_grad_norm = clip_grad_norm_


def clip_grad_value_(parameters: Any, clip_value: Any, foreach: Any = None) -> None:
    _use_up(parameters)
