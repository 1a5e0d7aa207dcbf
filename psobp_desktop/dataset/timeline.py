"""Rows in the order of time, and which earlier rows each one may look back on."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.reading import Column, Kind

_DAY = 86_400.0


def moments(clock: Column) -> np.ndarray:
    """Seconds, or a number column's own values; NaN for a gap."""
    if clock.kind is Kind.TIME:
        return (clock.values - np.datetime64(0, "ms")) / np.timedelta64(1, "s")
    return clock.values


def usual_step(clock: Column) -> float:
    times = moments(clock)
    steps = np.diff(np.unique(times[~np.isnan(times)]))
    return float(np.quantile(steps, 0.5, method="lower")) if len(steps) else 0.0


def unit_codes(column: Column) -> np.ndarray:
    """A number for each distinct value, in order of first appearance; -1 for a gap."""
    import pandas as pd

    return pd.factorize(column.values)[0]


def blank_values(like: np.ndarray, count: int) -> np.ndarray:
    return np.full(count, {"O": None, "M": "NaT"}.get(like.dtype.kind, np.nan), dtype=like.dtype)


def later_times(clock: Column, step: float, count: int) -> np.ndarray:
    """The next `count` times after the newest. Months and years keep to the calendar."""
    import pandas as pd

    known, ahead = clock.values[~clock.gaps], np.arange(1, count + 1)
    if len(known) == 0:
        return blank_values(known, count)
    if clock.kind is not Kind.TIME:
        return known.max() + step * ahead
    newest, months = pd.Timestamp(known.max()), round(step / (30.44 * _DAY))
    if months == 0 or abs(step / _DAY - 30.44 * months) > 2.5:
        return known.max() + (1000 * step * ahead).round().astype("m8[ms]")
    offset = pd.offsets.MonthEnd(months) if newest.is_month_end else pd.DateOffset(months=months)
    return np.array([newest + offset * int(steps) for steps in ahead], dtype="M8[ms]")


@dataclass(frozen=True)
class Timeline:
    count: int  # of the table's rows
    rows: np.ndarray  # oldest first, group by group
    times: np.ndarray  # of those rows
    groups: np.ndarray
    step: float

    @classmethod
    def of(cls, skipped: np.ndarray, clock: Column | None, group: Column | None, step: float) -> "Timeline":
        """Without a clock, each row of the file is one step."""
        count = len(skipped)
        times = moments(clock) if clock else np.arange(float(count))
        groups = unit_codes(group) if group else np.zeros(count, dtype=int)
        if group and not clock:  # groups may be interleaved: each counts its own rows
            times = np.argsort(np.argsort(groups, kind="stable")).astype(float)
        rows = np.flatnonzero(~skipped & ~np.isnan(times))
        rows = rows[np.lexsort((times[rows], groups[rows]))]
        return cls(count, rows, times[rows], groups[rows], step if clock else 1.0)

    @property
    def repeated_share(self) -> float:
        repeats = (np.diff(self.times) == 0) & (np.diff(self.groups) == 0)
        return float(repeats.sum() / max(1, len(repeats)))

    def history(self) -> np.ndarray:
        """For each row of the table, how many rows precede it without a break; -1 off the timeline."""
        places = np.arange(len(self.rows))
        unbroken = (np.abs(np.diff(self.times) - self.step) < self.step / 2) & (np.diff(self.groups) == 0)
        starts = np.maximum.accumulate(np.where(np.append(False, unbroken)[: len(places)], 0, places))
        history = np.full(self.count, -1)
        history[self.rows] = places - starts
        return history

    def earlier(self, shift: int, history: np.ndarray) -> np.ndarray:
        """For each row of the table, the row `shift` steps before it; -1 where there is none."""
        found = np.full(self.count, -1)
        found[self.rows[shift:]] = self.rows[: max(0, len(self.rows) - shift)]
        return np.where(history >= shift, found, -1)

    def window_ends(self, window: float, delay: float) -> np.ndarray:
        """For each row, the last row of its delayed window; -1 where the window is not covered."""
        ends = np.full(self.count, -1)
        for run in self._group_runs():
            times, rows = self.times[run], self.rows[run]
            last = np.searchsorted(times, times - delay, side="right") - 1
            held = last + 1 - np.searchsorted(times, times[last] - window, side="right")
            covered = (
                (last >= 0)
                & (times - delay - times[last] < 1.5 * self.step)
                & (times[last] - window > times[0] - 1.5 * self.step)
                & (held * self.step >= window / 2)
            )
            ends[rows[covered]] = rows[last[covered]]
        return ends

    def trailing_means(self, values: np.ndarray, window: float) -> np.ndarray:
        """For each row, the mean over the `window` seconds that end with it."""
        import pandas as pd

        means = np.full(self.count, np.nan)
        for run in self._group_runs():
            series = pd.Series(values[self.rows[run]], (1000 * self.times[run]).round().astype("M8[ms]"))
            means[self.rows[run]] = series.rolling(
                pd.Timedelta(milliseconds=max(1, round(1000 * window)))
            ).mean()
        return means

    def _group_runs(self) -> list[np.ndarray]:
        runs = np.split(np.arange(len(self.rows)), np.flatnonzero(np.diff(self.groups)) + 1)
        return [run for run in runs if len(run)]


def taken(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, with a gap for row -1."""
    return np.concatenate([values, blank_values(values, 1)])[rows]
