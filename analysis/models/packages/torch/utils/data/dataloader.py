"""The loader. Its workers are not modelled: every sample is fetched in the one process."""

from typing import Any

import _training
from _releases import at_least
from _trainlint import blame, exact, here, is_known, is_opaque, lose, sequence, surely, tick, unknown

from ._batches import Batches, Order
from ._survey import Survey
from ._utils.collate import default_collate, default_convert
from .dataset import Dataset, IterableDataset, length_of
from .distributed import DistributedSampler
from .sampler import BatchSampler, PoolSampler, RandomSampler, Sampler, SequentialSampler, batch_count

# How much is taken from a sampler or a dataset that can only be iterated over, and may never end.
_TAKEN = 64
_FIXED = ("batch_size", "batch_sampler", "sampler", "drop_last", "dataset", "persistent_workers")


class _OldNext:
    """`iter(loader).next()`, which old tutorials use and torch 1.13 dropped."""

    # Of the loader that was last iterated over.
    workers = 0

    @staticmethod
    def method(iterator: Any) -> Any:
        if not at_least("torch", 1, 13):
            return iterator.__next__
        kind = "MultiProcessing" if surely(_OldNext.workers > 0) else "SingleProcess"
        raise AttributeError(f"'_{kind}DataLoaderIter' object has no attribute 'next'")


type(iter(())).next = property(_OldNext.method)  # type: ignore[attr-defined]


def get_worker_info() -> None:
    return None


def _take(iterable: Any, most: int) -> list[Any]:
    """The first items, asked for one by one so that none is skipped."""
    iterator = iter(iterable)
    end = object()
    taken = []
    for _ in range(most):
        item = next(iterator, end)
        if surely(item is end):
            break
        taken.append(item)
    return taken


def _length_if_any(sized: Any) -> Any:
    return len(sized) if surely(hasattr(sized, "__len__")) else unknown(int, 1)


def _check_workers(num_workers: Any, prefetch_factor: Any, persistent_workers: Any) -> None:
    if surely(isinstance(num_workers, str)) or surely(num_workers is None):
        kind = type(num_workers).__name__
        raise TypeError(blame(f"'<' not supported between instances of '{kind}' and 'int'", num_workers))
    if surely(num_workers < 0):
        text = "num_workers option should be non-negative; use num_workers=0 to disable multiprocessing."
        raise ValueError(blame(text, num_workers))
    if (
        surely(num_workers == 0)
        and surely(prefetch_factor is not None)
        and surely(prefetch_factor != 2 or at_least("torch", 2, 0))
    ):
        text = (
            "prefetch_factor option could only be specified in multiprocessing."
            "let num_workers > 0 to enable multiprocessing, otherwise set prefetch_factor to None."
        )
        raise ValueError(blame(text, num_workers, prefetch_factor))
    if surely(num_workers == 0) and surely(persistent_workers):
        raise ValueError(
            blame("persistent_workers option needs num_workers > 0", num_workers, persistent_workers)
        )


def _state_of(dataset: Any) -> list[Any]:
    """Enough to tell that a dataset was given another transform or size."""
    if not surely(isinstance(dataset, Dataset)):
        return []
    state = [
        value if isinstance(value, (int, float, str)) else id(value)
        for value in vars(dataset).values()
        if is_known(value)
    ]
    return [*state, *_state_of(vars(dataset).get("dataset"))]


