"""Levenberg-Marquardt (Hagan and Menhaj 1994), MATLAB's trainlm."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from psobp_desktop.engine.fitness import mean_squared_errors
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.settings import TrainerSettings
from psobp_desktop.engine.trainers.normal_equations import StepFor, linearise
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
    def error_at(candidate: np.ndarray) -> float:
        return float(mean_squared_errors(network, candidate[None], rows, stop)[0])

    check_size(network)
    mu, error = settings.mu, error_at(weights)
    while True:
        yield weights, error
        step_for = linearise(network, weights, rows, stop)
        while True:
            step = _usable_step(step_for, mu)
            if step is not None and (trial_error := error_at(weights + step)) < error:
                break
            mu *= MU_FACTOR
            if mu > MU_MOST:
                return
        del step_for  # it holds J'J, which must go before the next one is built
        weights, error, mu = weights + step, trial_error, max(mu / MU_FACTOR, MU_LEAST)


def _usable_step(step_for: StepFor, mu: float) -> np.ndarray | None:
    try:
        step = step_for(mu)
    except np.linalg.LinAlgError:
        return None
    return step if np.abs(step).max() < _LONGEST_STEP else None
