"""The names that only some releases of NumPy have."""

from typing import Any

from _arrays.scalars import INFINITY, NAN
from _releases import at_least
from _trainlint import import_module
from numpy._dtypes import TYPES

# Aliases of Python's own types, which NumPy 1.24 dropped. NumPy 2 gave `bool` and `long` a new meaning.
_ALIASES = {"int": int, "float": float, "bool": bool, "object": object, "str": str, "long": int}
# What NumPy 2 dropped, with what replaces it.
_RENAMED = {
    "NaN": ("nan", NAN),
    "NAN": (None, NAN),
    "Inf": ("inf", INFINITY),
    "Infinity": ("inf", INFINITY),
    "infty": ("inf", INFINITY),
    "float_": ("float64", TYPES["float64"]),
    "unicode_": ("str_", TYPES["str"]),
}
_ALIAS_FUNCTIONS = {"product": "prod", "round_": "round", "alltrue": "all", "sometrue": "any"}


def missing(name: str) -> Any:
    """What `numpy.name` is, for a name that the model does not define."""
    absent = f"module 'numpy' has no attribute '{name}'"
    is_second = at_least("numpy", 2, 0)
    if name in _ALIASES:
        if at_least("numpy", 1, 24) and not (is_second and name in ("bool", "long")):
            advice = f".\n`np.{name}` was a deprecated alias for the builtin `{name}`."
            raise _sure(absent if name == "long" else absent + advice)
        return _ALIASES[name]
    if name in _RENAMED:
        successor, value = _RENAMED[name]
        if is_second:
            removed = f"`np.{name}` was removed in the NumPy 2.0 release. Use `np.{successor}` instead."
            raise _sure(absent if successor is None else removed)
        return value
    if name in _ALIAS_FUNCTIONS and not is_second:
        return getattr(import_module("numpy"), _ALIAS_FUNCTIONS[name])
    if name == "math" and not is_second:
        return import_module("math")
    if name[0] != "_" and at_least("numpy", 1, 24) and not is_second and name not in _RECORDED.split():
        raise _sure(absent)
    raise AttributeError(absent)


def _sure(text: str) -> Any:
    """An error with facts, which say that NumPy lacks the name, and not only the model."""
    error: Any = AttributeError(text)
    error._facts = {}
    return error


