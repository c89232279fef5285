"""Fourier transforms."""

from typing import Any

from _arrays.shapes import spread, unknown_sizes
from _trainlint import is_known
from torch._arithmetic import real_dtype
from torch._conversion import complex_dtype
from torch._shapes import axes_of
from torch._tensor import derive, tensor_of


def _transform(input: Any, sizes: Any, dim: Any, kind: str) -> Any:
    """A real signal has a symmetric spectrum, of whose last axis `r` keeps a half, and `ir` takes a half."""
    input = tensor_of(input)
    dtype = real_dtype(input._dtype) if kind == "ir" else complex_dtype(input._dtype)
    sizes = None if sizes is None else spread((sizes,))
    if dim is None:
        dim = range(-(input.dim() if sizes is None else len(sizes)), 0)
    axes = axes_of(input, dim)
    if not is_known(axes) or not is_known(sizes):
        return derive("fft", (input,), unknown_sizes(input._shape), dtype)
    shape = list(input._shape)
    if sizes is not None:
        for axis, size in zip(axes, sizes):
            shape[axis] = size
    elif kind == "ir":
        shape[axes[-1]] = 2 * (shape[axes[-1]] - 1)
    if kind == "r":
        shape[axes[-1]] = shape[axes[-1]] // 2 + 1
    return derive("fft", (input,), tuple(shape), dtype)


def _family(kind: str) -> Any:
    def along_one(input: Any, n: Any = None, dim: Any = -1, norm: Any = None) -> Any:
        return _transform(input, n, dim, kind)

    def along_two(input: Any, s: Any = None, dim: Any = (-2, -1), norm: Any = None) -> Any:
        return _transform(input, s, dim, kind)

    def along_all(input: Any, s: Any = None, dim: Any = None, norm: Any = None) -> Any:
        return _transform(input, s, dim, kind)

    return along_one, along_two, along_all


fft, fft2, fftn = ifft, ifft2, ifftn = _family("")
rfft, rfft2, rfftn = _family("r")
irfft, irfft2, irfftn = _family("ir")


def fftshift(input: Any, dim: Any = None) -> Any:
    input = tensor_of(input)
    return derive("roll", (input,), input._shape)


ifftshift = fftshift
