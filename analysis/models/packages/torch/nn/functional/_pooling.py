from typing import Any

from _trainlint import is_known, surely
from torch._tensor import derive, tensor_of
from torch.nn.functional._common import bad_shape, differ, per_axis, shape_or_rank, strided_size


def _checked_shape(name: str, dims: int, input: Any) -> Any:
    shape = shape_or_rank(input, dims + 2)
    if len(shape) - dims in (1, 2):
        return shape
    if name == "max_pool1d":
        text = (
            "max_pool1d: Expected 2D or 3D (batch mode) tensor with optional 0 dim batch size for input, "
            "but got:"
        )
        text += str(list(shape))
    elif dims == 1:
        text = (
            f"Expected 2 to 3 dimensions, but got {len(shape)}-dimensional tensor for argument #1 'self' "
            f"(while checking arguments for {name})"
        )
    elif name.startswith("adaptive"):
        text = f"{name}(): Expected {dims + 1}D or {dims + 2}D tensor, but got {list(shape)}"
    else:
        text = f"non-empty {dims + 1}D or {dims + 2}D (batch mode) tensor expected for input"
    raise bad_shape(text, input)


def _strides(stride: Any, kernel: Any) -> Any:
    return kernel if surely(stride is None) or surely(stride in ((), [])) else per_axis(stride, len(kernel))


def _too_small(name: str, input: Any, shape: Any, kernel: Any, sizes: list[Any]) -> Any:
    if name == "avg_pool3d":
        text = "input image (T: {} H: {} W: {}) smaller than kernel size (kT: {} kH: {} kW: {})"
        return bad_shape(text.format(*shape[-3:], *kernel), input)
    given = shape[-len(sizes) - 1 :]
    before, after = ["x".join([str(size) for size in each]) for each in (given, (given[0], *sizes))]
    return bad_shape(
        f"Given input size: ({before}). Calculated output size: ({after}). Output size is too small", input
    )


def _pool(
    name: str,
    dims: int,
    input: Any,
    kernel_size: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    ceil_mode: Any,
) -> Any:
    input = tensor_of(input, name)
    shape = _checked_shape(name, dims, input)
    kernel = per_axis(kernel_size, dims)
    axes = zip(
        shape[-dims:], kernel, _strides(stride, kernel), per_axis(padding, dims), per_axis(dilation, dims)
    )
    sizes = []
    for size, width, step, pad, gap in axes:
        if surely(pad > (gap * (width - 1) + 1) // 2):
            raise RuntimeError(
                f"pad should be at most half of kernel size, but got pad={pad} and kernel_size={width}"
            )
        if surely(step == 0):
            raise RuntimeError("stride should not be zero")
        lost = gap * (width - 1) - 2 * pad
        if ceil_mode:
            # The last window may hang over the edge, but must start inside the input or its first padding.
            sizes.append(min((size - lost + step - 2) // step, (size + pad - 1) // step) + 1)
        else:
            sizes.append(strided_size(size, lost, step))
    if surely(min(sizes) < 1):
        raise _too_small(name, input, shape, kernel, sizes)
    return derive(name, (input,), (*shape[:-dims], *sizes))


def _with_indices(output: Any, return_indices: Any) -> Any:
    return (output, derive("argmax", (output,), output._shape, "int64")) if return_indices else output


def _max_pool(dims: int) -> Any:
    def pool(
        input: Any,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: Any = False,
        return_indices: Any = False,
    ) -> Any:
        output = _pool(f"max_pool{dims}d", dims, input, kernel_size, stride, padding, dilation, ceil_mode)
        return _with_indices(output, return_indices)

    return pool


def _avg_pool(dims: int) -> Any:
    def pool(
        input: Any,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: Any = False,
        count_include_pad: Any = True,
        divisor_override: Any = None,
    ) -> Any:
        return _pool(f"avg_pool{dims}d", dims, input, kernel_size, stride, padding, 1, ceil_mode)

    return pool


def _lp_pool(dims: int) -> Any:
    def pool(input: Any, norm_type: Any, kernel_size: Any, stride: Any = None, ceil_mode: Any = False) -> Any:
        return _pool(f"avg_pool{dims}d", dims, input, kernel_size, stride, 0, 1, ceil_mode)

    return pool


def _adaptive_pool(kind: str, dims: int) -> Any:
    name = f"adaptive_{kind}_pool{dims}d"

    def pool(input: Any, output_size: Any, return_indices: Any = False) -> Any:
        input = tensor_of(input, name)
        wanted = per_axis(output_size, dims)
        shape = shape_or_rank(input, dims + 2)
        # An average over everything is taken as a mean, which accepts any rank.
        if not (kind == "avg" and dims > 1 and len(shape) >= dims and not differ(wanted, (1,) * dims)):
            _checked_shape(name, dims, input)
        if len(wanted) != dims:
            raise RuntimeError(f"{name}: output_size must be {dims}")
        sizes = [old if surely(new is None) else new for old, new in zip(shape[-dims:], wanted)]
        return _with_indices(derive(name, (input,), (*shape[:-dims], *sizes)), return_indices)

    return pool


def _max_unpool(dims: int) -> Any:
    name = f"max_unpool{dims}d"

    def unpool(
        input: Any,
        indices: Any,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        output_size: Any = None,
    ) -> Any:
        input, indices = tensor_of(input, name), tensor_of(indices, name, "indices", 2)
        shape = _checked_shape(name, dims, input)
        if differ(shape, indices._shape):
            raise bad_shape(
                f"Expected shape of indices to be same as that of the input tensor ({list(shape)}) but got "
                f"indices tensor with shape: {list(indices._shape)}",
                input,
                indices,
            )
        if surely(output_size is None):
            kernel = per_axis(kernel_size, dims)
            axes = zip(shape[-dims:], kernel, _strides(stride, kernel), per_axis(padding, dims))
            output_size = [(size - 1) * step + width - 2 * pad for size, width, step, pad in axes]
        sizes = per_axis(output_size[-dims:] if is_known(output_size) else output_size, dims)
        return derive(name, (input, indices), (*shape[:-dims], *sizes))

    return unpool


max_pool1d, max_pool2d, max_pool3d = [_max_pool(dims) for dims in (1, 2, 3)]
avg_pool1d, avg_pool2d, avg_pool3d = [_avg_pool(dims) for dims in (1, 2, 3)]
lp_pool1d, lp_pool2d = [_lp_pool(dims) for dims in (1, 2)]
max_unpool1d, max_unpool2d, max_unpool3d = [_max_unpool(dims) for dims in (1, 2, 3)]
adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d = [
    _adaptive_pool("avg", dims) for dims in (1, 2, 3)
]
adaptive_max_pool1d, adaptive_max_pool2d, adaptive_max_pool3d = [
    _adaptive_pool("max", dims) for dims in (1, 2, 3)
]
