"""Products of vectors and matrices."""

from typing import Any

from _arrays import any_size, einsum, reductions
from _arrays.shapes import is_listed
from _trainlint import escape, is_known, surely, unknown
from torch._dtypes import C_NAMES, FLOATS, SCALAR_NAMES
from torch._pointwise import apply, broadcast_shapes, with_in_place
from torch._shapes import axes_of
from torch._tensor import (
    Tensor,
    both,
    checked_argument,
    derive,
    dtype_error,
    function,
    method,
    mode,
    same_device,
    shape_error,
    tensor_of,
)


def _product_dtype(first: Any, second: Any, is_batched: bool) -> Any:
    one, other = first._dtype, second._dtype
    is_cast = mode.is_cpu_autocast if surely(first.is_cpu) else mode.is_autocast
    if not surely(not is_cast):
        if surely(is_cast) and is_known(first._device) and surely(one in FLOATS) and surely(one != "float64"):
            return mode.cpu_autocast_dtype if first.is_cpu else mode.autocast_dtype
        return one if surely(one == "float64") else unknown(str)
    if surely(one != other):
        if is_batched:
            text = f"expected scalar type {SCALAR_NAMES[one]} but found {SCALAR_NAMES[other]}"
        else:
            text = f"expected m1 and m2 to have the same dtype, but got: {C_NAMES[one]} != {C_NAMES[other]}"
        raise dtype_error(text, first, second)
    return one if is_known(one) else other


def _unfitting(first: Any, second: Any, batch: Any) -> Any:
    """torch folds the leading axes into one matrix where it can, and words the error accordingly."""
    one, other = first._shape, second._shape
    rows = first.numel() // one[-1] if surely(one[-1] != 0) else any_size()
    if len(one) == 1 and len(other) == 1:
        text = (
            f"inconsistent tensor size, expected tensor [{one[0]}] and src [{other[0]}] to have the same "
            f"number of elements, but got {one[0]} and {other[0]} elements respectively"
        )
    elif len(other) == 1:
        text = f"size mismatch, got input ({rows}), mat ({rows}x{one[-1]}), vec ({other[0]})"
    elif len(other) == 2:
        text = f"mat1 and mat2 shapes cannot be multiplied ({rows}x{one[-1]} and {other[0]}x{other[1]})"
    else:
        total = 1
        for size in batch:
            total *= size
        text = (
            f"Expected size for first two dimensions of batch2 tensor to be: [{total}, {one[-1]}] but got: "
            f"[{total}, {other[-2]}]."
        )
    return shape_error(text, first, second)


@both("matmul")
def matmul(input: Any, other: Any) -> Any:
    first, second = tensor_of(input, "matmul"), tensor_of(other, "matmul", "other", 2)
    one, another = first._shape, second._shape
    if not is_known(one) or not is_known(another):
        return derive("matmul", (first, second), unknown(), _product_dtype(first, second, True))
    if not one or not another:
        text = (
            f"both arguments to matmul need to be at least 1D, but they are {len(one)}D and {len(another)}D"
        )
        raise shape_error(text, first, second)
    is_batched = len(another) > 2
    same_device(first, second, checked_argument("mat2", "bmm" if is_batched else "mm"))
    batch = broadcast_shapes(one[:-2], another[:-2], first, second)
    if surely(one[-1] != another[-2 if len(another) > 1 else 0]):
        raise _unfitting(first, second, batch)
    shape = reductions.product_shape(one, another)
    result = derive("matmul", (first, second), shape, _product_dtype(first, second, is_batched))
    # With fewer axes on the left, torch may multiply the transposes and give a transposed result.
    result._is_like = len(one) < len(another)
    return reductions.multiply(result, first, second)


@method("__matmul__")
def _matmul_operator(input: Any, other: Any) -> Any:
    return matmul(input, tensor_of(other))


@method("__rmatmul__")
def _reflected_matmul(input: Any, other: Any) -> Any:
    return matmul(tensor_of(other), input)


def _with_rank(tensor: Any, rank: int, text: str) -> Any:
    tensor = tensor_of(tensor)
    if not is_known(tensor._shape):
        return derive("reshape", (tensor,), tuple([any_size() for _ in range(rank)]))
    if len(tensor._shape) != rank:
        raise shape_error(text, tensor)
    return tensor


@both("mm")
def mm(input: Any, mat2: Any) -> Any:
    return matmul(_with_rank(input, 2, "self must be a matrix"), _with_rank(mat2, 2, "mat2 must be a matrix"))


