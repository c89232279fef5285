"""Dtypes, the types of scalars, and which dtype a result has."""

from typing import Any

from _arrays.scalars import INTEGER_RANGES
from _releases import at_least
from _trainlint import is_known, is_opaque, surely, unknown

FLOATS = ("float16", "float32", "float64")
_BITS = {
    **{name: int(name.partition("int")[2]) for name in INTEGER_RANGES},
    **{"bool": 8, "float16": 16, "float32": 32, "float64": 64, "complex64": 64, "complex128": 128},
}
_ALIASES = {
    **{"float": "float64", "double": "float64", "single": "float32", "half": "float16", "d": "float64"},
    **{
        "f": "float32",
        "int": "int64",
        "long": "int64",
        "i": "int32",
        "l": "int64",
        "B": "uint8",
        "?": "bool",
    },
    **{"O": "object", "object": "object", "str": "str", "U": "str", "complex": "complex128"},
}


class generic:
    """Scalars are plain numbers with a flag, so these classes have no objects."""

    _is_scalar_type = True
    _name: Any = None

    def __new__(cls, value: Any = 0) -> Any:
        from numpy._creation import array
        from numpy._ndarray import finished

        return value if is_opaque(value) else finished(array(value, cls), keeps_unknown=True)


class number(generic): ...


class integer(number): ...


class signedinteger(integer): ...


class unsignedinteger(integer): ...


class inexact(number): ...


class floating(inexact): ...


class complexfloating(inexact): ...


def _scalar_type(name: str, base: Any) -> Any:
    class scalar_type(base):  # type: ignore[misc]
        _name = name

    scalar_type.__name__ = name
    return scalar_type


_BASES = {"int": signedinteger, "uin": unsignedinteger, "flo": floating, "com": complexfloating}
TYPES = {name: _scalar_type(name, _BASES.get(name[:3], generic)) for name in (*_BITS, "str", "object")}


class dtype:
    def __new__(cls, given: Any, *options: Any) -> Any:
        name = name_of(given, "float64")
        if not is_known(name):
            return unknown()
        if name not in _DTYPES:
            _DTYPES[name] = object.__new__(cls)
        return _DTYPES[name]

    def __init__(self, given: Any, *options: Any) -> None:
        self.name = name = name_of(given, "float64")
        self.type = TYPES[name]
        self.kind = {"str": "U", "object": "O"}.get(name, name[0])
        self.itemsize = _BITS[name] // 8 if name in _BITS else unknown(int, 0)

    def __eq__(self, other: Any) -> Any:
        # The dtype of texts has their length too.
        is_same = self.name == name_of(other, "float64")
        return unknown(bool) if self.name == "str" and surely(is_same) else is_same

    def __ne__(self, other: Any) -> Any:
        return (self == other) == 0

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> Any:
        return unknown(str) if self.name == "str" else self.name

    def __repr__(self) -> str:
        return f"dtype('{'O' if self.name == 'object' else self}')"

    def __escape__(self) -> None:
        """Nothing can change it."""


_DTYPES: dict[str, Any] = {}


def name_of(given: Any, default: Any = None) -> Any:
    """The name of a dtype that a program gives, or the default for `None`."""
    if not is_known(given):
        return unknown(str)
    if given is None:
        return default
    if isinstance(given, dtype):
        return given.name
    if isinstance(given, str):
        return _parse(given.lstrip("<>=|"))
    for kind, name in ((float, "float64"), (int, "int64"), (bool, "bool"), (str, "str"), (object, "object")):
        if given is kind:
            return name
    if isinstance(given, type) and issubclass(given, generic) and given._name is not None:
        return given._name
    return unknown(str)


def _parse(text: str) -> Any:
    if text in _BITS or text in _ALIASES:
        return _ALIASES.get(text, text)
    if text[1:].isdigit():
        name = {"f": "float", "i": "int", "u": "uint"}.get(text[0], "") + str(8 * int(text[1:]))
        return "str" if text[0] == "U" else name if name in _BITS else unknown(str)
    return unknown(str)


def _category(name: str) -> int:
    return {"boo": 0, "uin": 1, "int": 1, "flo": 2, "com": 3, "str": 4, "obj": 5}[name[:3]]


def is_exact(name: Any) -> Any:
    """Whether it is a dtype of integers or booleans."""
    return _category(name) <= 1 if is_known(name) else unknown(bool)


def outranks(first: Any, second: Any) -> bool:
    """Whether the first dtype surely cannot be cast to the second without changing its kind."""
    if not is_known(first) or not is_known(second):
        return False
    return _category(first) > _category(second) or (first[:3] == "int" and second[:4] == "uint")


def promote(first: Any, second: Any) -> Any:
    """The smallest dtype that holds all values of both."""
    if not is_known(first) or not is_known(second):
        return unknown(str)
    low, high = (first, second) if _category(first) <= _category(second) else (second, first)
    if first == second or low == "bool" or _category(high) > 3:
        return high
    if _category(high) == 3:
        return "complex128" if _BITS[low] > (16 if is_exact(low) else 32) else high
    if high in FLOATS:
        return f"float{max(_BITS[high], min(2 * _BITS[low], 64) if is_exact(low) else _BITS[low])}"
    if low[0] == high[0]:
        return low if _BITS[low] > _BITS[high] else high
    signed, unsigned = (low, high) if low[0] == "i" else (high, low)
    return "float64" if unsigned == "uint64" else f"int{max(_BITS[signed], 2 * _BITS[unsigned])}"


def with_number(name: Any, value: Any) -> Any:
    """The dtype of an array combined with a number, which counts for little unless it is of a higher kind."""
    if not is_known(name) or is_opaque(value) or not isinstance(value, (int, float)):
        return "object" if surely(name == "object") else unknown(str)
    if isinstance(value, bool) or _category(name) > 1:
        # Since NumPy 2 its own scalars count in full.
        is_doubtful = name in FLOATS[:2] and surely(hasattr(value, "dtype")) and at_least("numpy", 2, 0)
        return unknown(str) if is_doubtful else name
    if isinstance(value, float):
        return "float64"
    if name in ("bool", "int64"):
        return "int64"
    low, high = INTEGER_RANGES[name]
    if surely(low <= value) and surely(value <= high):
        return name
    if not is_known(value) or at_least("numpy", 2, 0):
        return unknown(str)
    prefix = "uint" if value >= 0 and low == 0 else "int"
    fitting = [f"{prefix}{bits}" for bits in (8, 16, 32, 64)]
    return promote(
        name, [each for each in fitting if INTEGER_RANGES[each][0] <= value <= INTEGER_RANGES[each][1]][0]
    )


def as_float(name: Any) -> Any:
    """The dtype of a square root or the like."""
    return promote(name, "float16")


def issubdtype(first: Any, second: Any) -> Any:
    name = name_of(first)
    if not is_known(name) or not is_known(second):
        return unknown(bool)
    if isinstance(second, type) and issubclass(second, generic):
        return issubclass(TYPES[name], second)
    return name == name_of(second)
