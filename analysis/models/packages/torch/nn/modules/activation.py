from typing import Any

import torch.nn.functional as F
from torch._tensor import tensor_of
from torch.nn.modules.attention import MultiheadAttention  # noqa: F401
from torch.nn.modules.module import Layer, Module
from torch.nn.parameter import new_parameter


class _Activation(Module):
    """An activation whose settings, but for `inplace`, do not matter."""

    _function: Any

    def __init__(self, inplace: Any = False) -> None:
        super().__init__()
        self.__dict__["inplace"] = inplace

    def forward(self, input: Any) -> Any:
        return self._function(input, inplace=self.inplace)


class ReLU(_Activation):
    _function = staticmethod(F.relu)


class SELU(_Activation):
    _function = staticmethod(F.selu)


class SiLU(_Activation):
    _function = staticmethod(F.silu)


class Mish(_Activation):
    _function = staticmethod(F.mish)


class Hardswish(_Activation):
    _function = staticmethod(F.hardswish)


class Hardsigmoid(_Activation):
    _function = staticmethod(F.hardsigmoid)


class LeakyReLU(_Activation):
    _function = staticmethod(F.leaky_relu)

    def __init__(self, negative_slope: Any = 0.01, inplace: Any = False) -> None:
        super().__init__(inplace)
        self.__dict__["negative_slope"] = negative_slope


class _Exponential(_Activation):
    def __init__(self, alpha: Any = 1.0, inplace: Any = False) -> None:
        super().__init__(inplace)
        self.__dict__["alpha"] = alpha


class ELU(_Exponential):
    _function = staticmethod(F.elu)


class CELU(_Exponential):
    _function = staticmethod(F.celu)


class Hardtanh(_Activation):
    _function = staticmethod(F.hardtanh)

    def __init__(
        self,
        min_val: Any = -1.0,
        max_val: Any = 1.0,
        inplace: Any = False,
        min_value: Any = None,
        max_value: Any = None,
    ) -> None:
        super().__init__(inplace)
        self.__dict__.update(min_val=min_val, max_val=max_val)


class ReLU6(Hardtanh):
    _function = staticmethod(F.relu6)

    def __init__(self, inplace: Any = False) -> None:
        super().__init__(0.0, 6.0, inplace)


class RReLU(_Activation):
    _function = staticmethod(F.rrelu)

    def __init__(self, lower: Any = 1 / 8, upper: Any = 1 / 3, inplace: Any = False) -> None:
        super().__init__(inplace)
        self.__dict__.update(lower=lower, upper=upper)


class Threshold(_Activation):
    _function = staticmethod(F.threshold)

    def __init__(self, threshold: Any, value: Any, inplace: Any = False) -> None:
        super().__init__(inplace)
        self.__dict__.update(threshold=threshold, value=value)


class GELU(Module):
    def __init__(self, approximate: Any = "none") -> None:
        super().__init__()
        self.__dict__["approximate"] = approximate

    def forward(self, input: Any) -> Any:
        return F.gelu(input)


class Softplus(Module):
    def __init__(self, beta: Any = 1, threshold: Any = 20) -> None:
        super().__init__()
        self.__dict__.update(beta=beta, threshold=threshold)

    def forward(self, input: Any) -> Any:
        return F.softplus(input)


class _Shrink(Module):
    _function: Any

    def __init__(self, lambd: Any = 0.5) -> None:
        super().__init__()
        self.__dict__["lambd"] = lambd

    def forward(self, input: Any) -> Any:
        return self._function(input)


class Hardshrink(_Shrink):
    _function = staticmethod(F.hardshrink)


class Softshrink(_Shrink):
    _function = staticmethod(F.softshrink)


class Tanh(Module):
    def forward(self, input: Any) -> Any:
        return tensor_of(input, "tanh").tanh()


class Tanhshrink(Module):
    def forward(self, input: Any) -> Any:
        return F.tanhshrink(input)


class Softsign(Module):
    def forward(self, input: Any) -> Any:
        return F.softsign(input)


class LogSigmoid(Module):
    def forward(self, input: Any) -> Any:
        return F.logsigmoid(input)


def _made_by(layer: Module, output: Any) -> Any:
    """Lets a finding about a needless activation point at the layer, as well as at its call."""
    output._layer = layer._built
    return output


class Sigmoid(Module):
    def forward(self, input: Any) -> Any:
        return _made_by(self, tensor_of(input, "sigmoid").sigmoid())


class _AlongAxis(Module):
    _function: Any

    def __init__(self, dim: Any = None) -> None:
        super().__init__()
        self.__dict__["dim"] = dim

    def forward(self, input: Any) -> Any:
        return _made_by(self, self._function(input, self.dim))


class Softmax(_AlongAxis):
    _function = staticmethod(F.softmax)


class LogSoftmax(_AlongAxis):
    _function = staticmethod(F.log_softmax)


class Softmin(_AlongAxis):
    _function = staticmethod(F.softmin)


class Softmax2d(Module):
    def forward(self, input: Any) -> Any:
        return _made_by(self, F.softmax(input, -3))


class GLU(Module):
    def __init__(self, dim: Any = -1) -> None:
        super().__init__()
        self.__dict__["dim"] = dim

    def forward(self, input: Any) -> Any:
        return F.glu(input, self.dim)


class PReLU(Layer):
    def __init__(
        self, num_parameters: Any = 1, init: Any = 0.25, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.__dict__.update(num_parameters=num_parameters, init=init)
        self.weight = new_parameter(num_parameters, device, dtype)

    def forward(self, input: Any) -> Any:
        return F.prelu(input, self.weight)
