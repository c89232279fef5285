"""Published datasets, by their known sizes and labels. Their files are not read."""

import os
from typing import Any

import _disk
import numpy as np
from _arrays import any_size, make, values
from _pictures.files import missing
from _trainlint import blame, here, is_known, surely, unknown
from PIL import Image
from torch._tensor import fresh
from torchvision.datasets.folder import ImageFolder
from torchvision.datasets.vision import VisionDataset

__all__ = """
CIFAR10 CIFAR100 Caltech101 CelebA Cityscapes FakeData FashionMNIST Flowers102 Food101 ImageNet KMNIST MNIST
OxfordIIITPet STL10 SVHN VOCDetection VOCSegmentation
""".split()


def _picture(mode: str, size: Any = None, source: Any = None) -> Any:
    image = Image._made("read", (unknown(str),), mode, size or (any_size(), any_size()))
    image._source = source or _any_brightness
    return image


def _any_brightness() -> Any:
    return values.between(0, 255, occur=True)


def _require(root: Any, download: Any, complaint: str) -> None:
    if not surely(download is False):
        _disk.make_folder(root)
    elif surely(_disk.kind(os.path.expanduser(root)) is None):
        raise missing(RuntimeError(f"{complaint} You can use download=True to download it"), root)


class _InMemory(VisionDataset):
    """Programs cut `data` down and relabel `targets`, so samples are taken from those."""

    _mode = "RGB"
    _side = 32
    _class_count = 10
    _complaint = "Dataset not found or corrupted."
    data: Any

    def _start(self, root: Any, download: Any, transform: Any, target_transform: Any) -> None:
        super().__init__(root, transform=transform, target_transform=target_transform)
        _require(root, download, self._complaint)
        self.classes = [unknown(str)] * self._class_count
        self._size = (blame(self._side, here()),) * 2

    def _array(self, shape: Any, dtype: str = "uint8") -> Any:
        array = make(np.ndarray, "dataset", (), shape, dtype)
        array._source = _any_brightness if dtype == "uint8" else self._labels_held
        return array

    def _labels_held(self) -> Any:
        return values.among([blame(label, self._size[0]) for label in range(self._class_count)])

    def _sample(self, labels: Any, index: Any) -> Any:
        if surely(index >= len(self)):
            raise IndexError(f"index {index} is out of bounds for dimension 0 with size {len(self)}")
        if surely(isinstance(labels, list)):
            return self._transformed(_picture(self._mode, self._size), labels[index])
        found = values.of(labels)
        is_told = found is not None and found.occur and found.members is not None
        label = int(found.members[index % len(found.members)]) if is_told else unknown(int)
        return self._transformed(_picture(self._mode, self._size), label)

    def __len__(self) -> Any:
        return len(self.data)


class MNIST(_InMemory):
    _mode, _side, _complaint = "L", 28, "Dataset not found."

    def __init__(
        self,
        root: Any,
        train: Any = True,
        transform: Any = None,
        target_transform: Any = None,
        download: Any = False,
    ) -> None:
        self._start(root, download, transform, target_transform)
        self.train = train
        count = 60000 if train else 10000
        self.data = fresh((count, *self._size), "uint8", "cpu", "dataset")
        self.targets = fresh((count,), "int64", "cpu", "dataset")
        self.data._source, self.targets._source = _any_brightness, self._labels_held

    train_data = test_data = property(lambda self: self.data)
    train_labels = test_labels = property(lambda self: self.targets)

    def __getitem__(self, index: Any) -> Any:
        return self._sample(self.targets, index)


class FashionMNIST(MNIST):
    pass


class KMNIST(MNIST):
    pass


class CIFAR10(_InMemory):
    def __init__(
        self,
        root: Any,
        train: Any = True,
        transform: Any = None,
        target_transform: Any = None,
        download: Any = False,
    ) -> None:
        self._start(root, download, transform, target_transform)
        self.train = train
        count = 50000 if train else 10000
        self.data = self._array((count, *self._size, 3))
        self.targets = self._labels_held().members * (count // self._class_count)

    def __getitem__(self, index: Any) -> Any:
        return self._sample(self.targets, index)


class CIFAR100(CIFAR10):
    _class_count = 100


class SVHN(_InMemory):
    _counts = {"train": 73257, "test": 26032, "extra": 531131}

    def __init__(
        self,
        root: Any,
        split: Any = "train",
        transform: Any = None,
        target_transform: Any = None,
        download: Any = False,
    ) -> None:
        self._start(root, download, transform, target_transform)
        self.split = split
        count = self._counts.get(split, any_size())
        self.data = self._array((count, 3, *self._size))
        self.labels = self._array((count,), "int64") if split in self._counts else unknown()

    def __getitem__(self, index: Any) -> Any:
        return self._sample(self.labels, index)


class STL10(SVHN):
    _side = 96
    _counts = {"train": 5000, "test": 8000}

    def __init__(
        self, root: Any, split: Any = "train", folds: Any = None, *others: Any, **options: Any
    ) -> None:
        super().__init__(root, split if folds is None else "fold", *others, **options)


class FakeData(VisionDataset):
    def __init__(
        self,
        size: Any = 1000,
        image_size: Any = (3, 224, 224),
        num_classes: Any = 10,
        transform: Any = None,
        target_transform: Any = None,
    ) -> None:
        super().__init__(None, transform=transform, target_transform=target_transform)
        self.size, self.image_size, self.num_classes = size, image_size, num_classes

    def __getitem__(self, index: Any) -> Any:
        if index >= self.size:
            raise IndexError("FakeData index out of range")
        mode = ("L", "LA", "RGB", "RGBA")[self.image_size[0] - 1]
        return self._transformed(_picture(mode, tuple(self.image_size[1:])), index % self.num_classes)

    def __len__(self) -> Any:
        return self.size


class ImageNet(ImageFolder):
    def __init__(self, root: Any, split: str = "train", **options: Any) -> None:
        super().__init__(blame(unknown(str), root), **options)


class _Photographs(VisionDataset):
    """Photographs of many sizes. How many there are, and what the target is, depends on the options."""

    def __init__(
        self,
        root: Any,
        *others: Any,
        transform: Any = None,
        target_transform: Any = None,
        transforms: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(root, transforms, transform, target_transform)
        # A transform may be among those that were given by position.
        self._is_followed = not any([is_known(other) and callable(other) for other in others])
        self._options = options

    def _pair(self) -> Any:
        return _picture("RGB"), unknown()

    def __getitem__(self, index: Any) -> Any:
        if not self._is_followed:
            return unknown(), unknown()
        return self._pair() if self.transforms is None else self.transforms(*self._pair())

    def __len__(self) -> Any:
        return unknown(int, 1)


Caltech101 = Flowers102 = Food101 = OxfordIIITPet = VOCDetection = _Photographs


class CelebA(_Photographs):
    def _pair(self) -> Any:
        return _picture("RGB", (218, 178)), unknown()


class VOCSegmentation(_Photographs):
    def _pair(self) -> Any:
        return _picture("RGB"), _picture("P", None, lambda: values.among([*range(21), 255]))


class Cityscapes(_Photographs):
    def _pair(self) -> Any:
        size = (1024, 2048)
        is_semantic = surely(self._options.get("target_type") in ("semantic", ["semantic"]))
        target = (
            _picture("L", size, lambda: values.among(range(34), occur=False)) if is_semantic else unknown()
        )
        return _picture("RGB", size), target
