"""The two published networks in PyTorch. Each loss comes in parts that fit the cache."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.polynomial import legendre
from torch import Tensor

import problems
from problems import Array

type Part = tuple[Callable[..., Tensor], tuple[Tensor, ...]]


@dataclass
class Objective:
    """A loss that is the sum of function(*arguments) over the parts."""

    parameters: list[Tensor]
    parts: list[Part]


def tensor(values: Array) -> Tensor:
    return torch.tensor(np.ascontiguousarray(values))


def composite_gauss(cells: int, points: int) -> tuple[Array, Array]:
    """Return the nodes and weights of a rule on [0, 1], with a row per cell."""
    t, w = legendre.leggauss(points)
    return (np.arange(cells)[:, None] + (1 + t) / 2) / cells, np.tile(w / (2 * cells), (cells, 1))


def split(function: Callable[..., Tensor], count: int, *data: Array) -> list[Part]:
    chunks = zip(*(tensor(d).chunk(count) for d in data), strict=True)
    return [(function, chunk) for chunk in chunks]


def collocation(theta: Array, variant: str, chunks: int) -> Objective:
    """Task 3 by 120 integrated Cauchy neurons, on 10,000 + 400 points with penalty 40."""
    problem = problems.load("task3")
    n = 120
    # theta has the output layer, then (w_x, w_y, bias) of each neuron, then their three shapes.
    head, hidden, shapes = np.split(theta, [n + 1, 4 * n + 1])
    hidden = hidden.reshape(n, 3).T
    blocks = head[:n], head[n:], hidden[:2], hidden[2], *shapes.reshape(3, n)
    parameters = [tensor(block).requires_grad_() for block in blocks]
    a, offset, w, bias, lambda1, lambda2, log_d = parameters

    def network(xy: Tensor) -> Tensor:
        d = log_d.exp()
        t = torch.addmm(bias / d, 2 * xy - 1, w / d)
        even = torch.log(1 + t * t) @ (a * lambda1 / 2) + (a * lambda1) @ log_d
        return even + t.atan() @ (a * lambda2 / d) + offset

    def closed_form(xy: Tensor, f: Tensor, weights: Tensor) -> Tensor:
        # With g = 1/(1 + t^2), a neuron's derivatives in t are (A t + B) g and
        # 2 (A - B t) g^2 - A g. As b is constant, all factors go into four vectors.
        d = log_d.exp()
        slopes, big_a, big_b = w / d, a * lambda1, a * lambda2 / d
        first, second = 2 * problem.bx * slopes[0], -4 * problem.eps * slopes.square().sum(0)
        t = torch.addmm(bias / d, 2 * xy - 1, slopes)
        g = (1 + t * t).reciprocal()
        tg = t * g
        inner = torch.addcmul(first * big_b - second * big_a, g, 2 * second * big_a)
        inner = torch.addcmul(inner, tg, -2 * second * big_b)
        r = tg @ (first * big_a) + (inner * g).sum(1) - f
        return weights @ r.square()

    def nested(xy: Tensor, f: Tensor, weights: Tensor) -> Tensor:
        def gradient(values: Tensor) -> Tensor:
            return torch.autograd.grad(values.sum(), xy, create_graph=True)[0]

        xy = xy.detach().requires_grad_()
        ux, uy = gradient(network(xy)).unbind(1)
        r = problem.bx * ux - problem.eps * (gradient(ux)[:, 0] + gradient(uy)[:, 1]) - f
        return weights @ r.square()

    def boundary(xy: Tensor, data: Tensor, weights: Tensor) -> Tensor:
        return weights @ (network(xy) - data).square()

    s, ds = (v.ravel() for v in composite_gauss(10, 10))
    inside = np.stack(np.meshgrid(s, s, indexing="ij"), -1).reshape(-1, 2)
    walls = [np.stack([np.full_like(s, wall), s], 1) for wall in (0, 1)]
    edge = np.concatenate(walls + [points[:, ::-1] for points in walls])
    interior = nested if variant == "nested" else closed_form
    if variant == "compiled":
        interior, boundary = torch.compile(interior), torch.compile(boundary)
    parts = split(interior, chunks, inside, problem.f(*inside.T), np.outer(ds, ds).ravel())
    parts += split(boundary, 1, edge, problem.exact(*edge.T), 40 * np.tile(ds, 4) / 4)
    return Objective(parameters, parts)


def variational(theta: Array, variant: str, chunks: int) -> Objective:
    """Task 5 by a 7x30 tanh network, on 8x8 cells with 10x10 points, 6x6 tests and tau 5e-4."""
    problem = problems.load("task5")
    cells, points, tests = 8, 10, 6
    tau = 5e-4
    # theta has the output layer and then the hidden ones, with the bias last in each row.
    sizes = [(1, 31), (30, 3)] + [(30, 31)] * 6
    blocks = np.split(theta, np.cumsum([rows * cols for rows, cols in sizes[:-1]]))
    matrices = [block.reshape(size) for block, size in zip(blocks, sizes, strict=True)]
    layers = [[tensor(v).requires_grad_() for v in (m[:, :-1].T, m[:, -1])] for m in matrices]
    (head, offset), *hidden = layers

    # Every cell has the same table from (c u + b.grad u - f, ux, uy) at its points to its rows.
    t, dt = legendre.leggauss(points)
    series = np.eye(tests + 2)[:, 2:] - np.eye(tests + 2)[:, :-2]
    v = (legendre.legval(t, series) * dt / (2 * cells)).T
    dv = (legendre.legval(t, legendre.legder(series)) * dt).T
    vx, vy = np.kron(dv, v), np.kron(v, dv)
    upwinded = np.kron(v, v) + tau * (problem.bx * vx + problem.by * vy)
    table = tensor(np.concatenate([upwinded, problem.eps * vx, problem.eps * vy]) / tests)

    def loss(xy: Tensor, factor: Tensor, f: Tensor) -> Tensor:
        # The gradient in x and y by one reverse pass, which is cheaper than two tangents.
        outputs = [xy.reshape(-1, 2)]
        for w, bias in hidden:
            outputs.append(torch.addmm(bias, outputs[-1], w).tanh())
        slope = head.T.expand_as(outputs[-1])
        for (w, _), output in zip(hidden[::-1], outputs[::-1], strict=False):
            slope = torch.ops.aten.tanh_backward(slope, output) @ w.T
        n = torch.addmm(offset, outputs[-1], head).view_as(f)
        (nx, ny), (h, hx, hy) = slope.view_as(xy).unbind(2), factor.unbind(1)
        ux, uy = hx * n + h * nx, hy * n + h * ny
        strong = problem.c * h * n + problem.bx * ux + problem.by * uy - f
        return (torch.cat([strong, ux, uy], 1) @ table).square().sum()

    s = composite_gauss(cells, points)[0]
    grid = np.broadcast_arrays(s[:, None, :, None], s[None, :, None, :])
    x, y = (coordinate.reshape(cells**2, -1) for coordinate in grid)
    # u = h N. The factors of the outflow sides are 1 at every point, to rounding.
    gx, gy = -np.expm1(-30 * x), -np.expm1(-30 * y)
    factor = np.stack([gx * gy, 30 * (1 - gx) * gy, 30 * gx * (1 - gy)], 1)
    function = torch.compile(loss) if variant == "compiled" else loss
    parts = split(function, chunks, np.stack([x, y], 2), factor, problem.f(x, y))
    return Objective([p for layer in layers for p in layer], parts)


def train(objective: Objective, rate: float, steps: int) -> tuple[float, float]:
    """Take Adam steps. Return the median time of one, and the least loss on the way."""
    adam = torch.optim.Adam(objective.parameters, rate, fused=True)
    times, losses = [], []
    for _ in range(steps + 1):
        total = 0.0
        start = time.perf_counter()
        adam.zero_grad()
        for function, arguments in objective.parts:
            loss = function(*arguments)
            loss.backward(inputs=objective.parameters)
            total += loss.item()
        adam.step()
        times.append(time.perf_counter() - start)
        losses.append(total)
    return float(np.median(times[1:])), min(losses)
