"""A time that stands in several columns of numbers: year, month, day, hour and so on."""

import re
from dataclasses import replace

import numpy as np

from psobp_desktop.core.findings import ColumnName, finding, listed_columns
from psobp_desktop.core.names import name_key
from psobp_desktop.core.table import Column, ColumnSpec, Kind, varies
from psobp_desktop.core.times import moments, orderliness
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.spelling import MONTHS
from psobp_desktop.reading.values.dates import NOT_A_TIME, are_whole_days, calendar_days

_NAMES = {
    "year": "year|yr|yyyy|jahr|年[份度]?",
    "month": "month|mon?|mm|monat|月[份度]?",
    "quarter": "quarter|qtr|季度?",
    "week": "week|wk|kw|周次?",
    "day": "day|dy|dd|tag|日|日期",
    "hour": "hour|hr|hh|stunde|小?时|时次|时刻",
    "minute": "minute|min|mi|分钟?",
    "second": "second|sec|ss|秒",
}
_CLOCK = {"hour": (24, 3_600_000), "minute": (59, 60_000), "second": (59, 1000)}  # highest, milliseconds
_LABEL = re.compile(r"[QW第]?(\d{1,4}) ?(?:[年月日号时点周]|季度?|月份)?", re.IGNORECASE)
_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")


def with_time_from_parts(columns: list[Column], job: Job) -> list[Column]:
    """The columns, with one for the time that some of them make up. The parts stay, as they may be inputs."""
    parts = {
        part: column
        for column in reversed(columns)
        for part, names in _NAMES.items()
        if re.fullmatch(names, name_key(column.name)) and (column.kind is not Kind.TIME or part == "year")
    }
    dates = [column for column in columns if column.kind is Kind.TIME and column is not parts.get("year")]
    if dates and "hour" in parts:
        dated = _with_hours(dates[0], parts, job)
        columns = [dated if column is dates[0] else column for column in columns]
    if "year" not in parts or any(_is_series(moments(column)) and varies(column) for column in dates):
        return columns
    wanted = ("month", "day", *_CLOCK) if "month" in parts else ("week",) if "week" in parts else ("quarter",)
    used = {"year": parts["year"]}
    for part in wanted:
        if part not in parts:
            break
        used[part] = parts[part]
    name = "-".join(column.name for column in used.values())
    spec = next((spec for spec in job.known if name_key(spec.name) == name_key(name)), None)
    if len(used) < 2 or any(column.name == name for column in columns) or (job.known and not spec):
        return columns
    joined = Column(spec or ColumnSpec(name=name, kind=Kind.TIME), _times(used))
    if not spec and (joined.gaps.mean() > 0.1 or not _is_series(moments(joined))):
        return columns
    job.note(finding("time_from_parts", name=ColumnName(name), parts=listed_columns(_names(used))))
    place = min(place for place, column in enumerate(columns) if column.name in _names(used))
    return [*columns[:place], joined, *columns[place:]]


def _names(parts: dict[str, Column]) -> list[str]:
    return [column.name for column in parts.values()]


def _is_series(seconds: np.ndarray) -> bool:
    """Whether times run in order or hardly repeat, unlike the year and month in which things were made."""
    distinct = len(np.unique(seconds[~np.isnan(seconds)]))
    return distinct > 4 and (orderliness(seconds) >= 0.8 or distinct >= 0.9 * len(seconds))


def _with_hours(date: Column, parts: dict[str, Column], job: Job) -> Column:
    """The date column with the hours beside it, if those tell its repeated days apart."""
    days = date.values
    if not are_whole_days(days) or len(np.unique(days)) == len(days):
        return date
    timed = replace(date, values=days + _clock(parts))
    if timed.gap_count > date.gap_count + len(days) / 10 or orderliness(moments(timed)) < 0.8:
        return date
    job.note(finding("date_and_time_joined", date=ColumnName(date.name), time=ColumnName(parts["hour"].name)))
    return timed


def _times(parts: dict[str, Column]) -> np.ndarray:
    numbers = {part: _whole_numbers(column) for part, column in parts.items() if part not in _CLOCK}
    if "week" in numbers:  # ISO 8601: the first week holds 4 January
        fourth, week = calendar_days(numbers["year"], 1, 4), numbers["week"]
        monday = np.busday_offset(fourth.astype("M8[D]"), week - 1, roll="backward", weekmask="Mon")
        return np.where((week >= 1) & (week <= 53), monday, NOT_A_TIME)
    month = numbers["month"] if "month" in numbers else 3 * numbers["quarter"] - 2
    return calendar_days(numbers["year"], month, numbers.get("day", 1)) + _clock(parts)


def _clock(parts: dict[str, Column]) -> np.ndarray:
    total = np.zeros(1, "m8[ms]")
    for part, (highest, size) in _CLOCK.items():
        if part not in parts:
            break
        count = _whole_numbers(parts[part])
        total = total + np.where(
            (count >= 0) & (count <= highest), size * count.astype("m8[ms]"), np.timedelta64("NaT")
        )
    return total


def _whole_numbers(column: Column) -> np.ndarray:
    """The values as integers, also from labels such as 3月, 三月, Mar or Q3; -1 where there is none."""
    values = column.values
    if column.kind is Kind.TIME:
        return np.where(column.gaps, -1, values.astype("M8[Y]").astype(int) + 1970)
    if column.kind is Kind.NUMBER:
        return np.where((values == np.rint(values)) & (np.abs(values) < 1e4), values, -1).astype(int)
    numbers = {label: _number_in(label or "") for label in set(values.tolist())}
    return np.array([numbers[label] for label in values.tolist()], dtype=int)


def _number_in(label: str) -> int:
    if found := _LABEL.fullmatch(label):
        return int(found[1])
    for names, word in ((MONTHS, label[:3].lower()), (_NUMERALS, label.strip("第月份季度"))):
        if word in names:
            return names.index(word) + 1
    return -1
