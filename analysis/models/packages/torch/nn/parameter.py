from typing import Any

import torch
from _trainlint import blame, is_known, surely, unknown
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


def _check_sizes(shape: Any, sizes: Any) -> None:
    """Raises as `torch.empty` does when a layer calls it with what is no size at all."""
    for position, size in enumerate(sizes):
        if not is_known(size) or not (size is None or isinstance(size, (float, str, list, tuple))):
            continue
        if position == 0:
            given = f"{type(shape).__name__}, dtype=NoneType, device=NoneType"
            text = (
                f"empty() received an invalid combination of arguments - got ({given}), but expected one of:"
            )
        else:
            text = f"empty(): argument 'size' failed to unpack the object at pos {position + 1} with error "
            text += f'"type must be tuple of ints,but got {type(size).__name__}"'
        raise blame(TypeError(text), size)


def new_parameter(shape: Any, device: Any = None, dtype: Any = None) -> Any:
    """The weight of a layer, from one size or a tuple of them."""
    sizes = shape if surely(isinstance(shape, tuple)) else (shape,)
    is_plain = surely(device is None) and surely(dtype is None)
    for size in sizes:
        is_plain = is_plain and surely(isinstance(size, int)) and surely(size >= 0)
    if is_plain:
        return as_leaf(Parameter, fresh(sizes), True)
    _check_sizes(shape, sizes)
    return as_leaf(Parameter, torch.empty(shape, device=device, dtype=dtype), True)