@both("bmm")
def bmm(input: Any, mat2: Any) -> Any:
    first = _with_rank(input, 3, "batch1 must be a 3D tensor")
    second = _with_rank(mat2, 3, "batch2 must be a 3D tensor")
    one, other = first._shape, second._shape
    if surely(one[0] != other[0]):
        text = (
            f"Expected size for first two dimensions of batch2 tensor to be: [{one[0]}, {one[2]}] but got: "
            f"[{other[0]}, {other[1]}]."
        )
        raise shape_error(text, first, second)
    return matmul(first, second)


@both("mv")
def mv(input: Any, vec: Any) -> Any:
    return matmul(input, vec)


@both("dot vdot")
def dot(input: Any, other: Any = None, *, tensor: Any = None) -> Any:
    first, second = tensor_of(input, "dot"), tensor_of(tensor if other is None else other, "dot", "tensor", 2)
    text = f"1D tensors expected, but got {first.dim()}D and {second.dim()}D tensors"
    if surely(first._dtype != second._dtype) and surely(not mode.is_autocast):
        kinds = f"{SCALAR_NAMES[first._dtype]} and {SCALAR_NAMES[second._dtype]}"
        raise dtype_error(f"dot : expected both vectors to have same dtype, but found {kinds}", first, second)
    return matmul(_with_rank(first, 1, text), _with_rank(second, 1, text))


@both("outer ger")
def outer(input: Any, vec2: Any) -> Any:
    return tensor_of(input).reshape(-1, 1) * tensor_of(vec2).reshape(1, -1)


@with_in_place("addmm baddbmm addmv")
def addmm(input: Any, mat1: Any, mat2: Any, *more: Any, beta: Any = 1, alpha: Any = 1) -> Any:
    # Old code gives the two factors first.
    first, second = (mat1, mat2, *more)[-2:]
    input, product = tensor_of(input), matmul(tensor_of(first), tensor_of(second))
    shape = broadcast_shapes(input._shape, product._shape, input, product)
    return derive("addmm", (input, product), shape, product._dtype)


@function("einsum")
def _einsum(equation: Any, *operands: Any) -> Any:
    if len(operands) == 1 and not surely(isinstance(operands[0], Tensor)):
        operands = operands[0]
    if not is_listed(operands):
        return escape(operands)
    tensors = tuple([tensor_of(operand) for operand in operands])

    def wrong_rank(number: int, letters: int) -> Any:
        return shape_error(
            f"einsum(): the number of subscripts in the equation ({letters}) does not match the number of "
            f"dimensions ({tensors[number].dim()}) for operand {number} and no ellipsis was given",
            tensors[number],
        )

    def wrong_size(number: int, letter: str, size: Any, earlier: Any) -> Any:
        return shape_error(
            f"einsum(): subscript {letter} has size {size} for operand {number} which does not broadcast "
            f"with previously seen size {earlier}",
            *tensors,
        )

    shape = einsum.result_shape(equation, tensors, wrong_rank, wrong_size)
    dtype = tensors[0]._dtype
    if not surely(not mode.is_autocast) or not all([surely(tensor._dtype == dtype) for tensor in tensors]):
        dtype = unknown(str)
    return derive("einsum", tensors, shape, dtype)


@function("tensordot")
def tensordot(a: Any, b: Any, dims: Any = 2) -> Any:
    a, b = tensor_of(a), tensor_of(b)
    if surely(isinstance(dims, int)) and is_known(dims):
        dims = (list(range(-dims, 0)), list(range(dims)))
    first, second = axes_of(a, dims[0]), axes_of(b, dims[1])
    if not is_known(first) or not is_known(second):
        return derive("tensordot", (a, b), unknown())
    kept = [size for axis, size in enumerate(a._shape) if axis not in first]
    return derive(
        "tensordot", (a, b), (*kept, *[size for axis, size in enumerate(b._shape) if axis not in second])
    )


@function("cdist")
def cdist(x1: Any, x2: Any, p: Any = 2, compute_mode: Any = None) -> Any:
    x1, x2 = tensor_of(x1), tensor_of(x2)
    one, other = x1._shape, x2._shape
    if not is_known(one) or not is_known(other):
        return derive("cdist", (x1, x2), unknown())
    if surely(one[-1] != other[-1]):
        raise shape_error(
            f"X1 and X2 must have the same number of columns. X1: {one[-1]} X2: {other[-1]}", x1, x2
        )
    return derive("cdist", (x1, x2), (*broadcast_shapes(one[:-2], other[:-2], x1, x2), one[-2], other[-2]))


@both("cross")
def cross(input: Any, other: Any, dim: Any = None) -> Any:
    return apply("cross", input, other)


@both("inverse")
def inverse(input: Any) -> Any:
    input = tensor_of(input)
    return derive("inverse", (input,), input._shape)


@both("det logdet")
def det(input: Any) -> Any:
    input = tensor_of(input)
    return derive("det", (input,), input._shape[:-2])
