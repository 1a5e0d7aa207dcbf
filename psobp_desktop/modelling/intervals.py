"""The 90% interval, from the errors on rows that the predicting members never trained on."""

import math

import numpy as np
from msgspec.structs import replace

from psobp_desktop.modelling.model import Model

COVERAGE = 0.9
_NEWEST_SHARE = 0.25
_FEWEST_NEWEST = 20


def with_interval(model: Model, residuals: np.ndarray, disagreement: np.ndarray, drifting: bool) -> Model:
    """Both arrays are (rows, targets), oldest first, with NaN residuals on rows that tell nothing."""
    margins, widenings = zip(
        *(_fit(*pair, drifting) for pair in zip(residuals.T, disagreement.T, strict=True)), strict=True
    )
    return replace(model, margins=margins, widenings=widenings)


def _fit(residuals: np.ndarray, disagreement: np.ndarray, drifting: bool) -> tuple[float, float]:
    known = ~np.isnan(residuals)
    residuals, disagreement = residuals[known], disagreement[known]
    # Disagreement as large as a typical error widens the interval by 41%.
    typical = float(np.quantile(np.abs(residuals), 0.68)) if disagreement.any() else 0.0
    scores = residuals / np.hypot(1, disagreement / typical) if typical else residuals
    margin = interval_margin(scores)
    if drifting:  # the rows to come lie beyond all the folds, and are most like the newest
        margin = max(
            margin, interval_margin(scores[-max(_FEWEST_NEWEST, int(_NEWEST_SHARE * len(scores))) :])
        )
    return margin, margin / typical if typical else 0.0


def interval_margin(residuals: np.ndarray) -> float:
    """Half the width of an interval that holds 90% of new errors."""
    misses = np.sort(np.abs(residuals))
    rank = math.ceil(COVERAGE * (len(misses) + 1))  # split conformal prediction
    if rank <= len(misses):
        return float(misses[rank - 1])
    # Too few residuals to rank: assume normal errors.
    from scipy.special import stdtrit

    return float(stdtrit(len(misses), (1 + COVERAGE) / 2) * np.sqrt(np.mean(misses**2)))
