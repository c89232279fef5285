import os
from typing import Any

import _disk
from _trainlint import surely
from PIL import Image
from torchvision.datasets.vision import VisionDataset


class CocoDetection(VisionDataset):
    def __init__(
        self,
        root: Any,
        annFile: Any,
        transform: Any = None,
        target_transform: Any = None,
        transforms: Any = None,
    ) -> None:
        from pycocotools.coco import COCO

        super().__init__(root, transforms, transform, target_transform)
        self.coco = COCO(annFile)
        # A subclass may find its images in another way.
        if type(self) is CocoDetection and surely(_disk.kind(root) == "folder"):
            self.coco._record(images=_disk.absolute(root))
        self.ids = sorted(self.coco.imgs.keys())

    def _load_image(self, id: Any) -> Any:
        return Image.open(os.path.join(self.root, self.coco.loadImgs(id)[0]["file_name"])).convert("RGB")

    def _load_target(self, id: Any) -> Any:
        return self.coco.loadAnns(self.coco.getAnnIds(id))

    def __getitem__(self, index: Any) -> Any:
        image, target = self._load_image(self.ids[index]), self._load_target(self.ids[index])
        return self._transformed(image, target) if self.transforms is None else self.transforms(image, target)

    def __len__(self) -> Any:
        return len(self.ids)
