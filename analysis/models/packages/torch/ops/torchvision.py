"""The native operators under `torchvision.ops`, whose Python is read from the environment."""

from typing import Any

from _trainlint import surely, unknown
from torch._tensor import derive, same_device, tensor_of
from torch.nn import functional as F
from torch.nn.functional._common import bad_shape, shape_or_rank


def nms(dets: Any, scores: Any, iou_threshold: Any) -> Any:
    dets, scores = tensor_of(dets), tensor_of(scores)
    shape = shape_or_rank(dets, 2)
    if len(shape) != 2:
        raise bad_shape(f"boxes should be a 2d tensor, got {len(shape)}D", dets)
    if surely(shape[1] != 4):
        raise bad_shape(f"boxes should have 4 elements in dimension 1, got {shape[1]}", dets)
    same_device(dets, scores)
    return derive("nms", (dets, scores), (0 if surely(shape[0] == 0) else unknown(int, 0),), "int64")


def roi_align(input: Any, rois: Any, scale: Any, height: Any, width: Any, *settings: Any) -> Any:
    input = tensor_of(input)
    shape = (shape_or_rank(tensor_of(rois), 2)[0], shape_or_rank(input, 4)[1], height, width)
    return derive("roi_align", (input,), shape)


def roi_pool(input: Any, rois: Any, scale: Any, height: Any, width: Any) -> Any:
    output = roi_align(input, rois, scale, height, width)
    return output, derive("argmax", (output,), output._shape, "int32")


def ps_roi_pool(input: Any, rois: Any, scale: Any, height: Any, width: Any, *settings: Any) -> Any:
    pooled = roi_align(input, rois, scale, height, width)
    boxes, channels = pooled._shape[:2]
    output = derive("roi_align", (pooled,), (boxes, channels // (height * width), height, width))
    return output, derive("argmax", (output,), output._shape, "int32")


ps_roi_align = ps_roi_pool


def deform_conv2d(input: Any, weight: Any, offset: Any, mask: Any, bias: Any, *settings: Any) -> Any:
    """The settings are the stride, the padding and the dilation, each for both axes, and then the groups."""
    plain = F.conv2d(input, weight, bias, settings[:2], settings[2:4], settings[4:6], settings[6])
    return derive("deform_conv2d", (plain, offset, mask), plain._shape)
