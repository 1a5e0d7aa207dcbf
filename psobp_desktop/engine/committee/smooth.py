"""Small tanh networks for smooth effects: Levenberg-Marquardt, with penalties set by the evidence.

The rules are MacKay's (1992), with automatic relevance determination.
"""

from collections.abc import Callable
from functools import partial
from math import ceil
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import blocks
from psobp_desktop.core.statistics import autocorrelation_time
from psobp_desktop.engine.committee.family import FamilySetup, Trainer
from psobp_desktop.engine.committee.fitted_network import FittedNetwork
from psobp_desktop.engine.committee.folds import FoldedData, huber, huber_delta
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.jacobian import Factors, expand, factors, propagate
from psobp_desktop.engine.monotone import weight_bounds
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.threads import scratch

_BLOCK_ROWS = 1024
_EPOCHS_BETWEEN_ESTIMATES = 3
_TRIES = 8
_FIRST_NOISE, _FIRST_DAMPING = 0.3, 0.05  # the latter for each row
_DAMPING_FALL, _DAMPING_RISE = 3, 4
_LEAST_FREEDOM = 0.05  # of the rows
_STEADYING = 0.1  # keeps a ratio of two vanishing sums near 1


def smooth_network(inputs: int, most_weights: int) -> Network:
    """The widest network with two hidden layers within `most_weights`."""
    networks = [Network((inputs, units, max(2, units // 2), 1)) for units in range(3, 40)]
    return [networks[0], *(network for network in networks if network.weight_count <= most_weights)][-1]


def start_smooth(setup: FamilySetup) -> list[Trainer]:
    data, work = setup.data, setup.effort.work
    rows, inputs = data.x.shape
    weights = min(TUNING.smooth_weights, TUNING.smooth_weights_per_row * rows) * min(work, 1) ** 0.5
    network, epochs = smooth_network(inputs, int(weights)), ceil(TUNING.smooth_epochs * work)
    rngs = enumerate(setup.rng.spawn(data.members))
    return [
        SmoothTrainer(data, fold, network, int(TUNING.smooth_rows * work), epochs, rng) for fold, rng in rngs
    ]


class SmoothTrainer(Trainer):
    """Trains the one member that holds out `fold`, for `epochs` in each round."""

    def __init__(
        self,
        data: FoldedData,
        fold: int,
        network: Network,
        most_rows: int,
        epochs: int,
        rng: np.random.Generator,
    ) -> None:
        self.folds, self.weight_count, self._epochs = [fold], network.weight_count, epochs
        rows = np.flatnonzero(data.folds != fold)
        rows = np.sort(rng.choice(rows, most_rows, replace=False)) if len(rows) > most_rows else rows
        self._use_rows(data, rows)
        self._network, self._weights = network, network.random_weights(rng)
        self._bounds = weight_bounds(network, None if data.signs is None else data.signs[:, None])
        if self._bounds:
            self._weights = self._bounds.reflected(self._weights)
        self._groups = _groups(network)
        self._precisions = np.ones(self._groups.max() + 1)
        self._noise, self._damping, self._epoch = _FIRST_NOISE, _FIRST_DAMPING * len(rows), 0

    def _use_rows(self, data: FoldedData, rows: np.ndarray) -> None:
        self._x, self._y, self._ordered = data.x[rows], data.y[rows, None], data.ordered

    def members(self) -> list[FittedNetwork]:
        return [FittedNetwork(self._network, self._weights)]

    def polished(self, data: FoldedData, stop: Event) -> list[FittedNetwork]:
        self._use_rows(data, np.arange(len(data.y)))
        self.advance(stop)
        self.advance(stop)
        return self.members()

    def advance(self, stop: Event) -> None:
        for _ in range(self._epochs):
            check_stop(stop)
            self._train_one_epoch()
            self._epoch += 1

    def _residuals(self, weights: np.ndarray) -> np.ndarray:
        return propagate(self._network, weights.astype(np.float32), self._x, self._y).residuals[0]

    def _train_one_epoch(self) -> None:
        activity = propagate(self._network, self._weights.astype(np.float32), self._x, self._y)
        residuals = activity.residuals[0]
        delta = max(huber_delta(residuals), TUNING.least_delta)
        moments = _moments(next(factors(self._network, activity)), delta, len(self._weights))
        curvature, gradient = moments[:-1, :-1], moments[:-1, -1]
        if self._epoch and self._epoch % _EPOCHS_BETWEEN_ESTIMATES == 0:
            self._update_hyperparameters(curvature, np.clip(residuals, -delta, delta))
        penalties = self._precisions[self._groups] * self._noise

        def cost(errors: np.ndarray, weights: np.ndarray) -> float:
            return float(huber(errors, delta).sum(dtype=float) + penalties @ weights**2)

        solve: Callable = (
            partial(self._bounds.newton_step, self._weights) if self._bounds else np.linalg.solve
        )
        bar = cost(residuals, self._weights)
        for _ in range(_TRIES):
            system = curvature + np.diag(penalties + self._damping)
            trial = self._weights + solve(system, gradient - penalties * self._weights)
            if np.abs(trial).max() < 1e4 and cost(self._residuals(trial), trial) < bar:
                self._weights, self._damping = trial, max(self._damping / _DAMPING_FALL, 1e-9)
                return
            self._damping = min(_DAMPING_RISE * self._damping + 1e-6, 1e10)

    def _update_hyperparameters(self, curvature: np.ndarray, residuals: np.ndarray) -> None:
        """Re-estimate the noise and each group's precision. Gamma counts its well-determined weights."""
        penalties = self._precisions[self._groups] * self._noise
        # The small lift keeps the matrix positive against the rounding of a float32 Jacobian.
        inverse = np.linalg.inv(curvature + np.diag(penalties + 1e-6 * curvature.diagonal() + 1e-12))
        gamma = np.bincount(self._groups, np.clip(1 - penalties * inverse.diagonal(), 0, 1))
        sizes = np.bincount(self._groups, self._weights**2)
        inputs = self._network.sizes[0]
        # Each input leans on the others' common precision by one weight's worth, which steadies small tables.
        usual_size = np.ones(len(sizes))
        usual_size[:inputs] = (sizes[:inputs].sum() + _STEADYING) / (gamma[:inputs].sum() + _STEADYING)
        self._precisions = (gamma + 1) / (sizes + usual_size)
        freedom = max(len(residuals) - gamma.sum(), _LEAST_FREEDOM * len(residuals))
        self._noise = (
            float(residuals @ residuals) / freedom * (autocorrelation_time(residuals) if self._ordered else 1)
        )


def _groups(network: Network) -> np.ndarray:
    """The group (weight_count,) whose penalty each weight shares.

    There is one for the weights from each input, one for each later layer, and one for each layer's
    thresholds.
    """
    groups, inputs = np.zeros(network.weight_count, dtype=int), network.sizes[0]
    for depth, layer in enumerate(network.layers(groups)):
        layer[:-1] = inputs + 2 * depth - 1 if depth else np.arange(inputs)[:, None]
        layer[-1] = inputs + 2 * depth
    return groups


def _moments(whole: Factors, delta: float, weight_count: int) -> np.ndarray:
    """[J e]'[J e], with rows of large residuals weighted down as Huber's loss asks."""
    roots = np.sqrt(delta / np.maximum(np.abs(whole.residuals), delta))
    moments = np.zeros((weight_count + 1,) * 2)
    for rows in blocks(len(roots), _BLOCK_ROWS):
        deltas = [layer[:, rows] * roots[rows] for layer in whole.deltas]
        part = Factors(
            [layer[:, rows] for layer in whole.inputs], deltas, whole.residuals[rows] * roots[rows]
        )
        matrix = expand(part, scratch(weight_count + 1, len(part.residuals)))
        moments += matrix @ matrix.T
    return moments
