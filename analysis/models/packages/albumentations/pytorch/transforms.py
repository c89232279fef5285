from typing import Any

from _arrays import any_size, failure
from _trainlint import is_known, surely
from albumentations.core.transforms_interface import BasicTransform
from torch._tensor import derive


def _tensor(array: Any, shape: Any = None) -> Any:
    return derive(
        "convert" if shape is None else "permute", (array,), shape or array._shape, array._dtype, "cpu"
    )


class ToTensorV2(BasicTransform):
    def __init__(self, transpose_mask: Any = False, *others: Any, **options: Any) -> None:
        super().__init__(p=1.0)
        self.transpose_mask = transpose_mask

    def _on_image(self, image: Any, choice: Any) -> Any:
        shape = image._shape
        if not is_known(shape):
            return _tensor(image, (any_size(), any_size(), any_size()))
        if len(shape) not in (2, 3):
            raise failure(
                ValueError("Albumentations only supports images in HW or HWC format"), "shape-mismatch", image
            )
        return _tensor(image, (1 if len(shape) == 2 else shape[2], *shape[:2]))

    def _on_mask(self, mask: Any, choice: Any) -> Any:
        if self.transpose_mask and is_known(mask._shape) and surely(len(mask._shape) == 3):
            return self._on_image(mask, choice)
        return _tensor(mask)
