"""The arguments of `train`, `val` and `predict`."""

from typing import Any

from _trainlint import blame, is_known, kind_of, record, surely
from _ultralytics import files

# Some release accepts them, though its `default.yaml` does not list them.
_UNLISTED = """
augmentations boxes crop_fraction end2end half hide_conf hide_labels int8 keras label_smoothing line_thickness
save_dir save_hybrid session
""".split()
_NUMBERS = "batch box cls degrees dfl shear time warmup_epochs".split()
_FRACTIONS = """
conf copy_paste dropout fliplr flipud hsv_h hsv_s hsv_v iou lr0 lrf mixup momentum mosaic perspective
translate warmup_bias_lr warmup_momentum weight_decay
""".split()
_WHOLE_NUMBERS = "close_mosaic epochs mask_ratio max_det nbs patience save_period seed workers".split()
_SWITCHES = "cos_lr deterministic exist_ok plots rect save single_cls val verbose".split()
# With their defaults.
_CHOSEN_AUTOMATICALLY = {"lr0": 0.01, "momentum": 0.937}


def _defaults() -> Any:
    """`None` if the library's list of them is not at hand."""
    root = files.library_folder()
    paths = [f"{root}/{folder}/default.yaml" for folder in ("cfg", "yolo/cfg") if root is not None]
    found = [path for path in paths if kind_of(path) == "file"]
    return files.read(found[0]) if found else None


def _check_value(key: str, value: Any) -> None:
    wrong_type = f"'{key}={value}' is of invalid type {type(value).__name__}. "
    if (key in _NUMBERS or key in _FRACTIONS) and not isinstance(value, (int, float)):
        advice = f"Valid '{key}' types are int (i.e. '{key}=0') or float (i.e. '{key}=0.5')"
        raise TypeError(wrong_type + advice)
    if key in _FRACTIONS and not 0 <= value <= 1:
        raise ValueError(
            f"'{key}={value}' is an invalid value. Valid '{key}' values are between 0.0 and 1.0."
        )
    if key in _WHOLE_NUMBERS and not (isinstance(value, (int, float)) and value % 1 == 0):
        raise TypeError(wrong_type + f"'{key}' must be an int (i.e. '{key}=8')")
    if key in _SWITCHES and not isinstance(value, bool):
        raise TypeError(wrong_type + f"'{key}' must be a bool (i.e. '{key}=True' or '{key}=False')")


def check_values(given: Any) -> None:
    for key, value in given.items():
        if is_known(key) and is_known(value) and value is not None:
            try:
                _check_value(key, value)
            except (TypeError, ValueError) as error:
                raise files.failure(error, "bad-argument") from None


def check(given: Any) -> None:
    known = _defaults()
    if known is not None:
        for key in given:
            if surely(key not in known) and surely(key not in _UNLISTED):
                error = SyntaxError(blame(f"'{key}' is not a valid YOLO argument.", given[key]))
                raise files.failure(error, "bad-argument")
    check_values(given)


def note_ignored(given: Any) -> None:
    """The automatic optimizer chooses its own rate and momentum."""
    optimizer = given.get("optimizer", (_defaults() or {}).get("optimizer", "auto"))
    if not surely(optimizer == "auto"):
        return
    for key, default in _CHOSEN_AUTOMATICALLY.items():
        if surely(given.get(key, default) != default):
            reason = "`optimizer` is `auto`, which chooses its own"
            record("ignored-setting", key=key, value=given[key], reason=reason, cause=given.get("optimizer"))
