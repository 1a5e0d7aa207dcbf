"""The quadratic response surface of a small table, in Scheffé's (1958) form for the parts of a mixture.

A design has about as many terms as rows, and few of them matter. So the weights are the posterior mean under
the horseshoe prior (Carvalho, Polson and Scott 2010), by the Gibbs sampler of Makalic and Schmidt (2016).
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.engine.committee.family import FamilySetup, OneShotTrainer, Trainer
from psobp_desktop.engine.committee.folds import FoldedData
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.polynomial import NO_FACTOR, Polynomial, polynomial_terms

_STRAIGHT, _PRODUCT, _SQUARE = range(3)  # the kinds of term
_LEAST_SPREAD = 1e-6
_PENALTY_RANGE = (1e-8, 1e8)


def start_surface(setup: FamilySetup) -> list[Trainer]:
    data, inputs = setup.data, setup.data.x.shape[1]
    if len(data.y) > TUNING.surface_rows or inputs > TUNING.surface_terms // 2:
        return []
    origins, products = surface_form(data.x, data.mixtures)
    if not len(products) or inputs + len(products) > TUNING.surface_terms:
        return []
    return [
        OneShotTrainer(
            data, 2 * inputs + len(products) + 1, partial(_fit, data, origins, products, setup.rng)
        )
    ]


def surface_form(x: np.ndarray, mixtures: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """The origins (features,) and the products (products, 3) of a `Polynomial`: the full quadratic.

    A mixture's parts count from their least amounts and have no squares, so that each product says what some
    parts do together. If there is room, they get products of three too: Scheffé's special cubic.
    """
    parts = [part for mixture in mixtures for part in mixture]
    origins = np.zeros(x.shape[1])
    origins[parts] = x[:, parts].min(axis=0)
    x = x - origins
    pairs = [(*pair, NO_FACTOR) for pair in combinations(range(len(origins)), 2)]
    pairs += [
        (at, at, NO_FACTOR) for at, own in enumerate(x.T) if at not in parts and len(np.unique(own)) > 2
    ]
    triples = [triple for mixture in mixtures for triple in combinations(mixture, 3)]
    has_room = len(origins) + len(pairs) + len(triples) <= TUNING.surface_terms
    products = np.array(pairs + triples * has_room, dtype=int).reshape(-1, 3)
    # Two levels of one category never meet.
    return origins, products[polynomial_terms(x, products)[:, len(origins) :].std(axis=0) > _LEAST_SPREAD]


def term_kinds(inputs: int, products: np.ndarray) -> np.ndarray:
    """For each term: 0 if it is straight, 1 for a product, and 2 for a square."""
    return np.append(
        np.full(inputs, _STRAIGHT), np.where(products[:, 0] == products[:, 1], _SQUARE, _PRODUCT)
    )


def _fit(
    data: FoldedData, origins: np.ndarray, products: np.ndarray, rng: np.random.Generator, stop: Event
) -> tuple[Polynomial, np.ndarray]:
    terms = polynomial_terms(data.x - origins, products)
    masks = np.array([(data.folds != k) & data.inlier_mask for k in [*range(data.members), -1]])
    weights = surface_weights(terms, products, data.y, masks, rng, stop)
    held_out = [terms[rows] @ w[:-1] + w[-1] for w, rows in zip(weights, data.held_out_rows, strict=False)]
    return Polynomial(origins, products, weights[-1]), np.concatenate(held_out)


def surface_weights(
    terms: np.ndarray,
    products: np.ndarray,
    y: np.ndarray,
    masks: np.ndarray,
    rng: np.random.Generator,
    stop: Event,
) -> np.ndarray:
    """A `Polynomial`'s weights (fits, terms + 1) on each of the row masks (fits, rows)."""
    spreads = terms[masks.any(axis=0)].std(axis=0)
    spreads[spreads < _LEAST_SPREAD] = np.inf
    kinds = term_kinds(terms.shape[1] - len(products), products)
    weights = horseshoe_means(terms / spreads, y.astype(float), masks, kinds, rng, stop)
    weights[:, :-1] /= spreads
    return weights


def horseshoe_means(
    x: np.ndarray, y: np.ndarray, masks: np.ndarray, kinds: np.ndarray, rng: np.random.Generator, stop: Event
) -> np.ndarray:
    """Regression weights (fits, terms + 1), the threshold last, on each of the row masks (fits, rows).

    Each weight has a scale of its own, times one that the terms of its kind share. Both are half-Cauchy.
    """
    counts, terms = masks.sum(axis=1, keepdims=True), x.shape[1]
    x_means, y_means = masks @ x / counts, masks @ y[:, None] / counts
    xs, ys = (x - x_means[:, None]) * masks[..., None], (y - y_means) * masks
    xx, xy = xs.swapaxes(1, 2) @ xs, np.einsum("frt,fr->ft", xs, ys)
    membership = np.eye(kinds.max() + 1)[kinds]

    def inverse_gamma(shape: float | np.ndarray, scale: np.ndarray) -> np.ndarray:
        return np.clip(scale / rng.standard_gamma(shape, scale.shape), 1e-12, 1e12)

    own, shared = np.ones(xy.shape), np.ones((len(masks), membership.shape[1]))
    noise, total, burn_in = np.ones(counts.shape), np.zeros(xy.shape), TUNING.surface_draws // 5
    for draw in range(TUNING.surface_draws):
        check_stop(stop)
        penalties = np.clip(1 / (own * shared[:, kinds]), *_PENALTY_RANGE)
        # Solving for randomly perturbed data and prior means gives a draw from the posterior.
        push = np.einsum("frt,fr->ft", xs, rng.standard_normal(ys.shape))
        push += np.sqrt(penalties) * rng.standard_normal(xy.shape)
        solved = np.linalg.solve(xx + penalties[..., None] * np.eye(terms), np.stack([xy, push], axis=2))
        mean = solved[..., 0]
        total += mean * (draw >= burn_in)
        left = (np.square(ys).sum(axis=1) - (mean * xy).sum(axis=1))[:, None]
        noise = inverse_gamma(np.maximum(counts - 1, 1) / 2, np.maximum(left, 0) / 2)
        halves = np.square(mean + np.sqrt(noise) * solved[..., 1]) / (2 * noise)
        own = inverse_gamma(1, 1 / inverse_gamma(1, 1 + 1 / own) + halves / shared[:, kinds])
        scales = 1 / inverse_gamma(1, 1 + 1 / shared) + (halves / own) @ membership
        shared = inverse_gamma((membership.sum(axis=0) + 1) / 2, scales)
    weights = total / (TUNING.surface_draws - burn_in)
    return np.hstack([weights, y_means - (weights * x_means).sum(axis=1, keepdims=True)])
