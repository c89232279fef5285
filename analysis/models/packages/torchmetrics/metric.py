"""The base of all metrics, and what stands in for those that come with the package."""

from copy import deepcopy
from typing import Any

from _arrays import failure
from _releases import at_least
from _trainlint import blame, escape, is_open_ended, open_ended, surely, unknown
from torch import Tensor
from torch.nn.modules.module import Module

# Since 0.11 these choose a class by their `task`.
_BY_TASK = """
Accuracy AUROC AveragePrecision CohenKappa ConfusionMatrix F1Score FBetaScore JaccardIndex MatthewsCorrCoef
Precision PrecisionRecallCurve Recall ROC Specificity StatScores
""".split()
_SIZE_OPTIONS = {"multiclass": "num_classes", "multilabel": "num_labels"}
# Measures of likeness and of error, which also serve as losses.
_DIFFERENTIABLE = ("similarity", "ssim", "error", "variation", "psnr", "signal")


def score_of(name: str, inputs: Any) -> Any:
    if any([word in name.lower() for word in _DIFFERENTIABLE]):
        escape(
            *[value for value in inputs if surely(isinstance(value, Tensor)) and surely(value.requires_grad)]
        )
    return unknown(outcome=True)


class Metric(Module):
    def __init__(self, **options: Any) -> None:
        super().__init__()
        self._defaults: dict[str, Any] = {}

    def add_state(self, name: str, default: Any, dist_reduce_fx: Any = None, persistent: Any = False) -> None:
        self._defaults[name] = default
        if isinstance(default, Tensor):
            self.register_buffer(name, default.clone(), persistent)
        else:
            setattr(self, name, [])

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        self.update(*args, **kwargs)
        return self.compute()

    def update(self, *args: Any, **kwargs: Any) -> None:
        pass

    def compute(self) -> Any:
        return unknown(outcome=True)

    def reset(self) -> None:
        for name, default in self._defaults.items():
            is_tensor = isinstance(default, Tensor)
            setattr(self, name, default.clone().to(getattr(self, name).device) if is_tensor else [])

    def clone(self) -> Any:
        return deepcopy(self)


def _check_task(name: str, args: Any, options: dict[str, Any]) -> None:
    task: Any = args[0] if args else options.get("task")
    if surely(task is None):
        raise TypeError(f"{name}.__new__() missing 1 required positional argument: 'task'")
    size: Any = _SIZE_OPTIONS.get(task) if surely(isinstance(task, str)) else None
    if surely(size is not None) and len(args) < 2 and surely(options.get(size) is None):
        raise ValueError(blame(f"`{size}` is expected to be `int` but `{type(None)} was passed.`", task))


def _check_shapes(task: Any, preds: Any, target: Any) -> None:
    if not surely(isinstance(preds, Tensor)) or not surely(isinstance(target, Tensor)):
        return
    extra = preds.dim() - target.dim()
    if surely(task == "multiclass") and surely(extra != 0) and surely(extra != 1):
        text = (
            "Either `preds` and `target` both should have the (same) shape (N, ...), or `target` should be "
            "(N, ...) and `preds` should be (N, C, ...)."
        )
        raise failure(ValueError(text), "shape-mismatch", preds, target)
    if surely(task in ("binary", "multilabel")) and surely(preds.shape != target.shape):
        text = (
            "Predictions and targets are expected to have the same shape, but got "
            f"{preds.shape} and {target.shape}."
        )
        raise failure(RuntimeError(text), "shape-mismatch", preds, target)


def _task_of(name: str, args: Any, options: dict[str, Any]) -> Any:
    """The task of a metric that compares scores with labels, if it checks them."""
    if not surely(options.get("validate_args", True)):
        return None
    if name in _BY_TASK:
        return args[0] if args else options.get("task")
    tasks = [task for task in ("binary", *_SIZE_OPTIONS) if name.removeprefix(task.title()) in _BY_TASK]
    return tasks[0] if tasks else None


class _Stock(Metric):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__()
        if type(self).__name__ in _BY_TASK and at_least("torchmetrics", 0, 11):
            _check_task(type(self).__name__, args, options)
        self._task = _task_of(type(self).__name__, args, options)

    def update(self, *args: Any, **kwargs: Any) -> None:
        if len(args) == 2:
            _check_shapes(self._task, *args)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        self.update(*args, **kwargs)
        return score_of(type(self).__name__, args)


_classes: dict[str, Any] = {}


def metric_named(name: str) -> Any:
    if not name[0].isupper():
        return unknown()
    if name not in _classes:
        _classes[name] = type(name, (_Stock,), {})
    return _classes[name]


class MetricCollection(Module):
    def __init__(
        self, metrics: Any, *more: Any, prefix: Any = None, postfix: Any = None, **options: Any
    ) -> None:
        super().__init__()
        self.prefix = prefix
        self.postfix = postfix
        self._is_named = surely(isinstance(metrics, dict)) and not is_open_ended(metrics)
        for name, metric in metrics.items() if self._is_named else ():
            self.add_module(name, metric)

    def compute(self) -> Any:
        """A metric may give several scores under names of its own."""
        names = [f"{self.prefix or ''}{name}{self.postfix or ''}" for name in self._modules]
        return open_ended({name: unknown(outcome=True) for name in names or [unknown(str)]})

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.compute()

    def update(self, *args: Any, **kwargs: Any) -> None:
        pass

    reset = update

    def clone(self, prefix: Any = None, postfix: Any = None) -> Any:
        twin = deepcopy(self)
        twin.prefix = prefix or self.prefix
        twin.postfix = postfix or self.postfix
        return twin

    def __getitem__(self, name: Any) -> Any:
        return self._modules.get(name, unknown())

    def items(self, keep_base: Any = False) -> Any:
        return self._modules.items() if self._is_named else unknown()
