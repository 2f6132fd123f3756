"""SciPy's solve_bvp with analytic Jacobians, on the problems of layers.py."""

import time
from typing import Any

import numpy as np
from scipy.integrate import solve_bvp

from layers import PROBLEMS, Layered
from problems import Array
from runs import Run, Unsolved

STAGE_TOL = 0.03  # of the stages before the last, which only give it a start
BY_LEFT, BY_RIGHT = np.array([[1.0, 0], [0, 0]]), np.array([[0.0, 0], [1, 0]])


def collocate(p: Layered, eps: float, scale: float, x: Array, y: Array, tol: float) -> Any:  # noqa: ANN401
    """Solve for y = (u, scale*u') from a guess, and return SciPy's result."""

    def rates(x: Array, y: Array) -> Array:
        slope = y[1] / scale
        return np.array([slope, scale / eps * p.force(x, y[0], slope, eps)])

    def jacobian(x: Array, y: Array) -> Array:
        state = x, y[0], y[1] / scale, eps
        matrix = np.zeros((2, 2, x.size))
        matrix[0, 1] = 1 / scale
        matrix[1, 0] = scale / eps * p.by_u(*state)
        matrix[1, 1] = p.by_slope(*state) / eps
        return matrix

    with np.errstate(all="ignore"):
        found = solve_bvp(
            rates,
            lambda left, right: np.array([left[0] - p.ends[0], right[0] - p.ends[1]]),
            x,
            y,
            fun_jac=jacobian,
            bc_jac=lambda *_: (BY_LEFT, BY_RIGHT),
            tol=tol,
            max_nodes=5000,
        )
    if not found.success:
        raise Unsolved(f"eps = {eps:g}: {found.message}")
    return found


def solve(
    name: str, at: Array, *, graded: bool, nodes: int, stages: int, power: float, tol: float
) -> Run:
    """Time the first mesh and all solves.

    A graded mesh starts from the problem's outline, and an even one from a straight line. The
    stages go down from eps = 1, loosely but for the last. u' is scaled by this power of the width.
    """
    p = PROBLEMS[name]
    start = time.perf_counter()
    x = p.graded(nodes) if graded else np.linspace(*p.span, nodes)
    u = p.outline(x) if graded and p.outline else np.interp(x, p.span, p.ends)
    slope = np.gradient(u, x)
    for stage in range(1, stages + 1):
        eps = p.eps ** (stage / stages)
        scale = p.width(eps) ** power
        stage_tol = tol if stage == stages else STAGE_TOL
        found = collocate(p, eps, scale, x, np.array([u, scale * slope]), stage_tol)
        x, u, slope = found.x, found.y[0], found.y[1] / scale
    seconds = time.perf_counter() - start
    steps = f"{stages} stages, " if stages > 1 else ""
    return Run(seconds, found.sol(at[:, 0])[0], f"{steps}tol {tol:g}, {x.size} nodes")
