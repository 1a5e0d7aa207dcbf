"""A table's series laid end to end on one axis of even steps, so that a lag is a subtraction."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.engine.filters import stretch_firsts
from psobp_desktop.features.time_order.timeline import Timeline


@dataclass(frozen=True)
class TimeGrid:
    """Where each row lies on the axis. A missing row leaves its place empty.

    More than `reach` empty places come before each series, so that no lag reaches another.
    """

    places: np.ndarray  # for each row of the table; -1 for one without a time
    rows: np.ndarray  # for each place; -1 for an empty one
    numbers: np.ndarray  # for each row, its whole step number in the calendar
    series: np.ndarray  # for each row, a number for its series; -1 for one without a time
    firsts: np.ndarray  # for each place, the first of its series

    @classmethod
    def of(cls, timeline: Timeline, reach: int) -> "TimeGrid":
        exact, starts = timeline.calendar.numbers(timeline.times), np.append(True, ~timeline.same_group)
        starts = starts[: len(exact)]
        series = np.cumsum(starts) - 1
        # Rows may keep any minute of the hour, and loggers do not keep exact time.
        turns = 2 * np.pi * (exact % 1)
        beats = np.arctan2(np.bincount(series, np.sin(turns)), np.bincount(series, np.cos(turns)))
        whole = np.rint(exact - (beats[series] / (2 * np.pi) + 0.25) % 1 + 0.25).astype(int)
        moves = np.where(starts, reach + 1, np.minimum(np.diff(whole, prepend=0), reach + 1))
        taken = np.cumsum(moves)
        places, numbers, series_of = np.full((3, timeline.count), -1)
        places[timeline.rows], numbers[timeline.rows], series_of[timeline.rows] = taken, whole, series
        rows, begins = np.full(taken.max(initial=0) + 1, -1), np.zeros(taken.max(initial=0) + 1, dtype=bool)
        # A row of overtime gives way to the regular row on whose place it falls.
        order = np.argsort(~timeline.calendar.in_pause(timeline.times), kind="stable")
        rows[taken[order]] = timeline.rows[order]
        begins[taken[starts] - reach] = True
        return cls(places, rows, numbers, series_of, stretch_firsts(begins))

    def spread_out(self, values: np.ndarray) -> np.ndarray:
        """A number for each row, as one for each place; NaN on the empty ones."""
        return np.append(values, np.nan)[self.rows]

    def newest(self, present: np.ndarray, most: int) -> np.ndarray:
        """For each place, the newest of its series that the mask holds, at `most` so far back; else 0.

        Place 0 is always empty.
        """
        found = stretch_firsts(present)
        return np.where((found >= self.firsts) & (np.arange(len(found)) - found <= most), found, 0)


def trailing_mean(values: np.ndarray, places: np.ndarray, count: int | np.ndarray) -> np.ndarray:
    """For some places, the mean of the `count` values that end there, without the gaps; NaN if all are."""
    present = ~np.isnan(values)
    sums, counts = (np.append(0, np.cumsum(own)) for own in (np.where(present, values, 0), present))
    ends, starts = places + 1, np.maximum(places + 1 - count, 0)
    found = counts[ends] - counts[starts]
    return np.where(found > 0, (sums[ends] - sums[starts]) / np.maximum(found, 1), np.nan)
