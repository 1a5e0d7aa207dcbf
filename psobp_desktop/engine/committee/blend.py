"""Stacking: the share of each family of members, from their out-of-fold predictions."""

from collections.abc import Mapping

import numpy as np

from psobp_desktop.core.statistics import autocorrelation_time
from psobp_desktop.engine.committee.family import Family
from psobp_desktop.engine.committee.folds import FoldedData
from psobp_desktop.engine.committee.tuning import TUNING


def blend(
    data: FoldedData,
    out_of_fold: np.ndarray,
    families: list[Family],
    delta: float,
    probabilities: Mapping[str, float],
) -> np.ndarray:
    """The families' shares, which sum to 1. `out_of_fold` is (families, oof rows), the linear fit first.

    The best mix on held-out rows overfits when they are few, so it is averaged with a softmax of the errors.
    `delta` is Huber's. The families named in `probabilities` pool their shares, and divide them by those.
    A design's folds understate these families, so the pool also takes half of the others' shares.
    """
    residuals = out_of_fold - data.y[data.oof_rows]
    huber_weights = delta / np.maximum(np.abs(residuals).min(axis=0), delta)
    # Averaging a family's members cancels none of the noise, so its discount shrinks as that grows.
    noise = min(1.0, *(data.error(own, delta) for own in out_of_fold))
    discounts = np.array([noise + (1 - noise) * family.discount for family in families])
    # The swarm has seen the held-out rows, which flatters the families that read its inputs (Akaike 1974).
    flattered = np.array([family.transformed for family in families])
    discounts *= np.exp(2 * TUNING.swarm_choices * flattered / len(data.oof_rows))
    if data.ordered:  # slow errors leave few independent rows, and little proof that a curve will hold
        independent_rows = residuals.shape[1] / autocorrelation_time(residuals[0])
        discounts[0] *= np.exp(-min(1, TUNING.doubt / independent_rows))
    residuals = residuals * np.sqrt(discounts)[:, None]
    products = (residuals * data.sample_weight * huber_weights) @ residuals.T
    errors = np.maximum(products.diagonal(), 1e-30)
    merit = np.exp((1 - errors / errors.min()) / TUNING.nearly_as_good)
    shares = (best_mix(products / errors.min()) + merit / merit.sum()) / 2
    pooled = [at for at, family in enumerate(families) if family.name in probabilities]
    if pooled and len(pooled) == len(probabilities):  # not before all of them are fitted
        shares[pooled] = 0
        shares /= 2
        shares[pooled] = (1 - shares.sum()) * np.array([probabilities[families[at].name] for at in pooled])
    shares[shares < TUNING.least_share] = 0
    return shares / shares.sum()


def best_mix(products: np.ndarray) -> np.ndarray:
    """The shares w >= 0, summing to 1, that minimise w' P w: stacked regression (Breiman 1996).

    `products` is P, the (families, families) mean products of residuals. With P = L L', the non-negative
    least squares solution of L' v = L^-1 1 minimises v' P v - 2 sum(v), and so is a multiple of w.
    """
    if len(products) == 1:  # as after an early Stop, which should not wait for the import
        return np.ones(1)
    from scipy.optimize import nnls

    lower = np.linalg.cholesky(products + 1e-9 * np.diag(products.diagonal() + 1))
    mix, _residual = nnls(lower.T, np.linalg.solve(lower, np.ones(len(lower))))
    return mix / mix.sum()
