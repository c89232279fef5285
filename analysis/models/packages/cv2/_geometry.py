from typing import Any

import _pictures
import numpy as np
from _arrays import any_size, failure, make
from _trainlint import blame, escape, is_known, surely
from cv2._arguments import failed, interpolation_of, matrix, require_pixels, size_given
from cv2._constants import BORDER_CONSTANT, INTER_LINEAR, ROTATE_180

__all__ = """
copyMakeBorder flip getAffineTransform getPerspectiveTransform getRotationMatrix2D remap resize rotate
transform transpose warpAffine warpPerspective
""".split()


def _into(dst: Any, result: Any) -> Any:
    """`dst` is written to if it is an array that fits. A flag that is put in its place is ignored."""
    if surely(isinstance(dst, np.ndarray)):
        escape(dst)
    return result


def resize(
    src: Any, dsize: Any = None, dst: Any = None, fx: Any = 0, fy: Any = 0, interpolation: Any = INTER_LINEAR
) -> Any:
    image = matrix(src, "resize")
    height, width = (0, 0) if dsize is None else size_given(dsize, "resize")
    require_pixels(src, "imgproc/src/resize.cpp:4152", "!ssize.empty()", "resize")
    old_height, old_width = _pictures.size_of(image)
    if surely(height <= 0) or surely(width <= 0):
        if fx <= 0:
            raise blame(failed("imgproc/src/resize.cpp:4155", "inv_scale_x > 0", "resize"), height, width)
        height, width = round(old_height * fy), round(old_width * fx)
    name = interpolation_of(interpolation)
    is_resampled = surely(name in ("bilinear", "bicubic", "lanczos")) and surely(height != old_height)
    if is_resampled and surely(image._dtype == "int32") and interpolation < 5:
        raise failure(failed("imgproc/src/resize.cpp:4030", "func != 0", "resize"), "dtype-mismatch", src)
    return _into(dst, _pictures.resized(image, height, width, name))


def flip(src: Any, flipCode: Any, dst: Any = None) -> Any:
    if surely(src is None):
        return src
    image = _pictures.flipped(matrix(src, "flip"), flipCode != 0)
    return _into(dst, _pictures.flipped(image, False) if surely(flipCode < 0) else image)


def transpose(src: Any) -> Any:
    return _pictures.turned(matrix(src, "transpose"))


def rotate(src: Any, rotateCode: Any) -> Any:
    return flip(src, -1) if rotateCode == ROTATE_180 else _pictures.turned(matrix(src, "rotate"))


def copyMakeBorder(
    src: Any, top: Any, bottom: Any, left: Any, right: Any, borderType: Any, dst: Any = None, value: Any = 0
) -> Any:
    image = matrix(src, "copyMakeBorder")
    if any([surely(side < 0) for side in (top, bottom, left, right)]):
        condition = "top >= 0 && bottom >= 0 && left >= 0 && right >= 0 && _src.dims() <= 2"
        raise blame(failed("core/src/copy.cpp:1026", condition, "copyMakeBorder"), top, bottom, left, right)
    height, width = _pictures.size_of(image)
    fill = value if borderType == BORDER_CONSTANT else None
    return _pictures.padded(image, height + top + bottom, width + left + right, fill)


def warpAffine(
    src: Any, M: Any, dsize: Any, dst: Any = None, flags: Any = INTER_LINEAR, *borders: Any, **options: Any
) -> Any:
    size = None if dsize is None else size_given(dsize, "warpAffine")
    size = None if size is not None and surely(size[0] == 0) else size
    return _into(dst, _pictures.warped(matrix(src, "warpAffine"), interpolation_of(flags), size))


warpPerspective = warpAffine


def remap(src: Any, map1: Any, map2: Any, interpolation: Any, *others: Any, **options: Any) -> Any:
    size = _pictures.size_of(map1) if is_known(map1) else (any_size(), any_size())
    return _pictures.warped(matrix(src, "remap"), interpolation_of(interpolation), size)


def getRotationMatrix2D(center: Any, angle: Any, scale: Any) -> Any:
    return make(np.ndarray, "matrix", (), (2, 3), "float64")


def transform(src: Any, m: Any, dst: Any = None) -> Any:
    points = np.asarray(src)
    return make(np.ndarray, "transform", (points,), (*points.shape[:-1], len(m)), points._dtype)


def getAffineTransform(src: Any, dst: Any) -> Any:
    return make(np.ndarray, "matrix", (), (2, 3), "float64")


def getPerspectiveTransform(src: Any, dst: Any) -> Any:
    return make(np.ndarray, "matrix", (), (3, 3), "float64")
