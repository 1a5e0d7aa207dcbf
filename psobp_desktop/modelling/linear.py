"""The straight-line fit that every network has to beat."""

from threading import Event

import numpy as np

from psobp_desktop.dataset.preparation import fit_preparation
from psobp_desktop.dataset.selection import Selection
from psobp_desktop.dataset.split import Part
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.errors import UserError
from psobp_desktop.language import text
from psobp_desktop.modelling.fitted import scaled_rows
from psobp_desktop.modelling.model import Member, Model, row_blocks

MOST_FEATURES = 4000
_PENALTIES = np.logspace(-9, 1, 41)  # for each row, on features of unit spread
_WORTHWHILE_GAIN = 0.98


def fit_line(selection: Selection, stop: Event) -> Model:
    preparation = fit_preparation(selection.inputs, selection.targets, selection.known_rows)
    if preparation.width > MOST_FEATURES:
        raise UserError(
            text(
                "Too many inputs: {count:,} with categories and lags, where {most:,} is the limit.",
                count=preparation.width,
                most=MOST_FEATURES,
            )
        )
    rows = scaled_rows(preparation, selection, selection.rows(Part.TRAINING), stop)
    return Model(selection.derivation, preparation, (fit_linear(rows, stop),))


def fit_linear(rows: Rows, stop: Event | None = None) -> Member:
    """Least squares; ridge where that is clearly better, since a weak baseline would flatter the network."""
    inputs, outputs = rows.x.shape[1], rows.y.shape[1]
    weights = np.column_stack([_fit_one(_moments(rows, output, stop)) for output in range(outputs)])
    return Member(Network((inputs, outputs)), weights.ravel())


def _moments(rows: Rows, output: int, stop: Event | None) -> np.ndarray:
    """Z'Z for Z = [1, x, y], over the rows where y was measured."""
    moments = np.zeros((rows.x.shape[1] + 2,) * 2)
    for block in row_blocks(len(rows.x), stop):
        y = rows.y[block, output]
        z = np.column_stack([np.ones(len(y)), rows.x[block], y])[~np.isnan(y)]
        moments += z.T @ z
    return moments


def _fit_one(moments: np.ndarray) -> np.ndarray:
    count, means = moments[0, 0], moments[0, 1:] / moments[0, 0]
    centred = moments[1:, 1:] - count * np.outer(means, means)
    variances, directions = np.linalg.eigh(centred[:-1, :-1])
    # Below this, a direction is the rounding noise of exactly dependent float32 features.
    real = variances > 1e-11 * max(variances[-1], 1.0)
    variances, directions = variances[real], directions[:, real]
    projected = directions.T @ centred[:-1, -1]
    penalty = _penalty_by_gcv(variances, projected, centred[-1, -1], count)
    slopes = directions @ (projected / (variances + penalty))
    return np.append(slopes, means[-1] - means[:-1] @ slopes)


def _penalty_by_gcv(variances: np.ndarray, projected: np.ndarray, total: float, count: float) -> float:
    """Generalised cross-validation (Golub, Heath and Wahba 1979) needs no held-out rows."""
    penalties = np.append(0.0, count * _PENALTIES)
    kept = variances / (variances + penalties[:, None])
    explained = projected**2 / variances
    squared_error = max(total - explained.sum(), 0.0) + ((1 - kept) ** 2) @ explained
    freedom = count - 1 - kept.sum(axis=1)
    score = np.where(freedom >= 1, squared_error / np.maximum(freedom, 1) ** 2, np.inf)
    best = int(np.argmin(score))
    return float(penalties[best]) if score[best] < _WORTHWHILE_GAIN * score[0] else 0.0
