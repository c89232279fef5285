"""Transforms that move the pixels of the image and of its masks alike."""

from typing import Any

import _pictures
from _arrays import any_size, failure
from _pictures import any_between, any_offset, size_of
from _releases import at_least
from _trainlint import draw, exact, is_known, surely, unknown
from albumentations.core.transforms_interface import DualTransform, probability
from cv2._arguments import interpolation_of

__all__ = """
Affine BBoxSafeRandomCrop CenterCrop Crop CropAndPad CropNonEmptyMaskIfExists D4 ElasticTransform Flip
GridDistortion HorizontalFlip LongestMaxSize OpticalDistortion PadIfNeeded Perspective PiecewiseAffine
RandomCrop RandomGridShuffle RandomResizedCrop RandomRotate90 RandomScale RandomSizedBBoxSafeCrop
RandomSizedCrop Resize Rotate SafeRotate ShiftScaleRotate SmallestMaxSize Transpose VerticalFlip
""".split()


class _Geometric(DualTransform):
    _default_probability = 0.5

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(p=probability(self._default_probability, options))
        self._options = options
        self.interpolation = options.get("interpolation", 1)

    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        raise NotImplementedError

    def _on_image(self, image: Any, choice: Any) -> Any:
        return self._move(image, choice, interpolation_of(self.interpolation))

    def _on_mask(self, mask: Any, choice: Any) -> Any:
        return self._move(mask, choice, interpolation_of(self._options.get("mask_interpolation", 0)))


def _through_opencv(array: Any) -> Any:
    """OpenCV has no 64-bit integers."""
    return array._derive("to", (array,), array._shape, "int32") if surely(array._dtype == "int64") else array


class HorizontalFlip(_Geometric):
    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        return _pictures.flipped(array, True)


class VerticalFlip(_Geometric):
    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        return _pictures.flipped(array, False)


class Flip(HorizontalFlip):
    pass


class RandomGridShuffle(HorizontalFlip):
    _is_random = True


class Transpose(_Geometric):
    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        return _pictures.turned(array)


class RandomRotate90(_Geometric):
    _is_random = True

    def _choose(self, image: Any) -> Any:
        return draw() < 0.5

    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        return _pictures.turned(array) if choice else array


class D4(RandomRotate90):
    _default_probability = 1.0


class ShiftScaleRotate(_Geometric):
    _is_random = True

    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        options = self._options
        is_resized = (
            options.get("crop_border") or options.get("fit_output") or not options.get("keep_size", True)
        )
        return _pictures.warped(
            _through_opencv(array), interpolation, (any_size(), any_size()) if is_resized else None
        )


class Resize(_Geometric):
    _default_probability = 1.0

    @exact
    def __init__(self, height: Any, width: Any, interpolation: Any = 1, *others: Any, **options: Any) -> None:
        super().__init__(interpolation=interpolation, **options)
        self.height, self.width = height, width

    def _choose(self, image: Any) -> Any:
        """The new height and width."""
        return self.height, self.width

    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        if surely(size_of(array) == choice):
            return array
        return _pictures.resized(_through_opencv(array), choice[0], choice[1], interpolation)


class RandomResizedCrop(Resize):
    _is_random = True

    def __init__(
        self, height: Any = None, width: Any = None, *others: Any, size: Any = None, **options: Any
    ) -> None:
        if size is None and width is None and at_least("albumentations", 1, 4):
            size = height
        elif size is None and surely(isinstance(height, (tuple, list))):
            size = height
        super().__init__(*(size or (height, width)), **options)


class RandomSizedBBoxSafeCrop(RandomResizedCrop):
    pass


class RandomSizedCrop(RandomResizedCrop):
    def __init__(self, min_max_height: Any, *others: Any, **options: Any) -> None:
        super().__init__(*others, **options)


