"""What the functions of layers share: the reading of their arguments, and the evidence for their errors."""

from typing import Any

from _arrays import any_size, failure
from _trainlint import blame, is_known, is_opaque, surely, unknown
from torch._tensor import Tensor, mode, tensor_of

_CAST_BY_AUTOCAST = ("float32", "float16", "bfloat16")


def per_axis(value: Any, count: int) -> Any:
    """One number, or one for each axis, as a tuple. A sequence of another length is left to be refused."""
    if is_opaque(value):
        return (unknown(int),) * count
    if isinstance(value, (int, float)) or value is None:
        return (value,) * count
    if isinstance(value, Tensor):
        return per_axis(value.tolist(), count)
    if not isinstance(value, tuple):
        value = tuple(value)
    if not is_known(value) or not is_known(len(value)):
        return (unknown(int),) * count
    if len(value) == 1:
        value = value * count
    for item in value:
        if surely(isinstance(item, Tensor)):
            return tuple([item.item() if isinstance(item, Tensor) else item for item in value])
    return value


def receiver(input: Any, method: str) -> Any:
    """The input of a function that begins by calling this method of it."""
    if is_known(input) and not isinstance(input, Tensor) and not hasattr(input, method):
        raise blame(AttributeError(f"'{type(input).__name__}' object has no attribute '{method}'"), input)
    return tensor_of(input)


def shape_or_rank(tensor: Any, rank: int) -> Any:
    """The tensor's shape. If not even its rank is known, it is taken to have the usual one."""
    shape = tensor._shape
    return shape if is_known(shape) else tuple([any_size() for _ in range(rank)])


def strided_size(size: Any, lost: Any, step: Any) -> Any:
    """The number of places of a window, which with steps of 1 would be `lost` fewer than the size.

    The usual cases leave `lost` out of the arithmetic, so that a wrong size is blamed on the unusual layer.
    """
    if surely(lost == 0):
        return size if surely(step == 1) else (size - 1) // step + 1
    return size // step if surely(lost == step - 1) else (size - lost - 1) // step + 1


def differ(first: Any, second: Any) -> bool:
    """Whether two shapes surely differ."""
    if not is_known(first) or not is_known(second):
        return False
    return len(first) != len(second) or any([surely(one != other) for one, other in zip(first, second)])


def is_autocast(tensor: Any) -> Any:
    if surely(mode.is_autocast is False) and surely(mode.is_cpu_autocast is False):
        return False
    return mode.is_cpu_autocast if tensor._device == "cpu" else mode.is_autocast


def lowered(tensor: Any) -> Any:
    """The dtype in which a convolution or a product takes the tensor."""
    if is_autocast(tensor) and tensor._dtype in _CAST_BY_AUTOCAST:
        return mode.cpu_autocast_dtype if tensor._device == "cpu" else mode.autocast_dtype
    return tensor._dtype


def raised(tensor: Any) -> Any:
    """The dtype in which a loss or a normalization takes the tensor."""
    return "float32" if is_autocast(tensor) and tensor._dtype in _CAST_BY_AUTOCAST else tensor._dtype


def are_apart(first: Any, second: Any) -> bool:
    """Whether one tensor is surely on the CPU, and the other surely not."""
    return surely((first._device == "cpu") != (second._device == "cpu"))


def bad_shape(text: str, *tensors: Any, kind: Any = RuntimeError) -> Any:
    return failure(kind(text), "shape-mismatch", *tensors)


def layer_failure(error: Any, rule: str, input: Any, weight: Any) -> Any:
    """The error of a layer that cannot take its input, with where each of the two was made."""
    failure(error, rule, input)
    layer: Any = getattr(weight, "_module", None) if surely(isinstance(weight, Tensor)) else None
    if surely(layer is not None):
        error._facts["notes"].insert(0, [layer._built, f"the `{type(layer).__name__}` is built here"])
    return error


def wrong_width(
    error: Any, input: Any, weight: Any, expected: Any, given: Any, unit: str = "channels"
) -> Any:
    """The error of a layer that was built for another number of channels or features than it is given."""
    facts = layer_failure(error, "shape-mismatch", input, weight)._facts
    facts["notes"].insert(0, [expected, f"the layer expects {expected} {unit}"])
    facts["notes"].insert(1, [given, f"its input has {given} {unit}"])
    # If the input is the data itself, it may just as well be the data that is wrong.
    if surely(input._is_learned):
        facts["fix"] = [expected, given]
    return error
