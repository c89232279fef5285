"""Functions that change the extent of a feature map: resizing, padding, shuffling and sampling."""

from typing import Any

from _arrays import any_size, failure
from _trainlint import is_known, is_opaque, surely, unknown
from torch._dtypes import SCALAR_NAMES
from torch._tensor import INEXACT, derive, tensor_of
from torch.nn.functional._common import bad_shape, per_axis, receiver, shape_or_rank

# The rank of the input that each mode takes, where it takes only one.
_MODE_RANKS = {"linear": 3, "bilinear": 4, "bicubic": 4, "trilinear": 5}
_BLOCKY_MODES = ("nearest", "nearest-exact", "area")


def _is_sequence(value: Any) -> bool:
    return surely(isinstance(value, (tuple, list))) and is_known(len(value))


def _assumed_rank(size: Any, scale_factor: Any, mode: Any) -> Any:
    if is_known(mode) and mode in _MODE_RANKS:
        return _MODE_RANKS[mode]
    for value in (size, scale_factor):
        if _is_sequence(value):
            return len(value) + 2
    return None


def _wanted_sizes(input: Any, sizes: Any, size: Any) -> Any:
    if _is_sequence(size) and len(size) != len(sizes):
        raise bad_shape(
            "Input and output must have the same number of spatial dimensions, but got input with spatial "
            f"dimensions of {list(sizes)} and output size of {size}. Please provide input tensor in "
            "(N, C, d1, d2, ...,dK) format and output size in (o1, o2, ...,oK) format.",
            input,
            kind=ValueError,
        )
    wanted = per_axis(size, len(sizes))
    if any([surely(isinstance(length, float)) for length in wanted]):
        raise TypeError(
            "expected size to be one of int or Tuple[int] or Tuple[int, int] or Tuple[int, int, int], but "
            f"got size with types {[type(length) for length in wanted]}"
        )
    return wanted


def _scaled_sizes(input: Any, sizes: Any, scale_factor: Any) -> Any:
    if _is_sequence(scale_factor) and len(scale_factor) != len(sizes):
        raise bad_shape(
            "Input and scale_factor must have the same number of spatial dimensions, but got input with "
            f"spatial dimensions of {list(sizes)} and scale_factor of shape {scale_factor}. Please provide "
            "input tensor in (N, C, d1, d2, ...,dK) format and scale_factor in (s1, s2, ...,sK) format.",
            input,
            kind=ValueError,
        )
    return [int(size * factor) for size, factor in zip(sizes, per_axis(scale_factor, len(sizes)))]


def _check_mode(input: Any, rank: int, mode: str) -> None:
    if mode in _MODE_RANKS and mode != "bicubic" and 3 <= rank <= 5 and rank != _MODE_RANKS[mode]:
        text = f"Got {rank}D input, but {mode} mode needs {_MODE_RANKS[mode]}D input"
        raise bad_shape(text, input, kind=NotImplementedError)
    if not (mode in _BLOCKY_MODES and 3 <= rank <= 5) and rank != _MODE_RANKS.get(mode):
        raise bad_shape(
            f"Input Error: Only 3D, 4D and 5D input Tensors supported (got {rank}D) for the modes: nearest | "
            f"linear | bilinear | bicubic | trilinear | area | nearest-exact (got {mode})",
            input,
            kind=NotImplementedError,
        )
    dtype = input._dtype
    if surely(dtype not in INEXACT) and dtype != "uint8" and mode != "area":
        kernel = f"upsample_{mode}{rank - 2}d_" + ("channels_last" if input._device == "cpu" else "out_frame")
        error = RuntimeError(f"\"{kernel}\" not implemented for '{SCALAR_NAMES[dtype]}'")
        raise failure(error, "dtype-mismatch", input)


def interpolate(
    input: Any,
    size: Any = None,
    scale_factor: Any = None,
    mode: Any = "nearest",
    align_corners: Any = None,
    recompute_scale_factor: Any = None,
    antialias: Any = False,
) -> Any:
    input = receiver(input, "dim")
    if surely(mode in _BLOCKY_MODES) and surely(align_corners is not None):
        raise ValueError(
            "align_corners option can only be set with the interpolating modes: "
            "linear | bilinear | bicubic | trilinear"
        )
    if surely(size is not None) and surely(scale_factor is not None):
        raise ValueError("only one of size or scale_factor should be defined")
    if surely(size is None) and surely(scale_factor is None):
        raise ValueError("either size or scale_factor should be defined")
    method = (
        "nearest" if surely(mode == "nearest-exact") else "bilinear" if surely(mode in _MODE_RANKS) else mode
    )
    rank = len(input._shape) if is_known(input._shape) else _assumed_rank(size, scale_factor, mode)
    if rank is None:
        return derive("resize", (input, method), unknown())
    shape = shape_or_rank(input, rank)
    if surely(size is None) or (is_opaque(size) and surely(scale_factor is not None)):
        sizes = _scaled_sizes(input, shape[2:], scale_factor)
    else:
        sizes = _wanted_sizes(input, shape[2:], size)
    if is_known(mode):
        _check_mode(input, rank, mode)
    if surely(min(sizes) <= 0):
        before, after = [
            ", ".join([f"{axis}: {length}" for axis, length in zip("DHW"[-len(sizes) :], each)])
            for each in (shape[2:], sizes)
        ]
        text = f"Input and output sizes should be greater than 0, but got input ({before}) output ({after})"
        raise bad_shape(text, input)
    return derive("resize", (input, method), (*shape[:2], *sizes))


