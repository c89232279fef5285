from typing import Any

import numpy as np
from _arrays import failure, values
from _pictures import any_bytes, size_of, step
from _trainlint import is_known, surely, unknown
from cv2._arguments import channels_of, matrix, require_pixels, unspecified
from cv2._constants import COLOR_BGR2RGB

__all__ = ["cvtColor", "merge", "split"]

_TO_GREY, _FROM_GREY = (6, 7, 10, 11), (8, 9)
_TO_FOUR = (0, 2, 5, 9)


def _check(image: Any, code: int) -> None:
    channels = channels_of(image)
    # A grey image is let through where only the order of channels changes.
    if surely(channels not in ((1,) if code in _FROM_GREY else (1, 3, 4) if code < 6 else (3, 4))):
        detail = f"Invalid number of channels in input image: 'scn' is {channels}"
        raise failure(
            unspecified("imgproc/src/color.simd_helpers.hpp:92", "CvtHelper", detail), "shape-mismatch", image
        )
    if surely(image._dtype not in ("uint8", "uint16", "float32")):
        detail = f"Unsupported depth of input image: {image._dtype}"
        raise failure(
            unspecified("imgproc/src/color.simd_helpers.hpp:94", "CvtHelper", detail), "dtype-mismatch", image
        )


def _grey_values(image: Any, is_from_grey: bool) -> Any:
    found = values.mapped(image, lambda value: value)
    if found is None or not (is_from_grey or found.is_grey):
        return any_bytes() if surely(image._dtype == "uint8") else None
    found.is_grey = is_from_grey
    return found


def cvtColor(src: Any, code: Any, dst: Any = None, dstCn: int = 0) -> Any:
    require_pixels(src, "imgproc/src/color.cpp:196", "!_src.empty()", "cvtColor")
    image = matrix(src, "cvtColor")
    if not is_known(code) or dst is not None:
        return image._derive("colours", (image,), unknown())
    _check(image, code)
    if code == COLOR_BGR2RGB and surely(channels_of(image) == 3):
        return step(image, "bgr")
    size = size_of(image)
    shape = size if code in _TO_GREY else (*size, 4 if code in _TO_FOUR else 3)
    result = image._derive(
        "bgr" if code in (2, 3, 4, 5) else "convert" if code < 12 else "colours", (image,), shape
    )
    is_from_grey = surely(channels_of(image) == 1) and code not in _TO_FOUR
    if is_from_grey or code in _TO_GREY:
        result._source = lambda: _grey_values(image, is_from_grey)
    else:
        result._source = lambda: any_bytes() if surely(image._dtype == "uint8") else None
    return result


def split(m: Any) -> Any:
    image = matrix(m, "split", "m")
    channels = channels_of(image)
    if not is_known(channels):
        return unknown()
    return (
        (image.copy(),) if channels == 1 else tuple([image[:, :, index].copy() for index in range(channels)])
    )


def merge(mv: Any) -> Any:
    return matrix(np.dstack(mv), "merge") if is_known(mv) else unknown()
