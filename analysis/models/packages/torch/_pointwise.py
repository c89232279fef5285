"""Broadcasting, promotion of dtypes, and the operators and plain functions that work item by item."""

from typing import Any

import _training
from _arrays import Array, items
from _arrays.contents import compute
from _arrays.shapes import broadcast, clash, is_fixed
from _trainlint import is_known, is_opaque, surely, unknown
from torch._dtypes import CATEGORIES, INEXACT, SCALAR_NAMES, promote
from torch._strides import dense_strides
from torch._tensor import (
    Tensor,
    any_tensor,
    both,
    change,
    derive,
    dtype_error,
    mode,
    same_device,
    shape_error,
    tensor_of,
    widened,
)

_GIVES_BOOL = set("eq ne lt le gt ge logical_and logical_or logical_xor".split())
_GIVES_FLOAT = {"div", "atan2", "hypot", "xlogy", "logaddexp", "copysign"}
_FOR_INTEGERS = {"bitwise_and", "bitwise_or", "bitwise_xor"}
_USUAL = {"add", "mul", "maximum", "minimum"}
_NUMBER_DTYPES = {bool: "bool", int: "int64"}


def broadcast_shapes(first: Any, second: Any, *sides: Any) -> Any:
    shape = broadcast(first, second)
    if surely(shape is None):
        axis, one, other = clash(first, second)
        text = (
            f"The size of tensor a ({one}) must match the size of tensor b ({other}) at non-singleton "
            f"dimension {axis}"
        )
        raise shape_error(text, *sides)
    return shape


def result_dtype(first: Any, second: Any) -> Any:
    """A tensor with axes outranks one without, and that a number, unless the lesser has a higher category."""
    one, one_rank = _ranked_dtype(first)
    other, other_rank = _ranked_dtype(second)
    if not is_known(one) or not is_known(other):
        return unknown(str)
    if one == other:
        return one
    if CATEGORIES[one] != CATEGORIES[other] and 3 not in (CATEGORIES[one], CATEGORIES[other]):
        return one if CATEGORIES[one] > CATEGORIES[other] else other
    if surely(one_rank == other_rank) or CATEGORIES[one] != CATEGORIES[other]:
        return promote(one, other)
    if surely(one_rank > other_rank):
        return one
    return other if surely(other_rank > one_rank) else unknown(str)


def _ranked_dtype(operand: Any) -> tuple[Any, Any]:
    if isinstance(operand, Tensor):
        shape = operand._shape
        return operand._dtype, (2 if shape else 1) if is_known(shape) else unknown(int, 1, 2)
    return _NUMBER_DTYPES.get(type(operand), mode.default_dtype), 0


def common_device(first: Any, second: Any) -> Any:
    """A tensor without axes on the CPU goes with any other."""
    for one, other in ((first, second), (second, first)):
        if surely(one._device == "cpu") and not surely(one._shape != ()):
            if is_known(one._shape):
                return other._device
            return other._device if surely(other._device != "cpu") else unknown(str)
    same_device(first, second)
    known = first._device if is_known(first._device) else second._device
    return known if surely(known != "cpu") else unknown(str)


def as_float(dtype: Any) -> Any:
    return mode.default_dtype if is_known(dtype) and dtype not in INEXACT else dtype


def binary(operation: str, first: Any, second: Any) -> Any:
    """Each operand is a tensor or a number, and one at least is a tensor."""
    if not isinstance(first, Tensor):
        lead, shape, device = second, second._shape, second._device
        dtype = second._dtype if surely(second._dtype in INEXACT) else result_dtype(first, second)
    elif not isinstance(second, Tensor):
        lead, shape, device = first, first._shape, first._device
        dtype = first._dtype if surely(first._dtype in INEXACT) else result_dtype(first, second)
    else:
        lead, shape, dtype, device = first, first._shape, first._dtype, first._device
        if not surely(device == second._device):
            device = common_device(first, second)
        if not surely(shape == second._shape):
            shape = broadcast_shapes(shape, second._shape, first, second)
        if not surely(dtype == second._dtype):
            dtype = result_dtype(first, second)
        if operation == "add" and surely(shape == ()):
            _training.summed(first, second)
    if operation not in _USUAL:
        dtype = _special_dtype(operation, dtype, first, second)
    return finish(derive(operation, (first, second), shape, dtype, device), lead)


