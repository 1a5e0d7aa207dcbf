"""Each input's dead time: the lag at which it best explains the target, beside the other inputs."""

from threading import Event

import numpy as np

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import ar1_inflation, lag1_autocorrelation
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.features.selection.selection import Selection

LONGEST_DELAY = 120
_MOST_ROWS = 5000
_PASSES = 4
_LAGS_AT_ONCE = 8
_CLEAR_CHI_SQUARE = 15.0  # a chi-square with 2 degrees of freedom that chance seldom reaches over 100 lags
_CLEAR_GAIN = 8.0


def find_delays(
    table: Table, selection: Selection, excluded: np.ndarray, stop: Event | None = None
) -> dict[str, int]:
    """The delay of each number input, in rows, by backfitting (Hastie and Tibshirani 1990).

    `selection` is split by time and has no lags. Its test rows are not looked at.
    """
    if selection.classes and len(selection.classes) > 2:  # their numbers have no order
        raise UserError(text("Delays can be found for a number or for two classes. Type the lags instead."))
    timeline = selection.derivation.timeline(table, excluded)
    history, target = timeline.history(), selection.targets[0].values
    rows = selection.known_rows[~np.isnan(target[selection.known_rows])]
    longest = min(LONGEST_DELAY, int(np.median(history[rows])) // 2)
    rows = rows[history[rows] >= longest]
    if longest < 1 or len(rows) < 30:
        raise UserError(text("Too few rows follow each other without a break to find delays."))
    rows = subsample(rows, _MOST_ROWS)
    lagged_rows = np.array([timeline.earlier(lag, history)[rows] for lag in range(longest + 1)])
    feeds = selection.encoded
    inputs = {feed.source.name: column.values for feed, column in feeds if column.kind is Kind.NUMBER}
    delays, residual = dict.fromkeys(inputs, 0), target[rows] - target[rows].mean()
    effects = dict.fromkeys(inputs, np.zeros(len(rows)))
    read_rows, places = np.unique(lagged_rows, return_inverse=True)
    places = places.reshape(lagged_rows.shape)
    for _ in range(_PASSES):  # backfitting: each input in turn explains what the others leave
        for name, values in inputs.items():
            check_stop(stop)
            remainder = residual + effects[name]
            delays[name], effects[name] = _best_lag(values[read_rows], places, remainder)
            residual = remainder - effects[name]
    return delays


def _best_lag(values: np.ndarray, places: np.ndarray, remainder: np.ndarray) -> tuple[int, np.ndarray]:
    """The lag that best explains `remainder`, or 0 if none clearly does, and its effect, (rows,).

    `places` is (lags, rows). The effect is a parabola, so that a curved one is found too.
    """
    known = values[~np.isnan(values)]
    if len(known) == 0 or np.ptp(known) == 0:
        return 0, np.zeros_like(remainder)
    scores = np.nan_to_num((values - known.mean()) / known.std())
    # Lags are tried a few at a time, which keeps the work in the processor's cache.
    groups = np.array_split(places, -(-len(places) // _LAGS_AT_ONCE))
    lag = int(np.argmax(np.concatenate([_gains(scores[group], remainder) for group in groups])))
    linear = _normalised(scores[places[[0, lag]]])
    quadratic = _normalised(linear**2)
    quadratic = _normalised(quadratic - linear * (linear * quadratic).sum(axis=1, keepdims=True))
    slopes, curves = linear @ remainder, quadratic @ remainder
    at_once, delayed = slopes[:, None] * linear + curves[:, None] * quadratic
    residual = remainder - delayed
    matters = _chi_square(delayed @ delayed, linear[1], residual) > _CLEAR_CHI_SQUARE
    beats_no_delay = (
        _chi_square(delayed @ delayed - at_once @ at_once, delayed - at_once, residual) > _CLEAR_GAIN
    )
    return (lag, delayed) if matters and beats_no_delay else (0, at_once)


def _chi_square(explained: float, series: np.ndarray, residual: np.ndarray) -> float:
    """The chi-square of an explained sum of squares, on the effective number of rows.

    Slow series agree by chance far more often than independent rows do (Bartlett 1935).
    """
    correlation = max(0.0, min(0.999, lag1_autocorrelation(residual) * lag1_autocorrelation(series)))
    return len(residual) / ar1_inflation(correlation) * explained / max(float(residual @ residual), 1e-300)


def _gains(lagged: np.ndarray, remainder: np.ndarray) -> np.ndarray:
    """The sum of squares that each lag's parabola explains, from the lag's moments."""
    centred, count = lagged - lagged.mean(axis=1, keepdims=True), len(remainder)
    squares, remainder = centred * centred, remainder - remainder.mean()
    second = np.maximum(squares.sum(axis=1), 1e-18)
    third, fourth = np.einsum("ij,ij->i", squares, centred), np.einsum("ij,ij->i", squares, squares)
    along, quadratic = centred.dot(remainder), fourth - second**2 / count - third**2 / second
    across = squares.dot(remainder) - along * third / second
    return along**2 / second + across**2 / np.where(quadratic > 1e-9 * fourth, quadratic, np.inf)


def _normalised(series: np.ndarray) -> np.ndarray:
    """Each line centred and scaled to length 1; zeros where it is constant."""
    centred = series - series.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(norms > 1e-9, norms, np.inf)
