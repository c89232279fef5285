from typing import Any

import torch.nn.functional as F
from torch.nn.modules.module import Module


class CosineSimilarity(Module):
    def __init__(self, dim: Any = 1, eps: Any = 1e-8) -> None:
        super().__init__()
        self.__dict__.update(dim=dim, eps=eps)

    def forward(self, x1: Any, x2: Any) -> Any:
        return F.cosine_similarity(x1, x2, self.dim)


class PairwiseDistance(Module):
    def __init__(self, p: Any = 2.0, eps: Any = 1e-6, keepdim: Any = False) -> None:
        super().__init__()
        self.__dict__.update(norm=p, eps=eps, keepdim=keepdim)

    def forward(self, x1: Any, x2: Any) -> Any:
        return F.pairwise_distance(x1, x2, self.norm, self.eps, self.keepdim)
