"""Run freefem.edp: finite elements on a mesh that FreeFEM's adaptmesh fits to the solution."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from problems import Array
from runs import Run, Unsolved

PROGRAM = "FreeFem++"
DEBIAN_PLUGINS = "/usr/lib/freefem++"  # Debian's own configuration names a folder that is gone
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
RULES = {2: "qf5pT", 3: "qf5pT", 4: "qf7pT"}
TIME_LIMIT = 60  # seconds


def solve(
    name: str,
    at: Array,
    *,
    order: int,
    err: float,
    coarse: float,
    step: float,
    ratio: float,
    least: float,
    upwind: float,
    passes: int,
) -> Run:
    """Time all meshes and solves, but not the start of the program.

    eps falls by the factor step, with adaptmesh's err at coarse. Then come the passes that end at
    err, and a solve of the given order. least is the shortest edge over eps, ratio bounds the
    growth of edges, and upwind weights SUPG in the solves that steer the mesh.
    """
    if not shutil.which(PROGRAM):
        raise SystemExit(f"{PROGRAM} is missing; on Debian, install freefem++ and libfreefem++")
    script = Path(__file__).with_suffix(".edp")
    macros = f"-DCASE={name}", f"-DLAST=P{order}", f"-DRULE={RULES[order]}"
    numbers = err, coarse, step, ratio, least, upwind, passes, len(at), *at.flat
    try:
        done = subprocess.run(
            [PROGRAM, "-nw", "-ne", "-v", "0", script, *macros],
            input=" ".join(map(str, numbers)) + "\n",
            env={"FF_LOADPATH": DEBIAN_PLUGINS, **os.environ, **ONE_THREAD},
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT,
        )
    except subprocess.TimeoutExpired as late:
        raise Unsolved(f"{PROGRAM} took over {TIME_LIMIT} s") from late
    _, found, result = done.stdout.rpartition("\nresult ")
    if done.returncode or not found:
        raise Unsolved(f"{PROGRAM} failed: {(done.stdout + done.stderr)[-500:]}")
    unknowns, seconds, *values = result.splitlines()[0].split()
    setup = f"P{order}, err {err:g}, {unknowns} unknowns"
    return Run(float(seconds), np.array(values, dtype=float), setup)
