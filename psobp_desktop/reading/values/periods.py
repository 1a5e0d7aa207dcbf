"""Years, quarters, months, weeks and days without a year, each as the time at which it starts.

Such cells may as well be labels or numbers, so a column of them must also behave like a series.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from psobp_desktop.core.findings import ColumnName, finding
from psobp_desktop.core.table import Kind
from psobp_desktop.core.times import is_years, orderliness
from psobp_desktop.reading.spelling import BLANK, GAP, MONTHS, NUMBER, narrow
from psobp_desktop.reading.values.dates import NOT_A_TIME, Times, century_of
from psobp_desktop.reading.values.field import Field

_Y = r"(?P<Y>(?:1[89]|2[01])\d\d)"
_MONTH = rf"(?P<name>{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
_CLOCK = r"(?: ?(?P<H>\d\d?)(?:[:时点](?:(?P<M>\d\d)分?(?::(?P<S>\d\d))?)?))?"
# Each form, with a pattern that the column's name must match.
_FORMS = [
    (re.compile(form, re.IGNORECASE), re.compile(name, re.IGNORECASE))
    for form, name in (
        (rf"{_Y} ?年度?", ""),
        (rf"{_Y}[-/._ 年]*[Q第]?(?<![\d./_ -])(?P<q>[1-4一二三四])(?:季度?)?", ""),
        (rf"{_Y}[-/._ ]?(?P<q>[1-4])(?:Q|季度?)", ""),
        (rf"Q(?P<q>[1-4])[-/ ']*(?:{_Y}|(?P<y>\d\d))", ""),
        (rf"(?P<q>[1-4])Q[-/ ']*(?:{_Y}|(?P<y>\d\d))", ""),
        (r"(?P<y>\d\d)[- ]?Q(?P<q>[1-4])", ""),
        (rf"{_Y}[-/._ ]?(?:[KC]?W|wk|week) ?(?P<w>\d\d?)", ""),
        (rf"{_Y}[年 ]*第?(?P<w>\d\d?)周", ""),
        (rf"(?:[KC]?W|wk|week) ?(?P<w>\d\d?)[-/, ]+{_Y}", ""),
        (rf"{_Y}[-/.]?(?P<w>\d\d?)", "week|周"),
        (rf"{_Y}[-/.]?0?(?P<q>[1-4])", "quarter|qtr|季"),
        (rf"{_Y}(?:[-/._]|-?M|(?=\d\d))(?P<m>\d\d?)月?", ""),
        (rf"(?P<m>\d\d?)[-/.]{_Y}", ""),
        (rf"{_Y}[-/ ]{_MONTH}", ""),
        (rf"{_Y}(?P<m>\d\d)(?P<d>\d\d)", ""),
        (rf"(?P<m>\d\d?)月(?P<d>\d\d?)[日号]?{_CLOCK}", ""),
        (rf"(?P<m>\d\d?)-(?P<d>\d\d?){_CLOCK}", "date|time|日期|时间"),
        (rf"{_MONTH}[-/ ']*(?P<n>\d\d?)", ""),
        (rf"(?P<n>\d\d?)[-/ ]{_MONTH}", ""),
    )
]
_PERIOD_NAME = re.compile(
    r"(year[ _-]?)?(month|quarter|week)|period|date|time|yyyy-?mm|ym"
    r"|(统计|报告|会计)?(年?月[份度]?|季度|周次?|期间?|日期|时间)",
    re.IGNORECASE,
)
_PROBE = 30
_YEAR = np.timedelta64(366, "D")
# Days without a year start in a year that no log is from, chosen so that a 29 February finds its place.
_STAND_IN_YEARS = (1901, 1904, 1903, 1902)

Parts = dict[str, str]


def read_periods(field: Field) -> Times | None:
    """The field's periods, or None if it holds none, or does not behave like a series of them."""
    import pandas as pd

    cells, fixed = field.cells, field.kind is Kind.TIME
    parts_of = _parser(field.name, fixed)
    # Most columns are turned away by a few cells.
    top = cells[: 20 * _PROBE]
    first = top[np.flatnonzero((top.types != BLANK) & (top.types != GAP))[:_PROBE]]
    if (
        not len(first)
        or (first.numbers < 1800).any()
        or np.mean([*map(bool, map(parts_of, first.texts()))]) < 0.8
    ):
        return None
    codes, labels = pd.factorize(np.array(cells.texts(), object))
    parts = [parts_of(label) for label in labels]
    _settle_bare_numbers(parts)
    has_year = any(part.keys() & {"Y", "y"} for part in parts)
    values = _dated(parts, codes, cells.numbers) if has_year else _without_years(parts, codes)
    if not fixed and not _is_series(field, values, parts, has_year):
        return None
    notice = finding("periods" if has_year else "no_year", name=ColumnName(field.name))
    return Times(values, notices=[] if field.spec else [notice])


