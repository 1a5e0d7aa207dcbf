"""Levenberg-Marquardt (Hagan and Menhaj 1994), MATLAB's trainlm."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.settings import TrainerSettings
from psobp_desktop.engine.trainers.normal_equations import Point, StepFor, evaluate, linearise
from psobp_desktop.errors import UserError
from psobp_desktop.language import text

# An epoch's time and memory grow with the square of the weights: here, about 0.6 GB.
MOST_WEIGHTS = 6000

MU_FACTOR = 10
MU_LEAST = 1e-12
MU_MOST = 1e10
# A longer step comes from a nearly singular system, and could overflow float32.
_LONGEST_STEP = 1e6


def check_size(network: Network) -> None:
    if network.weight_count > MOST_WEIGHTS:
        raise UserError(
            text(
                "This network has {count:,} weights, and Levenberg-Marquardt can train at most {most:,}. "
                "Use fewer hidden units or fewer inputs.",
                count=network.weight_count,
                most=MOST_WEIGHTS,
            )
        )


def levenberg_marquardt(
    network: Network, weights: np.ndarray, rows: Rows, settings: TrainerSettings, stop: Event
) -> Iterator[tuple[np.ndarray, float]]:
    check_size(network)
    point, mu = evaluate(network, weights, rows, stop), settings.mu
    while True:
        yield point.weights, point.error
        if (advance := _advance(network, point, mu, rows, stop)) is None:
            return
        point, mu = advance


def _advance(
    network: Network, point: Point, mu: float, rows: Rows, stop: Event
) -> tuple[Point, float] | None:
    """One epoch: raise mu until a step lowers the error. Gives the new point and the next mu."""
    step_for = linearise(network, point, rows, stop)
    while mu <= MU_MOST:
        if (step := _usable_step(step_for, mu)) is not None:
            trial = evaluate(network, point.weights + step, rows, stop)
            if trial.error < point.error:
                return trial, max(mu / MU_FACTOR, MU_LEAST)
        mu *= MU_FACTOR
    return None


def _usable_step(step_for: StepFor, mu: float) -> np.ndarray | None:
    try:
        step = step_for(mu)
    except np.linalg.LinAlgError:
        return None
    return step if np.abs(step).max() < _LONGEST_STEP else None
