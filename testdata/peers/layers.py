"""Two-point problems with layers, eps u'' = force(x, u, u', eps), and what is known of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from problems import Array

type Profile = Callable[[Array], Array]
type Term = Callable[[Array, Array, Array, float], Array | float]
"""A function of x, u, u' and eps."""


@dataclass(frozen=True)
class Layered:
    eps: float
    span: tuple[float, float]
    ends: tuple[float, float]
    force: Term
    by_u: Term
    by_slope: Term
    width: Callable[[float], float]
    """The width of the layers at an eps."""
    sides: tuple[tuple[float, float], ...]
    """Intervals that make up the span, each from a layer outwards."""
    exact: Profile | None = None
    outline: Profile | None = None
    """A start for Newton's method, which a linear problem does not need."""

    def graded(self, nodes: int) -> Array:
        """Return nodes for each side: evenly spaced in its layer, and geometrically beyond."""
        width, parts = self.width(self.eps), []
        for layer, far in self.sides:
            depth = np.linspace(0, np.arcsinh((far - layer) / width), nodes)[:-1]
            parts += [layer + width * np.sinh(depth), np.array([far])]
        return np.unique(np.concatenate(parts))


def outflow(x: Array) -> Array:
    eps = PROBLEMS["bvp-4.5"].eps
    s = np.sqrt(1 + 7 * eps)
    u: Array = np.exp((1 + s) * (x - 1) / eps) * np.expm1(-2 * s * x / eps) / np.expm1(-2 * s / eps)
    return u


PROBLEMS = {
    "bvp-4.5": Layered(
        eps=1e-6,
        span=(0, 1),
        ends=(0, 1),
        force=lambda x, u, slope, eps: 2 * slope + 7 * u,
        by_u=lambda *_: 7,
        by_slope=lambda *_: 2,
        width=lambda eps: eps / 2,
        sides=((1, 0),),
        exact=outflow,
    ),
    "reaction": Layered(
        eps=1e-6,
        span=(-1, 1),
        ends=(0, 0),
        force=lambda x, u, slope, eps: u - (1 + eps * np.pi**2) * np.cos(np.pi * x),
        by_u=lambda *_: 1,
        by_slope=lambda *_: 0,
        width=np.sqrt,
        sides=((-1, 0), (1, 0)),
        exact=lambda x: np.cos(np.pi * x) + np.exp(1e3 * (x - 1)) + np.exp(-1e3 * (x + 1)),
    ),
    "turning-point": Layered(
        eps=1e-6,
        span=(-1, 1),
        ends=(0, 2),
        force=lambda x, u, slope, eps: -x * slope,
        by_u=lambda *_: 0,
        by_slope=lambda x, *_: -x,
        width=np.sqrt,
        sides=((0, -1), (0, 1)),
        exact=lambda x: 1 + erf(x / np.sqrt(2e-6)),
    ),
    # Here eps is 1/mu, so that continuation in eps raises mu.
    "troesch": Layered(
        eps=0.1,
        span=(0, 1),
        ends=(0, 1),
        force=lambda x, u, slope, eps: np.sinh(u / eps),
        by_u=lambda x, u, slope, eps: np.cosh(u / eps) / eps,
        by_slope=lambda *_: 0,
        width=lambda eps: 2 * eps * np.exp(-0.5 / eps),
        sides=((1, 0),),
        outline=lambda x: -0.2 * np.log(np.exp(-5) + np.tanh(5 * (1 - x))).clip(max=0),
    ),
    "lagerstrom-cole": Layered(
        eps=1e-3,
        span=(0, 1),
        ends=(-7 / 6, 3 / 2),
        force=lambda x, u, slope, eps: u * (1 - slope),
        by_u=lambda x, u, slope, eps: 1 - slope,
        by_slope=lambda x, u, slope, eps: -u,
        width=lambda eps: 2.4 * eps,
        sides=((1 / 3, 0), (1 / 3, 1)),
        outline=lambda x: x - 1 / 3 + 5 / 6 * np.tanh((x - 1 / 3) / 2.4e-3),
    ),
}
