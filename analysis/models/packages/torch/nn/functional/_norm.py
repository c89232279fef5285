from typing import Any

import _training
from _arrays import count
from _trainlint import is_known, surely
from torch._dtypes import SCALAR_NAMES
from torch._tensor import Tensor, checked_argument, derive, same_device, tensor_of
from torch.nn.functional._common import (
    bad_shape,
    differ,
    layer_failure,
    per_axis,
    raised,
    wrong_width,
)

_NARROW = ("float16", "bfloat16")


def _check_types(input: Any, weight: Any, method: str) -> None:
    """On a GPU, a normalization with float32 weights also takes the narrower floats."""
    if not surely(isinstance(weight, Tensor)):
        return
    same_device(input, weight, checked_argument("weight", f"_{method}"))
    given, expected = input._dtype, weight._dtype
    if not surely(given != expected) or given in _NARROW or expected in _NARROW:
        return
    text = f"expected scalar type {SCALAR_NAMES[given]} but found {SCALAR_NAMES[expected]}"
    if surely(input._device == "cpu"):
        text = "mixed dtype (CPU): all inputs must share same datatype."
    raise layer_failure(RuntimeError(text), "dtype-mismatch", input, weight)


def _single_value(input: Any, weight: Any, size: Any) -> Any:
    error = ValueError(f"Expected more than 1 value per channel when training, got input size {size}")
    layer_failure(error, "shape-mismatch", input, weight)
    notes = error._facts["notes"]  # type: ignore[attr-defined]
    notes.insert(0, [input._shape[0], "this batch has a single sample"])
    return error


def _check_channels(input: Any, weight: Any, statistics: Any) -> None:
    channels = input._shape[1]
    for role, vector in (("running_mean", statistics), ("weight", weight)):
        if surely(isinstance(vector, Tensor)) and surely(count(vector._shape) != channels):
            expected = vector._shape[0] if len(vector._shape) == 1 else count(vector._shape)
            error = RuntimeError(f"{role} should contain {channels} elements not {expected}")
            raise wrong_width(error, input, weight, expected, channels)


def batch_norm(
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: Any = False,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> Any:
    input = tensor_of(input, "batch_norm")
    shape = input._shape
    if is_known(shape):
        if surely(shape[0] == 1) and surely(training) and surely(count(shape[2:]) == 1):
            raise _single_value(input, weight, input.shape)
        _check_channels(input, weight, running_mean)
    if not surely(weight is None) and (
        surely(input._dtype != weight._dtype) or surely(input._device != weight._device)
    ):
        _check_types(input, weight, "cudnn_batch_norm")
    if running_mean is not None:
        _training.mode_used("batch_norm", training)
    return derive("batch_norm", (input, weight, bias), shape)


def instance_norm(
    input: Any,
    running_mean: Any = None,
    running_var: Any = None,
    weight: Any = None,
    bias: Any = None,
    use_input_stats: Any = True,
    momentum: Any = 0.1,
    eps: Any = 1e-5,
) -> Any:
    input = tensor_of(input, "instance_norm")
    if is_known(input._shape) and surely(use_input_stats) and surely(count(input._shape[2:]) == 1):
        text = f"Expected more than 1 spatial element when training, got input size {input.shape}"
        raise bad_shape(text, input, kind=ValueError)
    _check_types(input, weight, "cudnn_batch_norm")
    return derive("instance_norm", (input, weight, bias), input._shape)


def _check_groups(input: Any, num_groups: Any, weight: Any) -> None:
    shape = input._shape
    if len(shape) < 2:
        raise bad_shape(f"Expected at least 2 dimensions for input tensor but received {len(shape)}", input)
    if surely(shape[0] * shape[1] // num_groups * count(shape[2:]) == 1):
        raise _single_value(input, weight, list(shape))
    is_other_width = surely(isinstance(weight, Tensor)) and differ(weight._shape, (shape[1],))
    if surely(shape[1] % num_groups != 0):
        error = RuntimeError(
            "Expected number of channels in input to be divisible by num_groups, but got input of shape "
            f"{list(shape)} and num_groups={num_groups}"
        )
    elif is_other_width:
        error = RuntimeError(
            "Expected weight to be a vector of size equal to the number of channels in input, but got "
            f"weight of shape {list(weight._shape)} and input of shape {list(shape)}"
        )
    else:
        return
    if is_other_width:
        raise wrong_width(error, input, weight, weight._shape[0], shape[1])
    raise layer_failure(error, "shape-mismatch", input, weight)


def group_norm(input: Any, num_groups: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5) -> Any:
    input = tensor_of(input, "group_norm")
    if is_known(input._shape):
        _check_groups(input, num_groups, weight)
    _check_types(input, weight, "native_group_norm")
    return derive("group_norm", (input, weight, bias), input._shape, raised(input))


def layer_norm(
    input: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: Any = 1e-5
) -> Any:
    input = tensor_of(input, "layer_norm")
    shape = input._shape
    if is_known(normalized_shape) and is_known(shape):
        wanted = per_axis(normalized_shape, 1)
        if surely(isinstance(weight, Tensor)) and differ(weight._shape, wanted):
            raise bad_shape(
                "Expected weight to be of same shape as normalized_shape, but got weight of shape "
                f"{list(weight._shape)} and normalized_shape = {list(wanted)}",
                weight,
            )
        if differ(shape[-len(wanted) :], wanted):
            listed = ", ".join([str(size) for size in wanted])
            error = RuntimeError(
                f"Given normalized_shape=[{listed}], expected input with shape [*, {listed}], but got input "
                f"of size{list(shape)}"
            )
            # If another axis has the right size, it is rather a `permute` that is missing.
            if len(wanted) == 1 and surely(wanted[0] not in shape):
                raise wrong_width(error, input, weight, wanted[0], shape[-1], "features")
            raise layer_failure(error, "shape-mismatch", input, weight)
    _check_types(input, weight, "native_layer_norm")
    return derive("layer_norm", (input, weight, bias), shape, raised(input))


def local_response_norm(input: Any, size: Any, alpha: Any = 1e-4, beta: Any = 0.75, k: Any = 1.0) -> Any:
    input = tensor_of(input, "local_response_norm")
    return derive("local_response_norm", (input,), input._shape)


def normalize(input: Any, p: Any = 2.0, dim: Any = 1, eps: Any = 1e-12, out: Any = None) -> Any:
    input = tensor_of(input)
    lengths = input.sum(dim, keepdim=True)
    return derive("unit_norm", (input, lengths), input._shape, raised(input))
