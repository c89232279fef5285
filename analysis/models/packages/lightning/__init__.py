"""The newer name of `pytorch_lightning`."""

import sys

import pytorch_lightning as pytorch
from pytorch_lightning import (
    Callback,
    LightningDataModule,
    LightningModule,
    Trainer,
    __version__,
    seed_everything,
)

sys.modules["lightning.pytorch"] = pytorch
