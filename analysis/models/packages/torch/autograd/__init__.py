"""Automatic differentiation."""

from contextlib import nullcontext
from typing import Any

import _training
from _arrays.shapes import is_listed
from _trainlint import inert, is_opaque, unknown
from torch._backward import check_start
from torch._tensor import Tensor, derive, tensor_of, type_name
from torch.autograd.function import Function
from torch.autograd.grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled

profiler = inert()


class Variable:
    """Since torch 0.4 every tensor is a variable, and making one only detaches."""

    def __new__(cls, data: Any, requires_grad: Any = False, volatile: Any = False) -> Any:
        if is_opaque(data):
            return data
        if not isinstance(data, Tensor):
            raise TypeError(f"Variable data has to be a tensor, but got {type_name(data)}")
        return data.detach().requires_grad_(requires_grad)

    @classmethod
    def __instancecheck__(cls, value: Any) -> Any:
        return isinstance(value, Tensor)


def _listed(tensors: Any) -> Any:
    return [tensors] if is_opaque(tensors) or isinstance(tensors, Tensor) else list(tensors)


def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: Any = None,
    create_graph: Any = False,
    **options: Any,
) -> None:
    for tensor in _listed(tensors):
        tensor.backward(None if grad_tensors is None else unknown(), True, **options)


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: Any = None,
    create_graph: Any = False,
    only_inputs: Any = True,
    allow_unused: Any = None,
) -> Any:
    sources = [tensor_of(output) for output in _listed(outputs)]
    for source in sources[:1]:
        check_start(source, grad_outputs)
    _training.differentiated(outputs)
    if is_opaque(inputs) or not is_listed(_listed(inputs)) or allow_unused:
        return unknown()
    gradients = [
        derive("grad", (tensor_of(each), *sources), tensor_of(each)._shape) for each in _listed(inputs)
    ]
    return tuple([gradient if create_graph else gradient.detach() for gradient in gradients])


def set_detect_anomaly(mode: Any = True, check_nan: Any = True) -> Any:
    return nullcontext()


def detect_anomaly(check_nan: Any = True) -> Any:
    return nullcontext()
