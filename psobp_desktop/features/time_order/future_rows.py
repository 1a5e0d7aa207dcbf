"""The blank rows that a model which looks ahead adds to a table."""

from dataclasses import replace

import numpy as np

from psobp_desktop.core.table import Column, Table, blank_values
from psobp_desktop.core.times import time_values
from psobp_desktop.features.time_order.timeline import Timeline


def series_ends(timeline: Timeline, by_series: bool) -> np.ndarray:
    """The places in a timeline at which each series ends or, of batches, at which the newest does."""
    ends = np.flatnonzero(np.append(~timeline.same_group, True)[: len(timeline.rows)])
    return ends if by_series else ends[np.lexsort((timeline.rows[ends], timeline.times[ends]))[-1:]]


def with_rows_after(
    table: Table,
    timeline: Timeline,
    ends: np.ndarray,
    count: int,
    time_column: Column | None,
    group: Column | None,
) -> Table:
    """The table with `count` rows after each of a timeline's `ends`, blank but for their time and group."""
    future = {column.name: blank_values(column.values, count * len(ends)) for column in table.columns}
    if time_column and len(ends):
        following = [timeline.calendar.following(newest, count) for newest in timeline.times[ends]]
        future[time_column.name] = time_values(np.concatenate(following), time_column.kind)
    if group:
        future[group.name] = np.repeat(group.values[timeline.rows[ends]], count)
    longer = [replace(c, values=np.concatenate([c.values, future[c.name]])) for c in table.columns]
    return replace(table, columns=longer)
