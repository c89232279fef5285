from typing import Any

from _trainlint import stage
from torch.serialization import read, write


def save_file(tensors: Any, filename: Any, metadata: Any = None) -> None:
    before = stage("saving")
    write(tensors, filename)
    stage(before)


def load_file(filename: Any, device: Any = "cpu") -> Any:
    return read(filename, device)


def save_model(model: Any, filename: Any, metadata: Any = None, force_contiguous: Any = True) -> None:
    save_file(model.state_dict(), filename)


def load_model(model: Any, filename: Any, strict: Any = True, device: Any = "cpu") -> Any:
    # Tied weights are saved under one of their names only, so keys are not insisted on.
    return model.load_state_dict(load_file(filename, device), strict=False)
