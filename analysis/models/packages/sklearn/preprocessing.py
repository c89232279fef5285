from typing import Any

import numpy as np
from _arrays import failure, make
from _pictures import array_of as array_from
from _rows import are_known, array_of, listed
from _trainlint import inert, is_known, surely, unknown


def __getattr__(name: str) -> Any:
    """No other encoder changes what it is given."""
    return inert()


class StandardScaler:
    def __init__(self, *arguments: Any, **options: Any) -> None:
        """The settings change only the values."""

    def fit(self, X: Any, y: Any = None) -> Any:
        return self

    def transform(self, X: Any, y: Any = None) -> Any:
        array = array_from(X)
        if surely(len(array._shape) == 1):
            raise failure(ValueError("Expected 2D array, got 1D array instead:"), "shape-mismatch", array)
        return array._derive(
            "scale", (array,), array._shape, "float32" if array._dtype == "float32" else "float64"
        )

    fit_transform = inverse_transform = transform


MinMaxScaler = RobustScaler = StandardScaler


class LabelEncoder:
    def fit(self, y: Any) -> Any:
        labels = listed(y)
        self._labels = sorted(set(labels)) if are_known(labels) else unknown()
        self.classes_ = np.array(self._labels) if is_known(self._labels) else unknown()
        return self

    def transform(self, y: Any) -> Any:
        labels = listed(y)
        if not are_known(labels) or not is_known(self._labels):
            return make(np.ndarray, "encode", (), (len(y),), "int64")
        codes = {label: code for code, label in enumerate(self._labels)}
        for label in labels:
            if label not in codes:
                raise ValueError(f"y contains previously unseen labels: {label!r}")
        return array_of([codes[label] for label in labels], "int64")

    def fit_transform(self, y: Any) -> Any:
        return self.fit(y).transform(y)