def finish(result: Any, lead: Any) -> Any:
    if lead._strides is not None and surely(lead._shape == result._shape) and is_fixed(lead._strides):
        result._strides = dense_strides(lead._shape, lead._strides)
    if lead._items is None and lead._positions is None:
        return result
    return compute(result, result._made[0], result._made[1])


def _special_dtype(operation: str, dtype: Any, first: Any, second: Any) -> Any:
    if operation in _GIVES_BOOL:
        return "bool"
    if operation == "pow" or (operation == "div" and not isinstance(first, Tensor)):
        dtype = widened(dtype)
    if operation in _GIVES_FLOAT:
        return as_float(dtype)
    if operation in _FOR_INTEGERS and surely(dtype in INEXACT):
        place = "cuda" if surely(first.is_cuda if isinstance(first, Tensor) else second.is_cuda) else "cpu"
        raise dtype_error(
            f"\"{operation}_{place}\" not implemented for '{SCALAR_NAMES[dtype]}'", first, second
        )
    if operation == "sub":
        _refuse_subtracting_masks(first, second)
    return dtype


def _refuse_subtracting_masks(first: Any, second: Any) -> None:
    masks = [side for side in (first, second) if isinstance(side, Tensor) and surely(side._dtype == "bool")]
    if not masks:
        return
    start = "Subtraction, the `-` operator, with"
    if len(masks) == 2:
        advice = "Use the `^` or `logical_xor()` operator instead."
        raise dtype_error(f"{start} two bool tensors is not supported. {advice}", *masks)
    advice = "If you are trying to invert a mask, use the `~` or `logical_not()` operator instead."
    raise dtype_error(f"{start} a bool tensor is not supported. {advice}", *masks)


def operand_of(value: Any) -> Any:
    """A tensor or a number as it is, an unknown as a tensor, and `None` for anything else."""
    if is_opaque(value):
        return any_tensor()
    return value if isinstance(value, (Tensor, int, float)) else None


def argument_of(value: Any) -> Any:
    operand = operand_of(value)
    return any_tensor() if operand is None else operand


def apply(operation: str, first: Any, second: Any) -> Any:
    first, second = argument_of(first), argument_of(second)
    if not isinstance(first, Tensor) and not isinstance(second, Tensor):
        from torch._creation import tensor

        first = tensor(first)
    return binary(operation, first, second)


def in_place(tensor: Any, result: Any) -> Any:
    """Writes the result of an operation on the tensor back into it."""
    if surely(result._shape != tensor._shape):
        text = (
            f"output with shape {list(tensor._shape)} doesn't match the broadcast shape {list(result._shape)}"
        )
        raise shape_error(text, *result._made[1])
    new, old = result._dtype, tensor._dtype
    if is_known(new) and is_known(old) and CATEGORIES[new] > CATEGORIES[old]:
        text = f"result type {SCALAR_NAMES[new]} can't be cast to the desired output type {SCALAR_NAMES[old]}"
        raise dtype_error(text, tensor)
    operation, operands, _ = result._made
    if operands[0] is not tensor:
        operation, operands = "copy", (tensor, result)
    new_items = items(result) if surely(new == old) else None
    return change(tensor, operation, operands[1:], new_items)


def with_in_place(names: str) -> Any:
    """As `both`, and adds the methods that work in place."""

    def register(definition: Any) -> Any:
        def changing(input: Any, *arguments: Any, **options: Any) -> Any:
            input = tensor_of(input)
            return in_place(input, definition(input, *arguments, **options))

        both(names.replace(" ", "_ ") + "_")(changing)
        return both(names)(definition)

    return register


