"""A table as a soft sensor sees it: one series of readings in time, or several side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from psobp_desktop.core.sampling import positions_by_key
from psobp_desktop.core.table import Column, value_codes
from psobp_desktop.core.times import moments
from psobp_desktop.features.sensor.dynamics import Dynamics, Memory, respond

ONLY_SERIES = ""


class SoftSensor(msgspec.Struct, frozen=True, kw_only=True):
    """How a model that learns from lab results counts time. Lengths are in the unit of its time column."""

    step: float  # the usual time from reading to reading; 1 without a time column
    lab_delay: float  # from taking a sample to its result
    by_group: bool = False  # whether each group is a series of its own, as production lines are
    given: tuple[str, ...] = ()  # the inputs whose dynamics the user set

    def __post_init__(self) -> None:
        if not (0 < self.step < np.inf and 0 <= self.lab_delay < np.inf):
            raise ValueError("these are no lengths of time")


@dataclass(frozen=True)
class LogResponses:
    """A model's inputs for every row of a log."""

    values: list[np.ndarray]
    steady: np.ndarray  # a mask of the rows for which a steady state stood in for some history
    memories: dict[str, Memory]  # of each series, after its last row


@dataclass(frozen=True)
class ProcessLog:
    """A table's raw readings, with the order in which they came."""

    readings: list[Column]  # for each input of a model
    times: np.ndarray  # of every row; NaN where a row has none
    series: dict[str, np.ndarray]  # the rows of each, oldest first, under its group's label
    step: float

    @classmethod
    def of(
        cls,
        readings: list[Column],
        times: np.ndarray | None,
        group: Column | None,
        skipped: np.ndarray,
        step: float,
    ) -> "ProcessLog":
        """The log of the rows that are not skipped. Without `times`, each series counts its own rows."""
        every_row = np.arange(len(skipped))
        members = {ONLY_SERIES: every_row} if group is None else _rows_by_label(group)
        if times is None:
            times = np.full(len(skipped), np.nan)
            for rows in members.values():
                times[rows] = np.arange(len(rows))
        timed = {label: rows[~skipped[rows] & np.isfinite(times[rows])] for label, rows in members.items()}
        series = {
            label: rows[np.argsort(times[rows], kind="stable")] for label, rows in timed.items() if len(rows)
        }
        return cls(readings, times, series, step)

    def counted_on(self, newest: Mapping[str, float]) -> "ProcessLog":
        """A log that counts rows for want of times, as the sequel to series that had got so far."""
        times = self.times.copy()
        for label in self.series.keys() & newest.keys():
            times[self.series[label]] += newest[label] + 1
        return replace(self, times=times)

    def responses(
        self, dynamics: Sequence[Dynamics | None], memories: Mapping[str, Memory] | None = None
    ) -> LogResponses:
        """The readings through their dynamics. A row in no series is taken for a steady state."""
        moving = {at: own for at, own in enumerate(dynamics) if own is not None}
        values = [
            column.values.copy() if at in moving else column.values for at, column in enumerate(self.readings)
        ]
        steady = np.full(len(self.times), any(own.settling_time for own in moving.values()))
        after = dict(memories or {})
        for label, rows in self.series.items():
            readings = [values[at][rows] for at in moving]
            found = respond(list(moving.values()), readings, self.times[rows], self.step, after.get(label))
            for at, own in zip(moving, found.values, strict=True):
                values[at][rows] = own
            steady[rows], after[label] = found.steady, found.memory
        return LogResponses(values, steady, after)

    def series_among(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each series that has any of these rows, their places among them, oldest first."""
        places = np.full(len(self.times), -1)
        places[rows] = np.arange(len(rows))
        found = (places[own][places[own] >= 0] for own in self.series.values())
        return [own for own in found if len(own)]

    @cached_property
    def placed(self) -> np.ndarray:
        """A mask of the rows that belong to a series."""
        placed = np.zeros(len(self.times), dtype=bool)
        for rows in self.series.values():
            placed[rows] = True
        return placed

    @property
    def repeated_share(self) -> float:
        """The share of rows with the same time and series as the row before. A lone one is an accident."""
        repeats = sum(np.count_nonzero(np.diff(self.times[rows]) == 0) for rows in self.series.values())
        return repeats / len(self.times) if repeats > 1 else 0.0


def run_side_by_side(group: Column, time_column: Column | None) -> bool:
    """Whether the groups keep taking turns, as lines do, and do not follow each other, as batches do."""
    codes = value_codes(group)
    codes = codes[np.argsort(moments(time_column), kind="stable")] if time_column else codes
    codes = codes[codes >= 0]
    shared_times = time_column is not None and len(np.unique(time_column.values)) < 0.8 * len(codes)
    return shared_times or bool(
        np.count_nonzero(np.diff(codes)) > max(len(codes) / 4, 3 * codes.max(initial=0))
    )


def _rows_by_label(group: Column) -> dict[str, np.ndarray]:
    members = positions_by_key(value_codes(group))
    return {str(group.values[rows[0]]): rows for code, rows in members if code >= 0}
