"""Multinomial logistic regression with an L2 penalty, fitted for several folds at once."""

from collections import deque
from collections.abc import Callable
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.engine.softmax import log_softmax

PENALTIES = np.logspace(2.5, -2.5, 8)  # times half the sum of squared weights, beside the summed loss
_THRESHOLD_PENALTY = 0.05  # keeps the output of a class without rows finite
_MOST_STEPS, _MEMORY = 100, 8
_LEAST_GAIN = 1e-4  # of the loss, in one step


class Logistic:
    """The fits of rows x (rows, inputs) to classes y (rows, classes), one for each mask in `trains`.

    Weights are (fits, classes, inputs + 1), with the thresholds last.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, trains: np.ndarray, stop: Event | None) -> None:
        self._centre = x.mean(axis=0, dtype=float)
        centred = (x - self._centre).astype(np.float32)
        # On the principal axes the curvature is nearly diagonal, which the search is then told.
        squares, self._axes = np.linalg.eigh((centred.T @ centred).astype(float))
        self._x = np.vstack([(centred @ self._axes.astype(np.float32)).T, np.ones(len(x), np.float32)])
        self._squares = np.append(squares.clip(min=0), len(x))
        self._y, self._trains = np.ascontiguousarray(y.T, np.float32), trains[:, None, :].astype(np.float32)
        self._weights, self._stop = np.zeros((len(trains), y.shape[1], len(self._x))), stop

    def fit(self, penalty: float) -> None:
        """Move the weights to the best ones for this penalty, starting from where they are."""
        penalties = np.append(np.full(len(self._axes), penalty), _THRESHOLD_PENALTY)
        scales = 1 / np.sqrt(0.1 * self._squares / len(self._y) + penalties)

        def loss_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            check_stop(self._stop)
            weights = scaled * scales
            logs = log_softmax(self._outputs(weights), axis=1)
            loss = -(np.einsum("fkr,kr->fr", logs, self._y) * self._trains[:, 0]).sum(dtype=float)
            errors = (np.exp(logs) - self._y) * self._trains
            gradient = (errors.reshape(-1, errors.shape[2]) @ self._x.T).reshape(weights.shape)
            return float(loss + (penalties * weights**2).sum() / 2), (gradient + penalties * weights) * scales

        self._weights = minimised(loss_and_gradient, self._weights / scales) * scales

    def best_penalty(self) -> tuple[float, np.ndarray]:
        """The penalty whose fits do best on the rows left out, and those outputs (rows, classes)."""
        best, lowest, held = (float(PENALTIES[0]), np.zeros(self._y.T.shape)), np.inf, 1 - self._trains
        for penalty in PENALTIES:
            self.fit(penalty)
            outputs = (self.outputs * held).sum(axis=0)
            loss = -float((log_softmax(outputs, axis=0) * self._y).sum(dtype=float))
            if loss >= lowest:
                break
            best, lowest = (float(penalty), outputs.T.astype(float)), loss
        return best

    @property
    def outputs(self) -> np.ndarray:
        """The logits, (fits, classes, rows)."""
        return self._outputs(self._weights)

    def layer(self, fit: int = 0) -> np.ndarray:
        """One fit's weights as a network's layer, (inputs + 1, classes)."""
        slopes = self._axes @ self._weights[fit, :, :-1].T
        return np.vstack([slopes, self._weights[fit, :, -1] - self._centre @ slopes])

    def _outputs(self, weights: np.ndarray) -> np.ndarray:
        return (weights.reshape(-1, len(self._x)).astype(np.float32) @ self._x).reshape(
            *weights.shape[:2], -1
        )


def minimised(function: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray) -> np.ndarray:
    """The minimum of a smooth function, by L-BFGS with backtracking (Nocedal 1980).

    SciPy's runs on a BLAS of its own, whose threads would make the result depend on the cores.
    """
    point, (value, gradient) = start, function(start)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
    for _step in range(_MOST_STEPS):
        direction, factors = -gradient, []
        for move, change, product in reversed(history):
            factors.append(np.vdot(move, direction) / product)
            direction = direction - factors[-1] * change
        if history:
            direction *= history[-1][2] / np.vdot(history[-1][1], history[-1][1])
        for (move, change, product), factor in zip(history, reversed(factors), strict=True):
            direction += (factor - np.vdot(change, direction) / product) * move
        for length in 0.3 ** np.arange(12):
            reached, slope = function(point + length * direction)
            if reached < value + 1e-4 * length * np.vdot(gradient, direction):
                break
        else:
            break
        if (product := float(np.vdot(length * direction, slope - gradient))) > 0:
            history.append((length * direction, slope - gradient, product))
        point, gain, value, gradient = point + length * direction, value - reached, reached, slope
        if gain < _LEAST_GAIN * value and len(history) > 2:
            break
    return point
