"""The ways in: a file, the clipboard, typed cells."""

import os
from collections.abc import Sequence
from pathlib import Path
from threading import Event

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.files import opened
from psobp_desktop.core.language import text
from psobp_desktop.core.names import unique_names
from psobp_desktop.core.table import Column, ColumnSpec, ReadOptions, Table
from psobp_desktop.reading.file_formats import read_sheet
from psobp_desktop.reading.file_formats.delimited import delimited_cells
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.layout.fields import find_fields
from psobp_desktop.reading.limits import check_bytes
from psobp_desktop.reading.raw_cells import raw_cells_of
from psobp_desktop.reading.units import unit_of_name
from psobp_desktop.reading.values.columns import recognise, typed_columns
from psobp_desktop.reading.values.field import Field
from psobp_desktop.reading.values.pivot import pivoted
from psobp_desktop.reading.values.time_columns import join_date_and_clock
from psobp_desktop.reading.values.time_parts import with_time_from_parts
from psobp_desktop.reading.values.trends import on_one_time_column, without_quality_columns
from psobp_desktop.reading.verbatim import recognised

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".et", ".ods")
SUFFIXES = (*_WORKBOOKS, ".csv", ".tsv", ".txt", ".dat", ".mat", ".html", ".htm")

_DETECT_ALL = ReadOptions()


def read_table(
    path: Path,
    options: ReadOptions = _DETECT_ALL,
    known: Sequence[ColumnSpec] = (),
    stop: Event | None = None,
) -> Table:
    """Read a file. Columns named in `known` are read as the model that stored those specs read them."""
    return read_content(path, path.name, options, known, stop)


def read_content(
    content: Path | bytes, name: str, options: ReadOptions, known: Sequence[ColumnSpec], stop: Event | None
) -> Table:
    """Read a file, or bytes that are already taken from the file called `name`."""
    job = Job(options, known, stop)
    try:
        raw, sheets = read_sheet(content if isinstance(content, bytes) else _content(content), job)
        return job.table(columns_from_fields(find_fields(raw, job), job), name, sheets)
    except UserError as error:  # several files may be in play
        if name in error.message.en:
            raise
        raise UserError(text("{name}: {notice}", name=name, notice=error.message)) from None


def read_clipboard(text: str, known: Sequence[ColumnSpec] = ()) -> Table:
    """Read cells copied from a spreadsheet, or any delimited text, as a data set."""
    job = Job(ReadOptions(separator="\t" if "\t" in text else None), known)
    raw = delimited_cells(text.encode(errors="replace"), job)
    return job.table(columns_from_fields(find_fields(raw, job), job))


def read_cells(names: Sequence[str], rows: Sequence[Sequence[str]], known: Sequence[ColumnSpec]) -> Table:
    """Read typed cells: one row for each row given, and a gap for any cell that cannot be read."""
    job = Job(ReadOptions(gap_codes=() if known else None), known)  # a person types no new gap code
    raw = raw_cells_of([names, *(row[: len(names)] for row in rows)]).take(slice(1, None))
    fields = [
        Field(name, unit_of_name(name), raw.column(column)) for column, name in enumerate(unique_names(names))
    ]
    return job.table(typed_columns(recognise(fields, job), job))


def _content(path: Path) -> bytes:
    with opened(path) as file:
        check_bytes(os.fstat(file.fileno()).st_size)
        return file.read()


def columns_from_fields(fields: list[Field], job: Job) -> list[Column]:
    """The typed columns that a table's named fields make."""
    fields = recognise(fields, job)
    job.written = tuple(map(recognised, job.written, fields))
    fields = without_quality_columns(join_date_and_clock(fields, job), job)
    check_stop(job.stop)
    aligned = on_one_time_column(fields, job)
    arranged = pivoted(fields, job) if aligned is fields else aligned
    if arranged is not fields:
        job.written = ()
    return with_time_from_parts(typed_columns(recognise(arranged, job), job), job)