def _define_operator(operation: str, name: str) -> None:
    def forward(self: Any, other: Any) -> Any:
        if surely(isinstance(other, (Tensor, int, float))):
            return binary(operation, self, other)
        if is_opaque(other):
            return binary(operation, self, any_tensor())
        if isinstance(other, Array) and type(other).__name__ == "ndarray":
            return _with_numpy(operation, self, other)
        if operation == "mul" and isinstance(other, (list, tuple)):
            return other * self.__index__()
        return NotImplemented

    def reflected(self: Any, other: Any) -> Any:
        if operation == "mul" and surely(isinstance(other, (list, tuple))):
            return other * self.__index__()
        other = operand_of(other)
        return NotImplemented if other is None else binary(operation, other, self)

    def changing(self: Any, other: Any) -> Any:
        other = operand_of(other)
        return NotImplemented if other is None else in_place(self, binary(operation, self, other))

    setattr(Tensor, f"__{name}__", forward)
    if operation not in _GIVES_BOOL:
        setattr(Tensor, f"__r{name}__", reflected)
        setattr(Tensor, f"__i{name}__", changing)


def _with_numpy(operation: str, tensor: Any, array: Any) -> Any:
    """NumPy does the work, and torch wraps the result."""
    from numpy._pointwise import binary as numpy_binary
    from torch._creation import from_numpy

    if not surely(array.ndim > 0):
        return binary(operation, tensor, any_tensor())
    if operation in _GIVES_BOOL:
        return unknown()
    return from_numpy(numpy_binary(operation, tensor.numpy(), array))


def _define_binary(operation: str, names: str) -> None:
    def compute_binary(input: Any, other: Any) -> Any:
        return apply(operation, input, other)

    with_in_place(names)(compute_binary)


def _define_unary(operation: str, names: str, result: str) -> None:
    def compute_unary(input: Any) -> Any:
        input = tensor_of(input, operation)
        dtype = input._dtype
        if result != "same":
            dtype = "bool" if result == "bool" else widened(as_float(dtype))
        return finish(derive(operation, (input,), input._shape, dtype), input)

    with_in_place(names)(compute_unary)


_OPERATORS = (
    "add:add sub:sub mul:mul div:truediv floor_divide:floordiv remainder:mod pow:pow bitwise_and:and "
    "bitwise_or:or bitwise_xor:xor bitwise_left_shift:lshift bitwise_right_shift:rshift eq:eq ne:ne lt:lt "
    "le:le gt:gt ge:ge"
)
# Each entry has the operation's name first, and then its other names.
_BINARY = (
    "mul,multiply floor_divide remainder fmod eq ne,not_equal lt,less le,less_equal gt,greater "
    "ge,greater_equal maximum,fmax minimum,fmin bitwise_and bitwise_or bitwise_xor bitwise_left_shift "
    "bitwise_right_shift logical_and logical_or logical_xor atan2,arctan2 hypot xlogy logaddexp copysign"
)
_UNARY = {
    "same": "sign,sgn square relu floor ceil trunc,fix frac",
    "bool": "isnan isinf isfinite isposinf isneginf logical_not signbit",
    "float": "sigmoid tanh exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sin cos tan asin,arcsin "
    "acos,arccos atan,arctan sinh cosh asinh acosh atanh erf erfc erfinv lgamma digamma sinc deg2rad rad2deg",
}
for _entry in _OPERATORS.split():
    _define_operator(*_entry.split(":"))
for _entry in _BINARY.split():
    _define_binary(_entry.split(",")[0], _entry.replace(",", " "))
for _result, _entries in _UNARY.items():
    for _entry in _entries.split():
        _define_unary(_entry.split(",")[0], _entry.replace(",", " "), _result)
