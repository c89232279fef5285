"""Transforms that change the values of the image."""

from typing import Any

import _pictures
from _arrays import failure
from _releases import before
from _trainlint import blame, is_known, surely, unknown
from albumentations.augmentations.geometric import Flip, HorizontalFlip, RandomRotate90, Resize, VerticalFlip
from albumentations.core.transforms_interface import ImageOnlyTransform, probability

_RECOLOURING = """
AdvancedBlur AutoContrast Blur CLAHE ChannelDropout ChannelShuffle ChromaticAberration CoarseDropout
ColorJitter Cutout Defocus Downscale Emboss Equalize FancyPCA GaussNoise GaussianBlur GlassBlur GridDropout
HueSaturationValue ISONoise IAAAdditiveGaussianNoise IAAEmboss IAASharpen ImageCompression InvertImg
JpegCompression MedianBlur MotionBlur MultiplicativeNoise PixelDropout PlanckianJitter Posterize RGBShift
RandomBrightness RandomBrightnessContrast RandomContrast RandomFog RandomGamma RandomGravel RandomRain
RandomShadow RandomSnow RandomSunFlare RandomToneCurve RingingOvershoot Sharpen Solarize Spatter Superpixels
ToGray ToSepia UnsharpMask ZoomBlur
""".split()
# These draw nothing but whether they are applied.
_FIXED = ("CLAHE", "Equalize", "InvertImg", "ToGray", "ToSepia")

# The geometric ones were in this module in early releases.
__all__ = ["Flip", "HorizontalFlip", "RandomRotate90", "Resize", "VerticalFlip"]
__all__ += ["Lambda", "Normalize", "ToFloat", *_RECOLOURING]


def _recolouring(name: str) -> Any:
    class Recolouring(ImageOnlyTransform):
        _is_random = name not in _FIXED

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(p=probability(0.5, options))
            self._channels = options.get("num_output_channels")

        def _on_image(self, image: Any, choice: Any) -> Any:
            return _pictures.recoloured(image) if self._channels in (None, 3) else _pictures.any_array(image)

    Recolouring.__name__ = name
    return Recolouring


globals().update({name: _recolouring(name) for name in _RECOLOURING})


def _check_channels(image: Any, numbers: Any) -> None:
    """Later releases are more lenient."""
    shape = image._shape
    if (
        not surely(isinstance(numbers, (list, tuple)))
        or not is_known(shape)
        or not before("albumentations", 1, 4)
    ):
        return
    if not surely(len(numbers) != 1) or not surely(shape[-1] != len(numbers)):
        return
    own, wider = [
        f"({','.join([str(size) for size in sizes])})" for sizes in (shape, (*shape[:-1], len(numbers)))
    ]
    text = f"operands could not be broadcast together with shapes {own} ({len(numbers)},) {own} "
    if shape[-1] == 1:
        text = f"non-broadcastable output operand with shape {own} doesn't match the broadcast shape {wider}"
    raise failure(ValueError(text), "shape-mismatch", image)


class Normalize(ImageOnlyTransform):
    def __init__(
        self,
        mean: Any = (0.485, 0.456, 0.406),
        std: Any = (0.229, 0.224, 0.225),
        max_pixel_value: Any = 255.0,
        *others: Any,
        normalization: Any = "standard",
        **options: Any,
    ) -> None:
        super().__init__(p=probability(1.0, options))
        self.mean, self.std = blame(mean, self._name), blame(std, self._name)
        self.max_pixel_value, self.normalization = blame(max_pixel_value, self._name), normalization

    def _run(self, data: Any, targets: Any, is_forced: Any = False) -> Any:
        if surely(type(data.get("image")).__name__ == "Tensor") and before("albumentations", 1, 4):
            error = AttributeError("'Tensor' object has no attribute 'astype'")
            _pictures.note_transform(error, self._name)
            raise error
        return super()._run(data, targets, is_forced)

    def _on_image(self, image: Any, choice: Any) -> Any:
        if self.normalization != "standard":
            return image._derive("scale", (image,), image._shape, "float32")
        _check_channels(image, self.mean)
        _check_channels(image, self.std)
        scaled = image._derive("div", (image, self.max_pixel_value), image._shape, "float32")
        return _pictures.normalized(scaled, self.mean, self.std, "float32")


class ToFloat(ImageOnlyTransform):
    def __init__(self, max_value: Any = None, *others: Any, **options: Any) -> None:
        super().__init__(p=probability(1.0, options))
        self.max_value = max_value

    def _on_image(self, image: Any, choice: Any) -> Any:
        full = self.max_value or {"uint8": 255, "uint16": 65535, "float32": 1.0}.get(
            image._dtype, unknown(float)
        )
        return image._derive("div", (image, blame(full, self._name)), image._shape, "float32")


class Lambda(ImageOnlyTransform):
    def __init__(self, image: Any = None, mask: Any = None, *others: Any, **options: Any) -> None:
        super().__init__(p=probability(1.0, options))
        self._image_function, self._mask_function = image, mask

    def _on_image(self, image: Any, choice: Any) -> Any:
        return _called(self._image_function, image)

    def _on_mask(self, mask: Any, choice: Any) -> Any:
        return _called(self._mask_function, mask)


def _called(function: Any, array: Any) -> Any:
    rows, cols = _pictures.size_of(array)
    return array if function is None else function(array, rows=rows, cols=cols)
