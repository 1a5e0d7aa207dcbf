"""SOAP, the optimiser of the ReLU networks."""

import numpy as np
import pytest

from psobp_desktop.engine.soap import Soap


def as_matrix(rows, columns):
    return lambda flat: [flat.reshape(1, rows, columns)]


def test_weights_outside_the_matrices_take_adams_steps_worked_by_hand():
    soap = Soap(2, lambda _flat: [])
    assert soap.direction(np.array([4.0, -1])) == pytest.approx([0.1, -0.1], rel=1e-4)
    # The mean is 0.9 x 0.4 + 0.1 x 2, and the mean square (16 + 4) / 2.
    assert soap.direction(np.array([2.0, -1]))[0] == pytest.approx(0.56 / 10**0.5, rel=1e-4)


def test_the_first_direction_is_the_gradient_with_its_singular_values_levelled():
    gradient = np.random.default_rng(0).normal(size=(3, 3)) / 100
    u, _sizes, vt = np.linalg.svd(gradient)
    direction = Soap(9, as_matrix(3, 3)).direction(gradient.ravel())
    np.testing.assert_allclose(direction.reshape(3, 3), 0.1 * u @ vt, atol=1e-3)


def test_it_fits_correlated_inputs_far_more_closely_than_adam():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 1)) + 0.03 * rng.normal(size=(200, 6))
    y = x @ rng.normal(size=(6, 4))

    def error_after(soap, steps=300):
        weights = np.zeros((6, 4))
        for step in range(steps):
            direction = soap.direction((x.T @ (x @ weights - y)).ravel())
            weights -= 0.05 * (1 - step / steps) * direction.reshape(6, 4)
        return np.mean((x @ weights - y) ** 2)

    assert error_after(Soap(24, as_matrix(6, 4))) < error_after(Soap(24, lambda _flat: [])) / 10
