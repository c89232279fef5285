from typing import Any

import _disk
import numpy as np
from _pictures import files, step
from _trainlint import blame, from_file, is_known, surely, unknown
from cv2._arguments import Unread, require_pixels
from cv2._constants import (
    IMREAD_ANYCOLOR,
    IMREAD_ANYDEPTH,
    IMREAD_COLOR,
    IMREAD_COLOR_RGB,
    IMREAD_GRAYSCALE,
    IMREAD_IGNORE_ORIENTATION,
)


def _nothing(path: Any, rule: str, reason: str) -> Any:
    full = _disk.absolute(path)
    Unread.facts = {
        "rule": rule,
        "paths": [full],
        "notes": [[path, f"`imread` gave `None`: `{path}` {reason}"]],
    }
    return from_file(blame(None, path), full)


def _unchanged(header: Any) -> Any:
    size = (header.height, header.width)
    if not surely(header.format in ("PNG", "JPEG")) and not surely(header.mode in ("L", "I;16")):
        return files.array_from(header, unknown(), unknown(str))
    if header.mode in ("1", "L"):
        return files.array_from(header, size, "uint8", files.grey_values)
    if header.mode == "I;16":
        return files.array_from(header, size, "uint16", files.stored_values)
    if header.mode == "RGB":
        return step(
            files.array_from(header, (*size, blame(3, header.mode)), "uint8", files.colour_values), "bgr"
        )
    channels = blame(4, header.mode) if header.mode in ("RGBA", "LA") else unknown(int, 3, 4)
    return files.array_from(header, (*size, channels), "uint8")


def _decoded(header: Any, flags: Any) -> Any:
    if not is_known(flags):
        return files.array_from(header, unknown(), unknown(str))
    if flags < 0:
        return _unchanged(header)
    is_turned = header.is_sideways and not flags & IMREAD_IGNORE_ORIENTATION
    size = (header.width, header.height) if is_turned else (header.height, header.width)
    kind = flags & ~IMREAD_IGNORE_ORIENTATION
    if kind == IMREAD_GRAYSCALE:
        return files.array_from(header, size, "uint8", files.grey_values)
    if kind == IMREAD_ANYDEPTH and surely(header.mode in ("L", "I;16")) and not is_turned:
        return _unchanged(header)
    if kind == IMREAD_ANYCOLOR and surely(header.mode in ("L", "RGB")):
        return _decoded(header, flags - kind + (IMREAD_GRAYSCALE if header.mode == "L" else IMREAD_COLOR))
    if kind not in (IMREAD_COLOR, IMREAD_COLOR_RGB):
        return files.array_from(header, unknown(), unknown(str))
    array = files.array_from(header, (*size, 3), "uint8", files.colour_values)
    return step(array, "bgr") if kind == IMREAD_COLOR else array


def imread(filename: Any, flags: Any = IMREAD_COLOR) -> Any:
    if surely(filename is None):
        return None
    try:
        header = files.header_of(filename)
    except OSError:
        return _nothing(filename, "missing-file", "is not a file")
    return _nothing(filename, "bad-sample", "is no image") if header.is_damaged else _decoded(header, flags)


def imdecode(buf: Any, flags: Any) -> Any:
    """Follows the bytes of a file, by which paths with Chinese in them are read on Windows."""
    is_file = surely(isinstance(buf, np.ndarray)) and buf._made is not None and buf._made[0] == "read"
    return imread(buf._made[1][0], flags) if is_file else _decoded(files.no_header(), flags)


def imwrite(filename: Any, img: Any, params: Any = None) -> bool:
    require_pixels(img, "imgcodecs/src/loadsave.cpp:798", "!_img.empty()", "imwrite")
    try:
        _disk.write(filename, unknown())
    except OSError:
        return False
    return True
