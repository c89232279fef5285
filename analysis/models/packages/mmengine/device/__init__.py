from typing import Any

from _trainlint import unknown


def get_device() -> str:
    return "cuda"


def get_max_cuda_memory(device: Any = None) -> Any:
    return unknown(int, 0)


def is_cuda_available() -> bool:
    return True


def is_npu_available() -> bool:
    return False


is_dipu_available = is_mlu_available = is_mps_available = is_musa_available = is_npu_available
is_npu_support_full_precision = is_npu_available
