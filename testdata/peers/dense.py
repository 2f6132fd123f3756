"""The Gram matrix and the QR factorisation of a Jacobian, by the BLAS that SciPy links."""

import time
from functools import cache

import numpy as np
from scipy.linalg import blas, lapack

from problems import Array


@cache
def jacobian(rows: int, cols: int) -> Array:
    """Return the matrix that the other side builds too, column by column."""
    return np.sin(np.outer(np.arange(1, cols + 1), np.arange(1, rows + 1)) % 10007.0).T


def run(routine: str, rows: int, cols: int) -> tuple[float, float]:
    """Return the time, without any copy, and the sum of the magnitudes in the result's triangle."""
    a = jacobian(rows, cols).copy(order="F")
    work = int(lapack.dgeqrf_lwork(rows, cols)[0])
    start = time.perf_counter()
    if routine == "dsyrk":
        result = blas.dsyrk(1.0, a, trans=1)
    else:
        result = lapack.dgeqrf(a, lwork=work, overwrite_a=True)[0]
    return time.perf_counter() - start, float(np.abs(np.triu(result[:cols])).sum())
