import sys
from collections import namedtuple
from functools import partial
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from _trainlint import inert, is_known, open_ended, parameters, unknown

FullArgSpec = namedtuple("FullArgSpec", "args varargs varkw defaults kwonlyargs kwonlydefaults annotations")
currentframe = getframeinfo = getdoc = getsource = stack = inert()


def _test_for(kind: Any) -> Any:
    return lambda value: isinstance(value, kind)


isbuiltin, isclass, isfunction = _test_for(BuiltinFunctionType), _test_for(type), _test_for(FunctionType)
isgenerator, ismethod, ismodule = _test_for(GeneratorType), _test_for(MethodType), _test_for(ModuleType)
isroutine = _test_for((BuiltinFunctionType, FunctionType, MethodType))


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)

    class empty:
        pass

    def __init__(self, name: str, kind: int, *, default: Any = empty) -> None:
        self.name, self.kind, self.default = name, kind, default


_empty = Parameter.empty
_KINDS = {"positional": 1, "args": 2, "keyword": 3, "kwargs": 4}


class Signature:
    empty = _empty

    def __init__(self, parameters: Any = ()) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters}


def unwrap(func: Any) -> Any:
    while isinstance(func, FunctionType) and "__wrapped__" in func.__dict__:
        func = func.__dict__["__wrapped__"]
    return func


def _parameters(target: Any, keeps_self: bool) -> Any:
    if not is_known(target):
        return unknown()
    if isinstance(target, partial):
        inner = _parameters(target.func, False)
        return inner[len(target.args) :]
    is_bound = not isinstance(target, FunctionType)
    if isinstance(target, MethodType):
        target = target.__func__
    elif is_bound:
        target = getattr(target, "__init__" if isinstance(target, type) else "__call__")
        target = getattr(target, "__func__", target)
    found = parameters(unwrap(target))
    if not is_known(found) or found is None:
        return unknown()
    every = [
        Parameter(name, _KINDS[kind], default=value if has else _empty) for name, kind, has, value in found
    ]
    return every[1:] if is_bound and not keeps_self and every[0].kind == 1 else every


def signature(obj: Any, *, follow_wrapped: bool = True) -> Any:
    found = _parameters(obj, False)
    if not is_known(found):
        return found
    made = Signature(found)
    module = sys.modules.get(getattr(obj, "__module__", ""))
    if module is not None and not hasattr(module, "__file__"):
        # It is a model, which may lack some of the real parameters.
        open_ended(made.parameters)
    return made


def getfullargspec(func: Any) -> Any:
    found = _parameters(func, True)
    if not is_known(found):
        return found
    names = [[each.name for each in found if each.kind == kind] for kind in range(5)]
    optional = [each for each in found if each.default is not _empty]
    return FullArgSpec(
        names[1],
        names[2][0] if names[2] else None,
        names[4][0] if names[4] else None,
        tuple([each.default for each in optional if each.kind == 1]) or None,
        names[3],
        {each.name: each.default for each in optional if each.kind == 3} or None,
        unknown(),
    )


def getmembers(object: Any, predicate: Any = None) -> list[tuple[str, Any]]:
    members = [(name, getattr(object, name)) for name in dir(object)]
    return [(name, value) for name, value in members if predicate is None or predicate(value)]


def getmro(cls: type) -> tuple[type, ...]:
    return cls.__mro__
