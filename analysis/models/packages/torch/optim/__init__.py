"""Optimizers and schedules. A step changes no value: it is only traced."""

from . import lr_scheduler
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

__others__ = """
Adafactor Muon swa_utils _functional _multi_tensor _adafactor _muon
adadelta adagrad adam adamax adamw asgd lbfgs nadam radam rmsprop rprop sgd sparse_adam
"""
