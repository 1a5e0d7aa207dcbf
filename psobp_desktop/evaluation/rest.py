"""The rows on which the plant stands still. To tell them from the others is no skill."""

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.features.selection.selection import Selection

_NEAR_ZERO, _RUNNING = 0.05, 0.3  # as shares of a column's high level
_SEARCHED_ROWS = 5000
_SWITCH_LEVELS = 5  # with so few values, a column is a setting and no reading


def at_rest(selection: Selection) -> np.ndarray:
    """A mask of the sequence: where most of the readings that drop to zero, and at least two, are there."""
    rows = selection.sequence
    dropped, count = np.zeros(len(rows), dtype=int), 0
    for column in selection.number_columns.values() if selection.split.sequential else ():
        if limit := _rest_limit(np.abs(column.values[subsample(rows, _SEARCHED_ROWS)])):
            dropped += np.abs(column.values[rows]) < limit
            count += 1
    return dropped >= max(2, count / 2)


def _rest_limit(sizes: np.ndarray) -> float:
    """The size below which a reading is at rest, if it is either there or running, and seldom between."""
    sizes = sizes[~np.isnan(sizes)]
    high = float(np.quantile(sizes, 0.95)) if len(sizes) else 0.0
    resting, running = sizes < _NEAR_ZERO * high, sizes > _RUNNING * high
    has_two_states = np.count_nonzero(~resting & ~running) < np.count_nonzero(resting) / 2
    return _NEAR_ZERO * high if has_two_states and len(np.unique(sizes[running])) > _SWITCH_LEVELS else 0.0
