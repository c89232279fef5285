"""The schedulers that come with torch."""

from collections import Counter
from typing import Any

import _training
from _trainlint import blame, exact, here, is_known, maybe, surely, unknown

from ._checks import check_iterable, check_operands
from ._cycles import CyclicLR as CyclicLR
from ._cycles import OneCycleLR as OneCycleLR
from ._scheduler import (
    Formula,
    LRScheduler,
    Stateful,
    any_rate,
    check_divisor,
    check_optimizer,
    cosine,
    for_each_group,
)
from .optimizer import Optimizer as Optimizer

__others__ = """
EPOCH_DEPRECATION_WARNING bisect_right inf math types warnings weakref wraps partial ref Tensor
_enable_get_lr_call _warn_get_lr_called_within_step _format_param _check_verbose_deprecated_warning
"""

_LRScheduler = LRScheduler


@exact
class LambdaLR(Formula):
    _builds_on_current_rate = False

    def __init__(self, optimizer: Any, lr_lambda: Any, last_epoch: Any = -1, verbose: Any = None) -> None:
        check_optimizer(self, optimizer, verbose)
        self.lr_lambdas = for_each_group(optimizer, lr_lambda, "Expected {} lr_lambdas, but got {}")
        super().__init__(optimizer, last_epoch)

    def _rate(self, step: Any, group: int) -> Any:
        return self.base_lrs[group] * self.lr_lambdas[group](step)


@exact
class MultiplicativeLR(LRScheduler):
    def __init__(self, optimizer: Any, lr_lambda: Any, last_epoch: Any = -1, verbose: Any = None) -> None:
        check_optimizer(self, optimizer, verbose)
        self.lr_lambdas = for_each_group(optimizer, lr_lambda, "Expected {} lr_lambdas, but got {}")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        pairs = zip(self.optimizer.param_groups, self.lr_lambdas)
        return [
            group["lr"] * (factor(self.last_epoch) if self.last_epoch > 0 else 1) for group, factor in pairs
        ]


