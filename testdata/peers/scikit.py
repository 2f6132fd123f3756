"""Finite elements through scikit-fem's own assembly, for a constant b."""

from typing import Any

import numpy as np
import skfem
from scipy.sparse.linalg import splu

from axis import Setup
from problems import Array, Problem, Solution


def solve(problem: Problem, setup: Setup) -> Solution:
    """Solve with u = 0 on the boundary. SUPG leaves out eps Lap u, which scikit-fem lacks."""
    edges = [setup.edges(problem, k) for k in range(2)]
    mesh = skfem.MeshQuad.init_tensor(*edges)
    element = skfem.ElementQuad2() if setup.order == 2 else skfem.ElementQuadP(setup.order)
    basis = skfem.Basis(mesh, element, intorder=2 * setup.points - 1)
    eps, bx, by, c = problem.eps, problem.bx, problem.by, problem.c
    tau = setup.upwind * edges[0][1] / (2 * setup.order * np.hypot(bx, by))

    # A form is called for each pair of basis functions: do what depends on one of them once.
    along = {id(v): bx * v.grad[0] + by * v.grad[1] for (v,) in basis.basis}
    trials = {id(u): np.array([along[id(u)] + c * u, *(eps * u.grad)]) for (u,) in basis.basis}
    tests = {id(v): np.array([v + tau * along[id(v)], *v.grad]) for (v,) in basis.basis}
    f = problem.f(*np.asarray(basis.global_coordinates()))

    def operator(u: skfem.DiscreteField, v: skfem.DiscreteField, _: object) -> Any:  # noqa: ANN401
        return np.einsum("kij,kij->ij", trials[id(u)], tests[id(v)])

    matrix = skfem.BilinearForm(operator).assemble(basis)
    load = skfem.LinearForm(lambda v, _: f * tests[id(v)][0]).assemble(basis)
    matrix, load, u, inner = skfem.condense(matrix, load, D=basis.get_dofs())
    # SUPG needs no pivoting, which would spoil the ordering.
    threshold, options = 0 if setup.upwind else 0.01, {"SymmetricMode": True}
    u[inner] = splu(matrix.tocsc(), "MMD_AT_PLUS_A", threshold, options=options).solve(load)

    def evaluate(x: Array, y: Array) -> Array:
        # scikit-fem's own search for cells fails in those as thin as 1e-8.
        def number(points: Array) -> np.ndarray:
            i, j = (np.searchsorted(e[1:-1], p) for e, p in zip(edges, points, strict=True))
            return np.asarray(i * (len(edges[1]) - 1) + j)

        points = np.array(np.meshgrid(x, y, indexing="ij")).reshape(2, -1)
        corners = mesh.p[:, mesh.t]
        cells = np.argsort(number(corners.mean(axis=1)))[number(points)]
        origin = corners[:, 0, cells]
        sides = corners[:, 1, cells] - origin, corners[:, 3, cells] - origin
        local = np.array([((points - origin) * s).sum(0) / (s * s).sum(0) for s in sides])
        dofs = basis.element_dofs[:, cells]
        values = sum(u[dof] * element.lbasis(local, i)[0] for i, dof in enumerate(dofs))
        return np.reshape(values, (len(x), len(y)))

    return evaluate
