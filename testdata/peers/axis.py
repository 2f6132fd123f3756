"""Meshes and Lagrange elements along one axis, the factors of a tensor-product space."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import legendre
from scipy import sparse

from problems import Array, Problem


@dataclass(frozen=True)
class Setup:
    """A discretisation."""

    order: int
    points: int
    """Gauss points per cell and axis."""
    cells: int = 0
    """Cells per axis: of the uniform mesh or, if graded, across the interior layer's band."""
    graded: bool = False
    cuts: tuple[float, ...] = ()
    """In place of cells: distances of the edges from the outflow walls, in order*width."""
    upwind: float = 0.0
    """tau in units of h/(2 order |b|); 0 is Galerkin's method."""
    sweeps: int = 1
    """Passes of the Schur solver."""

    def edges(self, problem: Problem, axis: int) -> Array:
        if self.cuts:
            width = problem.layer_widths()[axis]
            return np.concatenate([[0], 1 - self.order * width * np.array(self.cuts), [1]])
        if not self.graded:
            return np.linspace(0, 1, self.cells + 1)
        low, high = problem.bands[axis]
        h = (high - low) / self.cells

        def outward(length: float) -> Array:
            """Return distances from the band at which cells grow by 1.4 each, up to 6 h."""
            distances: Array = np.cumsum(np.minimum(1.4 ** np.arange(1, 2 + length / h), 6))
            distances = distances[: 1 + np.searchsorted(distances, length / h)]
            distances *= length / distances[-1]
            return distances

        band = np.linspace(low, high, self.cells + 1)
        return np.concatenate([low - outward(low)[::-1], band, high + outward(1 - high)])


@cache
def reference_cell(order: int) -> tuple[Array, list[Array]]:
    """Return Lobatto nodes, and Legendre series of their basis and its first two derivatives."""
    nodes = np.concatenate([[-1], legendre.Legendre.basis(order).deriv().roots().real, [1]])
    series = np.linalg.inv(legendre.legvander(nodes, order))
    return nodes, [np.asarray(legendre.legder(series, k), dtype=float) for k in range(3)]


gauss = cache(legendre.leggauss)


class Axis:
    """Continuous piecewise polynomials, numbered from left to right so that matrices are banded."""

    def __init__(self, edges: Array, setup: Setup) -> None:
        self.edges, self.order = edges, setup.order
        half = np.diff(edges)[:, None] / 2
        nodes, self.series = reference_cell(setup.order)
        self.nodes = np.append(edges[:-1, None] + half * (1 + nodes[:-1]), edges[-1])
        t, weights = gauss(setup.points)
        self.points = (edges[:-1, None] + half * (1 + t)).ravel()
        self.weights = (half * weights).ravel()
        self.lengths = np.repeat(2 * half, len(t))
        cells = np.repeat(np.arange(len(half)), len(t))
        # tables[k] takes coefficients to the k-th derivative at the points.
        self.tables = [
            self._spread(cells, legendre.legval(t, series).T / half[:, :, None] ** k)
            for k, series in enumerate(self.series)
        ]

    def _spread(self, cells: np.ndarray, values: np.ndarray) -> sparse.csr_array:
        """Return the matrix with a row of local values for each point, given its cell."""
        local = self.order + 1
        columns = (self.order * cells[:, None] + np.arange(local)).ravel()
        starts = local * np.arange(len(cells) + 1)
        return sparse.csr_array((values.ravel(), columns, starts), (len(cells), len(self.nodes)))

    def values_at(self, x: Array) -> sparse.csr_array:
        cells = np.searchsorted(self.edges[1:-1], x)
        t = 2 * (x - self.edges[cells]) / np.diff(self.edges)[cells] - 1
        return self._spread(cells, legendre.legval(t, self.series[0]).T)

    def tests(self, derivative: int, factor: Array | float = 1.0) -> sparse.csr_array:
        """Return the matrix that takes g at the points to the integrals of factor*g*v^(k)."""
        table = self.tables[derivative].copy()
        table.data *= np.repeat(self.weights * factor, self.order + 1)
        return table.T

    def second_derivative(self) -> sparse.csr_array:
        """Return the integrals of u'' v, by parts."""
        return -self.tests(1) @ self.tables[1]


def lift(problem: Problem, x: Axis, y: Axis) -> Array:
    """Return coefficients that hold the boundary values, and are zero inside."""
    u = np.zeros((len(x.nodes), len(y.nodes)))
    u[[0, -1], :] = problem.exact(x.nodes[[0, -1], None], y.nodes)
    u[:, [0, -1]] = problem.exact(x.nodes[:, None], y.nodes[[0, -1]])
    return u


def source(problem: Problem, x: Axis, y: Axis) -> Array:
    """Return f at the Gauss points, computed in strips that stay in cache."""
    strips = np.array_split(x.points, 1 + len(x.points) * len(y.points) // 8192)
    return np.concatenate([problem.f(strip[:, None], y.points) for strip in strips])
