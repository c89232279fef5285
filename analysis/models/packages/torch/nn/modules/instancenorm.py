from typing import Any

import torch.nn.functional as F
from _trainlint import is_known, surely
from torch._tensor import tensor_of
from torch.nn.functional._common import wrong_width
from torch.nn.modules.batchnorm import _NormBase


class _InstanceNorm(_NormBase):
    __others__ = "__constants__ _apply_instance_norm _get_no_batch_dim _handle_no_batch_input"

    def __init__(
        self,
        num_features: Any,
        eps: Any = 1e-5,
        momentum: Any = 0.1,
        affine: Any = False,
        track_running_stats: Any = False,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: Any = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def forward(self, input: Any) -> Any:
        self._check_input_dim(input)
        input = tensor_of(input)
        if is_known(input._shape):
            axis = len(input._shape) - self._ranks[0]
            channels = input._shape[axis]
            if surely(self.affine) and surely(channels != self.num_features):
                error = ValueError(
                    f"expected input's size at dim={axis} to match num_features ({self.num_features}), but "
                    f"got: {channels}."
                )
                raise wrong_width(error, input, self.weight, self.num_features, channels)
            if axis == 0:
                return self._normalized(input.unsqueeze(0)).squeeze(0)
        return self._normalized(input)

    def _normalized(self, input: Any) -> Any:
        uses_input = self.training or not self.track_running_stats
        return F.instance_norm(input, weight=self.weight, bias=self.bias, use_input_stats=uses_input)


class InstanceNorm1d(_InstanceNorm):
    _ranks = (2, 3)


class InstanceNorm2d(_InstanceNorm):
    _ranks = (3, 4)


class InstanceNorm3d(_InstanceNorm):
    _ranks = (4, 5)
