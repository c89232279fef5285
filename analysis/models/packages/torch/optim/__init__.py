"""Optimizers and schedules. A step changes no value: it is only traced."""

import sys

from . import _algorithms, lr_scheduler
from ._algorithms import (
    ASGD,
    LBFGS,
    SGD,
    Adadelta,
    Adagrad,
    Adam,
    Adamax,
    AdamW,
    NAdam,
    RAdam,
    RMSprop,
    Rprop,
    SparseAdam,
)
from .optimizer import Optimizer

__others__ = "Adafactor Muon swa_utils _functional _multi_tensor _adafactor _muon"

# Each has a module of its own in torch.
for (
    _name
) in "adadelta adagrad adam adamax adamw asgd lbfgs nadam radam rmsprop rprop sgd sparse_adam".split():
    globals()[_name] = sys.modules[f"torch.optim.{_name}"] = _algorithms
