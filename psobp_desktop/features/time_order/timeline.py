"""Rows in the order of time, and which earlier rows each one may look back on."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from psobp_desktop.core.calendar import Calendar, fit_calendar
from psobp_desktop.core.sampling import positions_by_key
from psobp_desktop.core.table import Column, Kind, value_codes
from psobp_desktop.core.times import moments, time_values
from psobp_desktop.engine.filters import stretch_firsts


@dataclass(frozen=True)
class Timeline:
    """A table's rows sorted by group and time, for lags and moving averages."""

    count: int  # of the table's rows
    rows: np.ndarray  # oldest first, group by group
    times: np.ndarray  # of those rows
    groups: np.ndarray
    calendar: Calendar

    @classmethod
    def of(
        cls, skipped: np.ndarray, time_column: Column | None, group: Column | None, calendar: Calendar
    ) -> "Timeline":
        """The timeline of the rows not skipped. Without a time column, each row is one step."""
        count = len(skipped)
        times = moments(time_column) if time_column else np.arange(float(count))
        groups = value_codes(group) if group else np.zeros(count, dtype=int)
        if group and not time_column:  # groups may be interleaved: each counts its own rows
            times = np.argsort(np.argsort(groups, kind="stable")).astype(float)
        rows = np.flatnonzero(~skipped & ~np.isnan(times))
        rows = rows[np.lexsort((times[rows], groups[rows]))]
        return cls(count, rows, times[rows], groups[rows], calendar if time_column else Calendar(step=1.0))

    @property
    def same_group(self) -> np.ndarray:
        """For each of `rows` but the first, whether it has the group of the one before."""
        return np.diff(self.groups) == 0

    def steps(self) -> np.ndarray:
        """The steps of the calendar from each time to the next within a group, outside its pauses."""
        paused = self.calendar.in_pause(self.times)
        counted = self.same_group & (np.diff(self.times) > 0) & ~paused[1:] & ~paused[:-1]
        return np.diff(self.calendar.numbers(self.times))[counted]

    @property
    def repeated_share(self) -> float:
        """The share of rows with the same time and group as the row before."""
        repeats = (np.diff(self.times) == 0) & self.same_group
        return float(repeats.sum() / max(1, len(repeats)))

    def history(self) -> np.ndarray:
        """For each row of the table, how many rows precede it without a break; -1 off the timeline."""
        history = np.full(self.count, -1)
        history[self.rows] = np.arange(len(self.rows)) - self._starts(self.calendar.unbroken(self.times))
        return history

    def earlier(self, shift: int, history: np.ndarray) -> np.ndarray:
        """For each row of the table, the row `shift` steps before it; -1 where there is none."""
        found = np.full(self.count, -1)
        found[self.rows[shift:]] = self.rows[: max(0, len(self.rows) - shift)]
        return np.where(history >= shift, found, -1)

    def newest_before(self, eligible: np.ndarray, steps: int) -> np.ndarray:
        """For each row, its group's newest eligible earlier row at least `steps` back; else -1."""
        found = np.full(self.count, -1)
        times = self.calendar.numbers(self.times) if steps > 1 else self.times
        # Half a step of grace, since loggers do not keep exact time.
        age = steps - 0.5 if steps > 1 else steps * self.calendar.step / 2
        for run in self._group_runs():
            sources = run[eligible[self.rows[run]]]
            earlier = np.searchsorted(times[sources], times[run] - age)
            found[self.rows[run]] = np.append(-1, self.rows[sources])[earlier]
        return found

    def window_ends(self, window: float, delay: float) -> np.ndarray:
        """For each row, the last row of its delayed window; -1 where the window is not covered."""
        ends, step = np.full(self.count, -1), self.calendar.step
        for run in self._group_runs():
            times, rows = self.times[run], self.rows[run]
            last = np.searchsorted(times, times - delay, side="right") - 1
            held = last + 1 - np.searchsorted(times, times[last] - window, side="right")
            covered = (
                (last >= 0)
                & (times - delay - times[last] < 1.5 * step)
                & (times[last] - window > times[0] - 1.5 * step)
                & (held * step >= window / 2)
            )
            ends[rows[covered]] = rows[last[covered]]
        return ends

    def trailing_means(self, values: np.ndarray, window: float) -> np.ndarray:
        """For each row, the mean over the `window` seconds that end with it."""
        import pandas as pd

        means = np.full(self.count, np.nan)
        for run in self._group_runs():
            series = pd.Series(values[self.rows[run]], time_values(self.times[run], Kind.TIME))
            means[self.rows[run]] = series.rolling(_span(window)).mean()
        return means

    def trailing_ranges(self, values: np.ndarray, *, seconds: float = 0, rows: int = 0) -> np.ndarray:
        """For each row, the highest minus the lowest value over it and the `seconds` or `rows` before it."""
        import pandas as pd

        ranges = np.full(self.count, np.nan)
        for run in self._group_runs():
            own = values[self.rows[run]]
            if rows:
                window = pd.Series(own).rolling(rows + 1, min_periods=1)
            else:
                series = pd.Series(own, time_values(self.times[run], Kind.TIME))
                window = series.rolling(_span(seconds), closed="both")
            ranges[self.rows[run]] = window.max().to_numpy() - window.min().to_numpy()
        return ranges

    def covered(self, seconds: float) -> np.ndarray:
        """A mask of the rows with readings over the `seconds` before them, and no pause longer than that."""
        covered = np.zeros(self.count, dtype=bool)
        starts = self._starts(np.diff(self.times) <= max(seconds, 1.5 * self.calendar.step))
        covered[self.rows] = self.times - self.times[starts] >= seconds
        return covered

    def _starts(self, unbroken: np.ndarray) -> np.ndarray:
        """For each place, where its stretch begins. `unbroken` masks the steps from one place to the next."""
        return stretch_firsts(~np.append(False, unbroken & self.same_group)[: len(self.rows)])

    def _group_runs(self) -> list[np.ndarray]:
        return [run for _group, run in positions_by_key(self.groups)]


def _span(seconds: float) -> timedelta:
    return timedelta(milliseconds=max(1, round(1000 * seconds)))


def calendar_of(time_column: Column | None, group: Column | None) -> Calendar:
    """The calendar that the rows of each group keep, or all rows where no group has two."""
    if time_column is None:
        return Calendar()
    timeline = Timeline.of(time_column.gaps, time_column, group, Calendar())
    calendar = fit_calendar(timeline.times, timeline.same_group, time_column.kind is Kind.TIME)
    return calendar_of(time_column, None) if group and not calendar.step else calendar
