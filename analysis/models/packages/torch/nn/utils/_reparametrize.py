"""Weights that are computed from other parameters before each call."""

from typing import Any

from _arrays import count
from _trainlint import is_opaque
from torch._tensor import derive, fresh
from torch.nn.parameter import Parameter


class _Recompute:
    """The hook that computes `name` from the tensors with these suffixes. The first has its shape."""

    def __init__(self, name: str, suffixes: tuple[str, ...]) -> None:
        self.name, self.suffixes = name, suffixes

    def __call__(self, module: Any, inputs: Any) -> None:
        sources = tuple([getattr(module, self.name + suffix) for suffix in self.suffixes])
        setattr(module, self.name, derive("reparametrize", sources, sources[0]._shape))

    def install(self, module: Any) -> Any:
        self(module, ())
        module.register_forward_pre_hook(self)
        return module


def _take(module: Any, name: str) -> Any:
    if name not in module._parameters:
        raise AttributeError(f"'{type(module).__name__}' object has no attribute '{name}'")
    return module._parameters.pop(name)


def weight_norm(module: Any, name: str = "weight", dim: Any = 0) -> Any:
    if is_opaque(module):
        return module
    weight = _take(module, name)
    rank = len(weight._shape)
    lengths = (
        []
        if dim in (None, -1)
        else [size if axis == dim % rank else 1 for axis, size in enumerate(weight._shape)]
    )
    module.register_parameter(name + "_g", Parameter(fresh(tuple(lengths), weight._dtype, weight._device)))
    module.register_parameter(name + "_v", weight)
    return _Recompute(name, ("_v", "_g")).install(module)


def spectral_norm(
    module: Any, name: str = "weight", n_power_iterations: Any = 1, eps: Any = 1e-12, dim: Any = None
) -> Any:
    if is_opaque(module):
        return module
    weight = _take(module, name)
    if dim is None:
        dim = int(getattr(module, "transposed", False))
    rows = weight._shape[dim]
    module.register_parameter(name + "_orig", weight)
    for suffix, size in (("_u", rows), ("_v", count(weight._shape) // rows)):
        module.register_buffer(name + suffix, fresh((size,), weight._dtype, weight._device))
    return _Recompute(name, ("_orig", "_u", "_v")).install(module)


def remove_weight_norm(module: Any, name: str = "weight") -> Any:
    for key, hook in list(module._forward_pre_hooks.items()):
        if isinstance(hook, _Recompute) and hook.name == name:
            weight = getattr(module, name + hook.suffixes[0])
            for suffix in ("", *hook.suffixes):
                delattr(module, name + suffix)
            del module._forward_pre_hooks[key]
            module.register_parameter(name, weight)
    return module


remove_spectral_norm = remove_weight_norm
