from typing import Any

from _trainlint import is_opaque, surely
from torch.nn.modules.module import Module


class OptimizedModule(Module):
    """A compiled module. It hands on what it lacks, and its state has the prefix `_orig_mod.`."""

    _is_wrapper = True

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.add_module("_orig_mod", module)

    def __getattr__(self, name: str) -> Any:
        original = self._modules["_orig_mod"]
        return original if name == "_orig_mod" else getattr(original, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._modules["_orig_mod"], name, value)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._orig_mod(*args, **kwargs)


def compile(model: Any = None, **options: Any) -> Any:
    if surely(model is None):
        return compile
    return OptimizedModule(model) if not is_opaque(model) and isinstance(model, Module) else model


def disable(fn: Any = None, recursive: Any = True) -> Any:
    return disable if fn is None else fn


def is_compiling() -> bool:
    return False
