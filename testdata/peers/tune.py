"""Search for each peer's fastest set-up at each error level: python tune.py > setups.json."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from itertools import islice, product
from math import ceil

import numpy as np
from threadpoolctl import threadpool_limits

import problems
import scikit
import tensor
from axis import Setup

METHODS: dict[str, Callable[[problems.Problem, Setup], problems.Solution]] = {
    "scikit": scikit.solve,
    "supg": tensor.supg,
    "schur": tensor.schur,
}
LEVELS = 1e-3, 1e-4, 1e-5, 1e-6, 1e-7
MOST_CELLS = 760  # per axis; the factors of a finer Q2 mesh take several gigabytes

type Found = tuple[float, float, Setup]
"""The level reached, the seconds taken and the set-up."""


def attempt(name: str, method: str, setup: Setup) -> tuple[float, float]:
    """Return the error and the processor time."""
    problem = problems.load(name)
    start = time.process_time()
    solution = METHODS[method](problem, setup)
    seconds = time.process_time() - start
    error = problem.error(solution)
    print(f"{name} {method} {setup}: {error:.2e} in {seconds:.3f} s", file=sys.stderr)
    return error, seconds


def refine(name: str, method: str, setup: Setup, time_limit: float) -> Iterator[Found]:
    """Yield the least mesh for each level, until a solve takes over time_limit seconds.

    Steps follow the rate of convergence, and shrink to 5% as the level nears.
    """
    error, seconds = attempt(name, method, setup)
    for level in LEVELS:
        while error > level:
            growth = max(1.05, (error / level) ** (1 / (1.3 * setup.order)))
            setup = replace(setup, cells=ceil(growth * setup.cells))
            if seconds > time_limit or setup.cells > MOST_CELLS:
                return
            error, seconds = attempt(name, method, setup)
        yield level, seconds, setup


def graded(name: str, method: str, orders: list[int], time_limit: float) -> Iterator[Found]:
    """Yield what refine finds for each order, on meshes that are graded to the layer's band."""
    sweeps = 2 if method == "schur" and problems.load(name).shear else 1
    for p in orders:
        start = Setup(p, p + 2, cells=48 // p, graded=True, upwind=0.7, sweeps=sweeps)
        yield from refine(name, method, start, time_limit)


def layer_meshes() -> Iterator[Setup]:
    """Yield, for each order, the graded mesh with the fewest cells that takes Task 5 to 1e-6."""
    for p in 5, 6, 7, 8, 10, 17:
        shapes = product(range(1, 14), (15, 17, 20), (1.3, 1.6, 2))
        meshes = (far / p * np.linspace(1, 1 / n, n) ** power for n, far, power in shapes)
        setups = (Setup(p, p + 1, cuts=tuple(m.round(3).tolist()), sweeps=2) for m in meshes)
        yield from islice((s for s in setups if attempt("task5", "schur", s)[0] <= 1e-6), 1)


def entries(name: str, peer: str, method: str, found: Iterator[Found]) -> Iterator[str]:
    """Yield the fastest set-up for each level, as JSON."""
    # Within a level the slowest comes first, so the fastest overwrites the others.
    fastest = {level: setup for level, _, setup in sorted(found, key=lambda f: (-f[0], -f[1]))}
    for level, setup in fastest.items():
        entry = {"problem": name, "level": level, "peer": peer, "method": method}
        yield json.dumps(entry | {"setup": asdict(setup)})


def search() -> Iterator[str]:
    stated = Setup(12, 13, cuts=(2.6, 0.6))
    yield from entries("task5", "stated", "scikit", iter([(1e-6, 0, stated)]))
    meshes = list(layer_meshes())
    for method in "scikit", "schur":
        timed = ((1e-6, min(attempt("task5", method, s)[1] for _ in range(2)), s) for s in meshes)
        yield from entries("task5", "best", method, timed)
    for name in "task6", "ellipse":
        # Q2 gains nothing from grading. scikit-fem has the same errors, and takes longer.
        q2 = list(refine(name, "supg", Setup(2, 4, cells=48, upwind=0.7), time_limit=60))
        if not problems.load(name).shear:
            yield from entries(name, "q2", "scikit", (f for f in q2 if f[0] >= 1e-5))
        yield from entries(name, "q2", "supg", iter(q2))
        yield from entries(name, "best", "supg", graded(name, "supg", [4, 6, 8], time_limit=3))
        yield from entries(name, "best", "schur", graded(name, "schur", [6, 8, 12], time_limit=1))


if __name__ == "__main__":
    with threadpool_limits(1):
        print("[\n" + ",\n".join(search()) + "\n]")