def upsample(
    input: Any, size: Any = None, scale_factor: Any = None, mode: Any = "nearest", align_corners: Any = None
) -> Any:
    return interpolate(input, size, scale_factor, mode, align_corners)


def upsample_nearest(input: Any, size: Any = None, scale_factor: Any = None) -> Any:
    return interpolate(input, size, scale_factor)


def upsample_bilinear(input: Any, size: Any = None, scale_factor: Any = None) -> Any:
    return interpolate(input, size, scale_factor, "bilinear", True)


def _check_padding(input: Any, amounts: Any, mode: Any) -> None:
    rank = len(input._shape)
    for position, amount in enumerate(amounts):
        if surely(isinstance(amount, float)):
            raise TypeError(
                "pad(): argument 'pad' (position 2) must be tuple of ints, but found element of type float "
                f"at pos {position}"
            )
    if len(amounts) % 2:
        raise RuntimeError("Padding length must be divisible by 2")
    if len(amounts) > 2 * rank:
        raise bad_shape(
            "Padding length should be less than or equal to two times the input dimension but got padding "
            f"length {len(amounts)} and input of dimension {rank}",
            input,
        )
    if not is_known(mode) or mode == "constant":
        return
    if mode not in ("reflect", "replicate", "circular"):
        raise NotImplementedError(f"Unrecognised padding mode {mode}")
    if rank - len(amounts) // 2 not in (1, 2):
        text = "Only 2D, 3D, 4D, 5D padding with non-constant padding are supported for now"
        raise bad_shape(text, input, kind=NotImplementedError)


def pad(input: Any, pad: Any, mode: Any = "constant", value: Any = None) -> Any:
    input = tensor_of(input, "pad")
    fill = (0 if value is None else value) if mode == "constant" else None
    if not is_known(input._shape):
        return derive("pad", (input, fill), input._shape)
    if not _is_sequence(pad):
        return derive("pad", (input, fill), tuple([any_size() for _ in input._shape]))
    amounts = per_axis(pad, len(pad))
    _check_padding(input, amounts, mode)
    shape = list(input._shape)
    for pair in range(len(amounts) // 2):
        before, after, axis = amounts[2 * pair], amounts[2 * pair + 1], len(shape) - 1 - pair
        if surely(mode == "reflect") and surely(max(before, after) >= shape[axis]):
            raise bad_shape(
                f"Argument #{4 + 2 * pair}: Padding size should be less than the corresponding input "
                f"dimension, but got: padding ({before}, {after}) at dimension {axis} of input "
                f"{list(input._shape)}",
                input,
            )
        shape[axis] += before + after
    return derive("pad", (input, fill), tuple(shape))


def pixel_shuffle(input: Any, upscale_factor: Any) -> Any:
    input = tensor_of(input, "pixel_shuffle")
    *batch, channels, height, width = shape_or_rank(input, 4)
    area = upscale_factor * upscale_factor
    if surely(channels % area != 0):
        raise bad_shape(
            "pixel_shuffle expects its input's 'channel' dimension to be divisible by the square of "
            f"upscale_factor, but input.size(-3)={channels} is not divisible by {area}",
            input,
        )
    shape = (*batch, channels // area, height * upscale_factor, width * upscale_factor)
    return derive("pixel_shuffle", (input,), shape)


def pixel_unshuffle(input: Any, downscale_factor: Any) -> Any:
    input = tensor_of(input, "pixel_unshuffle")
    *batch, channels, height, width = shape_or_rank(input, 4)
    for name, axis, size in (("height", -2, height), ("width", -1, width)):
        if surely(size % downscale_factor != 0):
            raise bad_shape(
                f"pixel_unshuffle expects {name} to be divisible by downscale_factor, but "
                f"input.size({axis})={size} is not divisible by {downscale_factor}",
                input,
            )
    shape = (*batch, channels * downscale_factor**2, height // downscale_factor, width // downscale_factor)
    return derive("pixel_unshuffle", (input,), shape)


def channel_shuffle(input: Any, groups: Any) -> Any:
    input = tensor_of(input, "channel_shuffle")
    return derive("channel_shuffle", (input,), input._shape)


def grid_sample(
    input: Any, grid: Any, mode: Any = "bilinear", padding_mode: Any = "zeros", align_corners: Any = None
) -> Any:
    input, grid = tensor_of(input, "grid_sampler"), tensor_of(grid, "grid_sampler", "grid", 2)
    shape = shape_or_rank(input, len(grid._shape) if is_known(grid._shape) else 4)
    points = shape_or_rank(grid, len(shape))
    if surely(shape[0] != points[0]):
        raise bad_shape(
            "grid_sampler(): expected grid and input to have same batch size, but got input with sizes "
            f"{list(shape)} and grid with sizes {list(points)}",
            input,
            grid,
        )
    if surely(points[-1] != len(shape) - 2):
        raise bad_shape(
            f"grid_sampler(): expected grid to have size {len(shape) - 2} in last dimension, but got grid "
            f"with sizes {list(points)}",
            grid,
        )
    return derive("grid_sample", (input, grid), (*shape[:2], *points[1:-1]))


def affine_grid(theta: Any, size: Any, align_corners: Any = None) -> Any:
    shape = (size[0], *size[2:], len(size) - 2) if _is_sequence(size) else unknown()
    return derive("affine_grid", (tensor_of(theta),), shape)
