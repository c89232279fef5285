from typing import Any

import _trainlint


def _generator() -> Any:
    yield


FunctionType = LambdaType = type(_generator)
GeneratorType = type(_generator())
BuiltinFunctionType = type(len)
ModuleType = type(_trainlint)
NoneType = type(None)
MappingProxyType = dict


class MethodType:
    def __new__(cls, function: Any, instance: Any) -> Any:
        if isinstance(function, FunctionType):
            return function.__get__(instance)
        return lambda *args, **kwargs: function(instance, *args, **kwargs)

    @classmethod
    def __instancecheck__(cls, value: Any) -> bool:
        return type(value).__name__ == "method"


class UnionType(tuple):
    """`int | None`, as the classes that `isinstance` tries."""

    def __or__(self, other: Any) -> "UnionType":
        return UnionType((*self, NoneType if other is None else other))


class SimpleNamespace:
    __others__ = ""

    def __init__(self, /, **kwargs: Any) -> None:
        self.__dict__.update(kwargs)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"'types.SimpleNamespace' object has no attribute {name!r}")

    def __eq__(self, other: Any) -> Any:
        return isinstance(other, SimpleNamespace) and self.__dict__ == other.__dict__

    def __repr__(self) -> str:
        return "namespace(" + ", ".join([f"{name}={value!r}" for name, value in self.__dict__.items()]) + ")"
