"""How a framework puts a batch on a device."""

from typing import Any

from _trainlint import is_opaque, is_open_ended, open_ended, surely
from torch import Tensor


def moved(batch: Any, device: Any) -> Any:
    if is_opaque(batch):
        return batch
    if isinstance(batch, Tensor):
        return batch.to(device)
    if isinstance(batch, dict):
        parts = {key: moved(part, device) for key, part in batch.items()}
        return open_ended(parts) if is_open_ended(batch) else parts
    if isinstance(batch, (tuple, list)):
        items = [moved(part, device) for part in batch]
        return type(batch)(*items) if surely(hasattr(batch, "_fields")) else type(batch)(items)
    return batch.to(device) if surely(hasattr(batch, "to")) else batch
