"""The region in which operations choose a lower precision."""

from functools import wraps
from typing import Any

import torch
from _trainlint import exact, surely


def _state(is_cpu: bool) -> tuple[Any, Any]:
    if is_cpu:
        return torch.is_autocast_cpu_enabled(), torch.get_autocast_cpu_dtype()
    return torch.is_autocast_enabled(), torch.get_autocast_gpu_dtype()


def _set_state(is_cpu: bool, enabled: Any, dtype: Any) -> None:
    if is_cpu:
        torch.set_autocast_cpu_enabled(enabled)
        torch.set_autocast_cpu_dtype(dtype)
    else:
        torch.set_autocast_enabled(enabled)
        torch.set_autocast_gpu_dtype(dtype)


@exact
class autocast:
    def __init__(
        self, device_type: Any, dtype: Any = None, enabled: Any = True, cache_enabled: Any = None
    ) -> None:
        self._is_cpu = surely(device_type == "cpu")
        self._enabled = enabled
        self.device = device_type
        self.fast_dtype = _state(self._is_cpu)[1] if dtype is None else dtype
        self._outer: list[tuple[Any, Any]] = []

    def __enter__(self) -> "autocast":
        self._outer.append(_state(self._is_cpu))
        _set_state(self._is_cpu, self._enabled, self.fast_dtype)
        return self

    def __exit__(self, *exception: Any) -> None:
        _set_state(self._is_cpu, *self._outer.pop())

    def __call__(self, function: Any) -> Any:
        @wraps(function)
        def within(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return within


def custom_fwd(fwd: Any = None, *, device_type: Any = "cuda", cast_inputs: Any = None) -> Any:
    if fwd is None:
        return lambda function: custom_fwd(function, device_type=device_type, cast_inputs=cast_inputs)
    if cast_inputs is None:
        return fwd

    def cast(value: Any) -> Any:
        is_eligible = surely(isinstance(value, torch.Tensor)) and value.is_floating_point() and value.is_cuda
        return value.to(cast_inputs) if is_eligible else value

    @wraps(fwd)
    def in_full_precision(*args: Any, **kwargs: Any) -> Any:
        if not torch.is_autocast_enabled():
            return fwd(*args, **kwargs)
        with autocast(device_type, enabled=False):
            return fwd(
                *[cast(value) for value in args], **{name: cast(value) for name, value in kwargs.items()}
            )

    return in_full_precision


def custom_bwd(bwd: Any = None, *, device_type: Any = "cuda") -> Any:
    return (lambda function: function) if bwd is None else bwd
