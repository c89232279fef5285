"""A model that is described by a YAML file. The library's own source builds it."""

import os
import re
from typing import Any

import torch
from _trainlint import blame, import_module, is_known, lose, record, surely
from _ultralytics import files

_CLASSES = {
    "classify": "ClassificationModel",
    "detect": "DetectionModel",
    "obb": "OBBModel",
    "pose": "PoseModel",
    "segment": "SegmentationModel",
}


def describe(path: str) -> Any:
    """A name such as `yolov8s.yaml` stands for `yolov8.yaml` at the scale `s`."""
    if "yolov3" in path or "yolov5" in path:
        path = path.replace("u.yaml", ".yaml")
    path = blame(re.sub(r"(yolov[58][nslmx])6\.", r"\1-p6.", path), path)
    unified = blame(re.sub(r"(\d+)([nslmx])(.+)?$", r"\1\3", path), path)
    found = files.find(path)
    if not is_known(found) or found is None:
        found = files.find(unified)
    description = files.read(files.require(path) if surely(found is None) else found)
    if not surely(isinstance(description, dict)):
        return lose(f"`{path}` is not known")
    scale = re.search(r"yolo(e-)?v?\d+([nslmx])", os.path.basename(path))
    description["scale"] = scale.group(2) if scale else ""
    description["yaml_file"] = path
    return description


def task_of(description: Any) -> Any:
    head = description["head"][-1][-2].lower()
    for task in ("classify", "semantic", "segment", "pose", "obb", "depth"):
        if surely(task in head):
            return task
    return "detect"


def _sources(row: Any, number: int) -> list[int]:
    given = row[0] if isinstance(row[0], list) else [row[0]]
    return [number + source if source < 0 else source for source in given]


class _Trial:
    """Watches the layers while the library tries them on an image, to tell which row of the file fails."""

    def __init__(self, description: Any, parse: Any) -> None:
        self._rows = description["backbone"] + description["head"]
        self._parse = parse
        self._hooks: list[Any] = []
        self._outputs: list[Any] = []

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        parsed = self._parse(*args, **kwargs)
        # In some edited copies, one layer stands for several rows.
        if surely([layer.i for layer in parsed[0]] == list(range(len(self._rows)))):
            self._hooks = [layer.register_forward_hook(self._passed) for layer in parsed[0]]
        return parsed

    def _passed(self, layer: Any, inputs: Any, output: Any) -> None:
        if surely(layer.i == 0):
            self._outputs = []
        self._outputs.append(output)

    def notes(self) -> list[Any]:
        number = len(self._outputs)
        if not self._hooks or number >= len(self._rows):
            return []
        notes = [[self._rows[number][2], f"layer {number} fails"]]
        for source in _sources(self._rows[number], number):
            if 0 <= source < number and surely(isinstance(self._outputs[source], torch.Tensor)):
                shape = tuple(self._outputs[source].shape)
                notes.append([self._rows[source][2], f"it reads layer {source}, which gives {shape}"])
        return notes

    def finish(self) -> None:
        for hook in self._hooks:
            hook.remove()
        if self._hooks and "World" not in self._rows[-1][2]:
            self._note_unused()

    def _note_unused(self) -> None:
        """Inserting a layer moves all later ones, and a stale index then leaves one without a reader."""
        rows = self._rows
        read = {source for number, row in enumerate(rows) for source in _sources(row, number)}
        for number, row in enumerate(rows[:-1]):
            if number not in read and row[2] not in ("Silence", "nn.Identity"):
                reason = f"it is layer {number}, and no later layer reads that index"
                record("ignored-setting", key=row[2], value=row[2], reason=reason, cause=rows[-1][2])
                return


def build(description: Any, task: Any) -> Any:
    tasks = import_module("ultralytics.nn.tasks")
    head = description["head"][-1][2]
    name = "RTDETRDetectionModel" if "RTDETR" in head else _CLASSES.get(task)
    if not is_known(tasks) or name is None or "World" in head or "YOLOE" in head:
        return lose("these layers of Ultralytics are not installed, or not followed")
    parse = tasks.parse_model
    trial = _Trial(description, parse)
    tasks.parse_model = trial.parse
    try:
        model = getattr(tasks, name)(description, verbose=False)
    except Exception as error:
        facts = vars(error).get("_facts", {})
        notes = [*trial.notes(), *facts.get("notes", [])]
        vars(error)["_facts"] = {**facts, "notes": notes, "is_configured": True}
        raise
    finally:
        tasks.parse_model = parse
    trial.finish()
    return model
