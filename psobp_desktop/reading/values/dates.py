"""Dates and times in any usual spelling, with one day/month order for a whole column."""

import re
from dataclasses import dataclass, field

import numpy as np

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.table import DateOrder
from psobp_desktop.reading.raw_cells import Cells
from psobp_desktop.reading.spelling import MONTHS, date_fields, narrow

DAY_MS = 86_400_000
NOT_A_TIME = np.datetime64("NaT", "ms")
NO_DATE = np.datetime64("1900-01-01", "ms")  # the day of a time that has none

EXCEL_EPOCH = np.datetime64("1899-12-30", "ms")
_ORDERS: dict[DateOrder, str] = {"dmy": "cba", "mdy": "cab", "ymd": "abc"}  # year, month, day
_BLOCK = 100_000


@dataclass
class Times:
    """A column's times, and the order of day and month in which they were read."""

    values: np.ndarray
    order: DateOrder | None = None  # None if the cells spell their order out
    rivals: tuple[DateOrder, ...] = ()  # other orders that fit as well
    dated: bool = True  # False for times of day alone
    zone: int | None = None  # the clock that the values are on, in minutes east of UTC
    late_midnight: bool = False  # midnight was written as the end of a day
    notices: list[Finding] = field(default_factory=list)  # of what was repaired or assumed


def parse_times(cells: Cells, preferred: DateOrder | None = None, zone: int | None = None) -> Times:
    """The cells as times. `preferred` wins unless another order makes more cells valid.

    Cells with an offset are moved to the clock of `zone`, or else to that of the first of them.
    """
    parts = [
        (found, block)
        for shape, positions in cells.by_shape
        if (found := date_fields(shape))
        for block in np.split(positions, range(_BLOCK, len(positions), _BLOCK))
    ]
    dated = [part for part in parts if {"Y", "a"} & part[0].groupdict().keys()]
    open_order = [found for found, _ in dated if "a" in found.groupdict()]
    orders: list[DateOrder] = _likely_orders(open_order) if open_order else ["ymd"]
    readings = {order: np.full(len(cells), NOT_A_TIME) for order in orders}
    zones, late_midnight = np.full(len(cells), np.nan), False
    for found, positions in dated or parts:
        fields = _fields(found, cells.texts_at(positions))
        clock = _clock(found, fields, most_hours=24 if dated else 999)
        zones[positions] = _zone(found, fields)
        late_midnight |= "H" in fields and bool((fields["H"] == 24).any())
        for order, values in readings.items():
            values[positions] = (_days(found, fields, order) if dated else NO_DATE) + clock
    times = _settle(readings, preferred) if open_order else Times(readings["ymd"], dated=bool(dated))
    if (zoned := ~np.isnan(zones)).any():
        # One clock throughout, so that a change to summer time makes no jump.
        zone = int(zones[zoned][0]) if zone is None else zone
        if (zones[zoned] != zone).any():
            times.values[zoned] -= (zones[zoned] - zone).astype("timedelta64[m]")
    times.zone, times.late_midnight = zone, late_midnight and times.dated
    return times


def _likely_orders(shapes: list[re.Match[str]]) -> list[DateOrder]:
    american = any(found["after"] and found["after"].isascii() for found in shapes)
    return ["mdy", "dmy", "ymd"] if american else ["dmy", "mdy", "ymd"]


def _fields(found: re.Match[str], texts: list[str]) -> dict[str, np.ndarray]:
    """The year, month, day and so on of each text.

    Cells of one shape have their digits in the same places, so all are read at once.
    """
    joined = narrow("".join(texts)).encode("ascii", "replace")
    letters = np.frombuffer(joined, np.uint8).reshape(len(texts), -1)
    return {
        name: (letters[:, slice(*found.span(name))] - ord("0")) @ 10 ** np.arange(len(digits))[::-1]
        for name, digits in found.groupdict().items()
        if digits and digits[0] == "9"
    }


def _days(found: re.Match[str], fields: dict[str, np.ndarray], order: DateOrder) -> np.ndarray:
    year_key, month_key, day_key = tuple(_ORDERS[order] if "a" in fields else "Ymd")
    year, day = fields[year_key], fields.get(day_key, 1)
    month = fields[month_key] if month_key in fields else MONTHS.index(found["month"][:3].lower()) + 1
    return calendar_days(year + century_of(year) if len(found[year_key]) == 2 else year, month, day)


def century_of(year: np.ndarray | int) -> np.ndarray:
    """1900 or 2000, for a year of two digits. They part at 69, as in POSIX."""
    return np.where(year < 69, 2000, 1900)


def are_whole_days(values: np.ndarray) -> bool:
    """Whether all the times are at midnight, and so are dates alone."""
    return np.array_equal(values, values.astype("M8[D]"), equal_nan=True)


