from typing import Any

import torch
from _arrays import any_size
from _trainlint import is_known, is_open_ended, unknown
from torch._tensor import derive, tensor_of
from torch.nn.functional._common import shape_or_rank


class PackedSequence:
    """The steps of several sequences, as the rows of `data`. Their order among the rows is not followed."""

    def __init__(self, data: Any, batch_sizes: Any = None, *indices: Any) -> None:
        self.data = data
        self._lengths: Any = unknown()
        self._batch = any_size()

    def _with_data(self, data: Any) -> "PackedSequence":
        packed = PackedSequence(data)
        packed._lengths, packed._batch = self._lengths, self._batch
        return packed

    def to(self, *args: Any, **kwargs: Any) -> "PackedSequence":
        return self._with_data(self.data.to(*args, **kwargs))


def pack_padded_sequence(
    input: Any, lengths: Any, batch_first: Any = False, enforce_sorted: Any = True
) -> Any:
    input, lengths = tensor_of(input), torch.as_tensor(lengths)
    shape = shape_or_rank(input, 3)
    packed = PackedSequence(derive("pack", (input,), (lengths.sum().item(), *shape[2:])))
    packed._lengths, packed._batch = lengths, shape[0 if batch_first else 1]
    return packed


def pad_packed_sequence(
    sequence: Any, batch_first: Any = False, padding_value: Any = 0.0, total_length: Any = None
) -> Any:
    longest = sequence._lengths.max().item() if total_length is None else total_length
    sides = (sequence._batch, longest) if batch_first else (longest, sequence._batch)
    data = tensor_of(sequence.data)
    return derive("unpack", (data,), (*sides, *shape_or_rank(data, 2)[1:])), sequence._lengths


def pad_sequence(sequences: Any, batch_first: Any = False, padding_value: Any = 0.0) -> Any:
    tensors = [tensor_of(sequence) for sequence in sequences]
    if not is_known(sequences) or not is_known(tensors[0]._shape):
        return unknown()
    longest = any_size() if is_open_ended(tensors) else max([len(tensor) for tensor in tensors])
    sides = (len(tensors), longest) if batch_first else (longest, len(tensors))
    return derive("pad_sequence", tuple(tensors), (*sides, *tensors[0]._shape[1:]))
