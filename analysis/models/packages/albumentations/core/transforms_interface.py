from typing import Any

import _pictures
import numpy as np
from _trainlint import blame, here, is_known, surely, unknown

TARGETS = {"image": "image", "mask": "mask", "masks": "masks", "bboxes": "points", "keypoints": "points"}


def refuse_positional(arguments: Any) -> None:
    if len(arguments) > 0:
        raise KeyError(
            "You have to pass data to augmentations as named arguments, for example: aug(image=image)"
        )


def probability(default: float, options: Any) -> Any:
    return 1.0 if options.get("always_apply") else options.get("p", default)


class BasicTransform:
    """A subclass makes its random choices in `_choose`, and applies them in `_on_image` and `_on_mask`.

    What the user's own subclass makes of an image is unknown.
    """

    _is_random = False
    _is_geometric = False

    def __init__(self, always_apply: Any = False, p: Any = 0.5) -> None:
        self.always_apply = always_apply
        self.p = 1.0 if always_apply else p
        self._name = blame(type(self).__name__, here())

    def __repr__(self) -> Any:
        return unknown(str)

    def __call__(self, *arguments: Any, force_apply: Any = False, **data: Any) -> Any:
        refuse_positional(arguments)
        return self._run(data, TARGETS, force_apply)

    def _choose(self, image: Any) -> Any:
        return None

    def _on_image(self, image: Any, choice: Any) -> Any:
        return _pictures.any_array(image)

    def _on_mask(self, mask: Any, choice: Any) -> Any:
        return _pictures.any_array(mask)

    def _run(self, data: Any, targets: Any, is_forced: Any = False) -> Any:
        is_applied = is_forced or _pictures.happens(self.p)
        is_random = not surely(self.p == 0) and (self._is_random or not surely(self.p >= 1))
        try:
            choice = self._choose(_array(data.get("image", unknown()))) if is_applied else None
            call = object()

            def change(value: Any, is_mask: bool) -> Any:
                if is_applied:
                    value = (self._on_mask if is_mask else self._on_image)(_array(value), choice)
                if not is_random or not is_known(value) or (is_mask and not self._is_geometric):
                    return value
                return _pictures.drawn(value, self._name, self._is_geometric, call)

            return {key: _changed(value, targets.get(key), change) for key, value in data.items()}
        except Exception as error:
            _pictures.note_transform(error, self._name)
            raise


def _array(value: Any) -> Any:
    """After `ToTensorV2`, what a transform does is not followed."""
    return value if surely(isinstance(value, np.ndarray)) else _pictures.any_array(value)


def _changed(value: Any, target: Any, change: Any) -> Any:
    if target is None or value is None:
        return value
    if target == "points":
        return value if surely(len(value) == 0) else unknown()
    if target == "masks":
        return [change(mask, True) for mask in value] if surely(isinstance(value, list)) else unknown()
    return change(value, target == "mask")


class DualTransform(BasicTransform):
    _is_geometric = True


class ImageOnlyTransform(BasicTransform):
    def _on_mask(self, mask: Any, choice: Any) -> Any:
        return mask


class NoOp(ImageOnlyTransform):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(p=0)

    def _on_image(self, image: Any, choice: Any) -> Any:
        return image
