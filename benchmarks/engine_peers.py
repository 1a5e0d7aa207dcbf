"""The engine's peers, as a careful NumPy user would call them: one hidden tanh layer, one target."""

import contextlib
import tempfile
from collections.abc import Callable

import numpy as np
from scipy.optimize import least_squares

from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.swarms.settings import SwarmSettings

HIDDEN = 10


def unpack(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    first = weights[: -HIDDEN - 1].reshape(-1, HIDDEN)
    return first[:-1], first[-1], weights[-HIDDEN - 1 : -1], weights[-1]


def residuals(weights: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    w1, b1, w2, b2 = unpack(weights)
    return np.tanh(x @ w1 + b1) @ w2 + b2 - y


def jacobian(weights: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    w1, b1, w2, _ = unpack(weights)
    hidden = np.tanh(x @ w1 + b1)
    deltas = (1 - hidden * hidden) * w2
    by_input = (x[:, :, None] * deltas[:, None, :]).reshape(len(x), -1)
    return np.hstack([by_input, deltas, hidden, np.ones((len(x), 1))])


def pyswarms_run(rows: Rows, settings: SwarmSettings, dtype: type) -> Callable[[], int]:
    """A function that runs the swarm and returns its number of iterations."""
    x, y = rows.x.astype(dtype), rows.y[:, 0].astype(dtype)
    limit = np.full((x.shape[1] + 2) * HIDDEN + 1, settings.position_limit)
    speed = 2 * settings.position_limit * settings.speed_limit

    def fitness(positions: np.ndarray) -> np.ndarray:
        errors = (residuals(particle, x, y) for particle in positions.astype(dtype))
        return np.array([error @ error / len(y) for error in errors])

    def run() -> int:
        # pyswarms opens report.log in the working folder, on import and for each optimiser.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, contextlib.chdir(folder):
            from pyswarms.single import GlobalBestPSO

            swarm = GlobalBestPSO(
                settings.population,
                len(limit),
                {"c1": settings.c1, "c2": settings.c2, "w": settings.inertia_start},
                bounds=(-limit, limit),
                oh_strategy={"w": "lin_variation"},
                velocity_clamp=(-speed, speed),
                bh_strategy="nearest",  # its cheapest rule
            )
            swarm.optimize(fitness, settings.iterations, verbose=False)
        return len(swarm.cost_history)

    return run


def scipy_run(rows: Rows, start: np.ndarray, evaluations: int) -> Callable[[], int]:
    """A function that runs MINPACK's LM and returns its number of epochs, one for each Jacobian."""
    x, y = rows.x.astype(float), rows.y[:, 0].astype(float)
    return lambda: (
        least_squares(residuals, start, jacobian, method="lm", max_nfev=evaluations, args=(x, y)).njev
    )
