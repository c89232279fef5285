from enum import Enum
from typing import Any

import _pictures
import numpy as np
from _arrays import any_size, failure, mark, values
from _pictures import size_of, step
from _releases import before
from _trainlint import blame, is_known, surely, unknown
from PIL import Image
from torch._dtypes import name_of
from torch._tensor import INEXACT, Tensor, derive


class InterpolationMode(Enum):
    NEAREST = "nearest"
    NEAREST_EXACT = "nearest-exact"
    BILINEAR = "bilinear"
    BICUBIC = "bicubic"
    BOX = "box"
    HAMMING = "hamming"
    LANCZOS = "lanczos"


_NEAREST, _BILINEAR = InterpolationMode.NEAREST, InterpolationMode.BILINEAR
_NAMES = {"nearest-exact": "nearest", "box": "area", "hamming": "bilinear"}


def _mode_name(interpolation: Any) -> Any:
    if not is_known(interpolation):
        return unknown(str)
    if isinstance(interpolation, int):
        if not 0 <= interpolation < 6:
            raise KeyError(interpolation)
        return Image._filter(interpolation)
    if not isinstance(interpolation, InterpolationMode):
        return unknown(str)
    return blame(_NAMES.get(interpolation.value, interpolation.value), interpolation)


def _image(img: Any, complaint: str = "img should be PIL Image. Got") -> Any:
    """An unknown may be either an image or a tensor, so it is given back."""
    if is_known(img) and not isinstance(img, (Image.Image, Tensor)):
        raise TypeError(f"{complaint} {type(img)}")
    return img


def _pair(size: Any) -> Any:
    if not is_known(size):
        return (size, size) if surely(isinstance(size, int)) else (any_size(), any_size())
    if isinstance(size, (int, float)):
        return int(size), int(size)
    return (size[0], size[0]) if len(size) == 1 else (size[0], size[1])


def get_dimensions(img: Any) -> Any:
    if not is_known(_image(img, "Unexpected type")):
        return [any_size(), any_size(), any_size()]
    shape = img._shape
    if not is_known(shape):
        return [any_size(), *size_of(img)]
    return [1 if len(shape) == 2 else shape[-3 if isinstance(img, Tensor) else 2], *size_of(img)]


def get_image_size(img: Any) -> Any:
    return get_dimensions(img)[:0:-1]


def get_image_num_channels(img: Any) -> Any:
    return get_dimensions(img)[0]


def _is_pil_image(img: Any) -> Any:
    return isinstance(img, Image.Image)


def _channels_first(pic: Any) -> Any:
    shape = pic._shape
    if not is_known(shape):
        channels = any_size()
    elif len(shape) not in (2, 3):
        raise failure(
            ValueError(f"pic should be 2/3 dimensional. Got {len(shape)} dimensions."), "shape-mismatch", pic
        )
    else:
        single = blame(1, pic.mode if isinstance(pic, Image.Image) else mark(pic))
        channels = single if len(shape) == 2 else shape[2]
    dtype = "int16" if isinstance(pic, Image.Image) and surely(pic._dtype == "uint16") else pic._dtype
    return derive("permute", (pic,), (channels, *size_of(pic)), dtype, "cpu")


def to_tensor(pic: Any, _full: Any = 255) -> Any:
    if not is_known(pic):
        pic = _pictures.any_array()
    elif isinstance(pic, Image.Image):
        pic._decode()
    elif not isinstance(pic, np.ndarray):
        raise TypeError(f"pic should be PIL Image or ndarray. Got {type(pic)}")
    tensor = _channels_first(pic)
    if not is_known(tensor._dtype):
        return derive("scale", (tensor,), tensor._shape)
    if tensor._dtype == "uint8":
        return derive("div", (tensor, _full), tensor._shape, "float32")
    is_bitmap = tensor._dtype == "bool" and isinstance(pic, Image.Image)
    return derive("to", (tensor,), tensor._shape, "float32") if is_bitmap else tensor


def pil_to_tensor(pic: Any) -> Any:
    if is_known(pic) and not isinstance(pic, Image.Image):
        raise TypeError(f"pic should be PIL Image. Got {type(pic)}")
    return _channels_first(Image._image(pic))


