from typing import Any

import numpy as np
from _pictures import files
from _trainlint import is_known, surely, unknown
from imageio import imsave
from skimage.color import rgb2gray

__all__ = ["imread", "imsave"]


def imread(fname: Any, as_gray: Any = False, plugin: Any = None) -> Any:
    array = files.read_as_stored(fname)
    if (
        surely(len(array._shape) > 2)
        and surely(array._shape[-1] not in (3, 4))
        and array._shape[-3] in (3, 4)
    ):
        # It takes an early axis of three or four for the colours.
        array = np.moveaxis(array, -3, -1)
    if plugin not in (None, "tifffile") or (as_gray and not is_known(array._shape)):
        return array._derive("convert mode", (array,), unknown(), unknown(str))
    return rgb2gray(array[:, :, :3]) if as_gray and not surely(len(array._shape) == 2) else array
