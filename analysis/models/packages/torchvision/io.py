from typing import Any

import _disk
from _pictures import files
from _trainlint import is_known, surely, unknown
from torchvision.transforms.functional import _channels_first

_CHANNELS = {"GRAY": 1, "GRAY_ALPHA": 2, "RGB": 3, "RGB_ALPHA": 4, "RGBA": 4}
_STORED = {"L": 1, "P": 1, "LA": 2, "RGB": 3, "RGBA": 4}


class ImageReadMode:
    UNCHANGED, GRAY, GRAY_ALPHA, RGB, RGB_ALPHA = "UNCHANGED", "GRAY", "GRAY_ALPHA", "RGB", "RGB_ALPHA"


def read_image(path: Any, mode: Any = "UNCHANGED") -> Any:
    if surely(_disk.kind(path) is None):
        raise files.missing(RuntimeError(str(_disk.error(FileNotFoundError, path))), path)
    header = files.header_of(path)
    if not is_known(mode) or (mode == "UNCHANGED" and not surely(header.mode in _STORED)):
        channels, dtype, source = unknown(int, 1, 4), unknown(str), None
    elif mode == "UNCHANGED":
        channels, dtype, source = _STORED[header.mode], "uint8", files.stored_values
    else:
        channels, dtype = _CHANNELS[mode.upper()], "uint8"
        source = {1: files.grey_values, 3: files.colour_values}.get(channels)
    return _channels_first(files.array_from(header, (header.height, header.width, channels), dtype, source))


def decode_image(input: Any, mode: Any = "UNCHANGED") -> Any:
    is_path = surely(isinstance(input, str)) or surely(hasattr(input, "__fspath__"))
    return read_image(input if is_path else unknown(str), mode)
