from typing import Any

from _trainlint import is_known, unknown
from torch._tensor import tensor_of


class LazyModuleMixin:
    """A layer that takes its width from its first input, and is then an ordinary one.

    Until then that width is unknown, and so are the sizes of its weights that depend on it.
    """

    __others__ = "cls_to_become initialize_parameters"
    _parameters: Any
    _buffers: Any
    _is_waiting = True

    def has_uninitialized_params(self) -> bool:
        return self._is_waiting

    def _width(self, input: Any, axis: int) -> Any:
        self._is_waiting = False
        shape = tensor_of(input)._shape
        return shape[axis] if is_known(shape) else unknown(int, 1)

    def _resize(self, name: str, axis: int, size: Any) -> None:
        tensor = getattr(self, name)
        if tensor is not None:
            tensor._shape = (*tensor._shape[:axis], size, *tensor._shape[axis + 1 :])
