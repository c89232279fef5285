"""A shuffled split has its real sizes, but other members. One whose sizes depend on chance is unknown."""

from math import ceil, floor
from typing import Any

import numpy as np
from _arrays import any_size, make
from _rows import MOST_ROWS, are_known, array_of, listed, mixed
from _trainlint import is_known, surely, unknown
from sklearn.utils import _safe_indexing, check_consistent_length


def _members(labels: Any) -> Any:
    """The positions of each label, in order of appearance, or `None` if the labels cannot be seen."""
    cells = listed(labels)
    if not are_known(cells) or (cells and not isinstance(cells[0], (int, float, str))):
        return None
    members: Any = {}
    for position, cell in enumerate(cells):
        if cell in members:
            members[cell].append(position)
        else:
            members[cell] = [position]
    return members


def _check_size(name: str, size: Any, count: int) -> None:
    is_share = isinstance(size, float)
    if size is not None and not 0 < size < (1 if is_share else count):
        raise ValueError(
            f"{name}={size} should be either positive and smaller than the number of samples {count} "
            "or a float in the (0, 1) range"
        )


def _sizes(count: int, test_size: Any, train_size: Any, default: float) -> tuple[int, int]:
    if test_size is None and train_size is None:
        test_size = default
    _check_size("test_size", test_size, count)
    _check_size("train_size", train_size, count)
    if isinstance(test_size, float) and isinstance(train_size, float) and test_size + train_size > 1:
        raise ValueError(
            f"The sum of test_size and train_size = {test_size + train_size}, should be in the (0, 1) range. "
            "Reduce test_size and/or train_size."
        )
    tested = ceil(test_size * count) if isinstance(test_size, float) else test_size
    trained = floor(train_size * count) if isinstance(train_size, float) else train_size
    trained = count - tested if trained is None else trained
    if trained == 0:
        raise ValueError(
            f"With n_samples={count}, test_size={test_size} and train_size={train_size}, the "
            "resulting train set will be empty. Adjust any of the aforementioned parameters."
        )
    return trained, count - trained if tested is None else tested


def _stratified(members: Any, trained: int, tested: int) -> list[int]:
    """All positions, in an order of which each stretch holds the classes in their shares."""
    if min([len(places) for places in members.values()]) < 2:
        raise ValueError(
            "The least populated class in y has only 1 member, which is too few. "
            "The minimum number of groups for any class cannot be less than 2."
        )
    for name, size in (("train_size", trained), ("test_size", tested)):
        if size < len(members):
            raise ValueError(
                f"The {name} = {size} should be greater or equal to the number of classes = {len(members)}"
            )
    ranked = [(rank / len(places), place) for places in members.values() for rank, place in enumerate(places)]
    return [place for _, place in sorted(ranked)]


def _halves(count: Any, sizes: Any, labels: Any, shuffle: Any = True) -> Any:
    """The positions for training and for testing. `sizes` are the last arguments of `_sizes`."""
    if not surely(count <= MOST_ROWS) or not are_known([*sizes, shuffle]):
        return unknown(), unknown()
    trained, tested = _sizes(count, *sizes)
    if not shuffle:
        return list(range(trained)), list(range(trained, trained + tested))
    members = None if labels is None else _members(labels)
    order = mixed(count) if members is None else _stratified(members, trained, tested)
    return order[:trained], order[count - tested :]


def train_test_split(
    *arrays: Any,
    test_size: Any = None,
    train_size: Any = None,
    random_state: Any = None,
    shuffle: Any = True,
    stratify: Any = None,
) -> Any:
    count = check_consistent_length(*arrays)
    if stratify is not None and not shuffle:
        raise ValueError("Stratified train/test split is not implemented for shuffle=False")
    if stratify is not None:
        check_consistent_length(arrays[0], stratify)
    halves = _halves(count, (test_size, train_size, 0.25), stratify, shuffle)
    return [_safe_indexing(array, half) for array in arrays for half in halves]


def _indices(positions: Any) -> Any:
    if is_known(positions):
        return array_of(positions, "int64")
    return make(np.ndarray, "split", (), (any_size(),), "int64")


