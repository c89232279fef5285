import json
from collections import defaultdict
from typing import Any

import _disk
from _trainlint import exact, is_known, is_open_ended, record, surely, unknown, version
from pycocotools import mask as maskUtils

# More would use up the steps that a run may take.
_MOST_ANNOTATIONS = 100_000
_NEEDS_INFO = ("2.0.9", "2.0.10")


def _ids(given: Any) -> Any:
    if not is_known(given):
        return [given] if surely(isinstance(given, int)) else given
    return given if hasattr(given, "__iter__") and hasattr(given, "__len__") else [given]


def _is_settled(*lists: Any) -> bool:
    for given in lists:
        if not is_known(given) or is_open_ended(given) or not all([is_known(item) for item in given]):
            return False
    return True


class COCO:
    @exact
    def __init__(self, annotation_file: Any = None) -> None:
        self.dataset: Any = {}
        self._paths: list[str] = []
        if annotation_file is not None:
            with open(annotation_file) as file:
                self.dataset = json.load(file)
            self._paths = [_disk.absolute(annotation_file)]
        if not isinstance(self.dataset, dict):
            raise self._fault(AssertionError(f"annotation file format {type(self.dataset)} not supported"))
        self._record()
        self.createIndex()

    def _record(self, **facts: Any) -> None:
        """Has the file checked, unless the run has written another in its place."""
        for path in self._paths:
            if is_known(path) and _disk.written(path) is None:
                record("annotations", format="coco", path=path, **facts)

    def _fault(self, error: Any) -> Any:
        error._facts = {"rule": "bad-sample", "paths": self._paths}
        return error

    def _field(self, entry: Any, key: Any) -> Any:
        if key not in entry:
            raise self._fault(KeyError(key))
        return entry[key]

    def _by_id(self, section: str) -> Any:
        return {self._field(entry, "id"): entry for entry in self.dataset.get(section, [])}

    def createIndex(self) -> None:
        annotations = self.dataset.get("annotations", [])
        self.imgs = self._by_id("images") if is_known(self.dataset) else unknown()
        self.cats = self._by_id("categories") if is_known(self.dataset) else unknown()
        if not surely(len(annotations) <= _MOST_ANNOTATIONS):
            self.anns, self.imgToAnns, self.catToImgs = unknown(), unknown(), unknown()
            return
        self.anns = self._by_id("annotations")
        self.imgToAnns, self.catToImgs = defaultdict(list), defaultdict(list)
        has_categories = "categories" in self.dataset
        for annotation in annotations:
            image = self._field(annotation, "image_id")
            self.imgToAnns[image].append(annotation)
            if has_categories:
                self.catToImgs[self._field(annotation, "category_id")].append(image)

    def getAnnIds(self, imgIds: Any = (), catIds: Any = (), areaRng: Any = (), iscrowd: Any = None) -> Any:
        images, categories = _ids(imgIds), _ids(catIds)
        if not is_known(self.anns) or not _is_settled(images, categories):
            return unknown()
        if len(images) > 0:
            found = [entry for image in images for entry in self.imgToAnns.get(image, ())]
        else:
            found = self._field(self.dataset, "annotations")
        if len(categories) > 0:
            found = [entry for entry in found if self._field(entry, "category_id") in categories]
        if len(areaRng) > 0:
            found = [entry for entry in found if areaRng[0] < self._field(entry, "area") < areaRng[1]]
        if iscrowd is not None:
            found = [entry for entry in found if self._field(entry, "iscrowd") == iscrowd]
        return [entry["id"] for entry in found]

    def getCatIds(self, catNms: Any = (), supNms: Any = (), catIds: Any = ()) -> Any:
        if not is_known(self.dataset) or not _is_settled(_ids(catNms), _ids(supNms), _ids(catIds)):
            return unknown()
        if isinstance(catNms, (list, tuple)) and len(catNms) > 0:
            self._record(classes=catNms)
        found = self._field(self.dataset, "categories")
        for key, wanted in (("name", _ids(catNms)), ("supercategory", _ids(supNms)), ("id", _ids(catIds))):
            if len(wanted) > 0:
                found = [entry for entry in found if self._field(entry, key) in wanted]
        return [entry["id"] for entry in found]

    def getImgIds(self, imgIds: Any = (), catIds: Any = ()) -> Any:
        images, categories = _ids(imgIds), _ids(catIds)
        if not is_known(self.imgs) or not _is_settled(images, categories):
            return unknown()
        if len(categories) == 0:
            return list(set(images) if len(images) > 0 else self.imgs)
        if not is_known(self.catToImgs):
            return unknown()
        found = set(images) if len(images) > 0 else set(self.catToImgs[categories[0]])
        for category in categories:
            found &= set(self.catToImgs[category])
        return list(found)

    def _load(self, index: Any, ids: Any) -> Any:
        if not is_known(index) or not is_known(_ids(ids)):
            return unknown()
        if type(ids) is not int and not hasattr(ids, "__iter__"):
            return None
        return [self._field(index, key) for key in _ids(ids)]

    def loadAnns(self, ids: Any = ()) -> Any:
        return self._load(self.anns, ids)

    def loadCats(self, ids: Any = ()) -> Any:
        return self._load(self.cats, ids)

    def loadImgs(self, ids: Any = ()) -> Any:
        return self._load(self.imgs, ids)

    def loadRes(self, resFile: Any) -> Any:
        if surely(version("pycocotools") in _NEEDS_INFO):
            self._field(self.dataset, "info")
        results = resFile
        if surely(isinstance(resFile, str)):
            with open(resFile) as file:
                results = json.load(file)
        if is_known(results) and not hasattr(results, "shape"):
            self._check_results(results)
        detections = COCO()
        detections.imgs, detections.cats = self.imgs, self.cats
        detections.dataset, detections.anns = unknown(), unknown()
        detections.imgToAnns, detections.catToImgs = unknown(), unknown()
        detections._results = results  # type: ignore[attr-defined]
        return detections

    def _check_results(self, results: Any) -> None:
        if type(results) is not list:
            raise AssertionError("results in not an array of objects")
        if len(results) == 0:
            raise IndexError("list index out of range")
        for result in results[:100]:
            if "image_id" not in result:
                raise KeyError("image_id")
            if surely(result["image_id"] not in self.imgs):
                raise AssertionError("Results do not correspond to current coco set")

    def annToRLE(self, ann: Any) -> Any:
        image = self._field(self.imgs, self._field(ann, "image_id"))
        if self._field(ann, "segmentation") == []:
            raise self._fault(IndexError("list index out of range"))
        return {"size": [self._field(image, "height"), self._field(image, "width")], "counts": unknown()}

    def annToMask(self, ann: Any) -> Any:
        return maskUtils.decode(self.annToRLE(ann))

    def showAnns(self, anns: Any, draw_bbox: Any = False) -> None:
        """Plots are not followed."""
