"""Signs that something is wrong with the data. Only training and validation rows are looked at."""

import numpy as np

from psobp_desktop.core.findings import Finding, column_counts, finding
from psobp_desktop.core.statistics import far_out
from psobp_desktop.core.table import Kind
from psobp_desktop.features.selection.selection import Selection


def screen(selection: Selection) -> list[Finding]:
    """Notices on outliers and stuck sensors."""
    rows, notices = selection.known_rows, []
    outlying, stuck = {}, {}
    feeds = [*zip(selection.derivation.feeds, selection.inputs, strict=True), *selection.encoded]
    one_lag_each = {feed.source.name: column for feed, column in feeds} | {
        t.name: t for t in selection.targets if not selection.classes
    }
    for name, column in one_lag_each.items():
        if column.kind is not Kind.NUMBER:
            continue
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
    if len(values) < 50:
        return 0
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    lengths = np.diff(starts, append=len(values))
    suspect = lengths[
        (values[starts] > values.min()) & (values[starts] < values.max()) & (values[starts] != 0)
    ]
    longest = int(suspect.max(initial=0))
    return longest if longest >= max(20, 10 * np.quantile(lengths, 0.95)) else 0
