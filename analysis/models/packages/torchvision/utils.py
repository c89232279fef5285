"""Pictures of tensors, for people to look at."""

from typing import Any

import _disk
import torch
from _trainlint import is_known, surely, unknown
from torch._tensor import derive, tensor_of
from torch.nn.functional._common import per_axis


def _log_api_usage_once(obj: Any) -> None:
    """Nothing is logged."""


def _make_ntuple(x: Any, n: int) -> Any:
    return tuple(x) if surely(isinstance(x, (tuple, list))) else per_axis(x, n)


def make_grid(tensor: Any, nrow: Any = 8, padding: Any = 2, *args: Any, **options: Any) -> Any:
    tensor = torch.stack(tensor) if surely(isinstance(tensor, list)) else tensor_of(tensor)
    shape = tensor._shape
    if not is_known(shape) or not 2 <= len(shape) <= 4:
        return derive("make_grid", (tensor,), unknown())
    images, channels, height, width = (1,) * (4 - len(shape)) + shape
    if images != 1:
        columns = min(nrow, images)
        height = (height + padding) * -(-images // columns) + padding
        width = (width + padding) * columns + padding
    return derive("make_grid", (tensor,), (3 if channels == 1 else channels, height, width))


def save_image(tensor: Any, fp: Any, format: Any = None, **options: Any) -> None:
    make_grid(tensor, **options)
    if isinstance(fp, str) or hasattr(fp, "__fspath__"):
        _disk.write(fp, unknown())


def draw_bounding_boxes(image: Any, *args: Any, **options: Any) -> Any:
    image = tensor_of(image)
    shape = (3, *image._shape[1:]) if is_known(image._shape) else image._shape
    return derive("draw", (image,), shape, device="cpu")


draw_segmentation_masks = draw_keypoints = draw_bounding_boxes
