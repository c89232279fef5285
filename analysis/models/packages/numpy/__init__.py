"""NumPy.

The private modules add their functions here, and their methods to `ndarray`, as they are imported.
"""

from typing import Any

from _arrays.limits import Limits as _Limits
from _arrays.scalars import INFINITY, NAN
from _trainlint import inert, unknown
from _trainlint import version as _installed
from numpy import _creation, _files, _joining, _pointwise, _reductions, _shapes
from numpy._dtypes import (
    TYPES,
    complexfloating,
    dtype,
    floating,
    generic,
    inexact,
    integer,
    issubdtype,
    name_of,
    number,
    signedinteger,
    unsignedinteger,
)
from numpy._ndarray import AxisError, ndarray

__version__ = _installed("numpy") or "1.26.4"

pi = 3.141592653589793
e = 2.718281828459045
inf = INFINITY
nan = NAN
newaxis = None

bool_ = TYPES["bool"]
uint8 = ubyte = TYPES["uint8"]
uint16 = ushort = TYPES["uint16"]
uint32 = TYPES["uint32"]
uint64 = uint = TYPES["uint64"]
int8 = byte = TYPES["int8"]
int16 = short = TYPES["int16"]
int32 = intc = TYPES["int32"]
int64 = int_ = intp = longlong = TYPES["int64"]
float16 = half = TYPES["float16"]
float32 = single = TYPES["float32"]
float64 = double = TYPES["float64"]
complex64 = TYPES["complex64"]
complex128 = TYPES["complex128"]
str_ = TYPES["str"]
object_ = TYPES["object"]

# They print, check or fit curves. That changes no array, and no later shape depends on it.
seterr = errstate = set_printoptions = printoptions = array2string = testing = inert()
polyfit = polyval = poly1d = corrcoef = cov = inert()


def finfo(kind: Any) -> Any:
    return _Limits(name_of(kind))


iinfo = finfo


def __getattr__(name: str) -> Any:
    from numpy._names import missing

    return missing(name)
