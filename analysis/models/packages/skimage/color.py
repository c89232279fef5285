from typing import Any

from _arrays import failure
from _pictures import array_of
from _releases import before
from _trainlint import is_known, surely
from skimage.util import float_dtype


def _colours(image: Any) -> Any:
    array = array_of(image)
    if is_known(array._shape) and surely(array._shape[-1] != 3) and not before("skimage", 0, 19):
        text = f"the input array must have size 3 along `channel_axis`, got {array._shape}"
        raise failure(ValueError(text), "shape-mismatch", array)
    return array


def rgb2gray(rgb: Any) -> Any:
    array = _colours(rgb)
    shape = (
        array._shape if surely(len(array._shape) == 2) and surely(array._shape[1] != 3) else array._shape[:-1]
    )
    return array._derive("grey", (array,), shape, float_dtype(array))


def gray2rgb(image: Any) -> Any:
    array = array_of(image)
    return array._derive("repeat", (array,), array._shape + (3,))


def rgba2rgb(rgba: Any) -> Any:
    array = array_of(rgba)
    return array._derive("colours", (array,), array._shape[:-1] + (3,), float_dtype(array))


def rgb2lab(rgb: Any) -> Any:
    array = _colours(rgb)
    return array._derive("colours", (array,), array._shape, float_dtype(array))


lab2rgb = rgb2hsv = hsv2rgb = rgb2ycbcr = ycbcr2rgb = rgb2yuv = yuv2rgb = rgb2hed = hed2rgb = rgb2lab
