from typing import Any

from _pictures import array_of
from _trainlint import surely, unknown


def _as_fractions(image: Any, dtype: Any) -> Any:
    array = array_of(image)
    if surely(array._dtype in ("uint8", "uint16")):
        return array._derive("div", (array, 255 if array._dtype == "uint8" else 65535), array._shape, dtype)
    is_kept = surely(array._dtype in ("bool", "float16", "float32", "float64"))
    return array._derive("to" if is_kept else "scale", (array,), array._shape, dtype)


def float_dtype(array: Any) -> Any:
    return "float32" if array._dtype in ("float16", "float32") else "float64"


def img_as_float(image: Any) -> Any:
    return _as_fractions(image, float_dtype(array_of(image)))


def img_as_float32(image: Any) -> Any:
    return _as_fractions(image, "float32")


def img_as_float64(image: Any) -> Any:
    return _as_fractions(image, "float64")


def img_as_ubyte(image: Any) -> Any:
    array = array_of(image)
    return (
        array if surely(array._dtype == "uint8") else array._derive("scale", (array,), array._shape, "uint8")
    )


def random_noise(image: Any, *arguments: Any, **options: Any) -> Any:
    array = img_as_float(image)
    return array._derive("filter", (array,), array._shape, unknown(str))
