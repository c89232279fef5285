"""The schedulers whose rate rises and falls."""

from math import floor
from typing import Any

from _releases import before
from _trainlint import blame, exact, here, is_known, surely

from ._checks import at_most, check_operands
from ._scheduler import Formula, any_rate, check_divisor, check_optimizer, cosine, for_each_group


def _check_momentum(optimizer: Any, cycle_momentum: Any) -> None:
    if cycle_momentum and "momentum" not in optimizer.defaults and "betas" not in optimizer.defaults:
        raise ValueError("optimizer must support momentum with `cycle_momentum` option enabled")


@exact
class CyclicLR(Formula):
    _builds_on_current_rate = False

    def __init__(
        self,
        optimizer: Any,
        base_lr: Any,
        max_lr: Any,
        step_size_up: Any = 2000,
        step_size_down: Any = None,
        mode: Any = "triangular",
        gamma: Any = 1.0,
        scale_fn: Any = None,
        scale_mode: Any = "cycle",
        cycle_momentum: Any = True,
        base_momentum: Any = 0.8,
        max_momentum: Any = 0.9,
        last_epoch: Any = -1,
        verbose: Any = None,
    ) -> None:
        check_optimizer(self, optimizer, verbose)
        lowest = for_each_group(optimizer, base_lr, "expected {} values for base_lr, got {}")
        if last_epoch == -1:
            for group, rate in zip(optimizer.param_groups, lowest):
                group["lr"] = rate
        self.max_lrs = for_each_group(optimizer, max_lr, "expected {} values for max_lr, got {}")
        self.total_size = step_size_up + (step_size_up if step_size_down is None else step_size_down)
        self.step_ratio = step_size_up / self.total_size
        if mode not in ("triangular", "triangular2", "exp_range") and scale_fn is None:
            raise ValueError(blame("mode is invalid and scale_fn is None", mode))
        # Adam's `betas` count as a momentum since 2.3.
        if cycle_momentum and "momentum" not in optimizer.defaults and before("torch", 2, 3):
            raise ValueError("optimizer must support momentum with `cycle_momentum` option enabled")
        self.mode = mode
        self.gamma = gamma
        self.scale_mode = scale_mode
        self._scale_fn_custom = scale_fn
        super().__init__(optimizer, last_epoch)

    def _rate(self, step: Any, group: int) -> Any:
        cycle = floor(1 + step / self.total_size)
        share = 1 + step / self.total_size - cycle
        height = share / self.step_ratio if share <= self.step_ratio else (share - 1) / (self.step_ratio - 1)
        if self._scale_fn_custom is not None:
            height *= self._scale_fn_custom(cycle if self.scale_mode == "cycle" else step)
        elif self.mode == "triangular2":
            height *= 0.5 ** (cycle - 1)
        elif self.mode == "exp_range":
            height *= self.gamma**step
        return self.base_lrs[group] + (self.max_lrs[group] - self.base_lrs[group]) * height


def _total_steps(total_steps: Any, epochs: Any, steps_per_epoch: Any) -> Any:
    if total_steps is None and epochs is None and steps_per_epoch is None:
        raise ValueError("You must define either total_steps OR (epochs AND steps_per_epoch)")
    counts = {"epochs": epochs, "steps_per_epoch": steps_per_epoch}
    for name, count in (counts if total_steps is None else {"total_steps": total_steps}).items():
        if at_most(count, 0) or not isinstance(count, int):
            raise ValueError(f"Expected positive integer {name}, but got {count}")
    return epochs * steps_per_epoch if total_steps is None else total_steps


@exact
class OneCycleLR(Formula):
    _builds_on_current_rate = False

    def __init__(
        self,
        optimizer: Any,
        max_lr: Any,
        total_steps: Any = None,
        epochs: Any = None,
        steps_per_epoch: Any = None,
        pct_start: Any = 0.3,
        anneal_strategy: Any = "cos",
        cycle_momentum: Any = True,
        base_momentum: Any = 0.85,
        max_momentum: Any = 0.95,
        div_factor: Any = 25.0,
        final_div_factor: Any = 1e4,
        three_phase: Any = False,
        last_epoch: Any = -1,
        verbose: Any = None,
    ) -> None:
        check_optimizer(self, optimizer, verbose)
        self._built = here()
        self.total_steps = _total_steps(total_steps, epochs, steps_per_epoch)
        if pct_start < 0 or pct_start > 1 or not isinstance(pct_start, float):
            raise ValueError(f"Expected float between 0 and 1 pct_start, but got {pct_start}")
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(
                f"anneal_strategy must by one of 'cos' or 'linear', instead got {anneal_strategy}"
            )
        self._is_linear = anneal_strategy == "linear"
        rise = pct_start * self.total_steps - 1
        self._phases = [(rise, "initial_lr", "max_lr"), (self.total_steps - 1, "max_lr", "min_lr")]
        if three_phase:
            self._phases[1:] = [
                (2 * rise, "max_lr", "initial_lr"),
                (self.total_steps - 1, "initial_lr", "min_lr"),
            ]
        highest = for_each_group(optimizer, max_lr, "expected {} values for max_lr, got {}")
        if last_epoch == -1:
            for group, rate in zip(optimizer.param_groups, highest):
                check_operands("/", rate, div_factor)
                group.update(
                    initial_lr=rate / div_factor, max_lr=rate, min_lr=rate / div_factor / final_div_factor
                )
        _check_momentum(optimizer, cycle_momentum)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        total = self.total_steps
        if surely(self.last_epoch > total):
            # The loops may have been cut short, so the step that fails need not be this one.
            error: Any = ValueError(
                f"Tried to step {total + 1} times. The specified number of total steps is {total}"
            )
            note = [self._built, f"the schedule is made for {total} steps"]
            error._facts = {"when": f"at step {total + 1} of the scheduler", "notes": [note]}
            raise error
        return super().get_lr()

    def _rate(self, step: Any, group: int) -> Any:
        if not is_known(step + self.total_steps):
            return any_rate()
        options = self.optimizer.param_groups[group]
        start = 0.0
        for end, first, last in self._phases:
            if step <= end or last == "min_lr":
                check_divisor(end - start, "float division by zero")
                share = (step - start) / (end - start)
                if self._is_linear:
                    return options[first] + (options[last] - options[first]) * share
                return cosine(options[first], options[last], share)
            start = end

    def _span(self) -> tuple[str, Any]:
        return "total_steps", self.total_steps