def calendar_days(year: np.ndarray, month: np.ndarray | int, day: np.ndarray | int) -> np.ndarray:
    """The dates with these fields; NaT where the calendar has none."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    valid = (
        (year >= 1800) & (year <= 2200) & (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
    )
    return np.where(valid, days, NOT_A_TIME)


def _clock(found: re.Match[str], fields: dict[str, np.ndarray], most_hours: int) -> np.ndarray:
    hour, minute, second, fraction = (fields.get(key, np.zeros(1, int)) for key in "HMSf")
    words = found.groupdict()
    if half := (words.get("before") or words.get("after") or "").lower():
        afternoon = half[0] in "p下晚" or (half == "中午") & (hour < 6)
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (afternoon | ((half == "中午") & (hour == 12))))
    milliseconds = np.rint(fraction * 1000 / 10 ** len(words.get("f") or "")).astype(int)
    total = (((hour * 60 + minute) * 60 + second) * 1000 + milliseconds).astype("timedelta64[ms]")
    return np.where((hour <= most_hours) & (minute < 60) & (second <= 60), total, np.timedelta64("NaT"))


def _zone(found: re.Match[str], fields: dict[str, np.ndarray]) -> np.ndarray | float:
    if "zH" not in fields:
        return 0 if re.search("(Z|UTC|GMT)$", found.string, re.IGNORECASE) else np.nan
    return (fields["zH"] * 60 + fields.get("zM", 0)) * (-1 if found["zone"] == "-" else 1)


def _settle(readings: dict[DateOrder, np.ndarray], preferred: DateOrder | None) -> Times:
    valid = {order: np.count_nonzero(~np.isnat(values)) for order, values in readings.items()}
    fitting = [order for order in readings if valid[order] == max(valid.values())]
    if preferred in fitting or len(fitting) == 1:
        order = preferred if preferred in fitting else fitting[0]
        return Times(readings[order], order)
    faults = {order: irregularity(readings[order]) for order in fitting}
    fitting = [order for order in fitting if faults[order] == min(faults.values())]
    # Of readings that run equally well, a log of days is likelier than one of months or years.
    best = min(fitting, key=lambda order: np.abs(_steps(readings[order])).sum() // (20 * DAY_MS))
    rivals = [
        order for order in fitting if not np.array_equal(readings[order], readings[best], equal_nan=True)
    ]
    return Times(readings[best], best, tuple(rivals))


def _steps(values: np.ndarray) -> np.ndarray:
    steps = np.diff(values[~np.isnat(values)]).astype(float)
    return steps[steps != 0]


def irregularity(values: np.ndarray) -> tuple[float, float]:
    """How irregular the times are: their backward steps, then their uneven ones. Many count as infinite."""
    steps = _steps(values)
    if len(steps) < 2:
        return 0, 0
    backward = min((steps < 0).sum(), (steps > 0).sum())
    usual = np.median(np.abs(steps))
    jumps = np.abs(np.log(np.abs(steps) / usual))
    uneven = jumps[jumps > 0.12]  # months differ by a tenth
    return (
        backward if backward <= len(steps) / 5 else np.inf,
        round(uneven.sum()) if len(uneven) <= len(steps) / 2 else np.inf,
    )


def times_from_numbers(numbers: np.ndarray) -> np.ndarray:
    """The times in Excel's day numbers, 20200131 with or without a time, or Unix seconds or milliseconds."""
    values = np.full(len(numbers), NOT_A_TIME)
    for low, high, epoch, scale in (
        (1e4, 1e5, EXCEL_EPOCH, DAY_MS),
        (9e8, 2e9, np.datetime64(0, "ms"), 1000),
        (9e11, 1.99e12, np.datetime64(0, "ms"), 1),
    ):
        inside = (numbers >= low) & (numbers < high)
        elapsed = _day_numbers(numbers[inside]) if scale == DAY_MS else np.rint(numbers[inside] * scale)
        values[inside] = epoch + elapsed.astype("timedelta64[ms]")
    for extra in (0, 2, 4, 6):
        inside = (numbers >= 1.9e7 * 10**extra) & (numbers < 2.2e7 * 10**extra) & np.isnat(values)
        date, clock = np.divmod(numbers[inside].astype(np.int64) * 10 ** (6 - extra), 10**6)
        seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
        days = calendar_days(date // 10_000, date // 100 % 100, date % 100)
        values[inside] = days + seconds.astype("m8[s]")
    return values


def _day_numbers(days: np.ndarray) -> np.ndarray:
    """Excel's day numbers in milliseconds, on the roundest times that their decimals can stand for."""
    exact = days * DAY_MS
    places = next((n for n in range(3, 9) if np.allclose(days, days.round(n), rtol=0, atol=1e-10)), 9)
    for grid in (3_600_000, 300_000, 60_000, 1000):
        rounded = np.rint(exact / grid) * grid
        if (np.abs(rounded - exact) <= DAY_MS / 10**places / 2 + 1).all():
            return rounded
    return np.rint(exact)


def time_of_day(cells: Cells) -> np.ndarray | None:
    """The cells as times since midnight, if that is what they are; 18.00.00 counts beside a date."""
    clocks = np.full(len(cells), np.timedelta64("NaT", "ms"))
    for shape, positions in cells.by_shape:
        found = date_fields(shape.replace(".", ":") if re.fullmatch(r"99?\.99\.99", shape) else shape)
        if found and not {"Y", "a"} & found.groupdict().keys():
            clocks[positions] = _clock(found, _fields(found, cells.texts_at(positions)), most_hours=24)
        elif shape == "9999-99-99" and len(positions) < len(cells) / 2:  # a workbook's 24:00 is its day 1
            clocks[positions[np.array(cells.texts_at(positions)) == "1900-01-01"]] = DAY_MS
    read = np.count_nonzero(~np.isnat(clocks))
    return clocks if read and read >= 0.9 * np.count_nonzero(cells.types) else None


def across_midnight(values: np.ndarray) -> np.ndarray:
    """The times of day, moved to the next day wherever they run on through midnight."""
    present = ~np.isnat(values)
    steps = np.diff(values[present], prepend=values[present][:1]).astype(np.int64)
    wraps = steps < -DAY_MS / 2
    if ((steps < 0) == wraps).all():
        values[present] += np.cumsum(wraps).astype("timedelta64[D]")
    return values
