"""Spectral methods of lines for burgers and pulse. Points have t as their last coordinate."""

import time

import numpy as np
from scipy.fft import dct, dst
from scipy.integrate import odeint, solve_ivp
from scipy.interpolate import BarycentricInterpolator
from scipy.linalg import circulant

from problems import Array
from runs import Run, Unsolved

BURGERS_EPS, PULSE_EPS = 0.01 / np.pi, 1e-4


def mapped(name: str, at: Array, *, size: int, width: float, tol: float) -> Run:
    """Solve burgers by Chebyshev collocation and LSODA with the analytic Jacobian.

    It is told that u is odd and that the shock stands at 0: the nodes lie in (0, 1), at
    x = width*sinh(stretch*s), where s is the positive half of a Chebyshev grid.
    """
    start = time.perf_counter()
    times, instant = np.unique(at[:, -1], return_inverse=True)
    s, stretch = np.cos(np.linspace(0, np.pi, 2 * size + 2)), np.arcsinh(1 / width)
    weights = (-1.0) ** np.arange(s.size)
    weights[[0, -1]] /= 2
    d = weights / weights[:, None] / (s[:, None] - s + np.eye(s.size))
    d -= np.diag(d.sum(axis=1))
    d /= (width * stretch * np.cosh(stretch * s))[:, None]
    half, mirror = slice(1, size + 1), slice(-2, size, -1)
    slope, diffusion = (m[:, half] - m[:, mirror] for m in (d[half], BURGERS_EPS * d[half] @ d))
    history, report = odeint(
        lambda u, _: diffusion.dot(u) - u * slope.dot(u),
        -np.sin(np.pi * width * np.sinh(stretch * s[half])),
        [0, *times],
        Dfun=lambda u, _: diffusion - u[:, None] * slope - np.diag(slope.dot(u)),
        rtol=tol,
        atol=tol,
        mxstep=5000,
        full_output=True,
    )
    seconds = time.perf_counter() - start
    if report["message"] != "Integration successful.":
        raise Unsolved(report["message"])
    whole = np.pad(np.hstack([history[1:], -history[1:, ::-1]]), ((0, 0), (1, 1)))
    values = BarycentricInterpolator(s, whole.T, wi=weights)(np.arcsinh(at[:, 0] / width) / stretch)
    setup = f"{size} nodes, LSODA at {tol:g}"
    return Run(seconds, values[np.arange(len(at)), instant], setup)


def sines(name: str, at: Array, *, size: int, steps: int) -> Run:
    """Solve burgers by a sine series and Cox and Matthews' ETDRK4. It is told only that u is odd.

    Every instant must be a whole number of steps.
    """
    start = time.perf_counter()
    k, h = np.pi * np.arange(1, size + 1), 1 / steps
    z = -BURGERS_EPS * h * k**2
    circle = z[:, None] + np.exp(1j * np.pi * (np.arange(8) + 0.5) / 8)  # means avoid cancellation
    grow = np.exp(circle)
    halfway = h * ((np.exp(circle / 2) - 1) / circle).mean(axis=1).real
    first, middle, last = (
        h * (top / circle**3).mean(axis=1).real
        for top in (
            grow * (4 - 3 * circle + circle**2) - 4 - circle,
            2 * (grow * (circle - 2) + 2 + circle),
            grow * (4 - circle) - 4 - 3 * circle - circle**2,
        )
    )
    decay, half_decay, factor = np.exp(z), np.exp(z / 2), k / (8 * size)
    factor[-1] = 0

    def convection(a: Array) -> Array:
        """Return the sine coefficients of -(u*u/2)', by way of the midpoints of (0, 1)."""
        cosines = dct(dst(a, 3) ** 2, 2, overwrite_x=True)
        cosines[:-1] = cosines[1:]
        result: Array = factor * cosines
        return result

    a = np.zeros(size)
    a[0] = -1
    wanted = np.rint(at[:, -1] * steps).astype(int).tolist()
    kept = {}
    for step in range(1, steps + 1):
        n1, decayed = convection(a), half_decay * a
        b = decayed + halfway * n1
        n2 = convection(b)
        n3 = convection(decayed + halfway * n2)
        n4 = convection(half_decay * b + halfway * (2 * n3 - n1))
        a = decay * a + first * n1 + middle * (n2 + n3) + last * n4
        kept[step] = a
    seconds = time.perf_counter() - start
    values = [np.sin(k * x) @ kept[step] for x, step in zip(at[:, 0], wanted, strict=True)]
    return Run(seconds, np.array(values), f"{size} modes, {steps} steps")


def fourier(name: str, at: Array, *, size: int, tol: float) -> Run:
    """Solve pulse by Fourier collocation and DOP853.

    It is told that u vanishes near the boundary, so that the square may be periodic. At these
    sizes, products with the matrices of the derivatives are faster than transforms.
    """
    start = time.perf_counter()
    times, instant = np.unique(at[:, -1], return_inverse=True)
    x, k = np.linspace(-1, 1, size, endpoint=False), np.pi * np.fft.fftfreq(size, 1 / size)
    slope, diffusion = (circulant(np.fft.ifft(m).real) for m in (1j * k, -PULSE_EPS * k**2))
    along_x, along_y = np.vstack([slope, diffusion]), np.stack([slope.T, diffusion.T]).copy()
    grid_x, grid_y = np.meshgrid(x, x, indexing="ij")

    def rate(_: float, state: Array) -> Array:
        u = state.reshape(size, size)
        by_x, by_y = along_x @ u, u @ along_y
        total: Array = grid_y * by_x[:size] - grid_x * by_y[0] + by_x[size:] + by_y[1]
        return total.ravel()

    initial = np.exp(-((grid_x - 0.5) ** 2 + grid_y**2) / 0.01).ravel()
    found = solve_ivp(rate, (0, times[-1]), initial, "DOP853", times, rtol=tol, atol=tol)
    seconds = time.perf_counter() - start
    if not found.success:
        raise Unsolved(found.message)
    spectra = np.fft.fft2(found.y.T.reshape(-1, size, size), norm="forward")
    waves_x, waves_y = (np.exp(1j * np.outer(at[:, axis] + 1, k)) for axis in range(2))
    values = np.empty(len(at))
    for i, spectrum in enumerate(spectra):
        now = instant == i
        values[now] = (waves_x[now] @ spectrum * waves_y[now]).sum(axis=1).real
    return Run(seconds, values, f"{size}×{size} nodes, DOP853 at {tol:g}")
