"""A historian's long form, one row for each tag and time, as one column for each tag."""

import re
from dataclasses import replace

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.names import count_matches, name_key, unique_names
from psobp_desktop.core.sampling import positions_by_key
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.limits import check_size
from psobp_desktop.reading.spelling import NUMBER, TIME, WORD
from psobp_desktop.reading.units import unit_of_name
from psobp_desktop.reading.values.field import TIME_NAME, Field
from psobp_desktop.reading.values.numbers import parse_numbers
from psobp_desktop.reading.values.time_columns import read_times

_TAG = re.compile(
    r"(tag|var|variable|point|signal|parameter|item|channel|sensor|metric)_?(name|id|path)?|name"
    r"|(位号|测点|标签|变量|参数|点位?|指标|项目)(名称?|编号)?|名称"
)
_VALUE = re.compile(
    r"(var|tag|v|real|raw|measured)?_?(value|val)|reading|result|pv|wert|(数|测量|测点|变量|实时|监测)?值|结果"
)
QUALITY = re.compile(r"(opc|data|tag)?quality(code)?|qual|validity|status|(数据)?质量[码戳]?|品质|状态")
_UNIT = re.compile(r"units?|uom|engunits?|单位")
_BOOKKEEPING = re.compile(
    r"time_?ms|milli(sec\w*|tm)|ms|id|no\.?|index|flags?|marker|quality\w+|desc\w*|序号|描述"
)
_INSTRUMENT = re.compile(r"(\w+[.:/\\])*[A-Z]{2,4}[-_]?\d{3,}\w*(\.\w+)*")
_JUDGED_ROWS = 10_000
_BAD = re.compile(r"bad.*|坏.*|无效", re.IGNORECASE)


def pivoted(fields: list[Field], job: Job) -> list[Field]:
    """A field for the time and one for each tag, if the fields are a long form; else the same list."""
    roles = _roles(fields, job) if job.options.pivot is not False and len(fields) <= 15 else None
    if roles is None and job.options.pivot:
        raise UserError(text("To give each tag a column, the table needs a time, a tag and a value column."))
    job.detected["pivot"] = False
    if roles is None:
        return fields
    time, tag, value, times = roles
    tags = tag.cells.texts()
    if not (job.options.pivot or _is_long_form(fields, tag, value, tags, times, job)):
        return fields
    job.detected["pivot"] = True
    job.note(finding("pivoted", name=ColumnName(tag.name)))
    return _spread(fields, time, value, tags, times, job)


def _named(fields: list[Field], pattern: re.Pattern[str]) -> Field | None:
    return next((field for field in fields if pattern.fullmatch(name_key(field.name))), None)


def _roles(fields: list[Field], job: Job) -> tuple[Field, Field, Field, np.ndarray] | None:
    def mostly(kind: int) -> list[Field]:
        return [field for field in fields if (field.cells.types[:1000] == kind).mean() > 0.5]

    words, numbers = mostly(WORD), mostly(NUMBER)
    value = _named(fields, _VALUE) or (numbers[0] if len(numbers) == 1 else None)
    tag = _named(words, _TAG) or _named(numbers, _TAG) or next(iter(words), None)
    if value is None or tag is None or tag is value:
        return None
    for field in mostly(TIME) + numbers:
        if field is not value and field is not tag and (times := read_times(field, job)):
            return field, tag, value, times.values
    return None


def _is_long_form(
    fields: list[Field], tag: Field, value: Field, tags: list[str], times: np.ndarray, job: Job
) -> bool:
    distinct = set(tags)
    if value.spec or tag.spec:
        return False
    if count_matches(list(distinct), job.known):
        return True
    measured = [
        field
        for field in fields
        if (field.cells.types == NUMBER).any() and field not in (tag, value)
        if not any(_named([field], pattern) for pattern in (QUALITY, _BOOKKEEPING, TIME_NAME))
        if not _says_nothing(field, tags)
    ]
    shares_times = len(np.unique(times)) < 0.75 * len(times)
    if measured or len(distinct) < 2 or not (shares_times or len(distinct) <= len(tags) / 2):
        return False
    if (_named([tag], _TAG) and _named([value], _VALUE)) or (
        all(map(_INSTRUMENT.fullmatch, distinct)) and (_named([tag], _TAG) or _named([value], _VALUE))
    ):
        return True
    if shares_times and len(fields) == 3 and len(set(zip(tags, times.tolist(), strict=True))) == len(tags):
        job.ask(
            text(
                "Each time has several rows, one for each {name}. Are these separate quantities?",
                name=tag.name,
            ),
            (text("No, keep the rows"), {"pivot": False}),
            (text("Yes, give each its own column"), {"pivot": True}),
        )
    return False


def _says_nothing(field: Field, tags: list[str]) -> bool:
    """Whether a column only counts the rows, or has one value for each tag, like a tag's number or range."""
    numbers = parse_numbers(field.cells[:_JUDGED_ROWS]).values
    if len(numbers) > 3 and (np.diff(numbers) == 1).all():
        return True
    step = len(tags) // _JUDGED_ROWS + 1
    return len(set(zip(tags[::step], field.cells[::step].texts(), strict=True))) == len(set(tags[::step]))


def _spread(
    fields: list[Field], time: Field, value: Field, tags: list[str], times: np.ndarray, job: Job
) -> list[Field]:
    # WinCC marks the start and end of its runtime with tags like $RT_OFF$.
    names = [name for name in dict.fromkeys(tags) if name and not re.fullmatch(r"\$.*\$", name)]
    numbering = {name: number for number, name in enumerate(names)}
    tag_numbers = np.array([numbering.get(name, -1) for name in tags])
    usable = np.flatnonzero((tag_numbers >= 0) & ~np.isnat(times))
    moments, first, places = np.unique(times[usable], return_index=True, return_inverse=True)
    check_size(len(moments), len(names))
    result = [time.picked(usable[first])]
    quality, units, kept = _named(fields, QUALITY), _named(fields, _UNIT), 0
    bad = bad_rows(quality) if quality else np.zeros(len(tags), bool)
    for number, members in positions_by_key(tag_numbers[usable]):
        rows = np.full(len(moments), -1)
        rows[places[members]] = usable[members]
        kept += int((rows >= 0).sum())
        unit = units.cells[usable[members[:1]]].texts()[0] if units else unit_of_name(names[number])
        own = value.picked(rows, (rows < 0) | bad[rows])
        result.append(Field(names[number], unit, own.cells, percent=own.percent))
    if kept < len(tags):
        job.note(finding("pivot_rows_left_out", count=len(tags) - kept))
    if bad.any():
        job.note(finding("bad_quality", count=bad.sum()))
    return [
        replace(field, name=name)
        for field, name in zip(result, unique_names([f.name for f in result]), strict=True)
    ]


def bad_rows(quality: Field) -> np.ndarray:
    """The rows that a quality column marks as bad."""
    marks = quality.cells.texts()
    # Beside OPC's 192, all below 64 is bad, and in WinCC's Validity 0 is. In other systems 0 is good.
    good_from = 64 if "192" in marks else int(name_key(quality.name) == "validity")
    bad = {mark for mark in set(marks) if _BAD.fullmatch(mark) or mark in map(str, range(good_from))}
    return np.array([mark in bad for mark in marks])
