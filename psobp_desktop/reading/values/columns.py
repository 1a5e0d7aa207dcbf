"""The kind and the values of each column."""

from dataclasses import replace

import msgspec
import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.findings import ColumnName, finding, listed, listed_columns
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Mark
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.spelling import BLANK, GAP, NUMBER, narrow
from psobp_desktop.reading.unit_conversion import SAME, Conversion
from psobp_desktop.reading.unit_matching import (
    conversion_notice,
    match_quantities,
    required_conversion,
    unconverted_notices,
)
from psobp_desktop.reading.values.durations import with_numbers_for_times
from psobp_desktop.reading.values.field import Field
from psobp_desktop.reading.values.gap_codes import find_gap_codes, gap_code_notice, new_gap_codes
from psobp_desktop.reading.values.labels import (
    case_variants,
    holds_grades,
    holds_identifiers,
    kind_of_labels,
    parse_labels,
    with_usual_spellings,
)
from psobp_desktop.reading.values.low_values import with_low_values
from psobp_desktop.reading.values.marks import decimal_marks
from psobp_desktop.reading.values.numbers import parse_numbers, scale_percent, with_range
from psobp_desktop.reading.values.time_columns import read_times, report_times, time_spec


def recognise(fields: list[Field], job: Job) -> list[Field]:
    """Attach what the model or the user says of each field."""
    specs = match_quantities([field.name for field in fields], [field.unit for field in fields], job.known)
    return [
        replace(field, name=spec.name, spec=spec, kind=spec.kind)
        if spec
        else replace(field, kind=job.options.kinds.get(field.name))
        for field, spec in zip(fields, specs, strict=True)
    ]


def typed_columns(fields: list[Field], job: Job) -> list[Column]:
    """Each field as a column of times, numbers or labels, with its gaps and in its known unit."""
    fields = [with_numbers_for_times(field, job) for field in fields]
    columns = []
    for field, mark in zip(fields, decimal_marks(fields, job), strict=True):
        check_stop(job.stop)
        columns.append(
            _time_column(field, job) or _number_column(field, mark, job) or _label_column(field, job)
        )
    # A gap code is the same in any unit, so it goes before the conversion.
    columns = [
        _with_low_values(_in_known_unit(column, field, job), field, job)
        for column, field in zip(_without_gap_codes(columns, fields, job), fields, strict=True)
    ]
    _report_gaps(columns, job)
    return columns


def _column(field: Field, spec: ColumnSpec, values: np.ndarray) -> Column:
    rows = np.flatnonzero(np.isnan(values) & (field.cells.types != BLANK))
    return Column(
        field.spec or spec, values, dict(zip(rows.tolist(), field.cells[rows].texts(), strict=True))
    )


def _time_column(field: Field, job: Job) -> Column | None:
    if (times := read_times(field, job)) is None:
        return None
    report_times(field, times, job)
    return _column(field, time_spec(field, times), times.values)


def _number_column(field: Field, mark: Mark, job: Job) -> Column | None:
    if field.kind not in (None, Kind.NUMBER):
        return None
    if not field.kind and holds_identifiers(field.cells, field.name):
        return None
    if not field.kind and not field.unit and holds_grades(field.cells, field.name):
        field.kind = Kind.CATEGORY
        if (field.cells.types == NUMBER).any():
            job.note(finding("grade_codes", name=ColumnName(field.name)))
        return None
    written = field.spec or ColumnSpec(name=field.name, kind=Kind.NUMBER)
    written = msgspec.structs.replace(written, unit=field.unit or written.unit)
    numbers = parse_numbers(field.cells, mark, written)
    types, read = field.cells.types, ~np.isnan(numbers.values)
    words = np.count_nonzero(~read & (types != BLANK) & (types != GAP))
    if not field.kind and words > np.count_nonzero(read):
        return None
    percent = scale_percent(numbers, field.spec, field.percent)
    if percent and numbers.percent.any():
        job.note(finding("percentages", name=ColumnName(field.name)))
    for unit in numbers.converted:
        job.note(conversion_notice(unit, msgspec.structs.replace(written, unit=numbers.unit)))
    if numbers.limits:
        job.note(finding("detection_limits", name=ColumnName(field.name), count=numbers.limits))
    spec = ColumnSpec(name=field.name, kind=Kind.NUMBER, unit=numbers.unit, percent=percent, decimal=mark)
    return _column(field, spec, numbers.values)


