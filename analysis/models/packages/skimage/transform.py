from typing import Any

from _arrays import any_size
from _pictures import array_of
from _releases import before
from _trainlint import is_known, surely, unknown
from skimage.util import float_dtype, img_as_float


def _prepared(array: Any, order: Any, preserve_range: Any) -> tuple[Any, Any]:
    """The array as it is sampled, and how."""
    is_nearest = order == 0 or (order is None and array._dtype == "bool")
    if is_nearest and not before("skimage", 0, 19):
        return array, "nearest"
    if preserve_range:
        array = array._derive("to", (array,), array._shape, float_dtype(array))
    return array if preserve_range else img_as_float(array), "nearest" if is_nearest else "bilinear"


def resize(
    image: Any,
    output_shape: Any,
    order: Any = None,
    mode: str = "reflect",
    cval: Any = 0,
    clip: bool = True,
    preserve_range: Any = False,
    anti_aliasing: Any = None,
) -> Any:
    array, interpolation = _prepared(array_of(image), order, preserve_range)
    if is_known(output_shape) and is_known(array._shape):
        shape = (*[int(round(size)) for size in output_shape], *array._shape[len(output_shape) :])
    else:
        shape = unknown()
    is_blurred = (
        interpolation == "nearest"
        and anti_aliasing is not False
        and not surely(array._dtype[:3] in ("uin", "int", "boo"))
    )
    return array._derive(
        "resize", (array, unknown(str) if is_blurred or anti_aliasing else interpolation), shape
    )


def rescale(image: Any, scale: Any, *arguments: Any, channel_axis: Any = None, **options: Any) -> Any:
    shape = array_of(image)._shape
    if not is_known(shape) or not surely(isinstance(scale, (int, float))) or "multichannel" in options:
        return unknown()
    kept = None if channel_axis is None else channel_axis % len(shape)
    sizes = [size if axis == kept else max(round(size * scale), 1) for axis, size in enumerate(shape)]
    return resize(image, sizes, *arguments, **options)


def rotate(
    image: Any,
    angle: Any,
    resize: Any = False,
    center: Any = None,
    order: Any = None,
    *others: Any,
    **options: Any,
) -> Any:
    array, interpolation = _prepared(array_of(image), order, options.get("preserve_range"))
    shape = (any_size(), any_size()) + array._shape[2:] if resize else array._shape
    return array._derive("rotate", (array, interpolation), shape)
