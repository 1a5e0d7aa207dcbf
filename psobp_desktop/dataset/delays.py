"""Each input's dead time: the lag at which it best explains the target, beside the other inputs."""

from threading import Event

import numpy as np

from psobp_desktop.dataset.selection import Selection
from psobp_desktop.errors import UserError, check_stop
from psobp_desktop.language import text
from psobp_desktop.reading import Kind, Table
from psobp_desktop.sampling import evenly

LONGEST_DELAY = 120
_MOST_ROWS = 5000
_PASSES = 4
_CLEAR_EVIDENCE = 15.0  # a chi-square with 2 degrees of freedom that chance seldom reaches over 100 lags


def find_delays(
    table: Table, selection: Selection, excluded: np.ndarray, stop: Event | None = None
) -> dict[str, int]:
    """`selection` is split by time and has no lags. Its test rows are not looked at."""
    timeline = selection.derivation.timeline(table, excluded)
    history, target = timeline.history(), selection.targets[0].values
    rows = selection.known_rows[~np.isnan(target[selection.known_rows])]
    longest = min(LONGEST_DELAY, int(np.median(history[rows])) // 2)
    rows = rows[history[rows] >= longest]
    if longest < 1 or len(rows) < 30:
        raise UserError(text("Too few rows follow each other without a break to find delays."))
    rows = evenly(rows, _MOST_ROWS)
    lagged_rows = np.array([timeline.earlier(lag, history)[rows] for lag in range(longest + 1)])
    feeds = zip(selection.derivation.feeds, selection.inputs, strict=True)
    inputs = {feed.source.name: column.values for feed, column in feeds if column.kind is Kind.NUMBER}
    delays, residual = dict.fromkeys(inputs, 0), target[rows] - target[rows].mean()
    effects = dict.fromkeys(inputs, np.zeros(len(rows)))
    for _ in range(_PASSES):  # backfitting: each input in turn explains what the others leave
        for name, values in inputs.items():
            check_stop(stop)
            remainder = residual + effects[name]
            delays[name], effects[name] = _best_lag(values[lagged_rows], remainder)
            residual = remainder - effects[name]
    return delays


def _best_lag(lagged: np.ndarray, remainder: np.ndarray) -> tuple[int, np.ndarray]:
    """`lagged` is (lags, rows). The effect is a parabola, so that a curved one is found too."""
    known = lagged[~np.isnan(lagged)]
    if len(known) == 0 or np.ptp(known) == 0:
        return 0, np.zeros_like(remainder)
    line = _unit(np.nan_to_num((lagged - known.mean()) / known.std()))
    bend = _unit(line**2)
    bend = _unit(bend - line * (line * bend).sum(axis=1, keepdims=True))
    slopes, curves = line @ remainder, bend @ remainder
    gains = slopes**2 + curves**2
    best = int(np.argmax(gains))
    left = remainder - slopes[best] * line[best] - curves[best] * bend[best]
    # Slow series agree by chance far more often than independent rows do (Bartlett 1935).
    memory = max(0.0, min(0.999, _persistence(left) * _persistence(line[best])))
    independent_rows = len(left) * (1 - memory) / (1 + memory)
    if independent_rows * gains[best] <= _CLEAR_EVIDENCE * (left @ left):
        best = 0
    return best, slopes[best] * line[best] + curves[best] * bend[best]


def _unit(series: np.ndarray) -> np.ndarray:
    centred = series - series.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(norms > 1e-9, norms, np.inf)


def _persistence(series: np.ndarray) -> float:
    return float(series[1:] @ series[:-1] / (series @ series or 1))