class LongestMaxSize(Resize):
    _side = staticmethod(max)

    def __init__(self, max_size: Any = 1024, *others: Any, **options: Any) -> None:
        super().__init__(None, None, *others, **options)
        self.max_size = unknown(int) if "max_size_hw" in options else max_size

    def _choose(self, image: Any) -> Any:
        height, width = size_of(image)
        is_one = not isinstance(self.max_size, (list, tuple))
        size = self.max_size if is_one else self.max_size[int(draw() * len(self.max_size))]
        scale = size / self._side(height, width)
        return round(height * scale), round(width * scale)


class SmallestMaxSize(LongestMaxSize):
    _side = staticmethod(min)


class RandomScale(Resize):
    _is_random = True
    _default_probability = 0.5

    def __init__(self, scale_limit: Any = 0.1, *others: Any, **options: Any) -> None:
        super().__init__(None, None, *others, **options)
        self._limits = scale_limit if isinstance(scale_limit, (list, tuple)) else (-scale_limit, scale_limit)

    def _choose(self, image: Any) -> Any:
        scale = 1 + any_between(*self._limits)
        return tuple([max(int(side * scale), 1) for side in size_of(image)])


class CropAndPad(Resize):
    _is_random = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(None, None, **options)

    def _choose(self, image: Any) -> Any:
        return size_of(image) if self._options.get("keep_size", True) else (any_size(), any_size())


class BBoxSafeRandomCrop(CropAndPad):
    def _choose(self, image: Any) -> Any:
        return any_size(), any_size()


class CenterCrop(_Geometric):
    _default_probability = 1.0

    def __init__(self, height: Any, width: Any, *others: Any, **options: Any) -> None:
        super().__init__(**options)
        self.height, self.width = height, width

    def _choose(self, image: Any) -> Any:
        """The top and the left."""
        height, width = size_of(image)
        is_too_large = surely(height < self.height) or surely(width < self.width)
        if is_too_large and not self._options.get("pad_if_needed"):
            text = (
                f"Requested crop size {(self.height, self.width)} is larger than the image size "
                f"{(height, width)}"
            )
            raise failure(ValueError(text), "shape-mismatch", image)
        offset = any_offset if self._is_random else lambda room: room // 2
        return offset(height - self.height), offset(width - self.width)

    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        return _pictures.cropped(array, choice[0], choice[1], self.height, self.width)


class RandomCrop(CenterCrop):
    _is_random = True


class CropNonEmptyMaskIfExists(RandomCrop):
    pass


class Crop(CenterCrop):
    def __init__(
        self, x_min: Any = 0, y_min: Any = 0, x_max: Any = 1024, y_max: Any = 1024, **options: Any
    ) -> None:
        super().__init__(y_max - y_min, x_max - x_min, **options)
        self._corner = (y_min, x_min)

    def _choose(self, image: Any) -> Any:
        return self._corner


def _padded_side(side: Any, least: Any, divisor: Any) -> Any:
    if divisor is not None:
        return side + -side % divisor
    return max(side, least) if is_known(side) else unknown(int, least)


class PadIfNeeded(_Geometric):
    _default_probability = 1.0

    def __init__(
        self,
        min_height: Any = 1024,
        min_width: Any = 1024,
        pad_height_divisor: Any = None,
        pad_width_divisor: Any = None,
        *others: Any,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._rules = ((min_height, pad_height_divisor), (min_width, pad_width_divisor))

    def _move(self, array: Any, choice: Any, interpolation: Any) -> Any:
        height, width = [_padded_side(side, *rule) for side, rule in zip(size_of(array), self._rules)]
        return _pictures.padded(_through_opencv(array), height, width, None)


class Affine(ShiftScaleRotate):
    pass


class ElasticTransform(ShiftScaleRotate):
    pass


class GridDistortion(ShiftScaleRotate):
    pass


class OpticalDistortion(ShiftScaleRotate):
    pass


class Perspective(ShiftScaleRotate):
    pass


class PiecewiseAffine(ShiftScaleRotate):
    pass


class Rotate(ShiftScaleRotate):
    pass


class SafeRotate(ShiftScaleRotate):
    pass
