"""What changes the values of an image and keeps its size."""

from typing import Any

import _pictures
import numpy as np
from _arrays import overwrite, values
from _arrays.scalars import cast
from _trainlint import blame, escape, is_known, surely, unknown
from cv2._arguments import dtype_of, failed, matrix
from cv2._constants import THRESH_BINARY, THRESH_BINARY_INV, THRESH_TOZERO, THRESH_TRUNC

__all__ = """
Canny GaussianBlur LUT Laplacian Sobel absdiff add addWeighted applyColorMap bilateralFilter bitwise_and
bitwise_not bitwise_or blur circle convertScaleAbs createCLAHE dilate distanceTransform drawContours ellipse
equalizeHist erode fillConvexPoly fillPoly filter2D inRange line medianBlur morphologyEx multiply normalize
polylines putText rectangle subtract threshold
""".split()


def _filtered(source: Any, dtype: Any = None, dst: Any = None) -> Any:
    image = matrix(source, "filter")
    if dst is not None:
        escape(dst)
    return (
        _pictures.recoloured(image)
        if dtype is None
        else image._derive("filter", (image,), image._shape, dtype)
    )


def blur(src: Any, *arguments: Any, dst: Any = None, **options: Any) -> Any:
    return _filtered(src, None, dst)


medianBlur = bilateralFilter = equalizeHist = erode = dilate = morphologyEx = bitwise_not = blur


def GaussianBlur(src: Any, ksize: Any, *arguments: Any, dst: Any = None, **options: Any) -> Any:
    if any([surely(side > 0) and surely(side % 2 == 0) for side in ksize]):
        condition = "ksize.width > 0 && ksize.width % 2 == 1 && ksize.height > 0 && ksize.height % 2 == 1"
        raise blame(failed("imgproc/src/smooth.dispatch.cpp:293", condition, "createGaussianKernels"), *ksize)
    return _filtered(src, None, dst)


def add(src1: Any, src2: Any, *arguments: Any, dst: Any = None, dtype: Any = None, **options: Any) -> Any:
    first = src1 if surely(isinstance(src1, np.ndarray)) else unknown()
    return _filtered(first, None if dtype is None else dtype_of(dtype, first), dst)


addWeighted = subtract = multiply = absdiff = bitwise_and = bitwise_or = add


def filter2D(src: Any, ddepth: Any, *arguments: Any, **options: Any) -> Any:
    return _filtered(src, dtype_of(ddepth, src))


Sobel = Laplacian = filter2D


def normalize(
    src: Any, dst: Any = None, alpha: Any = 1, beta: Any = 0, norm_type: Any = None, dtype: Any = None
) -> Any:
    return _filtered(src, dtype_of(dtype, src), dst)


def convertScaleAbs(src: Any, *arguments: Any, **options: Any) -> Any:
    return _filtered(src, "uint8")


def LUT(src: Any, lut: Any, dst: Any = None) -> Any:
    return _filtered(src, _pictures.array_of(lut)._dtype, dst)


def _plane(source: Any, dtype: str, channels: Any = ()) -> Any:
    image = matrix(source, "filter")
    return image._derive("filter", (image,), (*_pictures.size_of(image), *channels), dtype)


def Canny(image: Any, *arguments: Any, **options: Any) -> Any:
    edges = _plane(image, "uint8")
    edges._source = lambda: values.among([0, 255], occur=False)
    return edges


inRange = Canny


def distanceTransform(src: Any, distanceType: Any, maskSize: Any) -> Any:
    return _plane(src, "float32")


def applyColorMap(src: Any, colormap: Any) -> Any:
    return _plane(src, "uint8", (3,))


class createCLAHE:
    def __init__(self, clipLimit: Any = 40.0, tileGridSize: Any = (8, 8)) -> None:
        """The settings change only the values."""

    def apply(self, src: Any) -> Any:
        return _filtered(src)


def _thresholded(value: Any, limit: Any, high: Any, kind: int) -> Any:
    if kind == THRESH_BINARY:
        return high if value > limit else 0
    if kind == THRESH_BINARY_INV:
        return 0 if value > limit else high
    if kind == THRESH_TRUNC:
        return min(value, limit)
    return value if (value > limit) == (kind == THRESH_TOZERO) else 0


def threshold(src: Any, thresh: Any, maxval: Any, type: Any) -> Any:
    image = matrix(src, "threshold")
    result = image._derive("threshold", (image,), image._shape)
    if not is_known(type) or not is_known(maxval) or not is_known(image._dtype):
        return unknown(float), result
    is_given = type < 8 and is_known(thresh)

    def source() -> Any:
        high = cast(min(maxval, 255) if image._dtype == "uint8" else maxval, image._dtype)
        found = (
            values.mapped(image, lambda value: _thresholded(value, thresh, high, type)) if is_given else None
        )
        return found or (values.among([0, high], occur=False) if type % 8 < THRESH_TRUNC else None)

    result._source = source
    return float(thresh) if is_given else unknown(float), result


def rectangle(img: Any = None, *arguments: Any, **options: Any) -> Any:
    if not surely(isinstance(img, np.ndarray)):
        return escape(options)
    overwrite(img, "draw")
    return img


circle = ellipse = line = polylines = putText = fillPoly = fillConvexPoly = drawContours = rectangle
