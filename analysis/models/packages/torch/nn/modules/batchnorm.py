from typing import Any

import torch
import torch.nn.functional as F
from _trainlint import RANKS, is_known, is_opaque, surely, unknown
from torch._tensor import Tensor, derive, fresh
from torch.nn.functional._common import layer_failure, receiver
from torch.nn.modules.lazy import LazyModuleMixin
from torch.nn.modules.module import Layer

_STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


class _NormBase(Layer):
    _version = 2
    # The ranks of input that it takes, where it has a limit.
    _ranks: Any = None

    def __init__(
        self,
        num_features: Any,
        eps: Any = 1e-5,
        momentum: Any = 0.1,
        affine: Any = True,
        track_running_stats: Any = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: Any = True,
    ) -> None:
        super().__init__()
        self.__dict__.update(
            num_features=num_features,
            eps=eps,
            momentum=momentum,
            affine=affine,
            track_running_stats=track_running_stats,
        )
        self._add_if(affine, "weight", num_features, device, dtype)
        self._add_if(affine and bias, "bias", num_features, device, dtype)
        statistics: list[Any] = [None, None, None]
        if track_running_stats:
            like = self.weight if surely(affine) else torch.empty(num_features, device=device, dtype=dtype)
            statistics = [fresh(shape, like._dtype, like._device) for shape in (like._shape, like._shape, ())]
            statistics[2]._dtype = "int64"
        self._buffers.update(zip(_STATISTICS, statistics))

    def reset_running_stats(self) -> None:
        """The values of statistics are never followed."""

    def _check_input_dim(self, input: Any) -> None:
        input = receiver(input, "dim")
        if self._ranks is None or not is_known(input._shape):
            return
        if len(input._shape) not in self._ranks:
            ranks = " or ".join([f"{rank}D" for rank in self._ranks])
            error = ValueError(f"expected {ranks} input (got {len(input._shape)}D input)")
            raise layer_failure(error, "shape-mismatch", input, self.weight)

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any, **kwargs: Any) -> None:
        # A checkpoint of an old release, or one that was rebuilt key by key, need not have the counter.
        counter = self._buffers.get("num_batches_tracked")
        if counter is not None and surely(prefix + "num_batches_tracked" not in state_dict):
            state_dict[prefix + "num_batches_tracked"] = counter
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)


class _BatchNorm(_NormBase):
    def forward(self, input: Any) -> Any:
        self._check_input_dim(input)
        mean = self._buffers.get("running_mean")
        return F.batch_norm(input, mean, mean, self.weight, self.bias, self.training or mean is None)


class BatchNorm1d(_BatchNorm):
    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    _ranks = (5,)


class SyncBatchNorm(_BatchNorm):
    __others__ = "__constants__ _check_non_zero_input_channels _specify_ddp_gpu_num qconfig"

    def __init__(
        self,
        num_features: Any,
        eps: Any = 1e-5,
        momentum: Any = 0.1,
        affine: Any = True,
        track_running_stats: Any = True,
        process_group: Any = None,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: Any = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
        self.process_group = process_group

    def forward(self, input: Any) -> Any:
        if not surely(isinstance(input, Tensor)) or not is_known(input._shape):
            return super().forward(input)
        if surely(RANKS == 1) and surely(not torch.distributed.is_initialized()):
            return super().forward(input)
        # The statistics are taken over the batches of all the processes, so one sample in each is enough.
        output = super().forward(derive("cat", (input,), (unknown(int, 1), *input._shape[1:])))
        output._shape = input._shape
        return output

    @classmethod
    def convert_sync_batchnorm(cls, module: Any, process_group: Any = None) -> Any:
        if is_opaque(module):
            return module
        if isinstance(module, _BatchNorm):
            converted = SyncBatchNorm(
                module.num_features, module.eps, module.momentum, module.affine, module.track_running_stats
            )
            converted._parameters.update(module._parameters)
            converted._buffers.update(module._buffers)
            converted.__dict__.update(training=module.training, _built=module._built)
        else:
            converted = module
        for name, child in module._children():
            converted.add_module(name, cls.convert_sync_batchnorm(child, process_group))
        return converted


class _LazyNormBase(LazyModuleMixin, _NormBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(unknown(int, 1), *args, **kwargs)

    def forward(self, input: Any) -> Any:
        if self._is_waiting:
            self.num_features = self._width(input, 1)
            for name in ("weight", "bias", "running_mean", "running_var"):
                self._resize(name, 0, self.num_features)
        return super().forward(input)


class LazyBatchNorm1d(_LazyNormBase, BatchNorm1d):
    pass


class LazyBatchNorm2d(_LazyNormBase, BatchNorm2d):
    pass


class LazyBatchNorm3d(_LazyNormBase, BatchNorm3d):
    pass
