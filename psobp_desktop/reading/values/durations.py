"""Numbers that look like times: durations such as 27:30, and numbers that Excel shows as dates."""

import re
from dataclasses import replace

import numpy as np

from psobp_desktop.core.findings import ColumnName, finding
from psobp_desktop.core.table import Kind
from psobp_desktop.core.times import DAY, orderliness
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.raw_cells import Cells
from psobp_desktop.reading.spelling import GAP, NUMBER, TIME, WORD, narrow
from psobp_desktop.reading.units import is_unit, seconds_in
from psobp_desktop.reading.values.dates import EXCEL_EPOCH, parse_times, times_from_numbers
from psobp_desktop.reading.values.field import RATIO_NAME, TIME_NAME, Field
from psobp_desktop.reading.values.numbers import parse_numbers

_DURATION = re.compile(r"(?:(\d+) ?(?:days?|d|天),? ?)?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_DURATION_NAME = re.compile(
    r"duration|dauer|(hold|soak|dwell|residence|retention|cycle|lead|cur[ei]|ag[ei]|dry|mix|wait|down|run"
    r"|reaction|heat|cool|process)(ing|ng)?[ _]?time|时长|[用耗历工]时|周期|间隔"
    r"|(持续|保温|保压|反应|停留|加热|冷却|冶炼|等待|运行|停机|搅拌|干燥|发酵|时效|固化|处理|加工)时间",
    re.IGNORECASE,
)
_TIME_WORD = re.compile("time|时间", re.IGNORECASE)
_CLOCK_NAME = re.compile(
    r"(sampl\w+|start|end|log|local|utc|test|record\w*|measure\w*|clock|system|event)[ _]?time|time[ _]of"
    r"|(采样|取样|采集|记录|开始|结束|测量|检测|监测|观测|化验|分析|系统|北京|数据)时间|时刻",
    re.IGNORECASE,
)
_PROBE = 1000
_NO_LOG_BEFORE = 2000  # day numbers up to 1905 are always numbers,
_FEW_LOGS_BEFORE = 18_000  # and those up to 1949 are unless they run in order


def names_duration(field: Field) -> bool:
    """Whether the column's name says that it holds a length of time."""
    return bool(_DURATION_NAME.search(field.name))


def names_clock(field: Field) -> bool:
    """Whether the column's name says that it holds the time of day."""
    return bool(TIME_NAME.fullmatch(field.name) or _CLOCK_NAME.search(field.name))


def names_some_time(field: Field) -> bool:
    """Whether the column is called the time of something, which may be a duration or a time of day."""
    return bool(_TIME_WORD.search(field.name)) and not names_clock(field)


def with_numbers_for_times(field: Field, job: Job) -> Field:
    """The field, with numbers for cells that only look like times."""
    if field.kind not in (None, Kind.NUMBER) or not field.cells.by_shape:
        return field
    if _holds_durations(field):
        unit = _duration_unit(field)
        if not field.spec:
            job.note(finding("durations", name=ColumnName(field.name), unit=unit))
        seconds = _seconds(field.cells, in_minutes=seconds_in(unit) <= 60)
        return replace(field, unit=unit, cells=_with_numbers(field.cells, seconds / seconds_in(unit)))
    if not _holds_numbers_as_dates(field):
        return field
    days = _day_numbers(field.cells)
    cells = _with_numbers(field.cells, np.where(days < _FEW_LOGS_BEFORE, days, np.nan))
    lost = cells.types == TIME  # 1.5 that became 1 May: it may have been 1.05 too
    cells.types[lost] = GAP
    if restored := np.count_nonzero(cells.codes != field.cells.codes):
        job.note(finding("dates_as_numbers", name=ColumnName(field.name), count=restored))
    if lost.any():
        job.note(finding("numbers_lost_to_dates", name=ColumnName(field.name), count=lost.sum()))
    return replace(field, cells=cells)


