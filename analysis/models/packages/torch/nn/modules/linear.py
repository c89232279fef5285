from typing import Any

import torch.nn.functional as F
from _trainlint import unknown
from torch.nn.modules.lazy import LazyModuleMixin
from torch.nn.modules.module import Layer, Module
from torch.nn.parameter import new_parameter


class Identity(Module):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Layer):
    def __init__(
        self, in_features: Any, out_features: Any, bias: Any = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.__dict__.update(in_features=in_features, out_features=out_features)
        self.weight = new_parameter((out_features, in_features), device, dtype)
        self._add_if(bias, "bias", (out_features,), device, dtype)

    def forward(self, input: Any) -> Any:
        return F.linear(input, self.weight, self.bias)


class NonDynamicallyQuantizableLinear(Linear):
    pass


class LazyLinear(LazyModuleMixin, Linear):
    def __init__(self, out_features: Any, bias: Any = True, device: Any = None, dtype: Any = None) -> None:
        super().__init__(unknown(int, 1), out_features, bias, device, dtype)

    def forward(self, input: Any) -> Any:
        if self._is_waiting:
            self.in_features = self._width(input, -1)
            self._resize("weight", 1, self.in_features)
        return super().forward(input)


class Bilinear(Layer):
    def __init__(
        self,
        in1_features: Any,
        in2_features: Any,
        out_features: Any,
        bias: Any = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.__dict__.update(in1_features=in1_features, in2_features=in2_features, out_features=out_features)
        self.weight = new_parameter((out_features, in1_features, in2_features), device, dtype)
        self._add_if(bias, "bias", (out_features,), device, dtype)

    def forward(self, input1: Any, input2: Any) -> Any:
        return F.bilinear(input1, input2, self.weight, self.bias)
