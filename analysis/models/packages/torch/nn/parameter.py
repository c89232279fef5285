from typing import Any

import torch
from _trainlint import surely, unknown
from torch._tensor import INEXACT, Tensor, as_leaf, fresh, tensor_of


class Parameter(Tensor):
    # The module that it was first registered in.
    _module: Any = None

    def __new__(cls, data: Any = None, requires_grad: Any = True) -> Any:
        data = fresh((0,)) if surely(data is None) else tensor_of(data)
        if surely(requires_grad) and surely(data._dtype not in INEXACT):
            raise RuntimeError("Only Tensors of floating point and complex dtype can require gradients")
        return as_leaf(cls, data, requires_grad)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """`__new__` has done it all."""


class UninitializedParameter(Parameter):
    """The weight of a lazy layer before its first call."""

    def __new__(cls, requires_grad: Any = True, device: Any = None, dtype: Any = None) -> Any:
        parameter = as_leaf(cls, torch.empty(0, device=device, dtype=dtype), requires_grad)
        parameter._shape = unknown()
        return parameter


def new_parameter(shape: Any, device: Any = None, dtype: Any = None) -> Any:
    """The weight of a layer. `torch.empty` checks the sizes, as it does in torch."""
    return as_leaf(Parameter, torch.empty(shape, device=device, dtype=dtype), True)
