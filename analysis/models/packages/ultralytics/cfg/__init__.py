"""The `yolo` command."""

import ast
import sys
from typing import Any

from _trainlint import blame, lose
from _ultralytics import arguments
from _ultralytics.model import YOLO

_TASKS = ("detect", "segment", "classify", "pose", "obb")
_CONSTANTS = {"none": None, "true": True, "false": False}


def check_cfg(cfg: Any, hard: Any = True) -> None:
    if hard:
        arguments.check_values(cfg)


def _value(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            pass
    return ast.literal_eval(text) if text.startswith(("[", "(")) and text[1:2].isdigit() else text


def entrypoint() -> None:
    words = sys.argv[1:]
    pairs = [(word, *word.removeprefix("--").rstrip(",").partition("=")) for word in words if "=" in word]
    given = {blame(key, word): blame(_value(value), word) for word, key, _, value in pairs}
    modes = [word for word in (*words, given.pop("mode", None)) if word in ("train", "val")]
    tasks = [word for word in (*words, given.pop("task", None)) if word in _TASKS]
    if not modes or any([not key or not value for _, key, _, value in pairs]):
        lose("only `yolo train` and `yolo val` with `name=value` are followed")
        return
    model = YOLO(given.pop("model", "yolo11n.pt"), tasks[0] if tasks else None)
    getattr(model, modes[0])(**given)


if __name__ == "__main__":
    entrypoint()
