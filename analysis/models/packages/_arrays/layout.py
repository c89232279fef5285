"""What nested sequences of numbers, texts and arrays amount to as one array."""

from typing import Any

from _arrays import Array, any_item, items
from _arrays.scalars import cast
from _arrays.shapes import is_fixed, unknown_sizes
from _trainlint import is_known, is_opaque, is_open_ended, is_outcome, surely, unknown

_PLAIN = {int, float, bool, str}
_NATIVE = {"int64": int, "float64": float, "bool": bool, "str": str}


class Layout:
    # If two neighbours differ in shape: the lengths of the sequences around them, and their shapes.
    clash: Any = None
    # Such a number looks like a plain one, but has a dtype of its own.
    has_numpy_floats = False
    is_learned = False

    def __init__(self, data: Any) -> None:
        self.flat: Any = []
        self.arrays: list[Any] = []
        # The types of the plain items. `None` stands for an item of which not even that is known.
        self.kinds: set[Any] = set()
        self.shape = self._read(data, ())
        if not is_fixed(self.shape) or self.clash is not None:
            self.flat = None

    def items_as(self, dtype: Any) -> Any:
        if self.flat is None or not is_known(dtype):
            # Whatever the dtype of numbers is, it holds them nearly as they are.
            return None if str in self.kinds else self.flat
        if dtype == "object" or (not self.arrays and self.kinds == {_NATIVE.get(dtype)}):
            return self.flat
        return [cast(item, dtype) for item in self.flat]

    def _read(self, data: Any, outer: Any) -> Any:
        if not is_opaque(data) and isinstance(data, (int, float, str)):
            self._note_plain([data], {type(data)})
            return ()
        if not is_known(data):
            self.kinds.add(None)
            self.is_learned = self.is_learned or is_outcome(data)
            return unknown()
        if isinstance(data, Array):
            return self._read_array(data)
        if not isinstance(data, (list, tuple, range)):
            return self._read_object(data, outer)
        if is_open_ended(data):
            # Other items than those seen may follow, so neither their kind nor their sizes are sure.
            self.kinds.add(None)
            self.is_learned = self.is_learned or is_outcome(data)
            inner = self._read(data[0], outer)
            return unknown_sizes((0, *inner)) if is_known(inner) else inner
        kinds = {None if is_opaque(item) else type(item) for item in data}
        if kinds <= _PLAIN:
            self._note_plain(data, kinds)
            return (len(data),)
        return self._read_rows(data, (*outer, len(data)))

    def _note_plain(self, data: Any, kinds: Any) -> None:
        self.kinds |= kinds
        self._keep(data)
        if data:
            self.is_learned = self.is_learned or is_outcome(data[0]) or is_outcome(data[-1])
        if float in kinds and not self.has_numpy_floats:
            self.has_numpy_floats = any([surely(hasattr(item, "dtype")) for item in (*data[:8], data[-1])])

    def _read_object(self, data: Any, outer: Any) -> Any:
        if surely(hasattr(data, "__array__")):
            return self._read(data.__array__(), outer)
        if data is not None and not isinstance(data, dict) and not surely(not hasattr(data, "__getitem__")):
            self.kinds.add(None)
            return unknown()
        self.kinds.add(type(data))
        self._keep([data])
        return ()

    def _read_array(self, array: Any) -> Any:
        self.arrays.append(array)
        self.is_learned = self.is_learned or surely(array._is_learned)
        found = items(array)
        if found is None and surely(array._shape == ()):
            found = [any_item(array)]
        self._keep(found)
        return array._shape

    def _read_rows(self, data: Any, outer: Any) -> Any:
        inner: Any = unknown()
        for row in data:
            shape = self._read(row, outer)
            if not is_known(shape):
                self.flat = None
            elif not is_known(inner):
                inner = shape
            elif surely(shape != inner) and self.clash is None:
                self.clash = (outer, inner, shape)
        return (len(data), *inner) if is_known(inner) else inner

    def _keep(self, found: Any) -> None:
        if found is None:
            self.flat = None
        elif self.flat is not None:
            self.flat.extend(found)
