"""Activations and dropout, which keep the shape."""

from typing import Any

import _training
from _trainlint import is_known, surely
from torch._tensor import change, derive, tensor_of
from torch.nn.functional._common import bad_shape, receiver, wrong_width


def _elementwise(name: str, inplace_position: Any = None) -> Any:
    """An activation whose settings do not matter, but for `inplace` at this position after the input."""

    def activate(input: Any, *settings: Any, inplace: Any = False, **options: Any) -> Any:
        input = tensor_of(input, name)
        if inplace_position is not None and len(settings) > inplace_position:
            inplace = settings[inplace_position]
        if surely(inplace):
            return change(input, name)
        return derive(name, (input,), input._shape)

    return activate


def _in_place(activate: Any) -> Any:
    return lambda input, *settings, **options: activate(input, *settings, **options, inplace=True)


relu6, selu, silu, mish = [_elementwise(name, 0) for name in ("relu6", "selu", "silu", "mish")]
hardswish, hardsigmoid = _elementwise("hardswish", 0), _elementwise("hardsigmoid", 0)
leaky_relu, elu, celu = [_elementwise(name, 1) for name in ("leaky_relu", "elu", "celu")]
hardtanh, threshold, rrelu = (
    _elementwise("hardtanh", 2),
    _elementwise("threshold", 2),
    _elementwise("rrelu", 3),
)
gelu, softplus, softsign, logsigmoid = [
    _elementwise(name) for name in ("gelu", "softplus", "softsign", "log_sigmoid")
]
hardshrink, softshrink, tanhshrink = [
    _elementwise(name) for name in ("hardshrink", "softshrink", "tanhshrink")
]
leaky_relu_, elu_, celu_, selu_, hardtanh_, threshold_, rrelu_ = [
    _in_place(activate) for activate in (leaky_relu, elu, celu, selu, hardtanh, threshold, rrelu)
]


def relu(input: Any, inplace: Any = False) -> Any:
    input = tensor_of(input, "relu")
    return input.relu_() if surely(inplace) else input.relu()


relu_ = _in_place(relu)


def sigmoid(input: Any) -> Any:
    return receiver(input, "sigmoid").sigmoid()


def tanh(input: Any) -> Any:
    return receiver(input, "tanh").tanh()


def _softmax_axis(input: Any, dim: Any) -> Any:
    return (0 if input.dim() in (0, 1, 3) else 1) if surely(dim is None) else dim


def softmax(input: Any, dim: Any = None, _stacklevel: int = 3, dtype: Any = None) -> Any:
    input = receiver(input, "softmax")
    return input.softmax(_softmax_axis(input, dim), dtype=dtype)


def log_softmax(input: Any, dim: Any = None, _stacklevel: int = 3, dtype: Any = None) -> Any:
    input = receiver(input, "log_softmax")
    return input.log_softmax(_softmax_axis(input, dim), dtype=dtype)


def softmin(input: Any, dim: Any = None, _stacklevel: int = 3, dtype: Any = None) -> Any:
    return softmax(-input, dim, dtype=dtype)


def gumbel_softmax(logits: Any, tau: Any = 1, hard: Any = False, eps: Any = 1e-10, dim: Any = -1) -> Any:
    soft = softmax(logits, dim)
    return derive("gumbel_softmax", (soft,), soft._shape)


def prelu(input: Any, weight: Any) -> Any:
    input, weight = tensor_of(input, "prelu"), tensor_of(weight)
    shape = input._shape
    if is_known(shape) and surely(weight.numel() != 1):
        channels = shape[1] if len(shape) > 1 else 1
        if surely(weight.numel() != channels):
            error = RuntimeError(
                "Mismatch of parameter numbers and input channel size. Found parameter numbers = "
                f"{weight.numel()} and channel size = {channels}."
            )
            raise wrong_width(error, input, weight, weight._shape[0], channels)
    return derive("prelu", (input, weight), shape)


def glu(input: Any, dim: Any = -1) -> Any:
    input = tensor_of(input, "glu")
    size = input.size(dim)
    if surely(size % 2 != 0):
        raise bad_shape(
            f"Halving dimension must be even, but dimension {dim % input.dim()} is size {size}", input
        )
    return derive("glu", (input,), input.narrow(dim, 0, size // 2)._shape)


def check_probability(p: Any) -> None:
    if surely(p < 0) or surely(p > 1):
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")


def dropout(input: Any, p: Any = 0.5, training: Any = True, inplace: Any = False) -> Any:
    check_probability(p)
    input = tensor_of(input, "dropout")
    if surely(p == 0):
        return input
    if surely(p > 0):
        _training.mode_used("dropout", training)
    return input if surely(not training) else derive("dropout", (input,), input._shape)


dropout1d = dropout2d = dropout3d = dropout


def alpha_dropout(input: Any, p: Any = 0.5, training: Any = False, inplace: Any = False) -> Any:
    return dropout(input, p, training, inplace)


feature_alpha_dropout = alpha_dropout