def _label_column(field: Field, job: Job) -> Column:
    labels = parse_labels(field.cells)
    kind = field.kind or kind_of_labels(labels)
    column = Column(field.spec or ColumnSpec(name=field.name, kind=kind, unit=field.unit), labels)
    if kind is not Kind.CATEGORY or field.spec:
        return column
    if job.options.merge_spellings is not False:
        column, notices = with_usual_spellings(column)
        job.notices += notices
    if variants := case_variants(column.values):
        job.note(finding("spellings_kept_apart", name=ColumnName(field.name), labels=listed(variants)))
    return column


def _without_gap_codes(columns: list[Column], fields: list[Field], job: Job) -> list[Column]:
    """The columns with their gap codes as gaps. New columns' specs get their codes and their range."""
    numeric = [
        index for index, column in enumerate(columns) if column.kind is Kind.NUMBER and len(column.values)
    ]
    new = [index for index in numeric if not fields[index].spec]
    chosen = job.options.gap_codes
    found = (
        find_gap_codes([columns[index].values for index in new]) if chosen is None else [chosen] * len(new)
    )
    codes = dict(zip(new, found, strict=True))
    for index in numeric:
        if spec := fields[index].spec:
            more = new_gap_codes(columns[index].values, spec) if chosen is None else chosen
            codes[index] = (*spec.gap_codes, *more)
    hit = [index for index in numeric if _blank_out(columns[index].values, codes[index])]
    if every := tuple(sorted({code for index in hit for code in codes[index]})):
        job.note(gap_code_notice(every, (columns[index].name for index in hit)))
    # As an option the codes hold for all columns, so they are reported only if that changes nothing.
    if not any(np.isin(columns[index].values, every).any() for index in numeric if every):
        job.detected["gap_codes"] = every
    for index in new:
        column = columns[index]
        spec = msgspec.structs.replace(column.spec, gap_codes=codes[index])
        columns[index] = with_range(replace(column, spec=spec))
    return columns


def _in_known_unit(column: Column, field: Field, job: Job) -> Column:
    if not field.spec:
        return column
    if job.options.convert_units is False:
        job.notices += unconverted_notices(field.unit, field.spec)
        return column
    change = required_conversion(field.unit, field.spec)
    if change != SAME:
        job.note(conversion_notice(field.unit, field.spec))
    elif _may_be_fractions(column, job):
        change = Conversion(100) if job.options.convert_units else _ask_about_fractions(column, job)
    return replace(column, values=change.apply(column.values))


def _may_be_fractions(column: Column, job: Job) -> bool:
    """Whether a column in percent looks like shares of 1, in a file that does not tell its cell formats."""
    spec = column.spec
    if (
        job.formats.tells_percent
        or "%" not in narrow(spec.unit)
        or spec.percent
        or column.kind is not Kind.NUMBER
    ):
        return False
    return bool(0 < np.fmax.reduce(column.values, initial=0) < (spec.largest or 0) / 50)


def _ask_about_fractions(column: Column, job: Job) -> Conversion:
    job.ask(
        text("The values of {name} are very small. Are they cells in a percent format?", name=column.name),
        (text("No, 0.12 is 0.12%"), {"convert_units": False}),
        (text("Yes, 0.12 is 12%"), {"convert_units": True}),
        at_stake=[column.name],
    )
    return SAME


def _with_low_values(column: Column, field: Field, job: Job) -> Column:
    column, notices = with_low_values(column, is_new=not field.spec)
    job.notices += notices
    return column


def _blank_out(values: np.ndarray, codes: tuple[float, ...]) -> bool:
    if not codes:
        return False
    coded = np.isin(values, codes)
    values[coded] = np.nan
    return bool(coded.any())


def _report_gaps(columns: list[Column], job: Job) -> None:
    if worded := [column for column in columns if column.unreadable]:
        examples = {cell[:30]: column.name for column in worded for cell in column.unreadable.values()}
        job.note(
            finding(
                "unreadable_cells",
                names=listed_columns(column.name for column in worded),
                count=sum(len(column.unreadable) for column in worded),
                examples=listed(
                    (finding("cell", name=ColumnName(name), cell=cell) for cell, name in examples.items()),
                    most=4,
                ),
            )
        )
    empty = [column.name for column in columns if not job.known and column.gap_count == len(column.values)]
    if empty:
        job.note(finding("empty_columns", names=listed_columns(empty)))
