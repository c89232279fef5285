from typing import Any

import _pictures
from _arrays import values
from _trainlint import is_known, surely
from PIL.Image import BICUBIC, _image


def _borders(border: Any) -> tuple[Any, Any, Any, Any]:
    """Left, top, right and bottom."""
    if not is_known(border) or not isinstance(border, tuple):
        return border, border, border, border
    return border * 2 if len(border) == 2 else border


def expand(image: Any, border: Any = 0, fill: Any = 0) -> Any:
    image = _image(image)
    left, top, right, bottom = _borders(border)
    return _pictures.padded(image, image.height + top + bottom, image.width + left + right, fill)


def crop(image: Any, border: Any = 0) -> Any:
    image = _image(image)
    left, top, right, bottom = _borders(border)
    return image.crop((left, top, image.width - right, image.height - bottom))


def fit(image: Any, size: Any, method: Any = BICUBIC, bleed: float = 0.0, centering: Any = None) -> Any:
    return _image(image).resize(size, method)


def pad(image: Any, size: Any, method: Any = BICUBIC, color: Any = None, centering: Any = None) -> Any:
    return _pictures.padded(fit(image, size, method), size[1], size[0], color or 0)


def flip(image: Any) -> Any:
    return _pictures.flipped(_image(image), False)


def mirror(image: Any) -> Any:
    return _pictures.flipped(_image(image), True)


def grayscale(image: Any) -> Any:
    return _image(image).convert("L")


def exif_transpose(image: Any) -> Any:
    image = _image(image)
    return _pictures.turned(image) if image._file is not None and image._file.is_sideways else image.copy()


def invert(image: Any) -> Any:
    result = _pictures.recoloured(_image(image))
    if surely(result._dtype == "uint8"):
        result._source = lambda: values.mapped(image, lambda value: 255 - value)
    return result


def autocontrast(image: Any, *arguments: Any, **options: Any) -> Any:
    return _pictures.recoloured(_image(image))


equalize = posterize = solarize = autocontrast
