from typing import Any

import _training
from _arrays import failure
from _pictures import array_of
from _releases import at_least
from _trainlint import is_known, surely, unknown


def _alike(first: Any, second: Any) -> Any:
    one, other = array_of(first), array_of(second)
    if surely(one._shape != other._shape):
        raise failure(ValueError("Input images must have the same dimensions."), "shape-mismatch", one, other)
    return one


def mean_squared_error(image0: Any, image1: Any) -> Any:
    _alike(image0, image1)
    return unknown(float, 0.0, outcome=True)


def peak_signal_noise_ratio(image_true: Any, image_test: Any, *, data_range: Any = None) -> Any:
    _training.metric_called("peak_signal_noise_ratio", _alike(image_true, image_test), data_range)
    return unknown(float, outcome=True)


def structural_similarity(
    im1: Any,
    im2: Any,
    *,
    win_size: Any = None,
    data_range: Any = None,
    channel_axis: Any = None,
    **options: Any,
) -> Any:
    image = _alike(im1, im2)
    _training.metric_called("structural_similarity", image, data_range)
    # Until 0.21, `multichannel` stood for the last axis.
    if channel_axis is None and options.get("multichannel") and not at_least("skimage", 0, 21):
        channel_axis = -1
    sides = list(image._shape) if is_known(image._shape) and is_known(channel_axis) else []
    if sides and channel_axis is not None:
        sides.pop(channel_axis)
    window = win_size or (11 if options.get("gaussian_weights") else 7)
    if any([surely(side < window) for side in sides]):
        raise ValueError(
            "win_size exceeds image extent. Either ensure that your images are at least 7x7; "
            "or pass win_size explicitly in the function call, with an odd value less than "
            "or equal to the smaller side of your images. If your images are multichannel "
            "(with color channels), set channel_axis to the axis number corresponding to the channels."
        )
    if data_range is None and surely(image._dtype[:5] == "float") and at_least("skimage", 0, 21):
        raise ValueError(
            "Since image dtype is floating point, you must specify the data_range parameter. Please read the "
            "documentation carefully (including the note). It is recommended that you always specify the "
            "data_range anyway."
        )
    if options.get("full") or options.get("gradient"):
        return unknown(outcome=True)
    return unknown(float, -1.0, 1.0, outcome=True)
