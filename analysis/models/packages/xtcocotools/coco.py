from typing import Any

from pycocotools import coco


class COCO(coco.COCO):
    def __init__(self, annotation_file: Any = None, *args: Any, **options: Any) -> None:
        super().__init__(annotation_file)
