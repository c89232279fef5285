"""The GPUs. There is one for each rank that the launcher asks for, or each that the run makes visible."""

import os
from contextlib import nullcontext
from typing import Any

from _trainlint import RANKS, inert, is_known, unknown
from torch._creation import TENSOR_TYPES
from torch._names import missing

nvtx = inert()


class OutOfMemoryError(RuntimeError):
    pass


def is_available() -> bool:
    return True


def device_count() -> Any:
    visible: Any = os.environ.get("CUDA_VISIBLE_DEVICES")
    return max(RANKS, len(visible.split(",")) if is_known(visible) and visible else 1)


def current_device() -> int:
    return 0


def is_bf16_supported() -> bool:
    return True


def get_device_name(device: Any = None) -> Any:
    return unknown(str)


def get_device_capability(device: Any = None) -> Any:
    return unknown(int, 3), unknown(int, 0)


def get_device_properties(device: Any = None) -> Any:
    return inert()


def _amount(*arguments: Any, **options: Any) -> Any:
    return unknown(int, 0)


def _ignore(*arguments: Any, **options: Any) -> None:
    """What only concerns speed, memory or seeds."""


def _block(*arguments: Any, **options: Any) -> Any:
    return nullcontext()


def _handle(*arguments: Any, **options: Any) -> Any:
    return inert()


memory_allocated = max_memory_allocated = memory_reserved = max_memory_reserved = memory_cached = _amount
max_memory_cached = _amount
set_device = empty_cache = synchronize = manual_seed = manual_seed_all = seed = seed_all = init = _ignore
reset_peak_memory_stats = reset_max_memory_allocated = set_per_process_memory_fraction = ipc_collect = _ignore
set_rng_state = set_rng_state_all = _ignore
device = device_of = stream = _block
memory_summary = memory_stats = mem_get_info = utilization = is_initialized = _handle
Stream = Event = current_stream = default_stream = get_rng_state = get_rng_state_all = _handle

FloatTensor = TENSOR_TYPES["torch.cuda.FloatTensor"]
DoubleTensor = TENSOR_TYPES["torch.cuda.DoubleTensor"]
HalfTensor = TENSOR_TYPES["torch.cuda.HalfTensor"]
LongTensor = TENSOR_TYPES["torch.cuda.LongTensor"]
IntTensor = TENSOR_TYPES["torch.cuda.IntTensor"]
ByteTensor = TENSOR_TYPES["torch.cuda.ByteTensor"]
BoolTensor = TENSOR_TYPES["torch.cuda.BoolTensor"]


def __getattr__(name: str) -> Any:
    raise missing("torch.cuda", name)
