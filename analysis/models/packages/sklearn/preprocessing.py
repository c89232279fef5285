from typing import Any

import numpy as np
from _arrays import make
from _rows import are_known, array_of, listed
from _trainlint import is_known, unknown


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