def to_pil_image(pic: Any, mode: Any = None) -> Any:
    if is_known(pic) and not isinstance(pic, (Tensor, np.ndarray)):
        raise TypeError(f"pic should be Tensor or ndarray. Got {type(pic)}.")
    if not is_known(pic) or not is_known(pic._shape):
        return Image._image(unknown())
    shape = pic._shape
    if len(shape) not in (2, 3):
        raise failure(
            ValueError(f"pic should be 2/3 dimensional. Got {len(shape)} dimensions."), "shape-mismatch", pic
        )
    channels = 1 if len(shape) == 2 else shape[0 if isinstance(pic, Tensor) else 2]
    if channels > 4:
        raise failure(
            ValueError(f"pic should not have > 4 channels. Got {channels} channels."), "shape-mismatch", pic
        )
    if isinstance(pic, Tensor) and surely(pic._dtype in INEXACT) and mode != "F":
        pic = derive("to", (derive("mul", (pic, 255), shape),), shape, "uint8")
    is_float = pic._dtype == "float64" or (pic._dtype == "float32" and channels > 1)
    if surely(pic._dtype == "int64") or (surely(is_float) and before("torchvision", 0, 17)):
        raise failure(TypeError(f"Input type {pic._dtype} is not supported"), "dtype-mismatch", pic)
    if mode is None:
        is_plain = surely(pic._dtype == "uint8") and is_known(channels)
        mode = ("L", "LA", "RGB", "RGBA")[channels - 1] if is_plain else unknown(str)
    return Image._made("permute", (pic,), mode, size_of(pic))


def convert_image_dtype(image: Any, dtype: Any = None) -> Any:
    if not is_known(image):
        return unknown()
    if not isinstance(image, Tensor):
        raise TypeError("Input img should be Tensor Image")
    wanted = "float32" if dtype is None else name_of(dtype)
    if surely(wanted in INEXACT) and surely(image._dtype == "uint8"):
        return derive("div", (image, 255), image._shape, wanted)
    is_kept = surely(wanted == image._dtype) or (
        surely(wanted in INEXACT) and surely(image._dtype in INEXACT)
    )
    return derive("to" if is_kept else "scale", (image,), image._shape, wanted)


def _check_statistic(tensor: Any, numbers: Any) -> None:
    if not is_known(tensor._shape) or not surely(isinstance(numbers, (list, tuple, np.ndarray))):
        return
    shape, count = tensor._shape, len(numbers)
    if not surely(count != 1) or not surely(shape[-3] != count):
        return
    if shape[-3] == 1:
        text = (
            f"output with shape {list(shape)} doesn't match the broadcast shape "
            f"{[*shape[:-3], count, *shape[-2:]]}"
        )
    else:
        text = (
            f"The size of tensor a ({shape[-3]}) must match the size of tensor b ({count}) "
            f"at non-singleton dimension {len(shape) - 3}"
        )
    raise blame(failure(RuntimeError(text), "shape-mismatch", tensor), numbers[0])


def normalize(tensor: Any, mean: Any, std: Any, inplace: bool = False) -> Any:
    if not is_known(tensor):
        return to_tensor(tensor)
    if not isinstance(tensor, Tensor):
        raise TypeError(f"img should be Tensor Image. Got {type(tensor)}")
    if surely(tensor._dtype not in INEXACT):
        text = f"Input tensor should be a float tensor. Got torch.{tensor._dtype}."
        raise failure(TypeError(text), "dtype-mismatch", tensor)
    if surely(len(tensor._shape) < 3):
        text = (
            f"Expected tensor to be a tensor image of size (..., C, H, W). Got tensor.size() = {tensor.shape}"
        )
        raise failure(ValueError(text), "shape-mismatch", tensor)
    _check_statistic(tensor, mean)
    _check_statistic(tensor, std)
    result = _pictures.normalized(tensor, mean, std, None)
    target: Any = tensor
    return target.copy_(result) if inplace else result


def _scaled_size(img: Any, size: Any, max_size: Any) -> Any:
    """One number is the new length of the shorter side."""
    if not is_known(size):
        return any_size(), any_size()
    if not isinstance(size, int) and len(size) == 2:
        return size[0], size[1]
    height, width = size_of(img)
    if not is_known(height) or not is_known(width):
        return any_size(), any_size()
    short = size if isinstance(size, int) else size[0]
    long = int(short * max(height, width) / min(height, width))
    if max_size is not None and long > max_size:
        short, long = int(max_size * short / long), max_size
    return (long, short) if width <= height else (short, long)


def resize(
    img: Any, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = None
) -> Any:
    name = _mode_name(interpolation)
    if not is_known(_image(img, "Unexpected type")):
        return unknown()
    height, width = _scaled_size(img, size, max_size)
    if isinstance(img, Tensor) and surely(len(img._shape) == 2) and surely(img._shape != (height, width)):
        text = (
            "Input and output must have the same number of spatial dimensions, but got input "
            f"with spatial dimensions of [{img._shape[1]}] and output size of "
            f"{[height, width]}. Please provide input tensor in (N, C, d1, d2, ...,dK) format "
            "and output size in (o1, o2, ...,oK) format."
        )
        raise failure(ValueError(text), "shape-mismatch", img)
    return _pictures.resized(img, height, width, name)


