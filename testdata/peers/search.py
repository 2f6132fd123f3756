"""Search for the fastest settings of the peers in adaptive.py, and store them in adaptive.json.

python search.py [PROBLEM ...] searches anew for those problems, or for all.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf
from pathlib import Path

from threadpoolctl import threadpool_limits

import layers
import references
from adaptive import Settings, attempt
from runs import Unsolved

STORE = Path(__file__).with_name("adaptive.json")


@dataclass(frozen=True)
class Space:
    """Every combination of the choices, each with ever costlier values of one setting."""

    problem: str
    level: float
    peer: str
    method: str
    choices: dict[str, Sequence[float]]
    swept: str
    """The name of that setting."""
    steps: Sequence[float]
    """Its values, from the cheapest."""
    confirm: bool = False
    """The next step must reach the level too: at a few points, an error can be small by luck."""

    def measure(self, settings: Settings) -> tuple[float, float]:
        """Return the error and the time, which for a short run is the least of three."""
        try:
            error, run = attempt(self.problem, self.method, settings)
        except Unsolved as failure:
            print(f"{self.problem} {settings}: {failure}", file=sys.stderr)
            return inf, inf
        seconds = run.seconds
        for _ in range(2 if error <= self.level and seconds < 0.3 else 0):
            seconds = min(seconds, attempt(self.problem, self.method, settings)[1].seconds)
        print(f"{self.problem} {settings}: {error:.1e} in {seconds:.4f} s", file=sys.stderr)
        return error, seconds

    def fastest(self) -> Settings:
        """Return the fastest settings that reach the level."""
        best, least = None, inf
        for values in product(*self.choices.values()):
            shape = dict(zip(self.choices, values, strict=True))
            sweep = [shape | {self.swept: step} for step in self.steps]
            for settings, stricter in zip(sweep, [*sweep[1:], sweep[-1]], strict=True):
                error, seconds = self.measure(settings)
                if seconds >= least:
                    break
                if error > self.level or self.confirm and self.measure(stricter)[0] > self.level:
                    continue
                best, least = settings, seconds
                break
        if best is None:
            raise SystemExit(f"{self.problem}: no setting of {self.method} reaches {self.level}")
        return best


def plane(name: str) -> Iterator[Space]:
    """Yield the searches for FreeFEM. It goes down in eps, except on glazing."""
    descends = name != "glazing"
    choices: dict[str, Sequence[float]] = {
        "order": (2,),
        "coarse": (0.06, 0.03) if descends else (0.03,),
        "step": (2,),
        "ratio": (1.8,),
        "least": (0.01,),
        "upwind": (0, 0.5),
        "passes": (2,),
    }
    errs: Sequence[float] = 2.8e-3, 2e-3, 1.4e-3, 1e-3, 7e-4, 5e-4, 3.5e-4, 2.5e-4, 1.8e-4
    if name != "hemker":  # there, P2 alone falls short even at the last step
        yield Space(name, 1e-5, "p2", "freefem", choices, "err", errs, confirm=True)
    choices = choices | {
        "order": (4, 3),
        "coarse": (0.1, 0.2) if descends else (0.1,),
        "step": (2, 2.7) if descends else (2,),
        "ratio": (2.5, 1.8),
        "least": (0.05,),
        "passes": (1, 2),
    }
    errs = 0.1, 0.07, 0.05, 0.035, 0.025, 0.018, 0.012, 0.008
    yield Space(name, 1e-5, "best", "freefem", choices, "err", errs, confirm=True)


def line(name: str) -> Iterator[Space]:
    """Yield the searches for solve_bvp."""
    tols = 1, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6
    for peer, nodes, stages in (
        ("blind", (10, 30, 100, 300, 1000), (1, 2, 3, 4, 6, 9, 14, 20)),
        ("told", (35, 50, 70, 100, 140, 200, 280, 400), (1,)),
    ):
        choices: dict[str, Sequence[float]] = {
            "graded": (peer == "told",),
            "nodes": nodes,
            "stages": stages,
            "power": (1, 0.5, 0),
        }
        yield Space(name, 1e-6, peer, "collocation", choices, "tol", tols)


def spaces() -> Iterator[Space]:
    for name in references.STORED_EPS:
        yield from plane(name)
    for name in layers.PROBLEMS:
        yield from line(name)
    modes = {"size": (384, 480, 512, 576, 640, 768, 1024)}
    yield Space("burgers", 1e-6, "blind", "sines", {**modes}, "steps", range(400, 1000, 40))
    maps = {"width": (0.0025, 0.005, 0.01, 0.02, 0.04), "tol": (3e-7, 1e-7, 3e-8, 1e-8)}
    yield Space("burgers", 1e-6, "told", "mapped", {**maps}, "size", range(32, 80, 4))
    tols = 3e-6, 1e-6, 5e-7, 3e-7, 2e-7, 1e-7, 3e-8, 1e-8
    yield Space("pulse", 1e-5, "blind", "fourier", {"size": range(38, 50)}, "tol", tols)


def main(names: list[str]) -> None:
    if unknown := set(names) - {space.problem for space in spaces()}:
        raise SystemExit(f"unknown problems: {', '.join(sorted(unknown))}")
    entries = json.loads(STORE.read_text()) if STORE.exists() else []
    stored = {(entry["problem"], entry["peer"]): entry for entry in entries}
    for s in spaces():
        if s.problem in names or not names:
            entry = {"problem": s.problem, "level": s.level, "peer": s.peer, "method": s.method}
            stored[s.problem, s.peer] = entry | {"setup": s.fastest()}
            STORE.write_text("[\n" + ",\n".join(map(json.dumps, stored.values())) + "\n]\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
