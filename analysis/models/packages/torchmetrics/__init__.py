"""Metrics. They change nothing that they are given, and their scores are outcomes of training."""

import sys
from typing import Any

from . import functional
from .metric import Metric, MetricCollection, metric_named


def __getattr__(name: str) -> Any:
    return metric_named(name)


# Every group of metrics offers its classes as the package itself does.
for _group in "aggregation classification detection image regression segmentation wrappers".split():
    globals()[_group] = sys.modules[f"torchmetrics.{_group}"] = sys.modules[__name__]
    sys.modules[f"torchmetrics.functional.{_group}"] = functional
for _name in "accuracy auroc confusion_matrix f_beta jaccard precision_recall".split():
    sys.modules[f"torchmetrics.classification.{_name}"] = sys.modules[__name__]
for _name in "detection.mean_ap image.fid image.lpip image.psnr image.ssim".split():
    sys.modules[f"torchmetrics.{_name}"] = sys.modules[__name__]
