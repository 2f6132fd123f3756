"""The problems -eps Lap u + b.grad u + c u = f on the unit square, and their error measures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import sympy as sp
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Field = Callable[[Array, Array], Array]
"""A function of x and y, which broadcast against each other."""
type Solution = Callable[[Array, Array], Array]
"""Gives u[i, j] at (x[i], y[j])."""


@dataclass(frozen=True)
class Problem:
    """A problem with b = (bx + shear*y, by)."""

    eps: float
    bx: float
    by: float
    c: float
    exact: Field
    f: Field
    shear: float = 0.0
    bands: tuple[tuple[float, float], ...] = ()
    """For each axis, the interval that holds the interior layer, if there is one."""

    def flow_x(self, y: Array) -> Array:
        return self.bx + self.shear * y

    def layer_widths(self) -> tuple[float, float]:
        return self.eps / self.bx, self.eps / self.by

    def error(self, u: Solution) -> float:
        """Return grid_rms or, with outflow layers, the largest error, layers included."""
        grid = np.linspace(0, 1, 100)
        if self.bands:
            miss = u(grid, grid) - self.exact(grid[:, None], grid)
            return float(np.sqrt(np.mean(miss**2)))
        depths = np.geomspace(1e-2, 1e3, 200)
        x, y = (np.union1d(grid, 1 - width * depths) for width in self.layer_widths())
        return float(np.abs(u(x, y) - self.exact(x[:, None], y)).max())

    def verify(self, samples: list[list[float]]) -> None:
        """Raise unless rows of x, y, eps, b, c, f and u from the other side agree with ours."""
        x, y, *theirs = np.array(samples).T
        ours = self.eps, self.flow_x(y), self.by, self.c, self.f(x, y), self.exact(x, y)
        for got, want in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(np.asarray(got), want, rtol=1e-9, atol=1e-12)


@cache
def load(name: str) -> Problem:
    """Return task3, task5, task6 or ellipse."""
    x, y = sp.symbols("x y")

    def field(formula: sp.Expr) -> Field:
        function: Field = sp.lambdify((x, y), formula, "numpy", cse=True)
        return function

    def derived(
        u: sp.Expr,
        eps: float,
        b: tuple[float, float],
        c: float,
        shear: float = 0.0,
        bands: tuple[tuple[float, float], ...] = (),
    ) -> Problem:
        ux, uy = u.diff(x), u.diff(y)
        f = -eps * (ux.diff(x) + uy.diff(y)) + (b[0] + shear * y) * ux + b[1] * uy + c * u
        return Problem(eps, *b, c, field(u), field(f), shear, bands)

    match name:
        case "task3":
            return derived((1 - sp.exp(100 * (x - 1))) * sp.sin(sp.pi * y), 0.01, (1, 0), 0)
        case "task5":
            eps = 1e-8
            # Unevaluated, or SymPy splits each exponential into factors that overflow.
            along_x = x - sp.exp(sp.UnevaluatedExpr(x - 1) * (2 / eps))
            along_y = y**2 - sp.exp(sp.UnevaluatedExpr(y - 1) * (3 / eps))
            f = along_x * (along_y + 6 * y - 2 * eps) + 2 * along_y
            return Problem(eps, 2, 3, 1, field(along_x * along_y), field(f))
        case "task6":
            front = 200 * (0.25**2 - (x - 0.5) ** 2 - (y - 0.5) ** 2)
            u = 16 * x * (1 - x) * y * (1 - y) * (0.5 + sp.atan(front) / sp.pi)
            return derived(u, 1e-8, (2, 3), 2, bands=((0.25, 0.75), (0.25, 0.75)))
        case "ellipse":
            front = 40 * (((x - 0.45) / 0.3) ** 2 + ((y - 0.55) / 0.22) ** 2 - 1) / 3
            u = (1 + sp.sin(2 * x + y)) * sp.tanh(front) + sp.cos(3 * x * y)
            return derived(u, 1e-6, (1, 0.5), 1, shear=1, bands=((0.15, 0.75), (0.33, 0.77)))
    raise ValueError(f"unknown problem {name}")
