"""The class `YOLO`."""

import os
import re
from typing import Any

import _disk
from _trainlint import blame, is_known, is_open_ended, lose, record, stage, surely, unknown
from _ultralytics import arguments, files, labels
from _ultralytics.data import check_det_dataset

_TASKS = {"-seg": "segment", "-cls": "classify", "-pose": "pose", "-obb": "obb", "-sem": "semantic"}
# Weights of these names are downloaded.
_PUBLISHED = r"(?i)yolo|rtdetr|sam"


def _check_weights(path: str) -> None:
    name = os.path.basename(path)
    # A bare name may also be in the folder of weights that the settings of the user's machine name.
    if name != path and "://" not in path and not re.match(_PUBLISHED, name):
        _disk.require(path)


class YOLO:
    def __init__(self, model: Any = "yolo11n.pt", task: Any = None, verbose: Any = False) -> None:
        self.task: Any = task
        self.model: Any = unknown()
        self.overrides: dict[str, Any] = {}
        path = _disk.fspath(model) if surely(isinstance(model, (str, os.PathLike))) else unknown(str)
        if not is_known(path):
            self.task = task or unknown(str)
        elif path.endswith((".yaml", ".yml")):
            self._build(path)
        else:
            self._open(path)

    def _build(self, path: str) -> None:
        from _ultralytics import layers

        stage("model")
        description = layers.describe(path)
        if not is_known(description):
            self.task = self.task or unknown(str)
            return
        self.task = self.task or layers.task_of(description)
        self.model = layers.build(description, self.task)

    def _open(self, path: str) -> None:
        stage("model")
        if path.endswith(".pt"):
            _check_weights(path)
        name = os.path.basename(path)
        marked = [task for mark, task in _TASKS.items() if mark in name]
        is_plain = re.fullmatch(r"(yolov?\d+|rtdetr-)[a-z]+6?u?\.pt", name) is not None
        self.task = self.task or [*marked, "detect" if is_plain else unknown(str)][0]
        lose(f"the layers in `{name}` are not read")

    def load(self, weights: Any = "yolo11n.pt") -> Any:
        if surely(isinstance(weights, str)) and is_known(weights):
            _check_weights(weights)
        return self

    def _data(self, given: Any, split: Any) -> Any:
        stage("data")
        if surely(self.task == "classify") or not surely(isinstance(given.get("data"), (str, os.PathLike))):
            return lose("this dataset is not read")
        return check_det_dataset(given["data"], split=split)

    def _split(self, data: Any, split: str, given: Any) -> None:
        samples = labels.load_split(data, split, self.task, given.get("single_cls", False))
        record("dataset", role="training" if split == "train" else "validation", samples=samples)

    def train(self, trainer: Any = None, **given: Any) -> Any:
        stage("command")
        if surely(isinstance(given.get("cfg"), str)):
            given = {**files.read(files.require(given["cfg"])), **given}
        if surely(trainer is None):
            arguments.check(given)
        if surely(trainer is None) and surely(not given.get("resume")) and not is_open_ended(given):
            arguments.note_ignored(given)
            self._read_for_training(given)
        return self._leave("training", "validation", "saving")

    def _read_for_training(self, given: Any) -> None:
        try:
            data = self._data(given, "")
        except Exception as error:
            wrapped: Any = RuntimeError(blame(f"Dataset '{given['data']}' error ❌ {error}", *error.args))
            wrapped._facts = vars(error).get("_facts", {})
            raise wrapped from None
        self._split(data, "train", given)
        self._split(data, "val", given)

    def val(self, validator: Any = None, **given: Any) -> Any:
        stage("command")
        split = given.get("split", "val")
        if surely(validator is None):
            arguments.check(given)
            if "data" in given and is_known(split):
                self._split(self._data(given, split), split, given)
        return self._leave("validation")

    def _leave(self, *stages: str) -> Any:
        for name in stages:
            stage(name)
            lose("the loops of Ultralytics are not followed")
        # They write checkpoints and results, in a folder with a running number.
        _disk.unsettle()
        return unknown()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._leave("validation")

    predict = track = export = tune = __call__


class RTDETR(YOLO):
    def __init__(self, model: Any = "rtdetr-l.pt") -> None:
        super().__init__(model, "detect")
