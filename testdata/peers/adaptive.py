"""The peers that are judged by their largest error at reference points."""

from collections.abc import Callable

import numpy as np

import collocation
import freefem
import lines
import references
from runs import Run

type Settings = dict[str, float]

METHODS: dict[str, Callable[..., Run]] = {
    "freefem": freefem.solve,
    "collocation": collocation.solve,
    "mapped": lines.mapped,
    "sines": lines.sines,
    "fourier": lines.fourier,
}


def attempt(name: str, method: str, settings: Settings) -> tuple[float, Run]:
    """Return the error and the run."""
    table = references.load(name)
    run = METHODS[method](name, table[:, :-1], **settings)
    return float(np.abs(run.values - table[:, -1]).max()), run
