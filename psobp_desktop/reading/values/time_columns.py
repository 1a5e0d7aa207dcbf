"""Which columns are times, and what had to be assumed about them."""

import numpy as np

from psobp_desktop.core.findings import ColumnName, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.core.times import orderliness
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.raw_cells import Cells
from psobp_desktop.reading.spelling import NUMBER, TIME, WORD, date_fields
from psobp_desktop.reading.values.dates import (
    Times,
    across_midnight,
    are_whole_days,
    parse_times,
    time_of_day,
    times_from_numbers,
)
from psobp_desktop.reading.values.durations import names_duration, names_some_time
from psobp_desktop.reading.values.field import RATIO_NAME, TIME_NAME, Field
from psobp_desktop.reading.values.numbers import parse_numbers
from psobp_desktop.reading.values.periods import read_periods
from psobp_desktop.reading.values.time_repairs import after_midnight, unrounded, unswapped

# A column of plain numbers is taken for dates only within these years.
_PLAUSIBLE = np.array(["1990-01-01", "2050-01-01"], "datetime64[ms]")


def read_times(field: Field, job: Job) -> Times | None:
    """The field's times, or None if it is not a time column."""
    if field.kind not in (None, Kind.TIME):
        return None
    # In a known time column any number would pass for a day number, the quarter 20241 too.
    periods_first = field.kind and not (field.cells.numbers[:100] >= 1e7).any()
    times = read_periods(field) if periods_first else None
    if (times := times or _dates_or_clocks(field, job) or read_periods(field)) is None:
        return None
    if field.clock is not None:
        times.late_midnight = bool((field.clock == np.timedelta64(1, "D")).any())
        times.values = np.where(np.isnat(field.clock), times.values, times.values + field.clock)
    elif not times.dated and not field.spec:
        times.values = across_midnight(times.values)
    times.values = unrounded(times.values)
    if times.dated and len(late := after_midnight(times.values)):
        times.values[late] += np.timedelta64(1, "D")
        times.late_midnight = True
        times.notices.append(finding("after_midnight", name=ColumnName(field.name), count=len(late)))
    return times


def _dates_or_clocks(field: Field, job: Job) -> Times | None:
    types = field.cells.types
    fixed, named = field.kind is Kind.TIME, bool(TIME_NAME.fullmatch(field.name))
    if not (fixed or named or (types == TIME).any()):
        return None
    known = field.spec or job.options
    zone = job.options.zone if known.zone is None else known.zone
    times = parse_times(field.cells, job.options.date_order or known.date_order, zone)
    spelled = np.count_nonzero(~np.isnat(times.values))
    if (types == NUMBER).any() and (fixed or named or spelled > len(types) / 2):
        counted = times_from_numbers(parse_numbers(field.cells).values)
        plausible = (counted >= _PLAUSIBLE[0]) & (counted < _PLAUSIBLE[1])
        if fixed or spelled or (plausible[types == NUMBER].all() and not field.unit):
            times.values = np.where(np.isnat(times.values), counted, times.values)
            times.dated = times.dated or not spelled
    read = np.count_nonzero(~np.isnat(times.values))
    # Codes such as 10-11-12 look like dates, but many of them are none.
    if not fixed and (
        read <= np.isin(types, (NUMBER, WORD)).sum() / 2 or spelled < 0.6 * (types == TIME).sum()
    ):
        return None
    if not fixed and read < np.isin(types, (NUMBER, TIME, WORD)).sum() / 2:
        return None
    if not fixed and not times.dated and RATIO_NAME.search(field.name):
        return None  # 1:20
    if times.order and (swapped := unswapped(times.values, _has_open_order(field.cells))) is not None:
        times.values = swapped
        times.notices.append(finding("day_and_month_swapped", name=ColumnName(field.name)))
    return times


def _has_open_order(cells: Cells) -> np.ndarray:
    """A mask of the cells such as 13/02/2020, which do not spell out their order of day and month."""
    mask = np.zeros(len(cells), bool)
    for shape, positions in cells.by_shape:
        mask[positions] = bool((found := date_fields(shape)) and "a" in found.groupdict())
    return mask


def join_date_and_clock(fields: list[Field], job: Job) -> list[Field]:
    """The fields, with each time of day that stands beside a date taken into that date."""
    for index, field in enumerate(fields):
        if field.kind or not (field.cells.types == TIME).any() or names_duration(field):
            continue
        if (clock := time_of_day(field.cells)) is None:
            continue
        for date in fields[max(index - 1, 0) : index] + fields[index + 1 : index + 2]:
            times = read_times(date, job)
            if not (times and times.dated and date.clock is None and are_whole_days(times.values)):
                continue
            if not names_some_time(field) or _orders_each_day(times.values, clock):
                date.clock = clock
                job.note(
                    finding("date_and_time_joined", date=ColumnName(date.name), time=ColumnName(field.name))
                )
                return join_date_and_clock(fields[:index] + fields[index + 1 :], job)
    return fields


def _orders_each_day(days: np.ndarray, clock: np.ndarray) -> bool:
    """Whether days have several rows, and the clock runs one way through them."""
    steps = np.diff(clock)[days[1:] == days[:-1]] / np.timedelta64(1, "s")
    return orderliness(np.nancumsum(np.append(0, steps))) >= 0.8


def time_spec(field: Field, times: Times) -> ColumnSpec:
    return ColumnSpec(
        name=field.name,
        kind=Kind.TIME,
        date_order=times.order,
        zone=times.zone,
        late_midnight=times.late_midnight,
    )


def report_times(field: Field, times: Times, job: Job) -> None:
    job.notices += times.notices
    if times.order:
        job.note(finding("date_order", name=ColumnName(field.name), order=finding(times.order)))
        agreed = job.detected.get("date_order", times.order) == times.order
        job.detected["date_order"] = times.order if agreed else None
    if times.order and times.rivals:
        example = field.cells[field.cells.types == TIME][:1].texts()[0]
        job.ask(
            text(
                "Dates in {name}, such as {example}, can be read in more than one order.",
                name=field.name,
                example=example,
            ),
            *((finding(order), {"date_order": order}) for order in (times.order, *times.rivals)),
            at_stake=[field.name],
        )
    if not (field.kind or times.notices or (field.cells.types == TIME).any()):
        job.note(finding("numbers_as_dates", name=ColumnName(field.name)))
    steps = np.diff(times.values[~np.isnat(times.values)]).astype(np.int64)
    if (steps < 0).sum() > 9 * (steps > 0).sum():
        job.note(finding("runs_backwards", name=ColumnName(field.name)))
