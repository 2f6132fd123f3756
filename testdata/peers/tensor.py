"""Finite elements that use the tensor structure of mesh and coefficients, in NumPy and SciPy."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import splu

from axis import Axis, Setup, lift, source
from problems import Array, Problem, Solution


def evaluator(x: Axis, y: Axis, u: Array) -> Solution:
    return lambda xs, ys: x.values_at(xs) @ u @ y.values_at(ys).T


def dissection(index: np.ndarray, order: int) -> Iterator[np.ndarray]:
    """Yield the inner nodes of a block of cells in nested-dissection order."""
    if index.shape[0] < index.shape[1]:
        index = index.T
    if len(index) < max(2 * order - 1, 4):
        yield index.ravel()
        return
    cut = (len(index) + 1) // order // 2 * order - 1
    yield from dissection(index[:cut], order)
    yield from dissection(index[cut + 1 :], order)
    yield index[cut]


def supg(problem: Problem, setup: Setup) -> Solution:
    """SUPG, assembled as a sum of Kronecker products, then SuperLU on a nested dissection."""
    x, y = (Axis(setup.edges(problem, k), setup) for k in range(2))
    bx, by, eps = problem.flow_x(y.points), problem.by, problem.eps
    tau = setup.upwind * np.median(y.lengths) / (2 * setup.order * np.hypot(bx, by))
    f = source(problem, x, y)
    load, terms = np.zeros((len(x.nodes), len(y.nodes))), []
    for i, j, factor in (0, 0, 1.0), (1, 0, tau * bx), (0, 1, tau * by):
        tx, ty = x.tests(i), y.tests(j, factor)
        load += tx @ f @ ty.T
        dxx = tx @ x.tables[2] if i + j else x.second_derivative()
        dyy = ty @ y.tables[2] if i + j else y.second_derivative()
        terms += [
            (-eps * dxx, ty @ y.tables[0]),
            (tx @ x.tables[1], y.tests(j, factor * bx) @ y.tables[0]),
            (tx @ x.tables[0], ty @ (by * y.tables[1] + problem.c * y.tables[0]) - eps * dyy),
        ]
    u = lift(problem, x, y)
    load -= sum(a @ u @ b.T for a, b in terms)

    # All terms share one pattern per axis, so one dense product gives every entry.
    def entries(k: int, axis: Axis) -> tuple[np.ndarray, np.ndarray, Array]:
        rows, cols = (abs(axis.tests(0)) @ abs(axis.tables[0]))[1:-1, 1:-1].nonzero()
        return rows, cols, np.array([term[k].toarray()[rows + 1, cols + 1] for term in terms])

    (xrows, xcols, xdata), (yrows, ycols, ydata) = entries(0, x), entries(1, y)
    inner = u[1:-1, 1:-1]
    order = np.concatenate([*dissection(np.arange(inner.size).reshape(inner.shape), setup.order)])
    place = np.argsort(order).astype(np.int32).reshape(inner.shape)
    where = place[xrows][:, yrows].ravel(), place[xcols][:, ycols].ravel()
    matrix = sparse.csc_array(((xdata.T @ ydata).ravel(), where))
    lu = splu(matrix, permc_spec="NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inner[:] = lu.solve(load[1:-1, 1:-1].ravel()[order])[place]
    return evaluator(x, y, u)


def band_storage(matrix: sparse.csr_array, width: int) -> Array:
    """Return the matrix as LAPACK's gbtrf wants it."""
    entries = matrix.tocoo()
    band = np.zeros((3 * width + 1, matrix.shape[1]), order="F")
    band[2 * width + entries.row - entries.col, entries.col] = entries.data
    return band


def schur(problem: Problem, setup: Setup) -> Solution:
    """Solve axis by axis, with test functions (v + tau b v')(x) (w + tau b w')(y).

    With those the system is A U B' + M U C' = F. A Schur form of M^-1 A leaves one banded
    solve per row of U. With shear, diffusion along x does not quite fit that form, and
    further sweeps correct the defect.
    """
    x, y = (Axis(setup.edges(problem, k), setup) for k in range(2))
    p, eps = setup.order, problem.eps

    def forms(axis: Axis, factor: Array | float = 1.0) -> tuple[sparse.csr_array, ...]:
        upwind = axis.tests(1, factor * setup.upwind * axis.lengths / (2 * p))
        tests = axis.tests(0, factor) + upwind
        second = axis.second_derivative() + upwind @ axis.tables[2]
        return tests, tests @ axis.tables[0], tests @ axis.tables[1], second

    tx, mass_x, dx, dxx = forms(x)
    ty, mass_y, dy, dyy = forms(y)
    flow = forms(y, problem.flow_x(y.points))[1] if problem.shear else problem.bx * mass_y
    rest = problem.by * dy + problem.c * mass_y - eps * dyy

    inner = np.s_[1:-1, 1:-1]
    along_x = dx - eps / (problem.bx + problem.shear / 2) * dxx
    mass_lu = splu(mass_x[inner].tocsc(), permc_spec="NATURAL")
    t, q = linalg.rsf2csf(*linalg.schur(mass_lu.solve(along_x[inner].toarray())))
    t, inner_flow = np.ascontiguousarray(t), flow[inner].tocsr().astype(complex)
    flow_band, rest_band = band_storage(flow[inner], p), band_storage(rest[inner], p)
    factors = [lapack.zgbtrf(s * flow_band + rest_band, p, p) for s in t.diagonal()]

    u, load = lift(problem, x, y), tx @ source(problem, x, y) @ ty.T
    for _ in range(setup.sweeps):
        defect = load + eps * dxx @ u @ mass_y.T - dx @ u @ flow.T - mass_x @ u @ rest.T
        z = q.conj().T @ mass_lu.solve(defect[inner])
        for i in reversed(range(len(z))):
            lu, pivots, _ = factors[i]
            row = z[i] - inner_flow @ (t[i, i + 1 :] @ z[i + 1 :])
            z[i] = lapack.zgbtrs(lu, p, p, row, pivots)[0]
        u[inner] += (q @ z).real
    return evaluator(x, y, u)
