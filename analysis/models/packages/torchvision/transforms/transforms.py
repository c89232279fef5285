from math import sqrt
from typing import Any

from _pictures import any_between, any_offset, happens
from _trainlint import blame, exact, is_known, surely, unknown
from PIL.Image import Image
from torchvision.transforms import functional as F
from torchvision.transforms._base import Compose, Lambda, RandomApply, RandomChoice, RandomOrder, Transform
from torchvision.transforms.functional import _BILINEAR, _NEAREST, InterpolationMode

__all__ = ["Compose", "InterpolationMode", "Lambda", "RandomApply", "RandomChoice", "RandomOrder"]
__all__ += """
AugMix AutoAugment CenterCrop ColorJitter ConvertImageDtype ElasticTransform FiveCrop GaussianBlur Grayscale
Normalize PILToTensor Pad RandAugment RandomAdjustSharpness RandomAffine RandomAutocontrast RandomCrop
RandomEqualize RandomErasing RandomGrayscale RandomHorizontalFlip RandomInvert RandomPerspective
RandomPosterize RandomResizedCrop RandomRotation RandomSolarize RandomVerticalFlip Resize TenCrop ToPILImage
ToTensor TrivialAugmentWide
""".split()


class ToTensor(Transform):
    @exact
    def __init__(self) -> None:
        super().__init__()

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.to_tensor(img, blame(255, self._name))


class PILToTensor(Transform):
    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.pil_to_tensor(img)


class ToPILImage(Transform):
    def __init__(self, mode: Any = None) -> None:
        super().__init__(mode=mode)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.to_pil_image(img, self.mode)


class ConvertImageDtype(Transform):
    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype=dtype)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.convert_image_dtype(img, self.dtype)


class Normalize(Transform):
    @exact
    def __init__(self, mean: Any, std: Any, inplace: bool = False) -> None:
        super().__init__(mean=mean, std=std, inplace=inplace)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.normalize(img, self.mean, self.std)


class Grayscale(Transform):
    def __init__(self, num_output_channels: Any = 1) -> None:
        super().__init__(num_output_channels=num_output_channels)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.rgb_to_grayscale(img, self.num_output_channels)


class _Geometric(Transform):
    _is_geometric = True


class Resize(_Geometric):
    def __init__(
        self, size: Any, interpolation: Any = _BILINEAR, max_size: Any = None, antialias: Any = None
    ) -> None:
        if surely(isinstance(size, (float, str))):
            raise blame(TypeError(f"Size should be int or sequence. Got {type(size)}"), size)
        if surely(isinstance(size, (list, tuple))) and len(size) not in (1, 2):
            raise ValueError("If size is a sequence, it should have 1 or 2 values")
        F._mode_name(interpolation)
        super().__init__(size=size, interpolation=interpolation, max_size=max_size, antialias=antialias)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.resize(img, self.size, interpolation, self.max_size)


class CenterCrop(_Geometric):
    def __init__(self, size: Any) -> None:
        super().__init__(size=F._pair(size))

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.center_crop(img, self.size)


class FiveCrop(CenterCrop):
    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.five_crop(img, self.size)


class TenCrop(CenterCrop):
    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.ten_crop(img, self.size)


class Pad(_Geometric):
    def __init__(self, padding: Any, fill: Any = 0, padding_mode: str = "constant") -> None:
        super().__init__(padding=padding, fill=fill, padding_mode=padding_mode)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.pad(img, self.padding, self.fill, self.padding_mode)


class _Moving(_Geometric):
    _is_random = True


class RandomCrop(_Moving):
    def __init__(
        self,
        size: Any,
        padding: Any = None,
        pad_if_needed: bool = False,
        fill: Any = 0,
        padding_mode: str = "constant",
    ) -> None:
        super().__init__(
            size=F._pair(size),
            padding=padding,
            pad_if_needed=pad_if_needed,
            fill=fill,
            padding_mode=padding_mode,
        )

    @staticmethod
    def get_params(img: Any, output_size: Any) -> Any:
        _, height, width = F.get_dimensions(img)
        new_height, new_width = output_size
        if surely(height < new_height) or surely(width < new_width):
            raise ValueError(
                f"Required crop size {(new_height, new_width)} is larger than input image "
                f"size {(height, width)}"
            )
        return any_offset(height - new_height), any_offset(width - new_width), new_height, new_width

    def _padded(self, img: Any) -> Any:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        if not self.pad_if_needed:
            return img
        _, height, width = F.get_dimensions(img)
        return F.pad(
            img, [max(self.size[1] - width, 0), max(self.size[0] - height, 0)], self.fill, self.padding_mode
        )

    def _choose(self, img: Any) -> Any:
        return self.get_params(self._padded(img), self.size)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.crop(self._padded(img), *choice)


