from typing import Any

from _trainlint import is_opaque


def _ntuple(n: int, name: str = "parse") -> Any:
    def parse(x: Any) -> Any:
        if is_opaque(x):
            return x
        return (x,) * n if isinstance(x, (int, float)) or not _is_iterable(x) else tuple(x)

    return parse


def _is_iterable(value: Any) -> bool:
    return isinstance(value, (tuple, list)) or hasattr(value, "__iter__")


_single = _ntuple(1)
_pair = _ntuple(2)
_triple = _ntuple(3)
_quadruple = _ntuple(4)


def _reverse_repeat_tuple(t: Any, n: int) -> Any:
    return tuple([item for item in reversed(t) for _ in range(n)])


def consume_prefix_in_state_dict_if_present(state_dict: Any, prefix: str) -> None:
    for key in list(state_dict):
        if key.startswith(prefix):
            state_dict[key[len(prefix) :]] = state_dict.pop(key)
