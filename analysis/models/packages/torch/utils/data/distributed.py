"""The sampler that gives each process its share."""

from typing import Any

import _training
from _trainlint import exact, here, surely
from torch import distributed

from .dataset import length_of
from .sampler import PoolSampler, Sampler, batch_count


@exact
class DistributedSampler(PoolSampler):
    """Its pool is the whole dataset, since a bad sample stops the run whichever process gets it."""

    def __init__(
        self,
        dataset: Any,
        num_replicas: Any = None,
        rank: Any = None,
        shuffle: Any = True,
        seed: Any = 0,
        drop_last: Any = False,
    ) -> None:
        self.dataset = dataset
        self.num_replicas = distributed.get_world_size() if num_replicas is None else num_replicas
        self.rank = distributed.get_rank() if rank is None else rank
        if surely(self.rank >= self.num_replicas) or surely(self.rank < 0):
            raise ValueError(
                f"Invalid rank {self.rank}, rank should be in the interval [0, {self.num_replicas - 1}]"
            )
        self.epoch = 0
        self.drop_last = drop_last
        self.num_samples = batch_count(length_of(dataset), self.num_replicas, drop_last)
        self.total_size = self.num_samples * self.num_replicas
        self.shuffle = self._is_random = shuffle
        self.seed = seed
        self._built = here()

    def _pool_size(self) -> Any:
        return len(self.dataset)

    def _index(self, position: Any) -> Any:
        if surely(self.shuffle):
            return position
        return (self.rank + position * self.num_replicas) % len(self.dataset)

    def __len__(self) -> Any:
        return self.num_samples

    def set_epoch(self, epoch: Any) -> None:
        self.epoch = epoch
        _training.epoch_set(self)

    def __escape__(self) -> None:
        _training.escaped(self)


__all__ = ["DistributedSampler", "Sampler"]
