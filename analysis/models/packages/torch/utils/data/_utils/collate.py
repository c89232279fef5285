"""How samples are put together as a batch."""

from typing import Any

import _training
import torch
from _arrays import Array
from _trainlint import blame, is_known, is_opaque, is_open_ended, maybe, open_ended, surely, unknown

default_collate_err_msg_format = (
    "default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; found {}"
)


def _is_ndarray(value: Any) -> bool:
    return isinstance(value, Array) and type(value).__module__.startswith("numpy")


def _may_be_of_numpy(number: Any) -> bool:
    from numpy import generic

    return maybe(isinstance(number, generic))


def _refusal(error: Any, *samples: Any) -> Any:
    arrays = [sample for sample in samples if surely(isinstance(sample, Array))]
    notes = [
        [_training.reshaped_at(array), f"a sample has the shape {list(array._shape)}"] for array in arrays
    ]
    paths = [path for array in arrays for path in _training.files_of(array)]
    error._facts = {"rule": "bad-sample", "notes": notes, "paths": paths}
    return error


def _stack(tensors: list[Any]) -> Any:
    first = tensors[0]
    for index, tensor in enumerate(tensors):
        if not surely(isinstance(tensor, torch.Tensor)):
            if is_known(tensor):
                kind = "numpy.ndarray" if _is_ndarray(tensor) else type(tensor).__name__
                raise _refusal(TypeError(f"expected Tensor as element {index} in argument 0, but got {kind}"))
        elif surely(tensor._shape != first._shape):
            text = (
                f"stack expects each tensor to be equal size, but got {list(first._shape)} at entry 0 "
                f"and {list(tensor._shape)} at entry {index}"
            )
            raise _refusal(RuntimeError(text), first, tensor)
    return torch.stack(tensors, 0)


def _each_once(convert: Any, values: list[Any]) -> list[Any]:
    """A large batch is filled with a few samples over and over."""
    done: dict[int, Any] = {}
    for value in values:
        if is_known(value) and id(value) not in done:
            done[id(value)] = convert(value)
    return [done[id(value)] if is_known(value) else value for value in values]


def _columns(batch: list[Any]) -> list[Any]:
    first = batch[0]
    if any([is_opaque(sample) or is_open_ended(sample) for sample in batch]):
        return open_ended([unknown() for _ in first])
    for sample in batch:
        if surely(sample is None):
            raise _refusal(TypeError("object of type 'NoneType' has no len()"))
        if surely(len(sample) != len(first)):
            raise _refusal(
                RuntimeError(blame("each element in list of batch should be of equal size", sample))
            )
    return [default_collate(tuple([sample[index] for sample in batch])) for index in range(len(first))]


def _entry(sample: Any, key: Any) -> Any:
    if surely(sample is None):
        raise _refusal(TypeError("'NoneType' object is not subscriptable"))
    if surely(key not in sample):
        raise _refusal(KeyError(key))
    return sample[key]


def default_collate(batch: Any) -> Any:
    if is_opaque(batch) or is_opaque(batch[0]):
        return unknown()
    first = batch[0]
    if isinstance(first, torch.Tensor):
        return _stack(list(batch))
    if _is_ndarray(first):
        if surely(first._dtype in ("str", "object")):
            raise _refusal(TypeError(default_collate_err_msg_format.format(first.dtype)))
        return _stack(_each_once(torch.as_tensor, list(batch)))
    if isinstance(first, float):
        numbers = torch.tensor(list(batch), dtype=torch.float64)
        if _may_be_of_numpy(first):
            # One of NumPy's scalars keeps its precision, which is not followed.
            numbers._dtype = unknown(str)
        return numbers
    if isinstance(first, int):
        return torch.tensor(list(batch))
    if isinstance(first, str):
        return batch
    if isinstance(first, dict):
        merged = {key: default_collate([_entry(sample, key) for sample in batch]) for key in first}
        return open_ended(merged) if is_open_ended(first) else merged
    if isinstance(first, tuple) and surely(hasattr(first, "_fields")):
        return type(first)(*_columns(batch))
    if isinstance(first, (tuple, list)):
        return _columns(batch)
    if maybe(hasattr(first, "__getitem__")) and not isinstance(first, Array):
        return unknown()
    error = TypeError(default_collate_err_msg_format.format(type(first)))
    raise first._refused(error) if type(first).__module__.startswith("PIL.") else _refusal(error, first)


def default_convert(data: Any) -> Any:
    if is_opaque(data):
        return data
    if _is_ndarray(data) and not surely(data._dtype in ("str", "object")):
        return torch.as_tensor(data)
    if isinstance(data, dict):
        return {key: default_convert(value) for key, value in data.items()}
    if isinstance(data, (tuple, list)):
        parts = [default_convert(part) for part in data]
        return type(data)(*parts) if surely(hasattr(data, "_fields")) else parts
    return data
