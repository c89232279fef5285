"""The same transforms, applied with one choice to every image and mask of a sample."""

from typing import Any

import numpy as np
from _pictures import Picture
from _trainlint import is_known, is_open_ended, surely, unknown
from torch._tensor import Tensor, derive
from torchvision import tv_tensors
from torchvision.transforms import _base
from torchvision.transforms import transforms as first
from torchvision.transforms.functional import InterpolationMode
from torchvision.transforms.v2 import functional

_CONVERTING = (first.ToTensor, first.ToPILImage)


def _leaves(sample: Any) -> list[Any]:
    if not is_known(sample) or not isinstance(sample, (dict, list, tuple)):
        return [sample]
    if is_open_ended(sample):
        return [unknown()]
    return [
        leaf for part in (sample.values() if isinstance(sample, dict) else sample) for leaf in _leaves(part)
    ]


def _mapped(sample: Any, function: Any) -> Any:
    if isinstance(sample, dict):
        return {key: _mapped(part, function) for key, part in sample.items()}
    if isinstance(sample, (list, tuple)):
        return type(sample)([_mapped(part, function) for part in sample])
    return function(sample) if is_known(sample) else sample


class _OnSamples:
    """Plain tensors count as an image only if there is no other, and then only the first."""

    _takes_arrays = False

    def _images(self, leaves: Any) -> Any:
        kinds = (Picture, tv_tensors.Image, np.ndarray) if self._takes_arrays else (Picture, tv_tensors.Image)
        images = [leaf for leaf in leaves if isinstance(leaf, kinds)]
        return images or [leaf for leaf in leaves if type(leaf) is Tensor][:1]

    def forward(self: Any, *inputs: Any) -> Any:
        sample = inputs if len(inputs) > 1 else inputs[0]
        leaves = _leaves(sample)
        if not all([is_known(leaf) or surely(isinstance(leaf, (int, float, str))) for leaf in leaves]):
            return unknown()
        images = self._images([leaf for leaf in leaves if is_known(leaf)])
        masks = [leaf for leaf in leaves if surely(isinstance(leaf, tv_tensors.Mask))]
        choice, call = self._choose((images + masks)[0]) if images or masks else None, object()

        def change(leaf: Any) -> Any:
            if any([leaf is image for image in images]):
                return self._on_image(leaf, choice, call)
            return self._on_label(leaf, choice, call) if isinstance(leaf, tv_tensors.TVTensor) else leaf

        return _mapped(sample, change)

    def _on_image(self: Any, image: Any, choice: Any, call: Any) -> Any:
        is_converted = isinstance(image, Tensor) and isinstance(self, (first.ToTensor, first.PILToTensor))
        if is_converted or (isinstance(image, Picture) and isinstance(self, (first.ToPILImage, ToDtype))):
            return image
        result = self._transformed(image, choice, self.interpolation, call)
        return (
            tv_tensors.Image(result)
            if isinstance(image, tv_tensors.Image) and isinstance(result, Tensor)
            else result
        )

    def _on_label(self: Any, label: Any, choice: Any, call: Any) -> Any:
        if not self._is_geometric:
            return label
        if type(label) is tv_tensors.BoundingBoxes:
            return tv_tensors.BoundingBoxes(
                derive("move", (label,), label._shape), format=label.format, canvas_size=unknown()
            )
        is_flat = surely(len(label._shape) == 2)
        mask = self._transformed(label[None] if is_flat else label, choice, InterpolationMode.NEAREST, call)
        return tv_tensors.Mask(mask[0] if is_flat else mask)


class ToImage(_OnSamples, _base.Transform):
    _takes_arrays = True

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        return functional.to_image(img)


class ToDtype(_OnSamples, _base.Transform):
    def __init__(self, dtype: Any, scale: Any = False) -> None:
        super().__init__(dtype=dtype, scale=scale)

    def _dtype_for(self, leaf: Any) -> Any:
        if isinstance(self.dtype, dict):
            return self.dtype.get(type(leaf), self.dtype.get("others"))
        return None if isinstance(leaf, (tv_tensors.Mask, tv_tensors.BoundingBoxes)) else self.dtype

    def _change(self, img: Any, choice: Any, interpolation: Any) -> Any:
        dtype = self._dtype_for(img)
        return img if dtype is None else functional.to_dtype(img, dtype, self.scale)

    def _on_label(self, label: Any, choice: Any, call: Any) -> Any:
        return tv_tensors._as(type(label), self._change(label, None, None))


class Identity(_base.Transform):
    def forward(self, *inputs: Any) -> Any:
        return inputs if len(inputs) > 1 else inputs[0]


ToPureTensor = Identity


class Compose(Identity):
    def __init__(self, transforms: Any) -> None:
        super().__init__(transforms=transforms)

    def _choose(self, img: Any) -> Any:
        return self.transforms

    def forward(self, *inputs: Any) -> Any:
        is_many = len(inputs) > 1
        sample = inputs if is_many else inputs[0]
        for transform in self._choose(None):
            sample = _base.apply(transform, self._built, *(sample if is_many else [sample]))
        return sample


class RandomApply(_base.RandomApply):
    forward: Any = Compose.forward


class RandomChoice(_base.RandomChoice):
    forward: Any = Compose.forward


_made: dict[str, Any] = {}


def __getattr__(name: str) -> Any:
    """Each other transform is made from its namesake when it is first used."""
    if name not in first.__all__ or name in ("Lambda", "RandomOrder", "FiveCrop", "TenCrop"):
        return unknown()
    if name not in _made:
        base: Any = getattr(first, name)

        class Made(_OnSamples, base):
            _takes_arrays = base in _CONVERTING

        Made.__name__ = name
        _made[name] = Made
    return _made[name]
