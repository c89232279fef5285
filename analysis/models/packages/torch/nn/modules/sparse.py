from typing import Any

import torch.nn.functional as F
from _trainlint import surely
from torch.nn.modules.module import Layer
from torch.nn.parameter import Parameter, new_parameter


class _Table(Layer):
    __others__ = "__constants__ _fill_padding_idx_with_zero max_norm mode norm_type scale_grad_by_freq sparse"

    def _build(self, rows: Any, width: Any, padding_idx: Any, weight: Any, device: Any, dtype: Any) -> None:
        if padding_idx is not None and surely(not -rows <= padding_idx < rows):
            raise AssertionError("Padding_idx must be within num_embeddings")
        self.__dict__.update(num_embeddings=rows, embedding_dim=width, padding_idx=padding_idx)
        self.weight = new_parameter((rows, width), device, dtype) if weight is None else Parameter(weight)

    @classmethod
    def from_pretrained(cls, embeddings: Any, freeze: Any = True, *args: Any, **options: Any) -> Any:
        table = cls(embeddings.shape[0], embeddings.shape[1], _weight=embeddings, **options)
        table.weight.requires_grad = not freeze
        return table


class Embedding(_Table):
    def __init__(
        self,
        num_embeddings: Any,
        embedding_dim: Any,
        padding_idx: Any = None,
        max_norm: Any = None,
        norm_type: Any = 2.0,
        scale_grad_by_freq: Any = False,
        sparse: Any = False,
        _weight: Any = None,
        _freeze: Any = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self._build(num_embeddings, embedding_dim, padding_idx, _weight, device, dtype)
        self.weight.requires_grad = not _freeze

    def forward(self, input: Any) -> Any:
        return F.embedding(input, self.weight)


class EmbeddingBag(_Table):
    def __init__(self, num_embeddings: Any, embedding_dim: Any, *args: Any, **options: Any) -> None:
        super().__init__()
        given = [options.get(name) for name in ("padding_idx", "_weight", "device", "dtype")]
        self._build(num_embeddings, embedding_dim, *given)
        self.include_last_offset = options.get("include_last_offset", False)

    def forward(self, input: Any, offsets: Any = None, per_sample_weights: Any = None) -> Any:
        return F.embedding_bag(input, self.weight, offsets, include_last_offset=self.include_last_offset)
