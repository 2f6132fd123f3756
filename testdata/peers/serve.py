"""Run the peers for `go run ./cmd/peers`: a line of JSON out for each line in."""

import json
import platform
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

import adaptive
import dense
import networks
import problems
import references
from axis import Setup
from tune import METHODS

type Sample = dict[str, float | str]


def network(
    loss: str, variant: str, chunks: int, theta: list[float], rate: float, steps: int
) -> Sample:
    """Time Adam steps of a loss in networks.py, from the other side's weights."""
    build = {"collocation": networks.collocation, "variational": networks.variational}[loss]
    seconds, least = networks.train(build(np.array(theta), variant, chunks), rate, steps)
    return {"seconds": seconds, "accuracy": least}


def elements(name: str, method: str, setup: dict[str, Any], samples: list[list[float]]) -> Sample:
    """Time mesh, assembly and solve."""
    problem, chosen = problems.load(name), Setup(**setup)
    problem.verify(samples)
    start = time.perf_counter()
    solution = METHODS[method](problem, chosen)
    seconds = time.perf_counter() - start
    x, y = (len(chosen.edges(problem, k)) - 1 for k in range(2))
    mesh = f"order {chosen.order}, {x}×{y} {'graded ' if chosen.graded else ''}cells"
    return {"seconds": seconds, "accuracy": problem.error(solution), "setup": mesh}


def truth(name: str) -> list[list[float]]:
    """Return the rows of references.py."""
    rows: list[list[float]] = references.load(name).tolist()
    return rows


def at_points(name: str, method: str, setup: adaptive.Settings) -> Sample:
    """Time a run that is warm, unless it is a program of its own."""
    if method != "freefem":
        adaptive.attempt(name, method, setup)
    error, run = adaptive.attempt(name, method, setup)
    return {"seconds": run.seconds, "accuracy": error, "setup": run.setup}


def factor(routine: str, rows: int, cols: int) -> Sample:
    """Time a routine of dense.py."""
    seconds, total = dense.run(routine, rows, cols)
    return {"seconds": seconds, "accuracy": total, "setup": blas_name()}


def blas_name() -> str:
    found = (library for library in threadpool_info() if library["user_api"] == "blas")
    return ", ".join(f"{b['internal_api']} {b['version']}" for b in found)


def main() -> None:
    calls: list[Callable[..., object]] = [network, elements, truth, at_points, factor]
    packages = [f"{name} {version(name)}" for name in ("torch", "scikit-fem", "numpy", "scipy")]
    versions = ", ".join([f"Python {platform.python_version()}", *packages, blas_name()])
    print(json.dumps(versions), flush=True)
    for line in sys.stdin:
        arguments = json.loads(line)
        call = {c.__name__: c for c in calls}[arguments.pop("call")]
        with redirect_stdout(sys.stderr):
            reply = call(**arguments)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
