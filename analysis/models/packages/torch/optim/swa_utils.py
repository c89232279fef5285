"""Averages of a model's weights."""

from copy import deepcopy
from typing import Any

import _training
import torch
from _trainlint import unknown
from torch.nn.modules.module import Module

from ._scheduler import LRScheduler


class AveragedModel(Module):
    def __init__(
        self,
        model: Any,
        device: Any = None,
        avg_fn: Any = None,
        multi_avg_fn: Any = None,
        use_buffers: Any = False,
    ) -> None:
        super().__init__()
        self.module = deepcopy(model) if device is None else deepcopy(model).to(device)
        self.register_buffer("n_averaged", torch.tensor(0, dtype=torch.long, device=device))

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    def update_parameters(self, model: Any) -> None:
        for parameter in self.parameters():
            _training.overwritten(parameter)


class SWALR(LRScheduler):
    def __init__(
        self,
        optimizer: Any,
        swa_lr: Any,
        anneal_epochs: Any = 10,
        anneal_strategy: Any = "cos",
        last_epoch: Any = -1,
    ) -> None:
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(
                f"anneal_strategy must by one of 'cos' or 'linear', instead got {anneal_strategy}"
            )
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        is_first = self.last_epoch == 0
        return [group["lr"] if is_first else unknown(float, 0.0) for group in self.optimizer.param_groups]


def update_bn(loader: Any, model: Any, device: Any = None) -> None:
    """Changes only running statistics, whose values are unknown anyway."""


def get_ema_multi_avg_fn(decay: Any = 0.999) -> Any:
    return unknown()


get_ema_avg_fn = get_swa_avg_fn = get_swa_multi_avg_fn = get_ema_multi_avg_fn
