"""Lightning, which is also imported as `lightning.pytorch`."""

import sys
from typing import Any

from _trainlint import unknown, version

from . import callbacks, loggers, utilities
from .callbacks import Callback
from .core import LightningDataModule, LightningModule
from .trainer import Trainer

__version__ = version("pytorch_lightning") or version("lightning") or unknown(str)


def seed_everything(seed: Any = None, workers: Any = False, verbose: Any = True) -> Any:
    return seed


# The real package spreads these classes over more modules, and has each under two names.
_PARTS = {
    "callbacks": "early_stopping model_checkpoint lr_monitor progress callback base",
    "loggers": "tensorboard wandb csv_logs logger",
    "utilities": "rank_zero exceptions",
    "core": "module lightning datamodule",
    "trainer": "trainer",
}
for _package in ("pytorch_lightning", "lightning.pytorch"):
    for _part, _names in _PARTS.items():
        for _name in ["", *[f".{name}" for name in _names.split()]]:
            sys.modules[f"{_package}.{_part}{_name}"] = sys.modules[f"pytorch_lightning.{_part}"]