class ShuffleSplit:
    _is_stratified = False

    def __init__(
        self, n_splits: Any = 10, *, test_size: Any = None, train_size: Any = None, random_state: Any = None
    ) -> None:
        self.n_splits, self.test_size, self.train_size = n_splits, test_size, train_size

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> Any:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        count = check_consistent_length(X, y, groups)
        halves = _halves(count, (self.test_size, self.train_size, 0.1), y if self._is_stratified else None)
        return iter([(_indices(halves[0]), _indices(halves[1])) for _ in range(self.n_splits)])


class StratifiedShuffleSplit(ShuffleSplit):
    _is_stratified = True


class GroupShuffleSplit(ShuffleSplit):
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        return iter([(_indices(unknown()), _indices(unknown())) for _ in range(self.n_splits)])


class KFold:
    def __init__(self, n_splits: Any = 5, *, shuffle: Any = False, random_state: Any = None) -> None:
        if n_splits <= 1:
            raise ValueError(
                "k-fold cross-validation requires at least one train/test split by setting "
                f"n_splits=2 or more, got n_splits={n_splits}."
            )
        if not shuffle and random_state is not None:
            raise ValueError(
                "Setting a random_state has no effect since shuffle is False. You should "
                "leave random_state to its default (None), or set shuffle=True."
            )
        self.n_splits, self.shuffle, self.random_state = n_splits, shuffle, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> Any:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        count = check_consistent_length(X, y, groups)
        if self.n_splits > count:
            raise ValueError(
                f"Cannot have number of splits n_splits={self.n_splits} greater than the number of samples: "
                f"n_samples={count}."
            )
        is_followed = surely(count * self.n_splits <= MOST_ROWS * 5)
        folds = self._folds(count, y, groups) if is_followed else None
        return iter([self._parts(folds, fold) for fold in range(self.n_splits)])

    @staticmethod
    def _parts(folds: Any, fold: int) -> Any:
        if folds is None:
            return _indices(unknown()), _indices(unknown())
        return (
            _indices([position for position, own in enumerate(folds) if own != fold]),
            _indices([position for position, own in enumerate(folds) if own == fold]),
        )

    def _folds(self, count: int, labels: Any, groups: Any) -> Any:
        """The fold of each sample, or `None`."""
        dealt = [position % self.n_splits for position in range(count)]
        return dealt if self.shuffle else sorted(dealt)


class StratifiedKFold(KFold):
    def _folds(self, count: int, labels: Any, groups: Any) -> Any:
        """Deals the samples out to the folds, class after class, and then orders each class's share."""
        members = _members(labels)
        folds = [position % self.n_splits for position in range(count)]
        if members is None:
            return folds
        if all([len(places) < self.n_splits for places in members.values()]):
            raise ValueError(
                f"n_splits={self.n_splits} cannot be greater than the number of members in each class."
            )
        dealt = 0
        for places in members.values():
            shares = sorted([(dealt + rank) % self.n_splits for rank in range(len(places))])
            for place, fold in zip(places, shares):
                folds[place] = fold
            dealt += len(places)
        return folds


class GroupKFold(KFold):
    def _folds(self, count: int, labels: Any, groups: Any) -> Any:
        """Gives each group, from the largest down, to the fold that is smallest so far."""
        if groups is None:
            raise ValueError("The 'groups' parameter should not be None.")
        members = _members(groups)
        if members is None:
            return None
        if self.n_splits > len(members):
            raise ValueError(
                f"Cannot have number of splits n_splits={self.n_splits} greater than the number of groups: "
                f"{len(members)}."
            )
        if self.shuffle:
            return None
        folds, sizes = [0] * count, [0] * self.n_splits
        for places in reversed(sorted([members[group] for group in sorted(members)], key=len)):
            fold = sizes.index(min(sizes))
            sizes[fold] += len(places)
            for place in places:
                folds[place] = fold
        return folds


class StratifiedGroupKFold(KFold):
    def _folds(self, count: int, labels: Any, groups: Any) -> Any:
        return None
