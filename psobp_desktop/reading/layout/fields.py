"""Finding the named columns of samples in a sheet's raw cells."""

import numpy as np

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.findings import finding, listed, listed_columns
from psobp_desktop.core.language import text
from psobp_desktop.core.names import count_matches, unique_names
from psobp_desktop.reading.cell_ranges import cropped
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.layout.blocks import above_next_table, refuse_overflow, table_among_neighbours
from psobp_desktop.reading.layout.header import first_data_row, known_header
from psobp_desktop.reading.layout.naming import Header, read_header
from psobp_desktop.reading.layout.orientation import oriented
from psobp_desktop.reading.layout.rows import above_range_analysis, data_rows
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells, raw_cells_of
from psobp_desktop.reading.spelling import TIME, WORD, date_fields, shapes_of
from psobp_desktop.reading.values.dates import across_midnight, time_of_day
from psobp_desktop.reading.values.field import Field
from psobp_desktop.reading.verbatim import written_column


def find_fields(raw: RawCells, job: Job) -> list[Field]:
    """The sheet's columns of data with their names and units, without titles, notes and totals."""
    if not raw.types.any():
        raise UserError(text("There is no data: the file or sheet is empty."))
    cell_range = job.options.cell_range or job.detected.get("cell_range")
    part = cropped(raw, cell_range) if cell_range else raw
    origin = int(part.rows[0])
    part = oriented(part.without_empty_rows(), job)
    transposed = job.detected["transpose"]
    origin = 0 if transposed else origin
    start, header = _header(part, origin, job)
    head, body = part.take(slice(start)), part.take(slice(start, None))
    check_stop(job.stop)
    may_crop = not cell_range and not transposed and head.height and body.height
    if may_crop and (columns := table_among_neighbours(part, start, head.row(header.row).texts(), job)):
        job.detected["cell_range"] = columns
        job.note(finding("columns_cropped", range=columns))
        return find_fields(raw, job)
    job.detected["header_rows"] = int(head.rows[-1]) + 1 - origin if head.height else 0
    if body.height:
        body = data_rows(above_next_table(above_range_analysis(body, job), head, job), head, job)
    if not body.height:
        raise UserError(text("There is a header, but no rows of data under it."))
    if not cell_range and head.height:
        refuse_overflow(body, int(head.rows[header.row]), job)
    _report_header(head, header, job)
    if not transposed:
        _report_hidden_rows(body, job)
    return _named_columns(body, header, job)


def _header(raw: RawCells, origin: int, job: Job) -> tuple[int, Header]:
    top = raw.take(slice(PROBE_ROWS))
    chosen = job.options.header_rows
    start = first_data_row(top) if chosen is None else int(np.searchsorted(raw.rows, origin + chosen))
    used = np.asarray(raw.take(slice(start, start + PROBE_ROWS)).filled.any(axis=0))
    used |= not used.any()
    header = read_header(raw.take(slice(start)), used)
    if job.known:
        count, row, below = known_header(top, job.known)
        below = below if chosen is None else start
        # A long form has a known name in its data too: one tag, beside its time and value.
        is_tag = count == 1 and row >= start and top.valued[row].any() and (top.types[row] == WORD).any()
        if (
            count
            and row < below
            and not is_tag
            and count >= count_matches(unique_names(header.names), job.known)
        ):
            return below, read_header(top.take(slice(below)), used, row)
    return start, header


def _report_header(head: RawCells, header: Header, job: Job) -> None:
    if not head.height:
        job.note(finding("no_header"))
    elif header.top:
        job.note(finding("header_start", row=head.rows[header.top] + 1))
    if head.height - header.top > 1:
        job.note(finding("header_rows", first=head.rows[header.top] + 1, last=head.rows[-1] + 1))


def _report_hidden_rows(body: RawCells, job: Job) -> None:
    if hidden := job.formats.hidden_rows and np.intersect1d(body.rows, job.formats.hidden_rows).tolist():
        job.note(finding("hidden_rows", rows=listed(row + 1 for row in hidden)))
    elif job.formats.is_filtered:
        job.note(finding("filtered_rows"))


def _named_columns(body: RawCells, header: Header, job: Job) -> list[Field]:
    kept = np.flatnonzero(body.types.any(axis=0) | np.array(header.names, bool)).tolist()
    given = [header.names[column] for column in kept]
    names = unique_names(given)
    if any(given) and (renamed := [new for old, new in zip(given, names, strict=True) if old != new]):
        job.note(finding("columns_renamed", names=listed_columns(renamed)))
    fields = [
        Field(name, header.units[column], body.column(column))
        for name, column in zip(names, kept, strict=True)
    ]
    if not job.detected["transpose"]:
        for field, column in zip(fields, kept, strict=True):
            field.percent = job.formats.percent_cells(body.rows, int(body.columns[column]))
    if job.options.keep_cells:
        job.written = tuple(
            written_column(own, body, column, job) for own, column in zip(fields, kept, strict=True)
        )
    if fields and "time" not in names:
        fields[0] = _under_its_date(fields[0])
    return fields


def _under_its_date(field: Field) -> Field:
    """A column of times whose name is the day's date, under a name that tomorrow's file has too."""
    if not date_fields(shapes_of([field.name])[0]) or (field.cells.types == TIME).mean() <= 0.5:
        return field
    if (clock := time_of_day(field.cells)) is None:
        return Field("time", "", field.cells)
    midnight = np.datetime64(0, "ms")
    dates = raw_cells_of([[field.name], [""]]).column(0)[np.isnat(clock).astype(int)]
    return Field("time", "", dates, clock=across_midnight(midnight + clock) - midnight)
