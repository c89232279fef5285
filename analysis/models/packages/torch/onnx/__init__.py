from typing import Any

import _disk
from _trainlint import is_opaque, unknown
from torch import Tensor
from torch.nn.modules.module import Module


def is_in_onnx_export() -> bool:
    return False


def export(model: Any, args: Any = (), f: Any = None, *rest: Any, **options: Any) -> None:
    if (
        not is_opaque(model)
        and not is_opaque(args)
        and isinstance(model, Module)
        and "training" not in options
    ):
        inputs = args if isinstance(args, tuple) else (args,)
        if inputs and all([isinstance(value, Tensor) for value in inputs]):
            was_training = model.training
            model.eval()(*inputs)
            model.train(was_training)
    if isinstance(f, str) or hasattr(f, "__fspath__"):
        _disk.write(f, unknown())
