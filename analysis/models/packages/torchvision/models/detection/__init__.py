"""The installed detectors, with a check of their labels.

A detector picks its labels by matching boxes, after which it is no longer known which labels occur. Every
true box is matched, though, so one that is beyond the head is sure to fail, and is looked for beforehand.
"""

from typing import Any

from _lazy import LazyPackage
from _trainlint import is_known, surely
from torch._tensor import Tensor
from torch.nn.functional._labels import beyond_head, first_outside
from torch.nn.modules.module import class_watchers

_package = LazyPackage(globals())
__getattr__, __load__ = _package.get, _package.load

_BY_CROSS_ENTROPY = "Target {0} is out of bounds."
_BY_INDEX = "index {0} is out of bounds for dimension 1 with size {1}"


def _check_labels(targets: Any, classes: Any, text: str) -> None:
    for target in targets if is_known(targets) and targets is not None else ():
        labels: Any = target.get("labels") if surely(isinstance(target, dict)) else None
        if not surely(isinstance(labels, Tensor)) or not surely(labels._dtype == "int64"):
            continue
        label = first_outside(labels, classes)
        if label is not None and label > 0:
            background = ", of which 0 is the background" if text == _BY_CROSS_ENTROPY else ""
            error = IndexError(text.format(label, classes))
            raise beyond_head(error, labels, classes, "the detector has {} classes" + background)


def _with_check_of_proposals(forward: Any) -> Any:
    def checked(self: Any, features: Any, proposals: Any, image_shapes: Any, targets: Any = None) -> Any:
        result = forward(self, features, proposals, image_shapes, targets)
        if surely(self.training) and surely(type(self.box_predictor).__name__ == "FastRCNNPredictor"):
            _check_labels(
                targets, getattr(self.box_predictor.cls_score, "out_features", None), _BY_CROSS_ENTROPY
            )
        return result

    return checked


def _with_check_of_anchors(compute_loss: Any, text: str) -> Any:
    def checked(self: Any, targets: Any, head_outputs: Any, *args: Any, **kwargs: Any) -> Any:
        _check_labels(targets, head_outputs["cls_logits"].shape[-1], text)
        return compute_loss(self, targets, head_outputs, *args, **kwargs)

    return checked


def _add_check(detector: Any) -> None:
    if not detector.__module__.startswith(__name__):
        return
    if detector.__name__ == "RoIHeads":
        detector.forward = _with_check_of_proposals(detector.forward)
    elif detector.__name__ in ("RetinaNet", "FCOS", "SSD"):
        text = _BY_CROSS_ENTROPY if detector.__name__ == "SSD" else _BY_INDEX
        detector.compute_loss = _with_check_of_anchors(detector.compute_loss, text)


class_watchers.append(_add_check)
