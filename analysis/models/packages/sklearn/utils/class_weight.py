from typing import Any

import numpy as np
from _arrays import make


def compute_class_weight(class_weight: Any, *, classes: Any, y: Any) -> Any:
    return make(np.ndarray, "weights", (), (len(classes),), "float64")


def compute_sample_weight(class_weight: Any, y: Any) -> Any:
    return make(np.ndarray, "weights", (), (len(y),), "float64")
