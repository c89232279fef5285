"""A tensor with another dtype or device, and as a Python or NumPy value."""

from typing import Any

from _arrays import failure, items, make, share
from _arrays.contents import cast_items, only_item, to_list
from _trainlint import is_known, is_opaque, shallow_copy, steps, surely, unknown
from torch._arithmetic import real_dtype
from torch._creation import TENSOR_TYPES
from torch._dtypes import FLOATS, INEXACT, device_name, dtype, name_of, tensor_type
from torch._tensor import Tensor, as_leaf, both, derive, function, is_weight, method, mode, tensor_of

_CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "bfloat16": "bfloat16",
    "long": "int64",
    "int": "int32",
    "short": "int16",
    "char": "int8",
    "byte": "uint8",
    "bool": "bool",
    "cfloat": "complex64",
}


def converted(tensor: Any, kind: Any, place: Any) -> Any:
    """The tensor with that dtype and device. If it has them, that is the tensor itself."""
    if surely(kind == tensor._dtype) and surely(place == tensor._device):
        return tensor
    result = derive("to", (tensor,), tensor._shape, kind, place)
    if surely(kind != tensor._dtype) or surely(place != tensor._device):
        result._items = cast_items(tensor, kind)
        return result
    return share(result, tensor) if surely(kind == tensor._dtype) else result


@method("to")
def to(input: Any, *targets: Any, device: Any = None, dtype: Any = None, **options: Any) -> Any:
    kind, place = name_of(dtype, input._dtype), device_name(device, input._device)
    for position, target in enumerate(targets[:2]):
        if is_opaque(target):
            # It may be a dtype, a device or a tensor, unless another argument shows which.
            place = unknown(str) if position == 0 and device is None else place
            kind = unknown(str) if dtype is None else kind
        elif isinstance(target, Tensor):
            kind, place = target._dtype, target._device
        elif _is_dtype(target):
            kind = name_of(target)
        elif position == 0:
            place = device_name(target, place)
    result = converted(input, kind, place)
    if "memory_format" in options or options.get("copy", False):
        return clone(result)
    return result


def _is_dtype(value: Any) -> bool:
    return isinstance(value, dtype) or value is float or value is int or value is bool


def _define_cast(name: str, kind: str) -> None:
    def cast(input: Any, memory_format: Any = None) -> Any:
        return converted(input, kind, input._device)

    method(name)(cast)


for _name, _kind in _CASTS.items():
    _define_cast(_name, _kind)


@method("cuda")
def cuda(input: Any, device: Any = None, non_blocking: Any = False, **options: Any) -> Any:
    place = device_name(device, "cuda:0")
    if surely(place == "cpu"):
        raise RuntimeError("Invalid device, must be cuda device")
    return converted(input, input._dtype, place if is_known(place) else "cuda:0")


@method("cpu")
def cpu(input: Any, memory_format: Any = None) -> Any:
    return converted(input, input._dtype, "cpu")


@method("type")
def _type(input: Any, dtype: Any = None, non_blocking: Any = False) -> Any:
    if surely(dtype is None):
        return tensor_type(input)
    if dtype is Tensor:
        return converted(input, mode.default_dtype, "cpu")
    if is_known(dtype) and isinstance(dtype, str):
        dtype = TENSOR_TYPES.get(dtype, unknown())
    if is_opaque(dtype) or not is_known(dtype):
        return converted(input, unknown(str), unknown(str))
    if dtype not in TENSOR_TYPES.values():
        return converted(input, name_of(dtype), input._device)
    return converted(input, dtype.dtype._name, "cuda:0" if dtype.is_cuda else "cpu")


@method("type_as")
def type_as(input: Any, other: Any) -> Any:
    other = tensor_of(other, "type_as", "other")
    return converted(input, other._dtype, other._device)


@both("clone")
def clone(input: Any, *, memory_format: Any = None) -> Any:
    input = tensor_of(input, "clone")
    result = derive("clone", (input,), input._shape)
    result._items = items(input)
    return result


@both("detach")
def detach(input: Any) -> Any:
    input = tensor_of(input, "detach")
    result = derive("detach", (input,), input._shape)
    result.requires_grad = result._is_result = False
    result._strides = input._strides
    return share(result, input)


@method("detach_")
def detach_(input: Any) -> Any:
    input.requires_grad = input._is_result = False
    return input


@method("requires_grad_")
def requires_grad_(input: Any, requires_grad: Any = True) -> Any:
    if surely(requires_grad) and surely(input._dtype not in INEXACT):
        error = RuntimeError("only Tensors of floating point dtype can require gradients")
        raise failure(error, "dtype-mismatch", input)
    if not surely(input.requires_grad) and surely(requires_grad):
        # An optimizer may change it from now on.
        input._is_result = input._is_result & input.requires_grad
        input._items = input._positions = None
    input.requires_grad = bool(requires_grad)
    return input


@method("pin_memory share_memory_ coalesce to_dense resolve_conj rename rename_ refine_names")
def _itself(input: Any, *arguments: Any, **options: Any) -> Any:
    return input


@method("as_subclass")
def as_subclass(input: Any, cls: Any) -> Any:
    result = object.__new__(cls)
    for name, value in vars(share(derive("convert", (input,), input._shape), input)).items():
        setattr(result, name, value)
    return result


