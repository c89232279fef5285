"""Linear algebra."""

from typing import Any

from torch._products import cross, det, matmul
from torch._products import inverse as inv
from torch._reductions import norm as _norm

__all__ = ["cross", "det", "inv", "matmul", "matrix_norm", "norm", "vector_norm"]


def norm(input: Any, ord: Any = None, dim: Any = None, keepdim: Any = False, **options: Any) -> Any:
    return _norm(input, ord, dim, keepdim, **options)


def matrix_norm(input: Any, ord: Any = None, dim: Any = (-2, -1), keepdim: Any = False) -> Any:
    return _norm(input, ord, dim, keepdim)


vector_norm = norm