class RandomResizedCrop(_Moving):
    def __init__(
        self,
        size: Any,
        scale: Any = (0.08, 1.0),
        ratio: Any = (3 / 4, 4 / 3),
        interpolation: Any = _BILINEAR,
        antialias: Any = None,
    ) -> None:
        super().__init__(
            size=F._pair(size), scale=scale, ratio=ratio, interpolation=interpolation, antialias=antialias
        )

    @staticmethod
    def get_params(img: Any, scale: Any, ratio: Any) -> Any:
        _, height, width = F.get_dimensions(img)
        share = sqrt(min(any_between(scale[0], scale[1]), 1.0))
        new_height, new_width = max(int(height * share), 1), max(int(width * share), 1)
        return any_offset(height - new_height), any_offset(width - new_width), new_height, new_width

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        """The part that is cut out changes neither the size of the result nor its values."""
        return F.resize(img, self.size, interpolation)


class RandomHorizontalFlip(_Moving):
    def __init__(self, p: Any = 0.5) -> None:
        super().__init__(p=p, _is_random=not surely(p in (0, 1)))

    def _choose(self, img: Any) -> Any:
        return happens(self.p)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.hflip(img) if choice else img


class RandomVerticalFlip(RandomHorizontalFlip):
    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.vflip(img) if choice else img


class RandomRotation(_Moving):
    def __init__(
        self,
        degrees: Any,
        interpolation: Any = _NEAREST,
        expand: Any = False,
        center: Any = None,
        fill: Any = 0,
    ) -> None:
        degrees = [-degrees, degrees] if isinstance(degrees, (int, float)) else degrees
        super().__init__(
            degrees=degrees, interpolation=interpolation, expand=expand, center=center, fill=fill
        )

    @staticmethod
    def get_params(degrees: Any) -> Any:
        return float(any_between(degrees[0], degrees[1]))

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.rotate(img, unknown(float), interpolation, self.expand)


class _Warping(_Moving):
    _default_interpolation = _BILINEAR

    def __init__(self, *arguments: Any, interpolation: Any = None, **options: Any) -> None:
        super().__init__(
            interpolation=self._default_interpolation if interpolation is None else interpolation, **options
        )

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F._warp(img, interpolation)


class RandomAffine(_Warping):
    _default_interpolation = _NEAREST


class RandomPerspective(_Warping):
    pass


class ElasticTransform(_Warping):
    pass


class _Recolouring(Transform):
    """Its settings change only the values, which are not followed."""

    _is_random = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(**options)

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return F.adjust_brightness(img)


class RandomErasing(_Recolouring):
    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        if is_known(img) and isinstance(img, Image):
            raise AttributeError("'Image' object has no attribute 'shape'")
        return F.erase(img)


class GaussianBlur(_Recolouring):
    def __init__(self, kernel_size: Any, sigma: Any = (0.1, 2.0)) -> None:
        if any([surely(side <= 0) or surely(side % 2 == 0) for side in F._pair(kernel_size)]):
            raise blame(ValueError("Kernel size value should be an odd and positive number."), kernel_size)
        super().__init__(
            kernel_size=kernel_size, sigma=sigma, _is_random=not surely(isinstance(sigma, (int, float)))
        )


class ColorJitter(_Recolouring):
    def __init__(self, brightness: Any = 0, contrast: Any = 0, saturation: Any = 0, hue: Any = 0) -> None:
        if surely(isinstance(hue, (int, float))) and hue > 0.5:
            raise ValueError(
                f"hue values should be between (-0.5, 0.5), but got {[-float(hue), float(hue)]}."
            )
        super().__init__()


class AugMix(_Recolouring):
    pass


class AutoAugment(_Recolouring):
    pass


class RandAugment(_Recolouring):
    pass


class RandomAdjustSharpness(_Recolouring):
    pass


class RandomAutocontrast(_Recolouring):
    pass


class RandomEqualize(_Recolouring):
    pass


class RandomGrayscale(_Recolouring):
    pass


class RandomInvert(_Recolouring):
    pass


class RandomPosterize(_Recolouring):
    pass


class RandomSolarize(_Recolouring):
    pass


class TrivialAugmentWide(_Recolouring):
    pass
