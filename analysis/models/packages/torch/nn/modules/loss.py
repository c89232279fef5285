from typing import Any

import torch.nn.functional as F
from _trainlint import blame
from torch.nn import _reduction
from torch.nn.modules.module import Module


class _Loss(Module):
    def __init__(self, size_average: Any = None, reduce: Any = None, reduction: Any = "mean") -> None:
        super().__init__()
        self.reduction = _reduction.chosen(size_average, reduce, reduction)


class _WeightedLoss(_Loss):
    def __init__(
        self, weight: Any = None, size_average: Any = None, reduce: Any = None, reduction: Any = "mean"
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)


class NLLLoss(_WeightedLoss):
    def __init__(
        self,
        weight: Any = None,
        size_average: Any = None,
        ignore_index: Any = -100,
        reduce: Any = None,
        reduction: Any = "mean",
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.ignore_index = blame(ignore_index, self._built)

    def forward(self, input: Any, target: Any) -> Any:
        return F.nll_loss(input, target, self.weight, None, self.ignore_index, None, self.reduction)


class NLLLoss2d(NLLLoss):
    pass


class CrossEntropyLoss(_WeightedLoss):
    def __init__(
        self,
        weight: Any = None,
        size_average: Any = None,
        ignore_index: Any = -100,
        reduce: Any = None,
        reduction: Any = "mean",
        label_smoothing: Any = 0.0,
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.ignore_index = blame(ignore_index, self._built)
        self.label_smoothing = label_smoothing

    def forward(self, input: Any, target: Any) -> Any:
        settings = (self.ignore_index, None, self.reduction, self.label_smoothing)
        return F.cross_entropy(input, target, self.weight, None, *settings)


class BCELoss(_WeightedLoss):
    def forward(self, input: Any, target: Any) -> Any:
        return F.binary_cross_entropy(input, target, self.weight, reduction=self.reduction)


class BCEWithLogitsLoss(_Loss):
    def __init__(
        self,
        weight: Any = None,
        size_average: Any = None,
        reduce: Any = None,
        reduction: Any = "mean",
        pos_weight: Any = None,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input: Any, target: Any) -> Any:
        return F.binary_cross_entropy_with_logits(
            input, target, self.weight, reduction=self.reduction, pos_weight=self.pos_weight
        )


class MSELoss(_Loss):
    def forward(self, input: Any, target: Any) -> Any:
        return F.mse_loss(input, target, reduction=self.reduction)


class L1Loss(_Loss):
    def forward(self, input: Any, target: Any) -> Any:
        return F.l1_loss(input, target, reduction=self.reduction)


class SmoothL1Loss(_Loss):
    def __init__(
        self, size_average: Any = None, reduce: Any = None, reduction: Any = "mean", beta: Any = 1.0
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.beta = beta

    def forward(self, input: Any, target: Any) -> Any:
        return F.smooth_l1_loss(input, target, reduction=self.reduction)


class HuberLoss(_Loss):
    def __init__(self, reduction: Any = "mean", delta: Any = 1.0) -> None:
        super().__init__(reduction=reduction)
        self.delta = delta

    def forward(self, input: Any, target: Any) -> Any:
        return F.huber_loss(input, target, self.reduction)


class KLDivLoss(_Loss):
    def __init__(
        self, size_average: Any = None, reduce: Any = None, reduction: Any = "mean", log_target: Any = False
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.log_target = log_target

    def forward(self, input: Any, target: Any) -> Any:
        return F.kl_div(input, target, reduction=self.reduction, log_target=self.log_target)


class CTCLoss(_Loss):
    def __init__(self, blank: Any = 0, reduction: Any = "mean", zero_infinity: Any = False) -> None:
        super().__init__(reduction=reduction)
        self.blank = blank
        self.zero_infinity = zero_infinity

    def forward(self, log_probs: Any, targets: Any, input_lengths: Any, target_lengths: Any) -> Any:
        return F.ctc_loss(log_probs, targets, input_lengths, target_lengths, self.blank, self.reduction)


class _RareLoss(_Loss):
    """A loss of which only the shape is followed. Its function lists its settings."""

    __others__ = "__constants__ distance_function eps full log_input margin p swap weight"
    _function: Any

    def __init__(self, *args: Any, **options: Any) -> None:
        options.update(zip(self._function.settings, args))
        super().__init__(options.get("size_average"), options.get("reduce"), options.get("reduction", "mean"))

    def forward(self, *inputs: Any, **named: Any) -> Any:
        return self._function(*inputs, **named, reduction=self.reduction)


class SoftMarginLoss(_RareLoss):
    _function = F.soft_margin_loss


class HingeEmbeddingLoss(_RareLoss):
    _function = F.hinge_embedding_loss


class MarginRankingLoss(_RareLoss):
    _function = F.margin_ranking_loss


class PoissonNLLLoss(_RareLoss):
    _function = F.poisson_nll_loss


class GaussianNLLLoss(_RareLoss):
    _function = F.gaussian_nll_loss


class MultiLabelMarginLoss(_RareLoss):
    _function = F.multilabel_margin_loss


class MultiLabelSoftMarginLoss(_RareLoss):
    _function = F.multilabel_soft_margin_loss


class MultiMarginLoss(_RareLoss):
    _function = F.multi_margin_loss


class CosineEmbeddingLoss(_RareLoss):
    _function = F.cosine_embedding_loss


class TripletMarginLoss(_RareLoss):
    _function = F.triplet_margin_loss


class TripletMarginWithDistanceLoss(_RareLoss):
    _function = F.triplet_margin_with_distance_loss
