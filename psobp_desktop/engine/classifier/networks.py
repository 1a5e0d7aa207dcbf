"""ReLU networks behind learnt broken lines, trained side by side on the log loss.

The lines are those of `committee.flexible`. A lasso penalty on their pieces (Tibshirani 1996) leaves a few
steps, and flattens the lines of idle inputs. Noise on the lines' values keeps them from shrinking for free.
"""

import numpy as np

from psobp_desktop.engine.committee.fitted_network import FittedNetwork
from psobp_desktop.engine.committee.flexible import PiecewiseBasis
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.soap import Soap
from psobp_desktop.engine.softmax import softmax

_BATCH = 64
_RATE, _LINE_RATE = 0.02, 0.04
_DECAY, _LASSO = 0.2, 0.15  # of the network, and of the lines
_JITTER = 0.3
_FIRST_SLOPE, _FIRST_SPREAD = 0.3, 0.05
_WARM_UP = 0.1  # of the steps
_LINE_SHARE = 0.4  # of the weights, at most
_MOST_PIECES, _MOST_UNITS = 32, 64


class Networks:
    """One network for each mask in `trains` (fits, rows), trained by `Soap` with weight decay.

    Each has about `room` weights. They share each batch, and each masks the rows that are not its own.
    """

    def __init__(
        self,
        x: np.ndarray,
        y: np.ndarray,
        trains: np.ndarray,
        room: int,
        steps: int,
        rng: np.random.Generator,
    ) -> None:
        self._x, self._y, self._trains, self._steps, self._rng = x, y, trains, steps, rng
        inputs, fits = x.shape[1], len(trains)
        pieces = int(np.clip(_LINE_SHARE * room / inputs, 2, _MOST_PIECES))
        self._basis = PiecewiseBasis(x, pieces)
        lines = rng.normal(0, _FIRST_SPREAD, (inputs, fits, pieces + 1))
        lines[..., 0] = _FIRST_SLOPE
        room -= self._basis.embedding(lines[:, :1]).weight_count
        sizes = [(inputs, 2 * units, units, y.shape[1]) for units in range(4, _MOST_UNITS // 2 + 1)]
        networks = [Network(own, "relu") for own in sizes]
        self._network = [networks[0], *(own for own in networks if own.weight_count <= room)][-1]
        dense = [self._network.random_weights(rng) for _fit in trains]
        self.weights = np.concatenate([lines.ravel(), *dense], dtype=np.float32)
        self._gradient = np.zeros_like(self.weights)
        self._line_count, self._done = lines.size, 0
        self._soap = Soap(len(self.weights), lambda flat: self._network.layers(self._split(flat)[1])[:-1])

    def _split(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views of the lines (inputs, fits, pieces + 1), and of the networks (fits, weights)."""
        fits, count = len(self._trains), self._line_count
        return flat[:count].reshape(self._x.shape[1], fits, -1), flat[count:].reshape(fits, -1)

    def fitted(self) -> list[FittedNetwork]:
        lines, dense = self._split(self.weights)
        return [
            FittedNetwork(self._network, own.astype(float), self._basis.embedding(lines[:, [fit]]))
            for fit, own in enumerate(dense)
        ]

    def train_to(self, share: float) -> None:
        """Go on until this share of the steps is done."""
        count = round(share * self._steps) - self._done
        for rows in self._rng.integers(len(self._x), size=(count, _BATCH)):
            self._done += 1
            noise = self._rng.standard_normal((_BATCH, self._x.shape[1]), np.float32)
            self._descend(self.back_propagate(rows, _JITTER * noise))

    def back_propagate(self, rows: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """The gradient of the summed log loss on these rows, with noise (rows, inputs) after the lines."""
        (lines, dense), (line_gradient, dense_gradient) = map(self._split, (self.weights, self._gradient))
        basis, layers = self._basis.at(self._x[rows].T), self._network.layers(dense)
        inputs = [np.add((lines @ basis).transpose(1, 2, 0), noise, order="C")]
        for layer in layers[:-1]:
            inputs.append(np.maximum(inputs[-1] @ layer[:, :-1] + layer[:, -1:], 0))
        deltas = softmax(inputs[-1] @ layers[-1][:, :-1] + layers[-1][:, -1:]) - self._y[rows]
        deltas *= self._trains[:, rows, None]
        for depth, gradient in reversed(list(enumerate(self._network.layers(dense_gradient)))):
            gradient[:, :-1], gradient[:, -1] = inputs[depth].swapaxes(1, 2) @ deltas, deltas.sum(axis=1)
            deltas = deltas @ layers[depth][:, :-1].swapaxes(1, 2)
            if depth:
                deltas *= inputs[depth] > 0
        np.matmul(np.ascontiguousarray(deltas.transpose(2, 0, 1)), basis.swapaxes(1, 2), out=line_gradient)
        return self._gradient

    def _descend(self, gradient: np.ndarray) -> None:
        """One step, whose rate rises briefly and then falls to 0. The lasso is a soft threshold after it."""
        progress = self._done / self._steps
        pace = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        lines, dense = self._split(self.weights)
        line_step, dense_step = self._split(self._soap.direction(gradient))
        dense -= pace * _RATE * (dense_step + _DECAY * dense)
        lines -= pace * _LINE_RATE * line_step
        threshold = pace * _LINE_RATE * _LASSO
        lines -= lines.clip(-threshold, threshold)