def pad(img: Any, padding: Any, fill: Any = 0, padding_mode: str = "constant") -> Any:
    if not is_known(_image(img)):
        return unknown()
    if surely(isinstance(padding, (int, float))):
        padding = [padding]
    left, top, right, bottom = (list(padding) * 4)[:4] if is_known(padding) else [any_size()] * 4
    height, width = size_of(img)
    return _pictures.padded(
        img, height + top + bottom, width + left + right, fill if padding_mode == "constant" else None
    )


def crop(img: Any, top: Any, left: Any, height: Any, width: Any) -> Any:
    return _pictures.cropped(img, top, left, height, width) if is_known(_image(img)) else unknown()


def center_crop(img: Any, output_size: Any) -> Any:
    _, old_height, old_width = get_dimensions(img)
    height, width = _pair(output_size)
    return crop(img, (old_height - height) // 2, (old_width - width) // 2, height, width)


def resized_crop(
    img: Any,
    top: Any,
    left: Any,
    height: Any,
    width: Any,
    size: Any,
    interpolation: Any = _BILINEAR,
    antialias: Any = None,
) -> Any:
    return resize(crop(img, top, left, height, width), size, interpolation)


def five_crop(img: Any, size: Any) -> Any:
    return (center_crop(img, size),) * 5


def ten_crop(img: Any, size: Any, vertical_flip: bool = False) -> Any:
    return five_crop(img, size) * 2


def hflip(img: Any) -> Any:
    return _pictures.flipped(img, True) if is_known(_image(img)) else unknown()


def vflip(img: Any) -> Any:
    return _pictures.flipped(img, False) if is_known(_image(img)) else unknown()


def rotate(
    img: Any,
    angle: Any,
    interpolation: Any = _NEAREST,
    expand: Any = False,
    center: Any = None,
    fill: Any = None,
) -> Any:
    if not is_known(_image(img)):
        return unknown()
    if isinstance(img, Image.Image) and expand:
        size = img.rotate(angle, expand=True).size[::-1]
    else:
        size = (any_size(), any_size()) if expand else None
    return _pictures.warped(img, _mode_name(interpolation), size, "rotate")


def affine(
    img: Any,
    angle: Any,
    translate: Any,
    scale: Any,
    shear: Any,
    interpolation: Any = _NEAREST,
    *others: Any,
    **options: Any,
) -> Any:
    return _warp(img, interpolation)


def perspective(
    img: Any, startpoints: Any, endpoints: Any, interpolation: Any = _BILINEAR, fill: Any = None
) -> Any:
    return _warp(img, interpolation)


def _warp(img: Any, interpolation: Any) -> Any:
    return _pictures.warped(img, _mode_name(interpolation)) if is_known(_image(img)) else unknown()


def rgb_to_grayscale(img: Any, num_output_channels: Any = 1) -> Any:
    if not is_known(_image(img)):
        return unknown()
    if isinstance(img, Image.Image):
        return img.convert("L").convert("RGB" if num_output_channels == 3 else "L")
    shape = img._shape
    return derive(
        "grey", (img,), (*shape[:-3], num_output_channels, *shape[-2:]) if is_known(shape) else shape
    )


to_grayscale = rgb_to_grayscale


def adjust_brightness(img: Any, *arguments: Any, **options: Any) -> Any:
    if not is_known(_image(img)):
        return unknown()
    result = _pictures.recoloured(img)
    if surely(img._dtype in INEXACT) and isinstance(img, Tensor):
        result._source = lambda: _still_fractions(img)
    return result


def _still_fractions(img: Any) -> Any:
    found = values.of(img)
    return (
        values.between(0.0, 1.0)
        if found is not None and found.is_whole and 0 <= found.low <= found.high <= 1
        else None
    )


adjust_contrast = adjust_saturation = adjust_hue = adjust_gamma = adjust_sharpness = adjust_brightness
autocontrast = equalize = gaussian_blur = invert = posterize = solarize = adjust_brightness


def erase(img: Any, *arguments: Any, **options: Any) -> Any:
    if not is_known(img):
        return unknown()
    if not isinstance(img, Tensor):
        raise TypeError(f"img should be Tensor Image. Got {type(img)}")
    return step(img, "erase")
