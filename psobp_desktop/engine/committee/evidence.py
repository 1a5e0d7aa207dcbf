"""How well a line, a quadratic and a radial function each explain a designed experiment.

A design has hardly a run to spare, so a fold may lack what a quadratic needs. The marginal likelihood
(MacKay 1992) uses every run. Each shape is a Gaussian process, averaged over draws of its kernel.
"""

from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.engine.committee.folds import FoldedData
from psobp_desktop.engine.committee.response_surface import surface_form, term_kinds
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.polynomial import polynomial_terms
from psobp_desktop.engine.radial_basis import radial_units

SHAPES = ("linear", "surface", "radial")  # the families that have them
_PRIOR_ODDS = (1, 5, 1)  # a design's ranges are chosen so that a quadratic will do

# The prior, in logarithms: ranges of uniform draws, and spreads of normal ones.
_SIGNAL_TO_NOISE, _LINEAR_PART, _ROUNDNESS = (-2, 8), (-4, 0), (-1, 1.6)
_KIND_MEANS, _KIND_SPREAD, _TERM_SPREAD = (0, -1, -1), 1.5, 1.0
_LENGTH_MEAN, _LENGTH_SPREAD, _INPUT_SPREAD = 0.3, 0.8, 0.6


def is_design(data: FoldedData) -> bool:
    """Whether the rows are few and unordered, and each input takes few levels or is a mixture's part."""
    if data.ordered or len(data.y) > TUNING.few_rows:
        return False
    factors = set(range(data.x.shape[1])).difference(*data.mixtures)
    return all(len(np.unique(data.x[:, factor])) <= TUNING.design_levels for factor in factors)


def shape_probabilities(data: FoldedData, stop: Event) -> np.ndarray:
    """The posterior probability of each of `SHAPES`."""
    # A row that was entered twice would pass for proof that there is no noise.
    rows = np.unique(np.column_stack([data.x, data.y])[data.inlier_mask], axis=0).astype(float)
    x, y = rows[:, :-1], rows[:, -1]
    if not np.ptp(y):
        return np.eye(len(SHAPES))[0]
    origins, products = surface_form(data.x, data.mixtures)
    terms = polynomial_terms(x - origins, products)
    terms = (terms - terms.mean(axis=0)) / np.maximum(terms.std(axis=0), 1e-6)
    kinds, squares = term_kinds(x.shape[1], products), np.square(x[:, None] - x)
    rng, logs = np.random.default_rng(0), np.empty((TUNING.evidence_draws, len(SHAPES)))
    for draw in logs:
        check_stop(stop)
        draw[:] = log_evidence(_draw_covariances(terms, kinds, squares, rng), y)
    odds = np.exp(logs - logs.max()).sum(axis=0) * _PRIOR_ODDS
    return odds / odds.sum()


def _draw_covariances(
    terms: np.ndarray, kinds: np.ndarray, squares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A draw (shapes, rows, rows) in units of the noise. `squares` are the gaps (rows, rows, inputs)."""
    inputs = squares.shape[2]
    signal, linear, roundness = np.exp(
        rng.uniform(*np.transpose([_SIGNAL_TO_NOISE, _LINEAR_PART, _ROUNDNESS]))
    )
    variances = np.exp(rng.normal(rng.normal(_KIND_MEANS, _KIND_SPREAD)[kinds], _TERM_SPREAD))
    line, surface = (
        (terms[:, own] * variances[own]) @ terms[:, own].T / variances[own].sum()
        for own in (slice(inputs), slice(None))
    )
    lengths = np.exp(rng.normal(rng.normal(_LENGTH_MEAN, _LENGTH_SPREAD), _INPUT_SPREAD, inputs))
    radial = radial_units(squares @ (2 / inputs / lengths**2), roundness)
    return signal * np.array([line, surface, radial + linear * line]) + np.eye(len(terms))


def log_evidence(covariances: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The log likelihood of y (rows,) under each of covariances (count, rows, rows), but for a constant.

    The mean and the logarithm of a factor of the covariance are integrated out, under flat priors.
    """
    both = np.column_stack([np.ones(len(y)), y])
    moments = both.T @ np.linalg.solve(covariances, both[None])
    ones = moments[:, 0, 0]
    left = moments[:, 1, 1] - moments[:, 0, 1] ** 2 / ones
    return -(np.linalg.slogdet(covariances)[1] + np.log(ones) + (len(y) - 1) * np.log(left)) / 2
