from typing import Any

import torch
from ultralytics.utils.ops import make_divisible

__all__ = ["initialize_weights", "make_divisible", "model_info", "smart_inference_mode"]


def smart_inference_mode(mode: Any = True) -> Any:
    return torch.inference_mode(mode)


def initialize_weights(model: Any) -> None:
    """It changes no shape."""


def model_info(model: Any, *args: Any, **kwargs: Any) -> None:
    """It only logs."""
