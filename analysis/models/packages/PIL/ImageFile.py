from typing import Any

from _trainlint import is_known
from PIL.Image import Image

LOAD_TRUNCATED_IMAGES = False


class ImageFile(Image):
    __others__ = ""


class PngImageFile(ImageFile):
    __module__ = "PIL.PngImagePlugin"
    __others__ = "default_image png private_chunks"


class JpegImageFile(ImageFile):
    __module__ = "PIL.JpegImagePlugin"
    __others__ = "huffman_ac huffman_dc icclist layer _getmp"


def class_of(format: Any) -> Any:
    if not is_known(format):
        return ImageFile
    return PngImageFile if format == "PNG" else JpegImageFile if format == "JPEG" else ImageFile
