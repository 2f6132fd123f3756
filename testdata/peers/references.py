"""The points at which both sides are judged: rows of the coordinates, t if any, and u."""

import csv
from functools import cache
from pathlib import Path

import numpy as np

import collocation
import layers
from lines import BURGERS_EPS, PULSE_EPS
from problems import Array

STORED_EPS = {"skew": 1e-4, "hemker": 1e-4, "glazing": 5e-3}


def stored(name: str) -> Array:
    with (Path(__file__).parents[1] / "references.csv").open() as file:
        rows = [r for r in csv.DictReader(file) if r["case"] == name]
    chosen = (r for r in rows if float(r["eps"]) == STORED_EPS[name])
    return np.array([[float(r[column]) for column in "xyu"] for r in chosen])


def layered(name: str) -> Array:
    """Sample evenly and inside the layers. Without a closed form, u is a far stricter solve."""
    p = layers.PROBLEMS[name]
    x = np.union1d(np.linspace(*p.span, 500), p.graded(500))
    if p.exact:
        return np.column_stack([x, p.exact(x)])
    strict = collocation.solve(
        name, x[:, None], graded=True, nodes=999, stages=1, power=1, tol=1e-8
    )
    return np.column_stack([x, strict.values])


def burgers() -> Array:
    """Sample Cole and Hopf's integral, by the trapezoidal rule, at eight instants."""
    x = np.union1d(np.linspace(-1, 1, 101), 0.002 * np.sinh(np.linspace(-5, 5, 100)))
    shift, rows = np.linspace(-1.5, 1.5, 1501), []
    for t in np.arange(1, 9) / 8:
        foot = np.pi * (x[:, None] - shift)
        exponent = -(np.cos(foot) / (2 * np.pi) + shift**2 / (4 * t)) / BURGERS_EPS
        weight = np.exp(exponent - exponent.max(axis=1, keepdims=True))
        u = -(np.sin(foot) * weight).sum(axis=1) / weight.sum(axis=1)
        rows.append(np.column_stack([x, np.full_like(x, t), u]))
    return np.vstack(rows)


def pulse() -> Array:
    """Sample a lattice at five instants, up to a whole turn."""
    line = np.linspace(-0.99, 0.99, 50)
    x, y, t = (a.ravel() for a in np.meshgrid(line, line, 2 * np.pi * np.arange(1, 6) / 5))
    w = 0.01 + 4 * PULSE_EPS * t
    u = 0.01 / w * np.exp(-((x - np.cos(t) / 2) ** 2 + (y - np.sin(t) / 2) ** 2) / w)
    return np.column_stack([x, y, t, u])


@cache
def load(name: str) -> Array:
    if name in STORED_EPS:
        return stored(name)
    if name in layers.PROBLEMS:
        return layered(name)
    return {"burgers": burgers, "pulse": pulse}[name]()
