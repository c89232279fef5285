"""Tensors that say what they hold, so that the transforms of `v2` can treat each in its way."""

from typing import Any

import _pictures
import torch
from _arrays import make, share
from _trainlint import is_known, surely
from torch._tensor import Tensor, tensor_of
from torchvision.transforms.functional import pil_to_tensor


def _as(kind: Any, tensor: Any) -> Any:
    result = make(kind, "convert", (tensor,), tensor._shape, tensor._dtype)
    result._device = tensor._device
    return share(result, tensor)


class TVTensor(Tensor):
    def __new__(cls, data: Any, *, dtype: Any = None, **options: Any) -> Any:
        if surely(isinstance(data, _pictures.Picture)):
            data = pil_to_tensor(data)
        tensor = tensor_of(torch.as_tensor(data, dtype=dtype))
        if is_known(tensor._shape) and len(tensor._shape) == {Image: 2, BoundingBoxes: 1}.get(cls):
            tensor = tensor.unsqueeze(0)
        return _as(cls, tensor)

    def __init__(self, data: Any, **options: Any) -> None:
        self.format, self.canvas_size = options.get("format"), options.get("canvas_size")


class Image(TVTensor):
    pass


class Mask(TVTensor):
    pass


class BoundingBoxes(TVTensor):
    pass
