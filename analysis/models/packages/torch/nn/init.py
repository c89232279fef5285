"""Initializers. They check their arguments, but the values that they give to a weight are not followed."""

import math
from typing import Any

from _arrays import count
from _trainlint import is_known, surely, unknown
from torch._tensor import change
from torch.nn.functional._common import receiver

_GAINS = {"tanh": 5 / 3, "relu": 2**0.5, "selu": 0.75, "sigmoid": 1, "linear": 1}


def calculate_gain(nonlinearity: Any, param: Any = None) -> Any:
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if surely(nonlinearity not in _GAINS) and not nonlinearity.startswith("conv"):
        raise ValueError(f"Unsupported nonlinearity {nonlinearity}")
    return _GAINS.get(nonlinearity, 1)


def _calculate_fan_in_and_fan_out(tensor: Any) -> tuple[Any, Any]:
    shape = receiver(tensor, "dim")._shape
    if not is_known(shape):
        return unknown(int, 1), unknown(int, 1)
    if len(shape) < 2:
        raise ValueError("Fan in and fan out can not be computed for tensor with fewer than 2 dimensions")
    area = count(shape[2:])
    return shape[1] * area, shape[0] * area


def _calculate_correct_fan(tensor: Any, mode: Any) -> Any:
    mode = mode.lower()
    if surely(mode not in ("fan_in", "fan_out")):
        raise ValueError(f"Mode {mode} not supported, please use one of ['fan_in', 'fan_out']")
    fan_in, fan_out = _calculate_fan_in_and_fan_out(tensor)
    return fan_in if mode == "fan_in" else fan_out


def _drawn(tensor: Any, method: str) -> Any:
    """The tensor with random contents. `method` is the first that torch would look for on it."""
    checked = receiver(tensor, method)
    if not surely(checked.requires_grad):
        change(checked, "random_fill")
    return tensor


def constant_(tensor: Any, val: Any) -> Any:
    if surely(not receiver(tensor, "fill_").requires_grad):
        tensor.fill_(val)
    return tensor


def zeros_(tensor: Any) -> Any:
    receiver(tensor, "zero_")
    return constant_(tensor, 0)


def ones_(tensor: Any) -> Any:
    return constant_(tensor, 1)


def uniform_(tensor: Any, a: Any = 0.0, b: Any = 1.0, generator: Any = None) -> Any:
    return _drawn(tensor, "uniform_")


def normal_(tensor: Any, mean: Any = 0.0, std: Any = 1.0, generator: Any = None) -> Any:
    return _drawn(tensor, "normal_")


def trunc_normal_(
    tensor: Any, mean: Any = 0.0, std: Any = 1.0, a: Any = -2.0, b: Any = 2.0, generator: Any = None
) -> Any:
    return _drawn(tensor, "uniform_")


def xavier_uniform_(tensor: Any, gain: Any = 1.0, generator: Any = None) -> Any:
    _calculate_fan_in_and_fan_out(tensor)
    return _drawn(tensor, "dim")


def kaiming_uniform_(
    tensor: Any, a: Any = 0, mode: Any = "fan_in", nonlinearity: Any = "leaky_relu", generator: Any = None
) -> Any:
    _calculate_correct_fan(receiver(tensor, "shape"), mode)
    calculate_gain(nonlinearity, a)
    return _drawn(tensor, "shape")


def orthogonal_(tensor: Any, gain: Any = 1, generator: Any = None) -> Any:
    if surely(receiver(tensor, "ndimension").dim() < 2):
        raise ValueError("Only tensors with 2 or more dimensions are supported")
    return _drawn(tensor, "ndimension")


def sparse_(tensor: Any, *args: Any, **options: Any) -> Any:
    return _drawn(tensor, "ndimension")


eye_ = dirac_ = sparse_
xavier_normal_ = xavier_uniform = xavier_normal = xavier_uniform_
kaiming_normal_ = kaiming_uniform = kaiming_normal = kaiming_uniform_
constant, uniform, normal, orthogonal = constant_, uniform_, normal_, orthogonal_
