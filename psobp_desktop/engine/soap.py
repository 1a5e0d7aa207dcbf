"""SOAP (Vyas et al. 2024): Adam, run in the eigenvectors of each weight matrix's gradients.

A network's inputs and units are correlated, which Adam alone cannot see. Turning to the eigenvectors undoes
that, so a small network fits more closely in fewer steps.
"""

from collections.abc import Callable

import numpy as np

_FORGET_MEAN, _FORGET_SQUARE, _FORGET_COVARIANCE = 0.1, 0.02, 0.1  # Adam's 1 - beta, and likewise
_STEPS_BETWEEN_COVARIANCES, _STEPS_BETWEEN_BASES = 4, 40


class Soap:
    """The directions of descent for a flat vector of `count` weights.

    `matrices` gives the views (members, rows, columns) of such a vector that are turned. The rest of the
    weights get plain Adam.
    """

    def __init__(self, count: int, matrices: Callable[[np.ndarray], list[np.ndarray]]) -> None:
        self._state = np.zeros((4, count), np.float32)
        self._layers = [_Eigenbasis(*views) for views in zip(*map(matrices, self._state), strict=True)]
        self._step = 0

    def direction(self, new_gradient: np.ndarray) -> np.ndarray:
        """What to subtract from the weights at a learning rate of 1. It is valid until the next call."""
        gradient, mean, square, direction = self._state
        # The moments of a dead unit would sink to subnormal numbers, which are slow.
        np.add(new_gradient, 1e-12, out=gradient)
        for layer in self._layers:
            layer.turn_gradient(self._step)
        self._step += 1
        mean += _FORGET_MEAN * (gradient - mean)
        square += max(_FORGET_SQUARE, 1 / self._step) * (gradient * gradient - square)
        np.divide(mean, np.sqrt(square) + 1e-6, out=direction)
        for layer in self._layers:
            layer.turn_direction_back()
        return direction


class _Eigenbasis:
    """One layer's part of the state, and the eigenvectors of G G' and G' G for its gradients G."""

    def __init__(
        self, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, direction: np.ndarray
    ) -> None:
        self._gradient, self._mean, self._square, self._direction = gradient, mean, square, direction
        members, *sizes = gradient.shape
        self._covariances = [np.zeros((members, size, size)) for size in sizes]
        self._left, self._right = (np.eye(size, dtype=np.float32) for size in sizes)

    def turn_gradient(self, step: int) -> None:
        gradient = self._gradient
        if step % _STEPS_BETWEEN_COVARIANCES == 0:
            for covariance, own in zip(self._covariances, (gradient, gradient.mT), strict=True):
                covariance += _FORGET_COVARIANCE * (own @ own.mT - covariance)
        if step % _STEPS_BETWEEN_BASES == 0:
            self._renew()
        np.matmul(self._left.mT @ gradient, self._right, out=gradient)

    def turn_direction_back(self) -> None:
        np.matmul(self._left @ self._direction, self._right.mT, out=self._direction)

    def _renew(self) -> None:
        """Take the present eigenvectors, and carry Adam's moments over to them."""
        left, right = (np.linalg.eigh(own).eigenvectors.astype(np.float32) for own in self._covariances)
        before, after = left.mT @ self._left, self._right.mT @ right
        self._mean[:] = before @ self._mean @ after
        self._square[:] = np.square(before) @ self._square @ np.square(after)
        self._left, self._right = left, right
