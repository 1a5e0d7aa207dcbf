"""Repairs of what spreadsheets and loggers do to times. Each looks at the whole column for its evidence."""

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.reading.values.dates import DAY_MS, calendar_days, irregularity

_SECOND, _MINUTE, _HOUR = 1000, 60_000, 3_600_000
_CREEP = 10  # milliseconds: Excel's fill handle loses up to half as much with each row
_PROBE = 2000


def unrounded(values: np.ndarray) -> np.ndarray:
    """The times on whole hours, minutes or seconds, if they miss those only as a spreadsheet's times do."""
    present = ~np.isnat(values)
    stamps = values.view(np.int64) if present.all() else values.view(np.int64)[present]
    probe = stamps[subsample(np.arange(len(stamps)), _PROBE)]
    if not ((probe % _SECOND).any() or np.isin(probe % _MINUTE, (0, _MINUTE - _SECOND)).all()):
        return values
    for grid in (_HOUR, _MINUTE, _SECOND) if (probe % _MINUTE).any() else ():
        if _is_rounding(stamps[:_PROBE], grid) and _is_rounding(stamps, grid):
            values = values.copy()
            values[present] -= _misses(stamps, grid).astype("m8[ms]")
            break
    return values


def _misses(stamps: np.ndarray, grid: int) -> np.ndarray:
    """By how many milliseconds each stamp misses the nearest multiple of `grid`."""
    return (stamps + grid // 2) % grid - grid // 2


def _is_rounding(stamps: np.ndarray, grid: int) -> bool:
    misses = _misses(stamps, grid)
    if np.abs(misses).min() > _CREEP or (np.diff(stamps - misses)[np.diff(stamps) != 0] == 0).any():
        return False
    if grid == _SECOND:
        return bool(np.abs(misses).max() <= _CREEP)
    falls_short = misses.min() >= -_SECOND and misses.max() < _SECOND / 2
    return bool(falls_short or (np.abs(np.diff(misses)) <= _CREEP).all())


def after_midnight(values: np.ndarray) -> np.ndarray:
    """The rows written under the date before their own: a 00:00 that ends its day, or a night shift."""
    rows = np.flatnonzero(~np.isnat(values))
    stamps = values.view(np.int64)[rows]
    steps = np.diff(stamps)
    forward, backward = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if not forward or not backward:
        return rows[:0]
    if backward > forward:
        rows, stamps, steps = rows[::-1], stamps[::-1], -steps[::-1]
    same_day = np.diff(stamps // DAY_MS) == 0
    onward = steps[same_day & (steps > 0)]
    if not len(onward):
        return rows[:0]
    # The clock falls back within one date, and by a day less one usual step.
    wraps = same_day & (steps < 0) & (steps + DAY_MS <= 2 * np.median(onward))
    passed = np.append(0, np.cumsum(wraps))
    late = passed > np.maximum.accumulate(np.where(np.append(False, same_day), 0, passed))
    mended = np.diff(stamps + DAY_MS * late)
    # Series that follow each other fall back too, but would then overlap the next day.
    overlaps = np.count_nonzero(late[:-1] & ~late[1:] & (mended <= 0) & (mended > -DAY_MS))
    too_long = np.count_nonzero(late) > 0.75 * len(late) or _repeats_a_clock_time(stamps, late)
    is_sound = np.count_nonzero(mended < 0) <= len(mended) / 10 and overlaps <= np.count_nonzero(wraps) / 10
    return rows[late] if is_sound and not too_long else rows[:0]


def _repeats_a_clock_time(stamps: np.ndarray, late: np.ndarray) -> bool:
    """Whether most of the late rows, midnight apart, have a time that stands earlier under their date too."""
    night = stamps[late & (stamps % DAY_MS != 0)]
    return bool(len(night) and np.isin(night, stamps[~late]).mean() > 0.5)


def unswapped(values: np.ndarray, typed: np.ndarray) -> np.ndarray | None:
    """The times with day and month changed back, if Excel swapped them where it could; else None.

    Excel converts the dates that fit its own order, and leaves those with a day above 12 as text. `typed`
    masks the cells that are still text.
    """
    converted = ~typed & ~np.isnat(values)
    if not converted.any() or not (typed := typed & ~np.isnat(values)).any():
        return None
    dates, months = values.astype("M8[D]"), values.astype("M8[M]")
    day = (dates - months).astype(int) + 1
    if (day[converted] > 12).any() or (day[typed] <= 12).any():
        return None
    year, month = np.divmod(months[converted].astype(int), 12)
    swapped = values.copy()
    swapped[converted] = calendar_days(year + 1970, day[converted], month + 1) + (values - dates)[converted]
    is_same = np.array_equal(swapped, values, equal_nan=True)
    return None if is_same or irregularity(swapped) > irregularity(values) else swapped
