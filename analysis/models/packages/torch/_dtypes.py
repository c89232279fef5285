"""Dtypes and devices: the objects that programs see, and the texts that models keep."""

from typing import Any

from _arrays import count, merged_shape
from _trainlint import is_known, is_opaque, surely, unknown

# For each dtype: its bytes, its name in errors, and its name in C++.
_TABLE = {
    "bool": (1, "Bool", "bool"),
    "uint8": (1, "Byte", "unsigned char"),
    "int8": (1, "Char", "signed char"),
    "int16": (2, "Short", "short int"),
    "int32": (4, "Int", "int"),
    "int64": (8, "Long", "long int"),
    "float16": (2, "Half", "c10::Half"),
    "bfloat16": (2, "BFloat16", "c10::BFloat16"),
    "float32": (4, "Float", "float"),
    "float64": (8, "Double", "double"),
    "complex64": (8, "ComplexFloat", "c10::complex<float>"),
    "complex128": (16, "ComplexDouble", "c10::complex<double>"),
}
SCALAR_NAMES = {name: row[1] for name, row in _TABLE.items()}
C_NAMES = {name: row[2] for name, row in _TABLE.items()}
FLOATS = {"float16", "bfloat16", "float32", "float64"}
INEXACT = {*FLOATS, "complex64", "complex128"}
# Booleans, integers, floats and complex numbers, in the order in which they outrank one another.
CATEGORIES = {name: {"bo": 0, "ui": 1, "in": 1, "co": 3}.get(name[:2], 2) for name in _TABLE}
_ORDER = list(_TABLE)
_DEVICE_TYPES = (
    "cpu, cuda, ipu, xpu, mkldnn, opengl, opencl, ideep, hip, ve, fpga, ort, xla, lazy, vulkan, mps, meta, "
    "hpu, mtia, privateuseone"
)


class dtype:
    __others__ = "to_complex to_real"

    def __init__(self, name: str) -> None:
        self._name = name
        self.itemsize = _TABLE[name][0]
        self.is_floating_point = name in FLOATS
        self.is_complex = CATEGORIES[name] == 3
        self.is_signed = name not in ("bool", "uint8")

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __escape__(self) -> None:
        """Nothing can change it."""


DTYPES = {name: dtype(name) for name in _TABLE}


def name_of(given: Any, default: Any = None) -> Any:
    """The name of a dtype that a program gives, or the default for `None`."""
    if is_opaque(given):
        return unknown(str)
    if given is None:
        return default
    if isinstance(given, dtype):
        return given._name
    for kind, name in ((float, "float64"), (int, "int64"), (bool, "bool")):
        if given is kind:
            return name
    return unknown(str)


def promote(first: Any, second: Any) -> Any:
    if not is_known(first) or not is_known(second):
        return unknown(str)
    pair = {first, second}
    if pair == {"uint8", "int8"}:
        return "int16"
    if pair == {"float16", "bfloat16"}:
        return "float32"
    if pair == {"float64", "complex64"}:
        return "complex128"
    return first if _ORDER.index(first) >= _ORDER.index(second) else second


class device:
    __others__ = ""

    def __init__(self, type: Any, index: Any = None) -> None:
        self.type: Any = unknown(str)
        self.index: Any = unknown()
        if is_opaque(type):
            return
        if isinstance(type, device):
            self.type, self.index = type.type, type.index
        elif isinstance(type, int):
            self.type, self.index = "cuda", type
        elif is_known(type) and isinstance(type, str):
            self.type, self.index = _parse(type, index)

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type='{self.type}'{index})"

    def __eq__(self, other: Any) -> Any:
        return isinstance(other, device) and (self.type == other.type) & (self.index == other.index)

    def __hash__(self) -> int:
        return hash(str(self))

    def __enter__(self) -> Any:
        from torch._tensor import mode

        self._outer = mode.default_device
        mode.default_device = device_name(self)
        return self

    def __exit__(self, *error: Any) -> None:
        from torch._tensor import mode

        mode.default_device = self._outer

    def __merge__(self, other: Any) -> Any:
        either = device(unknown())
        if surely(self.type == other.type):
            either.type = self.type
        return either

    def __escape__(self) -> None:
        """Nothing can change it."""


def _parse(text: str, index: Any) -> tuple[str, Any]:
    if not text:
        raise RuntimeError("Device string must not be empty")
    kind, colon, number = text.partition(":")
    if not kind.replace("_", "").isalpha() or (colon and not number.isdigit()):
        raise RuntimeError(f"Invalid device string: '{text}'")
    # Vendors' extensions add types of their own, so only the usual slips are errors.
    if kind == "gpu" or kind != kind.lower():
        raise RuntimeError(f"Expected one of {_DEVICE_TYPES} device type at start of device string: {kind}")
    return kind, int(number) if colon else index


def device_name(given: Any, default: Any = None) -> Any:
    """The device that a program gives as a tensor keeps it, or the default for `None`."""
    if is_opaque(given):
        return unknown(str)
    if given is None:
        return default
    place = given if isinstance(given, device) else device(given)
    if not surely(place.type == "cuda"):
        return place.type
    # Which GPU it is never makes an error, so an unknown one is the first.
    return f"cuda:{place.index}" if is_known(place.index) and place.index is not None else "cuda:0"


def tensor_type(tensor: Any) -> Any:
    """As `Tensor.type()` names it."""
    if not is_known(tensor._dtype) or not is_known(tensor._device):
        return unknown(str)
    return f"torch.{'cuda.' if tensor._device[:4] == 'cuda' else ''}{SCALAR_NAMES[tensor._dtype]}Tensor"


class Size(tuple):  # type: ignore[type-arg]
    __others__ = ""

    def __getitem__(self, index: Any) -> Any:
        sizes = tuple(self)
        if surely(isinstance(index, slice)):
            return Size(sizes[index])
        if surely(index >= len(sizes)) or surely(index < -len(sizes)):
            raise IndexError("tuple index out of range")
        return sizes[index]

    def __add__(self, other: Any) -> Any:
        if surely(isinstance(other, list)):
            raise TypeError('can only concatenate tuple (not "list") to tuple')
        return Size((*self, *other))

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __merge__(self, other: Any) -> Any:
        sizes = merged_shape(tuple(self), tuple(other))
        return Size(sizes) if is_known(sizes) else sizes

    def numel(self) -> Any:
        return count(self)


class Named:
    """A memory format or a layout."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"torch.{self._name}"


contiguous_format = Named("contiguous_format")
preserve_format = Named("preserve_format")
channels_last = Named("channels_last")
channels_last_3d = Named("channels_last_3d")
strided = Named("strided")
