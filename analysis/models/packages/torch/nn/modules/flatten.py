from typing import Any

from torch.nn.functional._common import receiver
from torch.nn.modules.module import Module


class Flatten(Module):
    def __init__(self, start_dim: Any = 1, end_dim: Any = -1) -> None:
        super().__init__()
        self.__dict__.update(start_dim=start_dim, end_dim=end_dim)

    def forward(self, input: Any) -> Any:
        return receiver(input, "flatten").flatten(self.start_dim, self.end_dim)


class Unflatten(Module):
    def __init__(self, dim: Any, unflattened_size: Any) -> None:
        super().__init__()
        self.__dict__.update(dim=dim, unflattened_size=unflattened_size)

    def forward(self, input: Any) -> Any:
        return receiver(input, "unflatten").unflatten(self.dim, self.unflattened_size)