def _holds_durations(field: Field) -> bool:
    if not any(_DURATION.fullmatch(shape) for shape, _positions in field.cells.by_shape):
        return False
    if field.spec:
        return bool(seconds_in(field.spec.unit))
    probe = field.cells[np.flatnonzero(field.cells.codes)[:_PROBE]]
    seconds = _seconds(probe, in_minutes=False)
    seconds = seconds[~np.isnan(seconds)]
    if len(seconds) <= np.isin(probe.types, (TIME, WORD)).sum() / 2:
        return False
    if RATIO_NAME.search(field.name):
        return False
    if names_duration(field):
        return True
    if not (_TIME_WORD.search(field.name) or seconds_in(field.unit)) and parse_times(probe).dated:
        return False  # numbers shown as dates, of which those below 1 look like times
    if field.kind:
        return True
    # A stray time among numbers tells nothing of their unit.
    is_stray = np.count_nonzero(field.cells.types == NUMBER) > np.count_nonzero(field.cells.types == TIME)
    return not is_stray and not _runs_like_a_clock(seconds, names_clock(field))


def _runs_like_a_clock(seconds: np.ndarray, named_so: bool) -> bool:
    """Whether the times run one way but for each new day, and evenly unless the column is named a clock."""
    steps = np.diff(seconds)
    steps = np.abs(steps[steps != 0])
    if len(steps) < 3:
        return True
    if named_so:
        return orderliness(seconds) >= 0.65
    return orderliness(seconds) >= 0.85 and bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.2) > 0.6)


def _duration_unit(field: Field) -> str:
    units = (field.unit, field.spec.unit if field.spec else "")
    is_minutes = re.search("(?<![h:])mm?:ss|(?<!:)分:秒", field.name)
    return next(filter(seconds_in, units), "min" if is_minutes else "h")


def _seconds(cells: Cells, in_minutes: bool) -> np.ndarray:
    """The cells as durations. 12:30 is hours and minutes, or minutes and seconds if `in_minutes`."""
    days = _day_numbers(cells)  # in the format h:mm, 30 hours are 06:00 on 1 January 1900
    seconds = np.where(days < _NO_LOG_BEFORE, np.round(days * DAY, 3), np.nan)
    for shape, positions in cells.by_shape:
        if found := _DURATION.fullmatch(shape):
            texts = [narrow(cell) for cell in cells.texts_at(positions)]
            parts = [[float(cell[slice(*found.span(part))] or 0) for part in (1, 2, 3, 4)] for cell in texts]
            is_short = in_minutes and not (found[1] or found[4])
            seconds[positions] = np.array(parts) @ (DAY, 3600, 60, 1) / (60 if is_short else 1)
    return seconds


def _day_numbers(cells: Cells) -> np.ndarray:
    """The number behind each date or time of day of a workbook; NaN for other cells."""
    dated = parse_times(cells)
    days = (dated.values - EXCEL_EPOCH) / np.timedelta64(1, "D") if dated.dated else cells.numbers * np.nan
    days -= days < 61  # Excel counts a 29 February 1900
    for shape, positions in cells.by_shape:
        if re.fullmatch(r"99:99:99(\.9+)?", shape):
            clocks = parse_times(cells[positions]).values
            days[positions] = (clocks - clocks.astype("M8[D]")) / np.timedelta64(1, "D")
    return days.round(8)


def _holds_numbers_as_dates(field: Field) -> bool:
    cells = field.cells
    dates = np.flatnonzero(cells.types == TIME)
    if not len(dates) or not parse_times(probe := cells[dates[:_PROBE]]).dated:
        return False
    if field.kind:
        return True
    days = _day_numbers(probe)
    if np.isnan(days).all() or np.count_nonzero(cells.types == WORD) > len(dates):
        return False
    if np.nanmax(days) < _NO_LOG_BEFORE:
        return True
    if TIME_NAME.fullmatch(field.name) or (len(dates) > 0.9 * len(cells) and orderliness(days) >= 0.85):
        return False
    numbers = parse_numbers(cells[np.flatnonzero(cells.types == NUMBER)[:_PROBE]]).values
    plain = numbers[(numbers > 0) & np.isnat(times_from_numbers(numbers))]
    is_measured = is_unit(field.unit) and not seconds_in(field.unit)
    return bool(np.nanmax(days) < _FEW_LOGS_BEFORE or len(np.unique(plain)) > 1 or is_measured)


def _with_numbers(cells: Cells, numbers: np.ndarray) -> Cells:
    kept = np.isnan(numbers)
    types = np.where(kept, cells.types, NUMBER).astype(cells.types.dtype)
    return Cells(np.where(kept, cells.numbers, numbers), cells.codes * kept, types, cells.words)
