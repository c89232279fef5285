"""Fourier transforms."""

from typing import Any

from _trainlint import unknown
from numpy._ndarray import array_of


def fft2(a: Any, *, axes: Any = None, axis: Any = None, norm: Any = None) -> Any:
    """Since NumPy 2 the precision is that of the input, so the dtype is left open."""
    a = array_of(a)
    return a._derive("fft", (a,), a._shape, unknown(str))


def fftshift(x: Any, axes: Any = None) -> Any:
    x = array_of(x)
    return x._derive("roll", (x,), x._shape)


fft = ifft = ifft2 = fftn = ifftn = fft2
ifftshift = fftshift
