"""einops as layers of torch."""

from typing import Any

from einops import rearrange, reduce
from torch.nn.modules.module import Module


class Rearrange(Module):
    def __init__(self, pattern: Any, **axes_lengths: Any) -> None:
        super().__init__()
        self.pattern = pattern
        self.axes_lengths = axes_lengths

    def forward(self, input: Any) -> Any:
        return rearrange(input, self.pattern, **self.axes_lengths)


class Reduce(Rearrange):
    def __init__(self, pattern: Any, reduction: Any, **axes_lengths: Any) -> None:
        super().__init__(pattern, **axes_lengths)
        self.reduction = reduction

    def forward(self, input: Any) -> Any:
        return reduce(input, self.pattern, self.reduction, **self.axes_lengths)
