from typing import Any

import torch.nn.functional as F
from torch.nn.functional._activation import check_probability
from torch.nn.modules.module import Module


class _DropoutNd(Module):
    def __init__(self, p: Any = 0.5, inplace: Any = False) -> None:
        super().__init__()
        check_probability(p)
        self.__dict__.update(p=p, inplace=inplace)

    def forward(self, input: Any) -> Any:
        return F.dropout(input, self.p, self.training)


class Dropout(_DropoutNd):
    pass


class Dropout1d(_DropoutNd):
    pass


class Dropout2d(_DropoutNd):
    pass


class Dropout3d(_DropoutNd):
    pass


class AlphaDropout(_DropoutNd):
    pass


class FeatureAlphaDropout(_DropoutNd):
    pass