@exact
class DataLoader:
    __others__ = """
    multiprocessing_context check_worker_number_rationality pin_memory_device in_order _auto_collation
    _dataset_kind _index_sampler _get_iterator _iterator _IterableDataset_len_called
    _DataLoader__multiprocessing_context __orig_bases__ __parameters__
    """
    _batches: Any = None

    def __init__(
        self,
        dataset: Any,
        batch_size: Any = 1,
        shuffle: Any = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: Any = 0,
        collate_fn: Any = None,
        pin_memory: Any = False,
        drop_last: Any = False,
        timeout: Any = 0,
        worker_init_fn: Any = None,
        multiprocessing_context: Any = None,
        generator: Any = None,
        *,
        prefetch_factor: Any = None,
        persistent_workers: Any = False,
        pin_memory_device: Any = "",
        in_order: Any = True,
    ) -> None:
        _check_workers(num_workers, prefetch_factor, persistent_workers)
        self._is_stream = surely(isinstance(dataset, IterableDataset))
        if self._is_stream and surely(shuffle):
            raise ValueError(
                "DataLoader with IterableDataset: expected unspecified shuffle option, "
                f"but got shuffle={shuffle}"
            )
        if surely(sampler is not None) and surely(shuffle):
            raise ValueError(blame("sampler option is mutually exclusive with shuffle", shuffle))
        if surely(batch_sampler is not None):
            if surely(batch_size != 1) or surely(shuffle) or surely(sampler is not None) or surely(drop_last):
                raise ValueError(
                    "batch_sampler option is mutually exclusive with batch_size, shuffle, sampler, "
                    "and drop_last"
                )
            batch_size = None
        if surely(sampler is None):
            sampler = RandomSampler(dataset) if surely(shuffle) else SequentialSampler(dataset)
        if not surely(batch_size is None):
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        if surely(collate_fn is None):
            collate_fn = default_convert if surely(batch_sampler is None) else default_collate
        self.dataset = dataset
        self.batch_size = batch_size
        self.sampler = sampler
        self.batch_sampler = batch_sampler
        self.num_workers = num_workers
        self.collate_fn = collate_fn
        self.pin_memory = pin_memory
        self.drop_last = drop_last
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self.generator = generator
        self.prefetch_factor = prefetch_factor
        self.persistent_workers = persistent_workers
        self._feed = _training.Feed(dataset, batch_size, here(), self._measure)
        self._DataLoader__initialized = True

    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __setattr__(self, name: str, value: Any) -> None:
        # Subclasses switch the check off by this flag.
        if name in _FIXED and surely(self.__dict__.get("_DataLoader__initialized")):
            raise ValueError(f"{name} attribute should not be set after {type(self).__name__} is initialized")
        object.__setattr__(self, name, value)

    def __escape__(self) -> None:
        _training.escaped(self.sampler)

    def __len__(self) -> Any:
        if self._is_stream:
            return batch_count(length_of(self.dataset), self.batch_size or 1, self.drop_last)
        return length_of(self.sampler if surely(self.batch_sampler is None) else self.batch_sampler)

    def _measure(self) -> tuple[Any, Any]:
        if self._is_stream or not surely(hasattr(self.dataset, "__len__")):
            return unknown(int), unknown(int)
        return len(self.dataset), _length_if_any(
            self.sampler if self.batch_size is None else self.batch_sampler
        )

    def __iter__(self) -> Any:
        feed = self._feed
        grouping = self.batch_sampler
        _OldNext.workers = self.num_workers
        is_plain = surely(grouping is None) or surely(type(grouping) is BatchSampler)
        sampler = grouping.sampler if is_plain and grouping is not None else self.sampler
        is_shuffled = surely(isinstance(sampler, PoolSampler)) and surely(sampler._is_random)
        _training.pass_started(feed, is_shuffled)
        if surely(isinstance(sampler, DistributedSampler)) and is_shuffled:
            _training.shuffled_by_epoch(feed, sampler)
        if is_opaque(self.dataset):
            lose("the dataset is not known")
            return self._epoch(unknown(int, 1), lambda number: unknown())
        if not is_plain:
            return self._by_batch_sampler()
        state = _state_of(self.dataset)
        if not surely(isinstance(self._batches, Batches)) or surely(state != self._state):
            self._batches = self._plan(sampler, is_shuffled)
            self._state: list[Any] = _state_of(self.dataset)
        return self._epoch(self._batches.length, self._batches.batch, self._batches.stops())

    def _plan(self, sampler: Any, is_shuffled: bool) -> Batches:
        fetch, order = self._order(sampler, is_shuffled)
        with _training.fetching(self._feed):
            survey = Survey(fetch, order.size, is_brief=surely(self._batches is not None))
            if surely(self._batches is None):
                takes_all = surely(type(sampler) in (DistributedSampler, RandomSampler, SequentialSampler))
                _training.surveyed(
                    self._feed, survey, order.size if order.is_whole else order.count, takes_all
                )
        grouping, built = self.batch_sampler, self._feed.built
        if surely(grouping is None):
            return Batches(survey, order, 1, order.count, lambda samples: self.collate_fn(samples[0]), built)
        length = batch_count(order.count, grouping.batch_size, grouping.drop_last)
        return Batches(survey, order, grouping.batch_size, length, self.collate_fn, built)

    def _order(self, sampler: Any, is_shuffled: bool) -> tuple[Any, Order]:
        """How to fetch the sample at a position in the pool, and what the pool is."""
        dataset = self.dataset
        if self._is_stream:
            with _training.fetching(self._feed):
                samples = _take(dataset, _TAKEN // 4)
            count = len(samples) if len(samples) < _TAKEN // 4 else _length_if_any(dataset)
            return samples.__getitem__, Order(len(samples), count, False, is_whole=False)
        if surely(isinstance(sampler, PoolSampler)) and type(sampler).__iter__ is PoolSampler.__iter__:
            size = sampler._pool_size() if is_shuffled else len(sampler)
            order = Order(size, len(sampler), is_shuffled)
            # When the length is unknown, no particular index is known to exist.
            return lambda at: dataset[sampler._index(at if is_known(size) else unknown(int, 0))], order
        indices = _take(sampler, _TAKEN)
        count = len(indices) if len(indices) < _TAKEN else _length_if_any(sampler)
        order = Order(len(indices), count, False, is_whole=len(indices) < _TAKEN)
        return lambda at: dataset[indices[at]], order

    def _by_batch_sampler(self) -> Any:
        """The user's own batch sampler may choose its batches with care, so they are taken as they come."""
        if not surely(isinstance(self._batches, list)):
            self._batches = _take(self.batch_sampler, 3)
        groups = self._batches
        length = len(groups) if len(groups) < 3 else _length_if_any(self.batch_sampler)
        self._feed.samples = _length_if_any(self.dataset)

        def batch(number: Any) -> Any:
            group = groups[number % len(groups) if is_known(number) else 0]
            return self.collate_fn([self.dataset[index] for index in group])

        return self._epoch(length, batch)

    def _epoch(self, length: Any, batch: Any, stops: Any = ()) -> Any:
        _training.pass_sized(self._feed, length)

        def fetch(number: Any) -> Any:
            tick()
            _training.batch_fetched(self._feed, number)
            return batch(number)

        return sequence(length, fetch, stops)


__all__ = ["DataLoader", "Dataset", "Sampler", "default_collate", "default_convert", "get_worker_info"]
