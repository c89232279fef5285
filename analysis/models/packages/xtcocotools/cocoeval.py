from typing import Any

from pycocotools import cocoeval


class COCOeval(cocoeval.COCOeval):
    def __init__(self, cocoGt: Any = None, cocoDt: Any = None, *args: Any, **options: Any) -> None:
        super().__init__(cocoGt, cocoDt, "keypoints")

    def evaluate(self) -> None:
        """This fork does without the fields that pycocotools needs."""
