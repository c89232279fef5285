"""A model that is described by a YAML file. The library's own `parse_model` builds its layers."""

import copy
import os
import re
from typing import Any

import torch
from _trainlint import blame, import_module, is_known, lose, record, stage, surely
from _ultralytics import files
from torch import nn

# The library finds the strides with an image of this size.
_TRIAL_SIZE = 256


def describe(path: str) -> Any:
    """A name such as `yolov8s.yaml` stands for `yolov8.yaml` at the scale `s`."""
    if "yolov3" in path or "yolov5" in path:
        path = path.replace("u.yaml", ".yaml")
    unified = blame(re.sub(r"(\d+)([nslmx])(.+)?$", r"\1\3", path), path)
    found = files.find(path)
    if not is_known(found) or found is None:
        found = files.find(unified.replace("6.yaml", "-p6.yaml") if re.search("[nslmx]6.yaml", path) else unified)
    description = files.read(files.require(path) if surely(found is None) else found)
    if not surely(isinstance(description, dict)):
        return lose(f"`{path}` is not known")
    scale = re.search(r"yolo(e-)?v?\d+([nslmx])", os.path.basename(path))
    description["scale"] = scale.group(2) if scale else ""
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


def _note_unused(rows: list[Any]) -> None:
    """Inserting a layer moves all later ones, and a stale index then leaves one without a reader."""
    read = {source for number, row in enumerate(rows) for source in _sources(row, number)}
    for number, row in enumerate(rows[:-1]):
        if number not in read and row[2] not in ("Silence", "nn.Identity"):
            reason = f"no later layer reads its output, which has the index {number}"
            record("ignored-setting", key=row[2], value=row[2], reason=reason, cause=rows[-1][2])
            return


class DetectionModel(nn.Module):
    def __init__(self, description: Any) -> None:
        super().__init__()
        self.yaml = description
        self._rows = description["backbone"] + description["head"]
        parse = import_module("ultralytics.nn.tasks").parse_model
        self.model, self.save = parse(copy.deepcopy(description), description.get("ch", 3), verbose=False)

    def forward(self, x: Any) -> Any:
        outputs: list[Any] = []
        for number, layer in enumerate(self.model):
            try:
                sources = [x if at == -1 else outputs[at] for at in self._inputs_of(layer)]
                x = layer(sources[0] if isinstance(layer.f, int) else sources)
            except Exception as error:
                self._explain(error, number, outputs)
                raise
            outputs.append(x)
        return x

    def _inputs_of(self, layer: Any) -> Any:
        return [layer.f] if isinstance(layer.f, int) else layer.f

    def _explain(self, error: Any, number: int, outputs: list[Any]) -> None:
        row = self._rows[number]
        notes = [[row[2], f"layer {number} fails"]]
        for source in _sources(row, number):
            if 0 <= source < number and surely(isinstance(outputs[source], torch.Tensor)):
                shape = tuple(outputs[source].shape)
                notes.append([self._rows[source][2], f"it reads layer {source}, which gives {shape}"])
        facts = vars(error).get("_facts", {})
        error._facts = {**facts, "notes": [*notes, *facts.get("notes", [])], "is_configured": True}


def build(description: Any) -> Any:
    """Builds the model and tries it once, as the library does."""
    stage("model")
    if files.library_folder() is None or not is_known(import_module("ultralytics.nn.tasks").parse_model):
        return lose("the layers of Ultralytics are not installed")
    try:
        model = DetectionModel(description)
    except Exception as error:
        vars(error).setdefault("_facts", {})["is_configured"] = True
        raise
    if not is_known(model.model):
        return lose("the layers are not known")
    if surely("Decoder" in model._rows[-1][2]) or surely("World" in model._rows[-1][2]):
        return model
    with torch.no_grad():
        model(torch.zeros(2, description.get("ch", 3), _TRIAL_SIZE, _TRIAL_SIZE))
    _note_unused(model._rows)
    return model