def _make_subclass(cls: Any, data: Any, require_grad: Any = False) -> Any:
    return as_leaf(cls, tensor_of(data), require_grad)


method("_make_subclass")(staticmethod(_make_subclass))


@method("__deepcopy__")
def _deep_copy(input: Any, memo: Any) -> Any:
    if surely(input.requires_grad) and surely(input._is_result):
        raise RuntimeError(
            "Only Tensors created explicitly by the user (graph leaves) support the deepcopy protocol at "
            "the moment.  If you were attempting to deepcopy a module, this may be because of a "
            "torch.nn.utils.weight_norm usage, see https://github.com/pytorch/pytorch/pull/103001"
        )
    copy = shallow_copy(input) if is_weight(input) else clone(input)
    if is_weight(input):
        copy.grad = None
        copy._born = steps()
        copy._base = copy._positions = None
    memo[id(input)] = copy
    return copy


@method("numpy")
def numpy(input: Any, *, force: Any = False) -> Any:
    from numpy import ndarray

    if not force:
        if surely(input.is_cuda):
            text = (
                f"can't convert {input._device} device type tensor to numpy. Use Tensor.cpu() to copy the "
                "tensor to host memory first."
            )
            raise failure(TypeError(text), "device-mismatch", input)
        if surely(input.requires_grad) and surely(mode.is_grad_enabled):
            raise RuntimeError(
                "Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead."
            )
    if surely(input._dtype == "bfloat16"):
        raise failure(TypeError("Got unsupported ScalarType BFloat16"), "dtype-mismatch", input)
    return share(make(ndarray, "convert", (input,), input._shape, input._dtype), input)


@method("__array__")
def _as_array(input: Any, dtype: Any = None) -> Any:
    return numpy(input) if dtype is None else numpy(input).astype(dtype)


@method("item")
def item(input: Any) -> Any:
    if surely(input.numel() != 1):
        error = RuntimeError(f"a Tensor with {input.numel()} elements cannot be converted to Scalar")
        raise failure(error, "shape-mismatch", input)
    return only_item(input)


method("tolist")(to_list)


def _as_number(input: Any) -> Any:
    if surely(input.numel() != 1):
        error = ValueError("only one element tensors can be converted to Python scalars")
        raise failure(error, "shape-mismatch", input)
    return only_item(input)


method("__float__")(lambda input: float(_as_number(input)))
method("__int__")(lambda input: int(_as_number(input)))


@method("__index__")
def _as_index(input: Any) -> Any:
    if surely(input._dtype in INEXACT) or surely(input.numel() != 1):
        raise TypeError("only integer tensors of a single element can be converted to an index")
    return int(only_item(input))


@both("is_nonzero")
@method("__bool__")
def _truth(input: Any) -> Any:
    total = input.numel()
    if surely(total != 1):
        amount = "no values" if surely(total == 0) else "more than one value"
        raise failure(
            RuntimeError(f"Boolean value of Tensor with {amount} is ambiguous"), "shape-mismatch", input
        )
    return only_item(input) != 0


@method("__format__")
def _format(input: Any, specification: Any) -> Any:
    if surely(input._shape == ()):
        return format(only_item(input), specification)
    if surely(specification != "") and is_known(input._shape):
        raise TypeError("unsupported format string passed to Tensor.__format__")
    return unknown(str)


@function("is_tensor")
def is_tensor(obj: Any) -> Any:
    return isinstance(obj, Tensor)


function("numel")(lambda input: tensor_of(input, "numel").numel())
both("is_floating_point")(lambda input: tensor_of(input, "is_floating_point")._dtype in FLOATS)
both("is_complex")(lambda input: tensor_of(input, "is_complex")._dtype[:7] == "complex")
method("element_size")(lambda input: input.dtype.itemsize)
method("get_device")(lambda input: -1 if input.is_cpu else input.device.index)
method("data_ptr storage_offset")(lambda input: unknown(int))
method("is_pinned is_shared")(lambda input: unknown(bool))
method("retain_grad")(lambda input: setattr(input, "grad", input.grad if input.is_leaf else unknown()))
method("record_stream")(lambda input, stream: None)
method("register_hook")(lambda input, hook: unknown())


@function("view_as_real")
def view_as_real(input: Any) -> Any:
    input = tensor_of(input)
    shape = input._shape
    return derive(
        "view_as_real", (input,), (*shape, 2) if is_known(shape) else shape, real_dtype(input._dtype)
    )


def complex_dtype(kind: Any) -> Any:
    if not is_known(kind) or kind in ("float16", "bfloat16"):
        return unknown(str)
    return "complex128" if kind in ("float64", "complex128") else "complex64"


@function("view_as_complex")
def view_as_complex(input: Any) -> Any:
    input = tensor_of(input)
    return derive("view_as_complex", (input,), input._shape[:-1], complex_dtype(input._dtype))


@function("complex polar")
def _complex(real: Any, imag: Any) -> Any:
    both_parts = tensor_of(real) + tensor_of(imag)
    return derive("complex", (both_parts,), both_parts._shape, complex_dtype(both_parts._dtype))


@function("real imag angle")
@method("angle")
def _real_part(input: Any) -> Any:
    input = tensor_of(input)
    return derive("real", (input,), input._shape, real_dtype(input._dtype))


method("real imag")(property(_real_part))