@exact
class StepLR(Formula):
    def __init__(
        self, optimizer: Any, step_size: Any, gamma: Any = 0.1, last_epoch: Any = -1, verbose: Any = None
    ) -> None:
        self.step_size = step_size
        self.gamma = gamma
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        if surely(step == 0):
            return self.base_lrs[group]
        check_operands("%", step, self.step_size)
        check_divisor(self.step_size, "integer division or modulo by zero")
        return self.base_lrs[group] * self.gamma ** (step // self.step_size)

    def _span(self) -> tuple[str, Any]:
        return "step_size", self.step_size


@exact
class MultiStepLR(Formula):
    def __init__(
        self, optimizer: Any, milestones: Any, gamma: Any = 0.1, last_epoch: Any = -1, verbose: Any = None
    ) -> None:
        check_iterable(milestones)
        self.milestones = Counter(milestones)
        self.gamma = gamma
        super().__init__(optimizer, last_epoch, verbose)

    def _numbers(self) -> list[Any]:
        """The milestones that a step can reach. A text or a fraction equals none."""
        return [at for at in self.milestones if not surely(isinstance(at, str)) and maybe(at % 1 == 0)]

    def _rate(self, step: Any, group: int) -> Any:
        if not is_known(step):
            return any_rate()
        passed = sum([self.milestones[at] for at in self._numbers() if at <= step])
        return self.base_lrs[group] * self.gamma**passed

    def _span(self) -> tuple[str, Any] | None:
        numbers = self._numbers()
        return ("milestones", max(numbers)) if numbers else None


@exact
class ConstantLR(Formula):
    def __init__(
        self,
        optimizer: Any,
        factor: Any = 1.0 / 3,
        total_iters: Any = 5,
        last_epoch: Any = -1,
        verbose: Any = None,
    ) -> None:
        if factor > 1.0 or factor < 0:
            raise ValueError(blame("Constant multiplicative factor expected to be between 0 and 1.", factor))
        self.factor = factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        return self.base_lrs[group] * (self.factor if step < self.total_iters else 1)


@exact
class LinearLR(Formula):
    def __init__(
        self,
        optimizer: Any,
        start_factor: Any = 1.0 / 3,
        end_factor: Any = 1.0,
        total_iters: Any = 5,
        last_epoch: Any = -1,
        verbose: Any = None,
    ) -> None:
        if start_factor > 1.0 or start_factor <= 0:
            message = "Starting multiplicative factor expected to be greater than 0 and less or equal to 1."
            raise ValueError(blame(message, start_factor))
        if end_factor > 1.0 or end_factor < 0:
            raise ValueError(
                blame("Ending multiplicative factor expected to be between 0 and 1.", end_factor)
            )
        self.start_factor = start_factor
        self.end_factor = end_factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        share = min(step, self.total_iters) / max(self.total_iters, 1)
        return self.base_lrs[group] * (self.start_factor + (self.end_factor - self.start_factor) * share)


@exact
class ExponentialLR(Formula):
    def __init__(self, optimizer: Any, gamma: Any, last_epoch: Any = -1, verbose: Any = None) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        return self.base_lrs[group] * self.gamma**step


@exact
class PolynomialLR(Formula):
    def __init__(
        self,
        optimizer: Any,
        total_iters: Any = 5,
        power: Any = 1.0,
        last_epoch: Any = -1,
        verbose: Any = None,
    ) -> None:
        self.total_iters = total_iters
        self.power = power
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        return (
            self.base_lrs[group]
            * (1.0 - min(step, self.total_iters) / max(self.total_iters, 1)) ** self.power
        )

    def _span(self) -> tuple[str, Any]:
        return "total_iters", self.total_iters


@exact
class CosineAnnealingLR(Formula):
    def __init__(
        self, optimizer: Any, T_max: Any, eta_min: Any = 0, last_epoch: Any = -1, verbose: Any = None
    ) -> None:
        self.T_max = T_max
        self.eta_min = eta_min
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        if surely(step == 0):
            return self.base_lrs[group]
        check_operands("-", step, self.T_max)
        check_divisor(self.T_max, "integer division or modulo by zero")
        check_operands("-", self.base_lrs[group], self.eta_min)
        return cosine(self.base_lrs[group], self.eta_min, step / self.T_max)

    def _span(self) -> tuple[str, Any]:
        return "T_max", self.T_max


@exact
class CosineAnnealingWarmRestarts(Formula):
    _builds_on_current_rate = False

    def __init__(
        self,
        optimizer: Any,
        T_0: Any,
        T_mult: Any = 1,
        eta_min: Any = 0,
        last_epoch: Any = -1,
        verbose: Any = None,
    ) -> None:
        if T_0 <= 0 or not isinstance(T_0, int):
            raise ValueError(f"Expected positive integer T_0, but got {T_0}")
        if T_mult < 1 or not isinstance(T_mult, int):
            raise ValueError(f"Expected integer T_mult >= 1, but got {T_mult}")
        if surely(isinstance(eta_min, str)):
            raise ValueError(f"Expected float or int eta_min, but got {eta_min} of type {type(eta_min)}")
        self.T_0 = T_0
        self.T_mult = T_mult
        self.eta_min = eta_min
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        period = self.T_0
        if not is_known(step + period + self.T_mult):
            return any_rate()
        if self.T_mult == 1:
            step %= period
        while step >= period:
            step -= period
            period *= self.T_mult
        return cosine(self.base_lrs[group], self.eta_min, step / period)


def _check_members(owner: str, optimizer: Any, schedulers: Any) -> None:
    for index, scheduler in enumerate(schedulers):
        if surely(scheduler.optimizer is not optimizer):
            raise ValueError(
                f"{owner} expects all schedulers to belong to the same optimizer, but "
                f"got schedulers at index {index} to be different than the optimizer passed in."
            )
        _training.scheduler_wrapped(scheduler)


class _Composite(Formula):
    _schedulers: list[Any]

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "_schedulers": [member.state_dict() for member in self._schedulers]}

    def load_state_dict(self, state_dict: Any) -> None:
        members = self._schedulers
        super().load_state_dict(state_dict)
        self._schedulers = members

    def _member_rate(self, member: Any, step: Any, group: int) -> Any:
        return member._rate(step, group) if surely(isinstance(member, Formula)) else any_rate()


