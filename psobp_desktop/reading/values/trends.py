"""A historian's wide forms: each tag with a time column of its own, or with a quality column."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from psobp_desktop.core.findings import finding, listed_columns
from psobp_desktop.core.language import text
from psobp_desktop.core.names import name_key
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.limits import check_size
from psobp_desktop.reading.raw_cells import PROBE_ROWS
from psobp_desktop.reading.spelling import NUMBER, TIME
from psobp_desktop.reading.values.field import Field
from psobp_desktop.reading.values.pivot import QUALITY, bad_rows
from psobp_desktop.reading.values.time_columns import read_times

_COPY = re.compile(r" \(\d+\)$|\.\d+$")  # how this program and pandas tell equal names apart
_UNNAMED = re.compile(r"X\d+")
_VALUE_ENDING = re.compile(r"\W*(valuey?|val|pv|y|wert|数?值|)\W*")
_MARK = re.compile(r"(good|bad|uncertain|questionable).*|好.?|坏.?|有效|无效|\d{1,3}|", re.IGNORECASE)


def without_quality_columns(fields: list[Field], job: Job) -> list[Field]:
    """The fields, with each tag's quality column turned into gaps where it says bad."""
    pairs = [pair for pair in pairwise(fields) if _is_quality_of(*pair)]
    # A lone "Quality" may well be the product's.
    if len(pairs) < 2:
        pairs = [(value, quality) for value, quality in pairs if value.name in quality.name]
    if not pairs or job.options.pivot is False or any(own.kind for _value, own in pairs):
        return fields
    count = 0
    for value, quality in pairs:
        bad = bad_rows(quality) & (value.cells.types == NUMBER)
        value.cells, count = value.picked(np.arange(len(bad)), bad).cells, count + int(bad.sum())
    dropped = [quality for _value, quality in pairs]
    job.note(finding("quality_columns", names=listed_columns(own.name for own in dropped), count=count))
    return [field for field in fields if field not in dropped]


def _is_quality_of(value: Field, quality: Field) -> bool:
    ending = name_key(_COPY.sub("", quality.name).removeprefix(_common_start(value.name, quality.name)))
    if not QUALITY.fullmatch(ending.strip(".-:")) or not _holds(value, NUMBER):
        return False
    marks = list(filter(None, quality.cells[:PROBE_ROWS].texts()))
    good = sum(bool(re.match("good|192$|好|有效", mark, re.IGNORECASE)) for mark in marks)
    return good > len(marks) / 2 and all(map(_MARK.fullmatch, marks))


def _common_start(first: str, second: str) -> str:
    pairs = enumerate(zip(first, second, strict=False))
    return first[: next((place for place, (one, other) in pairs if one != other), len(second))]


def _holds(field: Field, kind: int) -> bool:
    types = field.cells.types[:PROBE_ROWS]
    return bool((types == kind).sum() > np.count_nonzero(types) / 2)


def on_one_time_column(fields: list[Field], job: Job) -> list[Field]:
    """Tags that each follow a time column of their own as one table, with a row for each time of any."""
    is_clock = [_holds(own, TIME) for own in fields]
    clocks = [own for own, is_one in zip(fields, is_clock, strict=True) if is_one]
    tags = [own for own in fields if own not in clocks]
    if job.options.pivot is False or len(clocks) < 2 or any(own.kind for own in clocks[1:]):
        return fields
    if not is_clock[0] or is_clock[-1] or any(map(all, pairwise(is_clock))):
        return fields
    is_sure = job.options.pivot or _named_alike(clocks, tags)
    if not is_sure and len({re.sub(r"[\W\d_]", "", own.name) for own in clocks}) > 1:
        return fields  # such as the times of charging and of tapping
    times = [found.values for own in clocks if (found := read_times(own, job))]
    if len(times) < len(clocks):
        return fields
    if all(np.array_equal(times[0], own, equal_nan=True) for own in times[1:]):
        columns = [clocks[0], *tags]
    elif is_sure:
        columns = _aligned(clocks, times, tags, np.cumsum(is_clock)[np.logical_not(is_clock)] - 1, job)
    else:
        _ask(tags, job)
        return fields
    job.detected["pivot"] = True
    job.note(finding("times_aligned"))
    are_unnamed = len(tags) == len(clocks) and all(_UNNAMED.fullmatch(own.name) for own in tags)
    if are_unnamed and not _UNNAMED.fullmatch(clocks[0].name):
        # Each tag's name stands over its times.
        names = ["time", *(own.name for own in clocks)]
        units = ["", *(own.unit for own in clocks)]
        return [replace(own, name=n, unit=u) for own, n, u in zip(columns, names, units, strict=True)]
    return columns


def _ask(tags: list[Field], job: Job) -> None:
    job.ask(
        text("Each column of values has its own column of times. Do the cells of a row belong together?"),
        (text("Yes, keep the rows"), {"pivot": False}),
        (text("No, match the values by time"), {"pivot": True}),
        at_stake=[own.name for own in tags],
    )


def _named_alike(clocks: list[Field], tags: list[Field]) -> bool:
    """Whether the names are like "Time, FI1, Time, TI2" or "FI1 Time, FI1 Value", or one side has none."""
    if len({_COPY.sub("", own.name) for own in clocks}) == 1:
        return True
    if len(clocks) != len(tags):
        return False
    if any(all(_UNNAMED.fullmatch(own.name) for own in side) for side in (clocks, tags)):
        return True
    stems = [_common_start(clock.name, tag.name) for clock, tag in zip(clocks, tags, strict=True)]
    return all(
        stem and _VALUE_ENDING.fullmatch(name_key(tag.name.removeprefix(stem).replace(tag.unit, "")))
        for stem, tag in zip(stems, tags, strict=True)
    )


def _aligned(
    clocks: list[Field], times: list[np.ndarray], tags: list[Field], clock_of_tag: np.ndarray, job: Job
) -> list[Field]:
    height, every = len(times[0]), np.concatenate(times)
    usable = np.flatnonzero(~np.isnat(every))
    moments, first = np.unique(every[usable], return_index=True)
    check_size(len(moments), len(tags))
    owners, rows = np.divmod(usable[first], height)
    stamps, times_of_day = clocks[0].cells[rows], np.full(len(rows), np.timedelta64("NaT", "ms"))
    for owner, clock in enumerate(clocks):
        own, cells = owners == owner, clock.cells[rows[owners == owner]]
        stamps.numbers[own], stamps.codes[own], stamps.types[own] = cells.numbers, cells.codes, cells.types
        if clock.clock is not None:  # its dates and its times of day stood in two columns
            times_of_day[own] = clock.clock[rows[own]]
    is_parted = not np.isnat(times_of_day).all()
    columns, lost = [replace(clocks[0], cells=stamps, clock=times_of_day if is_parted else None)], 0
    for tag, number in zip(tags, clock_of_tag, strict=True):
        own_times = times[number]
        timed, rows = np.flatnonzero(~np.isnat(own_times)), np.full(len(moments), -1)
        rows[np.searchsorted(moments, own_times[timed])] = timed
        columns.append(tag.picked(rows, rows < 0))
        lost += int(np.count_nonzero(tag.cells.types) - np.count_nonzero(columns[-1].cells.types))
    if lost:
        job.note(finding("pivot_rows_left_out", count=lost))
    return columns
