import numpy as np
import pytest
from scipy import stats

from psobp_desktop.engine.rows import Rows
from psobp_desktop.evaluation.intervals import interval_margin
from psobp_desktop.evaluation.metrics import score
from psobp_desktop.learners.linear import fit_linear


def test_scores_worked_by_hand():
    measured, predicted = np.array([0, 2, 4, 10, np.nan]), np.array([1, 1, 6, 10, 3.0])
    scores, line = score(measured, predicted), stats.linregress(measured[:4], predicted[:4])
    assert (scores.rows, scores.zero_rows, scores.mae, scores.bias, scores.rpe) == (4, 1, 1, 0.5, 25)
    assert (scores.rmse, scores.r2, scores.mape) == pytest.approx((1.5**0.5, 1 - 6 / 56, 100 / 3))
    assert (scores.r, scores.slope, scores.intercept) == pytest.approx(
        (line.rvalue, line.slope, line.intercept)
    )


def test_undefined_scores_are_none():
    scores = score(np.zeros(2), np.ones(2))
    assert (scores.r2, scores.r, scores.mape, scores.rpe) == (None,) * 4
    assert score(np.array([np.nan]), np.ones(1)) is None


@pytest.mark.parametrize("held_out", [2, 5, 9, 40])
def test_intervals_hold_nine_in_ten_however_few_the_residuals(held_out):
    rng = np.random.default_rng(0)
    margins = np.array([interval_margin(rng.normal(size=held_out)) for _ in range(1500)])
    assert np.mean(2 * stats.norm.cdf(margins) - 1) == pytest.approx(0.9, abs=0.015)


def rows_of(x, y):
    return Rows(x.astype(np.float32), y.astype(np.float32)[:, None])


def test_the_linear_fit_is_least_squares_even_with_a_duplicate_column():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 3))[:, [0, 1, 2, 2]]
    y = x @ [1, -2, 0.5, 0] + 3 + rng.normal(size=500)
    expected = np.linalg.lstsq(np.c_[x, np.ones(500)], y)[0]
    np.testing.assert_allclose(fit_linear(rows_of(x, y)).weights, expected, atol=1e-5)


def test_the_linear_fit_stays_sane_with_as_many_inputs_as_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1040, 1)) + 0.3 * rng.normal(size=(1040, 38))
    y = x.mean(axis=1) + 0.2 * rng.normal(size=1040)
    member = fit_linear(rows_of(x[:40], y[:40]))
    assert score(y[40:], member.network.forward(member.weights, x[40:])[:, 0]).rmse < 0.3


@pytest.mark.parametrize("seed", range(5))
def test_the_linear_fit_learns_nothing_from_the_rounding_of_shares_that_add_up(seed):
    """The last rows have a tenth of an ingredient that no earlier row has."""
    rng = np.random.default_rng(seed)
    shares = (100 * rng.dirichlet(np.ones(6), 330)).round(2)
    shares[300:] *= 0.9
    x = (shares - shares[:300].mean(axis=0)) / shares[:300].std(axis=0)
    y = x @ [1, -1, 0.5, -0.5, 0, 0] + rng.normal(size=330)
    member = fit_linear(rows_of(x[:300], y[:300]))
    assert score(y[300:], member.network.forward(member.weights, x[300:])[:, 0]).rmse < 1.5


def test_the_linear_fit_keeps_a_small_difference_of_inputs_that_the_target_follows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 1)) + 0.01 * rng.normal(size=(300, 2))
    y = 100 * (x[:, 0] - x[:, 1]) + 0.05 * rng.normal(size=300)
    np.testing.assert_allclose(fit_linear(rows_of(x, y)).weights[:2], [100, -100], rtol=0.02)