# All that NumPy 1.24 to 1.26 have.
_RECORDED = """
ALLOW_THREADS BUFSIZE CLIP DataSource ERR_CALL ERR_DEFAULT ERR_IGNORE ERR_LOG ERR_PRINT ERR_RAISE ERR_WARN
FLOATING_POINT_SUPPORT FPE_DIVIDEBYZERO FPE_INVALID FPE_OVERFLOW FPE_UNDERFLOW False_ Inf Infinity MAXDIMS
MAY_SHARE_BOUNDS MAY_SHARE_EXACT MachAr NAN NINF NZERO NaN PINF PZERO RAISE RankWarning SHIFT_DIVIDEBYZERO
SHIFT_INVALID SHIFT_OVERFLOW SHIFT_UNDERFLOW ScalarType Tester True_ UFUNC_BUFSIZE_DEFAULT UFUNC_PYVALS_NAME
WRAP abs absolute add add_docstring add_newdoc add_newdoc_ufunc all allclose alltrue amax amin angle any
append apply_along_axis apply_over_axes arange arccos arccosh arcsin arcsinh arctan arctan2 arctanh argmax
argmin argpartition argsort argwhere around array array2string array_api array_equal array_equiv array_repr
array_split array_str asanyarray asarray asarray_chkfinite ascontiguousarray asfarray asfortranarray asmatrix
atleast_1d atleast_2d atleast_3d average bartlett base_repr binary_repr bincount bitwise_and bitwise_not
bitwise_or bitwise_xor blackman block bmat bool8 bool_ broadcast broadcast_arrays broadcast_shapes
broadcast_to busday_count busday_offset busdaycalendar byte byte_bounds bytes0 bytes_ c_ can_cast cast cbrt
cdouble ceil cfloat char character chararray choose clip clongdouble clongfloat column_stack common_type
compare_chararrays compat complex128 complex256 complex64 complex_ complexfloating compress concatenate conj
conjugate convolve copy copysign copyto core corrcoef correlate cos cosh count_nonzero cov cross csingle
ctypeslib cumprod cumproduct cumsum datetime64 datetime_as_string datetime_data deg2rad degrees delete
deprecate deprecate_with_doc diag diag_indices diag_indices_from diagflat diagonal diff digitize disp
distutils divide divmod dot double dsplit dstack dtype dtypes dual e ediff1d einsum einsum_path emath empty
empty_like equal errstate euler_gamma exceptions exp exp2 expand_dims expm1 extract eye f2py fabs
fastCopyAndTranspose fft fill_diagonal find_common_type finfo fix flatiter flatnonzero flexible flip fliplr
flipud float128 float16 float32 float64 float_ float_power floating floor floor_divide fmax fmin fmod
format_float_positional format_float_scientific format_parser frexp from_dlpack frombuffer fromfile
fromfunction fromiter frompyfunc fromregex fromstring full full_like gcd generic genfromtxt geomspace
get_array_wrap get_include get_printoptions getbufsize geterr geterrcall geterrobj gradient greater
greater_equal half hamming hanning heaviside histogram histogram2d histogram_bin_edges histogramdd hsplit
hstack hypot i0 identity iinfo imag in1d index_exp indices inexact inf info infty inner insert int0 int16
int32 int64 int8 int_ intc integer interp intersect1d intp invert is_busday isclose iscomplex iscomplexobj
isfinite isfortran isin isinf isnan isnat isneginf isposinf isreal isrealobj isscalar issctype issubclass_
issubdtype issubsctype iterable ix_ kaiser kernel_version kron lcm ldexp left_shift less less_equal lexsort
lib linalg linspace little_endian load loadtxt log log10 log1p log2 logaddexp logaddexp2 logical_and
logical_not logical_or logical_xor logspace longcomplex longdouble longfloat longlong lookfor ma mask_indices
mat math matlib matmul matrix matrixlib max maximum maximum_sctype may_share_memory mean median memmap
meshgrid mgrid min min_scalar_type minimum mintypecode mod modf moveaxis msort multiply nan nan_to_num
nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmedian nanmin nanpercentile nanprod nanquantile
nanstd nansum nanvar nbytes ndarray ndenumerate ndim ndindex nditer negative nested_iters newaxis nextafter
nonzero not_equal numarray number obj2sctype object0 object_ ogrid oldnumeric ones ones_like os outer packbits
pad partition percentile pi piecewise place poly poly1d polyadd polyder polydiv polyfit polyint polymul
polynomial polysub polyval positive power printoptions prod product promote_types ptp put put_along_axis
putmask quantile r_ rad2deg radians random ravel ravel_multi_index real real_if_close rec recarray recfromcsv
recfromtxt reciprocal record remainder repeat require reshape resize result_type right_shift rint roll
rollaxis roots rot90 round round_ row_stack s_ safe_eval save savetxt savez savez_compressed sctype2char
sctypeDict sctypes searchsorted select set_numeric_ops set_printoptions set_string_function setbufsize
setdiff1d seterr seterrcall seterrobj setxor1d shape shares_memory short show_config show_runtime sign signbit
signedinteger sin sinc single singlecomplex sinh size sometrue sort sort_complex source spacing split sqrt
square squeeze stack std str0 str_ string_ subtract sum swapaxes sys take take_along_axis tan tanh tensordot
test testing tile timedelta64 trace tracemalloc_domain transpose trapz tri tril tril_indices tril_indices_from
trim_zeros triu triu_indices triu_indices_from true_divide trunc typecodes typename typing ubyte ufunc uint
uint0 uint16 uint32 uint64 uint8 uintc uintp ulonglong unicode_ union1d unique unpackbits unravel_index
unsignedinteger unwrap use_hugepage ushort vander var vdot vectorize version void void0 vsplit vstack warnings
where who zeros zeros_like
"""
