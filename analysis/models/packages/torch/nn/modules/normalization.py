from typing import Any

import torch.nn.functional as F
from _trainlint import surely
from torch.nn.modules.module import Layer, Module
from torch.nn.modules.utils import _single


class GroupNorm(Layer):
    def __init__(
        self,
        num_groups: Any,
        num_channels: Any,
        eps: Any = 1e-5,
        affine: Any = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: Any = True,
    ) -> None:
        super().__init__()
        if surely(num_channels % num_groups != 0):
            error: Any = ValueError("num_channels must be divisible by num_groups")
            notes = [
                [num_channels, f"there are {num_channels} channels"],
                [num_groups, f"in {num_groups} groups"],
            ]
            error._facts = {"rule": "shape-mismatch", "notes": notes}
            raise error
        self.__dict__.update(num_groups=num_groups, num_channels=num_channels, eps=eps, affine=affine)
        self._add_if(affine, "weight", num_channels, device, dtype)
        self._add_if(affine and bias, "bias", num_channels, device, dtype)

    def forward(self, input: Any) -> Any:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)


class LayerNorm(Layer):
    def __init__(
        self,
        normalized_shape: Any,
        eps: Any = 1e-5,
        elementwise_affine: Any = True,
        bias: Any = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        shape = _single(normalized_shape)
        self.__dict__.update(normalized_shape=shape, eps=eps, elementwise_affine=elementwise_affine)
        self._add_if(elementwise_affine, "weight", shape, device, dtype)
        self._add_if(elementwise_affine and bias, "bias", shape, device, dtype)

    def forward(self, input: Any) -> Any:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


class LocalResponseNorm(Module):
    def __init__(self, size: Any, alpha: Any = 1e-4, beta: Any = 0.75, k: Any = 1.0) -> None:
        super().__init__()
        self.__dict__.update(size=size, alpha=alpha, beta=beta, k=k)

    def forward(self, input: Any) -> Any:
        return F.local_response_norm(input, self.size)
