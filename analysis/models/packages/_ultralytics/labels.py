"""The images and label files of a split, which is recorded as the event `annotations`.

The library leaves out each image whose labels are invalid. The rules for annotations report those. Here it
matters only whether any image is left.
"""

import os
from typing import Any

import _disk
from _trainlint import is_known, lose, record, surely, unknown, version
from _ultralytics import files
from _ultralytics.data import as_list

_SUFFIXES = "avif bmp dng heic heif jp2 jpeg jpg mpo pfm png tif tiff webp".split()
# Coordinates may be out of bounds by this much.
_SLACK = 0.01
# Stays under the length from which the interpreter would cut a loop short.
_CHUNK = 64
_MOST_TRIED = 2000


def label_path(image: str) -> str:
    return "/labels/".join(image.rsplit("/images/", 1)).rsplit(".", 1)[0] + ".txt"


def _chunks(items: list[Any]) -> list[list[Any]]:
    return [items[start : start + _CHUNK] for start in range(0, min(len(items), _MOST_TRIED), _CHUNK)]


def _files_in(source: Any) -> Any:
    """The files under a folder, or those in a list of them. Unknown if they cannot all be told."""
    kind = _disk.kind(source)
    if not is_known(kind):
        return unknown()
    if kind is None:
        return []
    if kind == "file":
        with open(source, encoding="utf-8") as file:
            lines = file.read().strip().splitlines()
        return [os.path.dirname(source) + line[1:] if line.startswith("./") else line for line in lines]
    entries, is_whole = _disk.entries(source)
    if not is_whole:
        return unknown()
    found = [f"{source}/{name}" for name, kind in entries if kind == "file"]
    for name in [name for name, kind in entries if kind == "folder"]:
        found = found + _files_in(f"{source}/{name}")
    return found


def _images(sources: list[Any], split: str) -> Any:
    images: Any = []
    for source in sources:
        images = images + [it for it in _files_in(source) if it.rpartition(".")[2].lower() in _SUFFIXES]
        if surely(_disk.kind(source) is None) or (surely(len(images) == 0) and source == sources[-1]):
            error = FileNotFoundError(f"{split}: Error loading data from {source}")
            raise files.failure(error, "missing-file", [source])
    return images


def _fault(text: str, count: Any, columns: Any) -> str | None:
    """Why the library would refuse a label file. `columns` is `None` where a row may be a polygon."""
    try:
        rows = [[float(word) for word in line.split()] for line in text.splitlines()[:_CHUNK] if line.strip()]
    except ValueError as error:
        return str(error)
    for row in rows:
        if len(row) != (columns or 5) and (columns is not None or len(row) <= 6):
            return f"labels require {columns or 5} columns, {len(row)} columns detected"
        if max(row[1:5]) > 1 + _SLACK:
            return "non-normalized or out of bounds coordinates"
        if min(row[:5]) < -_SLACK:
            return "negative label values"
        if surely(row[0] >= count):
            return f"Label class {int(row[0])} exceeds dataset class count {count}"
    return None


def _state(image: Any, count: Any, columns: Any) -> Any:
    """`missing` for an image without a label file, `valid`, or why it is left out."""
    if surely(not os.path.exists(image)):
        return f"No such file or directory: '{image}'"
    path = label_path(_disk.absolute(image))
    if surely(not os.path.isfile(path)):
        return "missing"
    with open(path, encoding="utf-8-sig", errors="ignore") as file:
        text = file.read()
    return (_fault(text, count, columns) or "valid") if is_known(text) else "valid"


def _needs_labels() -> bool:
    """Releases before this one may only warn."""
    release = [int(part) for part in (version("ultralytics") or "").split(".") if part.isdigit()]
    return release >= [8, 4, 190]


def _require_labels(images: list[Any], split: str, count: Any, columns: Any) -> None:
    states: dict[Any, Any] = {}
    for chunk in _chunks(images):
        for image in chunk:
            state = _state(image, count, columns)
            if not is_known(state) or state == "valid":
                return
            states.setdefault(state, image)
    if len(images) > _MOST_TRIED:
        return
    folder = os.path.dirname(label_path(_disk.absolute(images[0])))
    if "missing" not in states:
        state, image = list(states.items())[0]
        text = f"No valid images found in {folder}.cache.\n  {image}: ignoring corrupt image/label: {state}"
        raise files.failure(RuntimeError(text), "bad-sample", [label_path(image)])
    if len(states) == 1 and split == "train" and _needs_labels():
        error = ValueError(f"{split}: No labels found in {folder}.cache.")
        raise files.failure(error, "missing-file", [label_path(images[0])])


def load_split(data: Any, split: str, task: Any, is_one_class: Any) -> Any:
    """Gives the number of images."""
    if not is_known(data) or not surely(data.get(split)):
        return unknown(int, 1)
    sources = [_disk.absolute(source) for source in as_list(data[split])]
    images = _images(sources, split)
    if not is_known(images) or not is_known(len(images)):
        return unknown(int, 1)
    if surely(task in ("semantic", "depth")) or "masks_dir" in data:
        lose("the labels of this task are not read")
        return len(images)
    count = unknown(int) if not surely(not is_one_class) else data["nc"]
    for source in sources:
        if _disk.written(source) is not None:
            continue
        record(
            "annotations",
            format="yolo",
            path=os.path.dirname(label_path(f"{source}/x.jpg")) if surely(os.path.isdir(source)) else None,
            images=source,
            classes=list(data["names"].values()) if is_known(count) else None,
            class_count=count,
            split=split,
            framework="ultralytics",
        )
    shape = data.get("kpt_shape")
    if is_known(task):
        _require_labels(images, split, count, 5 + shape[0] * shape[1] if shape and task == "pose" else None)
    return len(images)
