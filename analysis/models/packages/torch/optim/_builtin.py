"""What the optimizers that come with torch share."""

from collections import defaultdict
from typing import Any

import _training
import torch
from _trainlint import blame, open_ended, surely

from ._checks import at_most, item_of
from .optimizer import Optimizer

_OPTION_NAMES = {"lr": "learning rate", "eps": "epsilon value"}


def check_not_negative(**options: Any) -> None:
    """The comparison itself raises the `TypeError` for a text, such as YAML's `1e-3`."""
    for name, value in options.items():
        if not at_most(0.0, value):
            raise ValueError(f"Invalid {_OPTION_NAMES.get(name, name + ' value')}: {value}")


def check_betas(betas: Any) -> None:
    for index in (0, 1):
        beta = item_of(betas, index)
        if not at_most(0.0, beta) or not beta < 1.0:
            raise ValueError(f"Invalid beta parameter at index {index}: {beta}")


class Builtin(Optimizer):
    def __init__(self, params: Any, **defaults: Any) -> None:
        super().__init__(params, defaults)
        self.state = defaultdict(lambda: open_ended({}))

    def step(self, closure: Any = None) -> Any:
        loss = None
        if closure is not None:
            with torch.enable_grad():
                loss = closure()
        for group in self.param_groups:
            self._check_rate(group["lr"])
        _training.stepped(self)
        return loss

    def _check_rate(self, rate: Any) -> None:
        """The rate of a single group is not checked until it is used."""
        if surely(isinstance(rate, str)):
            raise TypeError(blame(self._text_rate_error, rate))

    _text_rate_error = "unsupported operand type(s) for /: 'str' and 'float'"
