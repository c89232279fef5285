"""The base of the schedulers."""

from math import cos, pi
from typing import Any

import _training
from _releases import at_least
from _trainlint import blame, is_known, is_opaque, surely, unknown

from .optimizer import Optimizer


def check_optimizer(scheduler: Any, optimizer: Any, verbose: Any) -> None:
    if surely(verbose is not None) and at_least("torch", 2, 7):
        raise TypeError(f"{type(scheduler).__name__}.__init__() got an unexpected keyword argument 'verbose'")
    if not is_opaque(optimizer) and not isinstance(optimizer, Optimizer):
        raise TypeError(f"{type(optimizer).__name__} is not an Optimizer")


def for_each_group(optimizer: Any, value: Any, complaint: str) -> list[Any]:
    """An option that is given once, or for each group. The complaint takes the two counts."""
    count = len(optimizer.param_groups)
    if not surely(isinstance(value, (list, tuple))):
        return [value] * count
    if surely(len(value) != count):
        raise ValueError(complaint.format(count, len(value)))
    return list(value)


def any_rate() -> Any:
    return unknown(float, 0.0)


def cosine(start: Any, end: Any, share: Any) -> Any:
    return end + (start - end) * (1 + cos(pi * share)) / 2


def check_divisor(value: Any, message: str) -> None:
    if surely(value == 0):
        raise ZeroDivisionError(blame(message, value))


class Stateful:
    """What every scheduler has, even one that does not inherit from `LRScheduler`."""

    _last_lr: list[Any]

    def get_last_lr(self) -> list[Any]:
        return self._last_lr

    def state_dict(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.__dict__.items()
            if name not in ("optimizer", "lr_lambdas", "_built")
        }

    def load_state_dict(self, state_dict: Any) -> None:
        _training.state_restored("scheduler")
        if is_known(state_dict):
            self.__dict__.update(state_dict)
        else:
            self.last_epoch = state_dict["last_epoch"]

    def __escape__(self) -> None:
        _training.escaped(self)


class LRScheduler(Stateful):
    def __init__(self, optimizer: Any, last_epoch: Any = -1, verbose: Any = None) -> None:
        # A subclass in the user's code may pass `verbose` on for any release.
        check_optimizer(self, optimizer, verbose if isinstance(self, Formula) else None)
        self.optimizer = optimizer
        for index, group in enumerate(optimizer.param_groups):
            if last_epoch == -1:
                group.setdefault("initial_lr", group["lr"])
            elif "initial_lr" not in group:
                raise KeyError(
                    f"param 'initial_lr' is not specified in param_groups[{index}] when resuming an optimizer"
                )
        self.base_lrs = [group["initial_lr"] for group in optimizer.param_groups]
        self.last_epoch = last_epoch
        self.verbose = verbose
        self._step_count = 0
        self._get_lr_called_within_step = True
        self.step()
        _training.scheduler_made(self)

    def get_lr(self) -> Any:
        raise NotImplementedError

    def step(self, epoch: Any = None) -> None:
        self._step_count += 1
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        _training.scheduler_stepped(self, epoch)
        self._set_rates(self.get_lr())

    def _set_rates(self, rates: Any) -> None:
        for group, rate in zip(self.optimizer.param_groups, rates):
            group["lr"] = rate
        self._last_lr = [group["lr"] for group in self.optimizer.param_groups]

    def print_lr(self, is_verbose: Any, group: Any, lr: Any, epoch: Any = None) -> None:
        pass


class Formula(LRScheduler):
    """A schedule whose rate is a function of the step, so that it is known again after skipped steps.

    Most of torch's schedulers multiply the current rate instead, and so keep what others have done to it. For
    those, `_scales` holds the factor by which each group's rate has been moved off the formula.
    """

    _builds_on_current_rate = True
    _scales: Any = None

    def _rate(self, step: Any, group: int) -> Any:
        raise NotImplementedError

    def _span(self) -> tuple[str, Any] | None:
        """The option that says after how many steps the schedule ends, and that number."""
        return None

    def get_lr(self) -> list[Any]:
        groups = range(len(self.base_lrs))
        if not self._builds_on_current_rate:
            return [self._rate(self.last_epoch, group) for group in groups]
        if self._scales is None:
            self._scales = [1.0 for _ in groups]
        return [self._scale(group) * self._rate(self.last_epoch, group) for group in groups]

    def _scale(self, group: int) -> Any:
        current = self.optimizer.param_groups[group]["lr"]
        is_first = self._step_count == 1
        expected = self.base_lrs[group] if surely(is_first) else self._last_lr[group]
        if (
            surely(current != expected)
            and surely(expected != 0)
            and surely(self.last_epoch == 0 or not is_first)
        ):
            self._scales[group] *= current / expected
        return self._scales[group]

    def _get_closed_form_lr(self) -> list[Any]:
        return [self._rate(self.last_epoch, group) for group in range(len(self.base_lrs))]
