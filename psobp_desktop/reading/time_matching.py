"""Which reading each result belongs to, when both are known by their times."""

from dataclasses import replace

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, Table
from psobp_desktop.core.times import DAY, moments, usual_step

_ROUNDING = 1.0  # seconds by which a spreadsheet's 08:00:00 may fall short
_TRUNCATION = 60.0  # and by which it falls short once it is saved without seconds


def match_times(readings: Column, results: Column) -> np.ndarray:
    """For each result, the row of its reading; -1 where it has none. Neither column need be sorted.

    That is the last reading at or before the result, on one clock. A result that has only a date, or only
    a month, takes the last reading of that day or month.
    """
    times, step = moments(readings), usual_step(readings)
    if (period := periods_of(results)) and step <= 1.1 * np.nanmax(period[1] - period[0]):
        starts, ends = period
        # The reading at 24:00 belongs to the day that it ends.
        last = ends + (_ROUNDING if readings.spec.late_midnight else -_ROUNDING) * min(1, step / 10)
        return _last_within(times, last, ends - starts)
    wanted = moments(on_clock(results, readings.spec.zone))
    if step == DAY and periods_of(readings):  # a day's row does not stand for the next day
        return _last_within(times, wanted, DAY)
    return _last_within(times, wanted + _grace(times, wanted, step), 1.5 * step)


def known_from(readings: Column, results: Column) -> np.ndarray:
    """For each result, the first moment at which a reading may use it, in seconds on the readings' clock.

    A result that has only a date holds for its own day, from the start.
    """
    rounding = min(_ROUNDING, usual_step(readings) / 10)
    if readings.spec.late_midnight and periods_of(results):
        rounding = -rounding
    return moments(on_clock(results, readings.spec.zone)) - rounding


def periods_of(column: Column) -> tuple[np.ndarray, np.ndarray] | None:
    """The start and end in seconds of each row's day, month, quarter or year; None if rows have a time."""
    values, known = column.values, column.values[~column.gaps]
    if not len(known) or column.spec.zone is not None or (known != known.astype("M8[D]")).any():
        return None
    ends = values + np.timedelta64(1, "D")
    months = np.unique(known).astype("M8[M]")
    if len(months) > 2 and (known == known.astype("M8[M]")).all():
        ends = (values.astype("M8[M]") + np.diff(months).min()).astype(values.dtype)
    return moments(column), moments(replace(column, values=ends))


def on_clock(column: Column, zone: int | None) -> Column:
    """The column's times as a clock `zone` minutes east of UTC shows them, if both clocks are known."""
    if zone is None or column.spec.zone is None:
        return column
    values = column.values + np.timedelta64(zone - column.spec.zone, "m")
    return replace(column, spec=msgspec.structs.replace(column.spec, zone=zone), values=values)


def require_one_clock(first: Table, first_times: Column, other: Table, other_times: Column) -> None:
    """Refuse times in UTC beside times without a zone, which are local more often than not."""
    if first.options.zone is None and {first_times.spec.zone, other_times.spec.zone} == {0, None}:
        universal, local = (first, other) if first_times.spec.zone == 0 else (other, first)
        raise UserError(
            text(
                "The times in {universal} are in UTC, and those in {local} name no zone. Give their zone "
                "as the reading option Time zone, such as +08:00, or +00:00 for UTC (--read zone=+08:00).",
                universal=universal.source,
                local=local.source,
            )
        )


def matching_notices(first: Table, readings: Column, other: Table, results: Column) -> list[Finding]:
    """What is assumed where the times of two tables are matched."""
    if periods_of(results):
        return [] if periods_of(readings) else [finding("results_by_period", name=other.source)]
    if first.options.zone is None and (readings.spec.zone is None) != (results.spec.zone is None):
        return [finding("zone_assumed", first=first.source, other=other.source)]
    return []


def _grace(times: np.ndarray, wanted: np.ndarray, step: float) -> float:
    """How many seconds a reading may follow a result, and still count as made at the same time."""
    widest = min(_TRUNCATION, step / 10)
    matched, beside = (
        np.count_nonzero(_last_within(times, wanted + widest, age) >= 0) for age in (1.5 * step, 2.1 * widest)
    )
    # Where the results keep the readings' beat, any that are just off it were rounded.
    return widest if beside >= 0.9 * matched else min(_ROUNDING, widest)


def _last_within(times: np.ndarray, wanted: np.ndarray, age: np.ndarray | float) -> np.ndarray:
    """For each wanted moment, the last row at it or less than `age` before it; -1 if there is none."""
    rows = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    found = np.append(-1, rows)[np.searchsorted(times[rows], wanted, side="right")]
    return np.where(wanted - np.append(times, np.nan)[found] < age, found, -1)
