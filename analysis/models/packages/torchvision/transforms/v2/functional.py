from typing import Any

from _trainlint import is_known, surely
from torch._tensor import Tensor, tensor_of
from torchvision import tv_tensors
from torchvision.transforms import functional as first
from torchvision.transforms.functional import (
    InterpolationMode,
    get_dimensions,
    get_image_size,
    normalize,
    pil_to_tensor,
    to_pil_image,
    to_tensor,
)

__all__ = [
    "InterpolationMode",
    "get_dimensions",
    "get_image_size",
    "normalize",
    "pil_to_tensor",
    "to_pil_image",
    "to_tensor",
]


def get_size(inpt: Any) -> Any:
    return get_dimensions(inpt)[1:]


def to_image(inpt: Any) -> Any:
    if not surely(isinstance(inpt, Tensor)):
        inpt = first._channels_first(inpt) if is_known(inpt) else first.to_tensor(inpt)
    return tv_tensors.Image(inpt)


def to_dtype(inpt: Any, dtype: Any = None, scale: Any = False) -> Any:
    is_image = not isinstance(inpt, (tv_tensors.Mask, tv_tensors.BoundingBoxes))
    return first.convert_image_dtype(inpt, dtype) if scale and is_image else tensor_of(inpt).to(dtype)