@exact
class SequentialLR(_Composite):
    _builds_on_current_rate = False

    def __init__(
        self, optimizer: Any, schedulers: Any, milestones: Any, last_epoch: Any = -1, verbose: Any = None
    ) -> None:
        _check_members("Sequential Schedulers", optimizer, schedulers)
        if surely(len(milestones) != len(schedulers) - 1):
            raise ValueError(
                "Sequential Schedulers expects number of schedulers provided to be one more than the number "
                f"of milestone points, but got number of schedulers {len(schedulers)} and the number of "
                f"milestones to be equal to {len(milestones)}"
            )
        self._schedulers = schedulers
        self._milestones = milestones
        super().__init__(optimizer, last_epoch, verbose)

    def _rate(self, step: Any, group: int) -> Any:
        if not is_known(step + sum(self._milestones)):
            return any_rate()
        passed = [at for at in self._milestones if at <= step]
        return self._member_rate(self._schedulers[len(passed)], step - passed[-1] if passed else step, group)


@exact
class ChainedScheduler(_Composite):
    _builds_on_current_rate = False

    def __init__(self, schedulers: Any, optimizer: Any = None) -> None:
        self._schedulers = list(schedulers)
        _check_members("ChainedScheduler", schedulers[0].optimizer, schedulers)
        super().__init__(schedulers[0].optimizer)

    def _rate(self, step: Any, group: int) -> Any:
        rate = base = self.base_lrs[group]
        for member in self._schedulers:
            rate *= self._member_rate(member, step, group) / base
        return rate


@exact
class ReduceLROnPlateau(Stateful):
    def __init__(
        self,
        optimizer: Any,
        mode: Any = "min",
        factor: Any = 0.1,
        patience: Any = 10,
        threshold: Any = 1e-4,
        threshold_mode: Any = "rel",
        cooldown: Any = 0,
        min_lr: Any = 0,
        eps: Any = 1e-8,
        verbose: Any = None,
    ) -> None:
        if factor >= 1.0:
            raise ValueError(blame("Factor should be < 1.0.", factor))
        check_optimizer(self, optimizer, verbose)
        self.min_lrs = for_each_group(optimizer, min_lr, "expected {} min_lrs, got {}")
        if mode not in ("min", "max"):
            raise ValueError("mode " + mode + " is unknown!")
        if threshold_mode not in ("rel", "abs"):
            raise ValueError("threshold mode " + threshold_mode + " is unknown!")
        self.optimizer = optimizer
        self.mode = mode
        self.factor = factor
        self.patience = patience
        self.last_epoch = 0
        self.best = unknown(float, outcome=True)
        self.num_bad_epochs = unknown(int, 0, outcome=True)
        self._built = here()
        self._last_lr = [group["lr"] for group in optimizer.param_groups]
        _training.scheduler_made(self)

    def step(self, metrics: Any = ..., epoch: Any = None) -> None:
        if surely(metrics is ...):
            error: Any = TypeError(
                "ReduceLROnPlateau.step() missing 1 required positional argument: 'metrics'"
            )
            error._facts = {"notes": [[self._built, "this scheduler needs a loss or a score to watch"]]}
            raise error
        if surely(metrics is None) or surely(isinstance(metrics, (tuple, list, dict))):
            kind = type(metrics).__name__
            raise TypeError(
                blame(f"float() argument must be a string or a real number, not '{kind}'", metrics)
            )
        self.last_epoch += 1
        _training.scheduler_stepped(self, epoch)
        if maybe(self.last_epoch > self.patience):
            for group in self.optimizer.param_groups:
                group["lr"] = any_rate()
        self._last_lr = [group["lr"] for group in self.optimizer.param_groups]
