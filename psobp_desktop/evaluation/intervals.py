"""The 90% interval, from the errors on rows that the predicting members never trained on.

Outputs, residuals and margins are all on the scale of the members' outputs.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.statistics import autocorrelation_time
from psobp_desktop.model.interval import Interval

COVERAGE = 0.9
_NEWEST_SHARE = 0.25
_FEWEST_NEWEST = 20
_BAND_ROWS, _MOST_BANDS = 30, 6
_SIGNIFICANCE = 0.01
_FEWEST_OF_CATEGORY, _FEWEST_OTHERS = 10, 20
_NARROWEST = 0.05  # of the margin for all levels together


@dataclass(frozen=True)
class Residuals:
    """One target's errors on known rows, oldest first. Each array is (rows,)."""

    outputs: np.ndarray
    residuals: np.ndarray
    ensemble_std: np.ndarray
    held_out: np.ndarray  # the others were trained on, and show only how the errors follow the level

    def among(self, rows: np.ndarray) -> "Residuals":
        return Residuals(
            self.outputs[rows], self.residuals[rows], self.ensemble_std[rows], self.held_out[rows]
        )


def fit_interval(found: Residuals, choices: float, sequential: bool) -> Interval:
    """A normalised conformal interval (Lei et al. 2018), wider where the errors or the disagreement are.

    The held-out rows flatter a model that they helped to choose. As in Akaike's criterion (1974), errors
    are taken to be exp(k / n) times as large, for k `choices`, or parameters, tuned on n rows.
    """
    shape, held = _shape(found.outputs, np.abs(found.residuals)), found.held_out
    scales = shape.margin(found.outputs[held])
    residuals, std = found.residuals[held] / scales, found.ensemble_std[held] / scales
    # Disagreement as large as a typical error widens the interval by 41%.
    typical = float(np.quantile(np.abs(residuals), 0.68)) or np.inf
    scores = np.abs(residuals) / np.hypot(1, std / typical)
    margin = interval_margin(scores)
    if sequential:
        margin = max(margin, _margin_under_drift(scores, autocorrelation_time(residuals / typical)))
    margin *= math.exp(choices / len(scores) + (len(shape.levels) - 1) / len(found.outputs))
    return replace(shape, margins=tuple(margin * scale for scale in shape.margins), widening=margin / typical)


def fit_by_category(
    found: Residuals, categories: np.ndarray, rows_per_unit: float, fit: Callable[[Residuals], Interval]
) -> tuple[Interval, dict[int, float]]:
    """The interval of the usual rows, and a further margin for each category that it would miss too often.

    `categories` is (columns, rows), with a number of its own for each category, and -1 for none.
    `rows_per_unit` rows count as one independent row.
    """
    from scipy.special import betainc

    noisier, usual, held = list[int](), np.ones(len(found.outputs), dtype=bool), found.held_out
    while True:
        interval = fit(found.among(usual))
        excess = found.residuals**2 - interval.reach(found.outputs, found.ensemble_std, np.zeros(1)) ** 2
        tested = usual & held
        rows, misses = (
            np.bincount(categories[own & (categories >= 0)], minlength=categories.max(initial=0) + 1)
            for own in (tested, tested & (excess > 0))
        )
        enough = (rows >= _FEWEST_OF_CATEGORY) & (tested.sum() - rows >= _FEWEST_OTHERS) & (misses > 0)
        # The binomial tail, with Bonferroni's correction.
        chances = betainc(misses / rows_per_unit, (rows - misses) / rows_per_unit + 1, 1 - COVERAGE)
        worst = int(np.argmin(np.where(enough, chances, 1)))
        if not enough[worst] or chances[worst] * enough.sum() > _SIGNIFICANCE:
            break
        noisier.append(worst)
        usual &= (categories != worst).all(axis=0)
    margins = {}
    for category in noisier:
        own = (categories == category).any(axis=0)
        margins[category] = interval_margin(np.sqrt(np.maximum(excess[own & held], 0)))
        excess[own] -= margins[category] ** 2
    return interval, margins


def _shape(outputs: np.ndarray, errors: np.ndarray) -> Interval:
    """The errors' relative size in bands of the output; flat unless a Kruskal-Wallis test says otherwise."""
    from scipy.special import chdtrc

    flat, count, overall = Interval(margins=(1.0,)), len(errors), np.quantile(errors, COVERAGE)
    if count < 2 * _BAND_ROWS or not overall:
        return flat
    edges = np.quantile(outputs, np.linspace(0, 1, min(count // _BAND_ROWS, _MOST_BANDS) + 1)[1:-1])
    band_of = np.searchsorted(edges, outputs)
    bands = [band for at in np.unique(band_of) if (band := band_of == at).sum() >= _BAND_ROWS / 2]
    ranks = np.searchsorted(np.sort(errors), errors)
    statistic = sum(band.sum() * (ranks[band].mean() - ranks.mean()) ** 2 for band in bands)
    if len(bands) < 2 or chdtrc(len(bands) - 1, statistic / (ranks.var() or np.inf)) > _SIGNIFICANCE:
        return flat
    levels = np.array([np.median(outputs[band]) for band in bands])
    sizes = np.maximum([np.quantile(errors[band], COVERAGE) / overall for band in bands], _NARROWEST)
    # Where the errors grow towards an end, they go on growing as far as the outputs go.
    points = dict(zip(levels.tolist(), sizes.tolist(), strict=True))
    for end, outer, inner in ((outputs.min(), 0, 1), (outputs.max(), -1, -2)):
        rise = max(sizes[outer] - sizes[inner], 0) * (end - levels[outer]) / (levels[outer] - levels[inner])
        points[float(end)] = float(sizes[outer] + rise)
    return Interval(levels=tuple(sorted(points)), margins=tuple(points[level] for level in sorted(points)))


def _margin_under_drift(scores: np.ndarray, correlation_rows: float) -> float:
    """The margin for autocorrelated errors, and at least that of the newest rows.

    Slow errors give few independent rows, so it aims 1.5 standard errors high.
    """
    level = min(COVERAGE + 1.5 * math.sqrt(COVERAGE * (1 - COVERAGE) * correlation_rows / len(scores)), 0.98)
    newest = scores[-max(_FEWEST_NEWEST, int(_NEWEST_SHARE * len(scores))) :]
    return max(float(np.quantile(scores, level)), interval_margin(newest))


def interval_margin(residuals: np.ndarray) -> float:
    """Half the width of an interval that holds 90% of new errors."""
    errors = np.sort(np.abs(residuals))
    rank = math.ceil(COVERAGE * (len(errors) + 1))  # split conformal prediction
    if rank <= len(errors):
        return float(errors[rank - 1])
    # Too few residuals to rank: assume normal errors.
    from scipy.special import stdtrit

    return float(stdtrit(len(errors), (1 + COVERAGE) / 2) * np.sqrt(np.mean(errors**2)))
