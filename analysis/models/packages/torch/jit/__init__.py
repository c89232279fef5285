"""TorchScript. A compiled function or module is followed as the Python that it was made from."""

from typing import Any, Final

import _disk
from _trainlint import is_opaque, lose, open_ended, shallow_copy, unknown
from torch.nn.modules.module import Module


class ScriptModule(Module):
    pass


class RecursiveScriptModule(ScriptModule):
    pass


def is_scripting() -> bool:
    return False


def is_tracing() -> bool:
    return False


def script(obj: Any, *args: Any, **kwargs: Any) -> Any:
    if is_opaque(obj) or not isinstance(obj, Module):
        return obj
    # The compiled module shares the weights, and has more attributes, such as `save` and `graph`.
    return open_ended(shallow_copy(obj))


def trace(func: Any, example_inputs: Any = None, *args: Any, **kwargs: Any) -> Any:
    if example_inputs is not None and not is_opaque(example_inputs):
        func(*(example_inputs if isinstance(example_inputs, (tuple, list)) else [example_inputs]))
    return script(func)


def unused(fn: Any) -> Any:
    return fn


export = interface = script_method = script_if_tracing = unused
_overload = _overload_method = _script_if_tracing = unused


def ignore(drop: Any = False, **kwargs: Any) -> Any:
    return unused if isinstance(drop, bool) else drop


def annotate(the_type: Any, the_value: Any) -> Any:
    return the_value


def save(m: Any, f: Any, _extra_files: Any = None) -> None:
    _disk.write(f, unknown())


def load(f: Any, *args: Any, **kwargs: Any) -> Any:
    return lose("the model that `torch.jit.load` reads is not known")
