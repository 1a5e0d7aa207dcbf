"""Signs that something is wrong with the data. Only training and validation rows are looked at."""

import numpy as np

from psobp_desktop.core.findings import ColumnName, Finding, column_counts, finding
from psobp_desktop.core.statistics import far_out
from psobp_desktop.features.selection.selection import Selection

_FEWEST_ROWS = 50


def screen(selection: Selection) -> list[Finding]:
    """Notices on interpolated targets, outliers and stuck sensors."""
    rows, notices = selection.known_rows, []
    for target in selection.targets if selection.split.sequential and not selection.classes else ():
        if share := interpolated_share(target.values[rows[~target.gaps[rows]]]):
            notices.append(finding("interpolated", name=ColumnName(target.name), share=share))
    outlying, stuck = {}, {}
    for name, column in () if selection.series else selection.number_columns.items():
        values = column.values[rows]
        values = values[~np.isnan(values)]
        if count := np.count_nonzero(far_out(values)):
            outlying[name] = int(count)
        if selection.split.sequential and (length := stuck_length(values)):
            stuck[name] = length
    if outlying:
        notices.append(finding("outliers", names=column_counts(outlying)))
    if stuck:
        notices.append(finding("stuck_sensor", names=column_counts(stuck)))
    return notices


def stuck_length(values: np.ndarray) -> int:
    """The longest run of one value, if it is long for this column and not at a floor or ceiling."""
    if len(values) < _FEWEST_ROWS:
        return 0
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    lengths = np.diff(starts, append=len(values))
    suspect = lengths[
        (values[starts] > values.min()) & (values[starts] < values.max()) & (values[starts] != 0)
    ]
    longest = int(suspect.max(initial=0))
    return longest if longest >= max(20, 10 * np.quantile(lengths, 0.95)) else 0


def interpolated_share(values: np.ndarray) -> float:
    """The share of values in line with their neighbours, if a third are, with corners between; else 0.

    A smooth curve is straight to rounding too, but it has no corners.
    """
    if len(values) < _FEWEST_ROWS or len(distinct := np.unique(values)) < 2:
        return 0.0
    resolution = max(np.diff(distinct).min(), 1e-6 * np.abs(distinct).max())  # the latter of float32
    slopes, bends = np.abs(np.diff(values)[1:]) / resolution, np.abs(np.diff(values, 2)) / resolution
    # Rounding alone moves a second difference by up to two steps.
    share, corners = float(np.mean((bends < 2.5) & (slopes > 2.5))), bends[bends >= 2.5]
    return share if share >= 1 / 3 and len(corners) and np.median(corners) > 5 else 0.0