def _parser(name: str, fixed: bool) -> Callable[[str], Parts]:
    def parts_of(cell: str) -> Parts:
        cell = narrow(cell).lstrip("'")
        if fixed and re.fullmatch(_Y, cell):  # elsewhere, bare years stay numbers
            return {"Y": cell}
        for form, needed in _FORMS if len(cell) < 25 else ():
            if (found := form.fullmatch(cell)) and needed.search(name):
                return {key: part for key, part in found.groupdict().items() if part}
        return {}

    return parts_of


def _settle_bare_numbers(parts: list[Parts]) -> None:
    """Make the 24 of "Jan-24" a year where it outlasts the month, and else a day."""
    bare = [part for part in parts if "n" in part]
    changes = {key: sum(a[key] != b[key] for a, b in pairwise(bare)) for key in ("n", "name")}
    is_year = changes["name"] > changes["n"] or any(not 0 < int(part["n"]) <= 31 for part in bare)
    for part in bare:
        part["y" if is_year else "d"] = part.pop("n")


def _start(part: Parts, year: int = 0) -> np.datetime64:
    """When the period starts; NaT if there is no such period."""
    numbers = {key: int(digits) for key, digits in part.items() if digits.isdecimal()}
    year = numbers.get("Y", year)
    if "y" in numbers:
        year = numbers["y"] + int(century_of(numbers["y"]))
    month = MONTHS.index(part["name"].lower()) + 1 if "name" in part else numbers.get("m", 1)
    if "q" in part:
        month = 3 * "1234一二三四".index(part["q"]) % 12 + 1
    with suppress(ValueError):
        if "w" in numbers:
            return np.datetime64(datetime.fromisocalendar(year, numbers["w"], 1), "ms")
        clock = timedelta(hours=numbers.get("H", 0), minutes=numbers.get("M", 0), seconds=numbers.get("S", 0))
        if part:
            return np.datetime64(datetime(year, month, numbers.get("d", 1)) + clock, "ms")
    return NOT_A_TIME


def _dated(parts: list[Parts], codes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    values = np.array([_start(part) for part in parts])[codes]
    # As a number, 2024.10 is 2024.1: October beside 2024.01, or next to September or November.
    month = values.astype("M8[M]").astype(int) % 12 + 1
    tenths = np.isclose(numbers % 1, 0.1, rtol=0, atol=1e-6) & (month == 1)
    if tenths.any():
        changes = np.append(True, np.diff(codes) != 0)
        runs = np.pad(month[changes], 1)
        in_autumn = (np.isin(runs[:-2], (9, 11)) | np.isin(runs[2:], (9, 11)))[np.cumsum(changes) - 1]
        october = tenths & (in_autumn | any(part.get("m", "").startswith("0") for part in parts))
        values[october] = values[october].astype("M8[M]") + 9
    return values


def _without_years(parts: list[Parts], codes: np.ndarray) -> np.ndarray:
    """The days, running on into the next year wherever they pass New Year."""
    in_leap_year = np.array([_start(part, 1904) for part in parts])[codes]
    rows = np.flatnonzero(~np.isnat(in_leap_year))
    if not len(rows):
        return in_leap_year
    steps = np.diff(in_leap_year[rows], prepend=in_leap_year[rows[0]]) / np.timedelta64(366, "D")
    # A series that starts again in January, after half a year, has passed no New Year.
    years = np.cumsum(np.where(np.abs(steps) > 0.8, -np.sign(steps), 0)).astype(int)
    days, places = np.unique(np.column_stack([codes[rows], years - years.min()]), axis=0, return_inverse=True)
    readings = [np.array([_start(parts[code], first + n) for code, n in days]) for first in _STAND_IN_YEARS]
    in_leap_year[rows] = min(readings, key=lambda starts: np.isnat(starts).sum())[places]
    return in_leap_year


def _is_series(field: Field, values: np.ndarray, parts: list[Parts], has_year: bool) -> bool:
    known = values[~np.isnat(values)]
    distinct = np.unique(known)
    if len(distinct) < 3 or len(known) < 0.9 * np.count_nonzero(~np.isin(field.cells.types, (BLANK, GAP))):
        return False
    if all(part.keys() <= {"Y"} for part in parts):
        return is_years(field.name, known.astype("M8[Y]").astype(float) + 1970)
    is_named = bool(_PERIOD_NAME.fullmatch(field.name))
    in_order = orderliness(known.astype(float)) >= 0.8
    if not has_year:  # a size of 3-5 that Excel made 3月5日 is a label
        return in_order and (is_named or len(distinct) > 12)
    if is_named:
        return True
    if not (field.cells.types == NUMBER).any():
        is_dense = np.median(np.diff(distinct)) <= _YEAR  # the steels Q235 and Q345 lie a decade apart
        return bool(is_dense) and (in_order or any(part.keys() & {"q", "w"} for part in parts))
    if any("." in cell for cell in field.cells[:_PROBE].texts()):
        return False
    # Serial numbers such as 202401 run on past 12. Dates pass from one year or month to the next.
    outer = "M8[M]" if any("d" in part for part in parts) else "M8[Y]"
    steps = np.diff(distinct).astype(float)
    passes = np.diff(distinct.astype(outer)).astype(int) > 0
    if not in_order or passes.all() or not passes.any():
        return False
    return bool(np.median(steps[passes]) <= 4 * np.median(steps))
