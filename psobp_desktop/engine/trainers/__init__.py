"""Gradient trainers. Each is one module with a function that yields `Epochs`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from psobp_desktop.engine.trainers.br import bayesian_regularisation
from psobp_desktop.engine.trainers.gdm import momentum_descent
from psobp_desktop.engine.trainers.lm import levenberg_marquardt
from psobp_desktop.engine.trainers.problem import Epochs, Problem
from psobp_desktop.engine.trainers.scg import scaled_conjugate_gradient
from psobp_desktop.engine.trainers.settings import TrainerName, TrainerSettings

MOST_WEIGHTS = 100_000


@dataclass(frozen=True)
class TrainingAlgorithm:
    """A training algorithm, with the largest network that it takes."""

    epochs: Callable[[Problem, np.ndarray, TrainerSettings], Epochs]
    most_weights: int = MOST_WEIGHTS
    regularises: bool = False  # it trades training error for smaller weights, so its last epoch is its best


# A network too large for one trainer moves on to the next that fits.
TRAINERS: dict[TrainerName, TrainingAlgorithm] = {
    # Stop cannot interrupt the eigenvalues of an epoch, which take about half a second at this size.
    "br": TrainingAlgorithm(bayesian_regularisation, 1500, regularises=True),
    # An epoch's time and memory grow with the square of the weights: here, about 0.6 GB.
    "lm": TrainingAlgorithm(levenberg_marquardt, 6000),
    "scg": TrainingAlgorithm(scaled_conjugate_gradient),
    "gdm": TrainingAlgorithm(momentum_descent),
}
