"""Reading files and folders that hold rows of the same columns, so that all agree on what a cell means."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.findings import Finding, finding, listed
from psobp_desktop.core.language import text
from psobp_desktop.core.names import count_matches, find_column, name_key
from psobp_desktop.core.table import Column, ColumnSpec, Kind, PartReport, Question, ReadOptions, Table
from psobp_desktop.core.times import moments
from psobp_desktop.reading import read_table
from psobp_desktop.reading.assembly.appending import appended
from psobp_desktop.reading.assembly.folders import files_in, holds_predictions, is_result_workbook
from psobp_desktop.reading.assembly.keys import is_label, is_whole, time_column_of
from psobp_desktop.reading.assembly.overlaps import without_overlaps
from psobp_desktop.reading.assembly.sources import RowSource
from psobp_desktop.reading.limits import check_size


@dataclass(eq=False)
class _File:
    """One file, as it has been read so far."""

    path: Path
    options: ReadOptions
    place: int  # of its part
    in_folder: bool
    table: Table

    def read(self, known: Sequence[ColumnSpec], stop: Event | None, **changes: Any) -> None:
        self.options = structs.replace(self.options, **changes)
        self.table = read_table(self.path, self.options, known, stop)


def read_parts(
    parts: Sequence[RowSource], known: Sequence[ColumnSpec] = (), stop: Event | None = None
) -> Table:
    """The rows of all parts as one table. A row that several files have counts once."""
    if len(parts) == 1 and not parts[0].path.is_dir():
        return read_table(parts[0].path, parts[0].options, known, stop)
    files, passed_over = _read_each(parts, known, stop)
    first = _typical(files)
    _settle_doubts(files, known, stop)
    specs = _common_specs(first, files)
    for file in files:
        _conform(file, first, specs, stop)
    if strangers := [file for file in files if file.in_folder and not _has_columns(file.table, specs)]:
        passed_over.append(finding("files_unlike", names=listed(file.path.name for file in strangers)))
    files = sorted((file for file in files if file not in strangers), key=_oldest_first)
    tables = [_named(file, first) for file in files]
    table = without_overlaps(appended(*tables, like=first.table), tables)
    reports = tuple(_report([file for file in files if file.place == place]) for place in range(len(parts)))
    name = parts[0].path.absolute().name
    return replace(table, source=name, notices=(*passed_over, *table.notices), parts=reports)


def _report(files: list[_File]) -> PartReport:
    first = files[0].table if files else Table([])
    rows = sum(len(file.table) for file in files)
    return PartReport(sheets=first.sheets, options=first.options, files=len(files), rows=rows)


def _read_each(
    parts: Sequence[RowSource], known: Sequence[ColumnSpec], stop: Event | None
) -> tuple[list[_File], list[Finding]]:
    """Every file read by itself, and notices on those of a folder that are passed over."""
    files, results, problems, cells = list[_File](), list[str](), dict[str, UserError](), 0
    for place, part in enumerate(parts):
        in_folder, options = part.path.is_dir(), part.options
        if files and files[0].table.options.header_rows == 0 and options.header_rows is None:
            options = structs.replace(options, header_rows=0)
        for path in files_in(part.path) if in_folder else [part.path]:
            check_stop(stop)
            if in_folder and is_result_workbook(path):
                results.append(path.name)
                continue
            try:
                table = read_table(path, options, known, stop)
            except UserError as error:
                if not in_folder:
                    raise
                problems[path.name] = error
                continue
            if in_folder and holds_predictions(table):
                results.append(path.name)
                continue
            files.append(_File(path, options, place, in_folder, table))
            cells += len(table) * len(table.columns)
            check_size(cells // len(table.columns), len(table.columns))
    if not files:
        nothing = UserError(text("The folder {path} holds no data file.", path=parts[0].path))
        raise next(iter(problems.values()), nothing)
    skipped = (("files_unreadable", problems), ("files_are_results", results))
    return files, [finding(code, names=listed(names)) for code, names in skipped if names]


def _has_columns(table: Table, specs: list[ColumnSpec]) -> bool:
    return 2 * count_matches(table.names, specs) > max(len(specs), len(table.columns))


def _typical(files: list[_File]) -> _File:
    """The file whose columns the table gets: the first, or in a folder the first of the commonest kind."""
    if not files[0].in_folder:
        return files[0]
    headers = [frozenset(map(name_key, file.table.names)) for file in files]
    rows = Counter[frozenset[str]]()
    for header, file in zip(headers, files, strict=True):
        rows[header] += len(file.table)
    return files[headers.index(rows.most_common(1)[0][0])]


def _settle_doubts(files: list[_File], known: Sequence[ColumnSpec], stop: Event | None) -> None:
    """Read files such as that of 03/02 by the date order and decimal mark that the others prove."""
    for doubt, proves in (("date_order", _proves_date_order), ("decimal", _proves_decimal)):
        proven = {getattr(file.table.options, doubt) for file in files if proves(file.table)} - {None, "ymd"}
        if len(proven) != 1:
            continue
        (answer,) = proven
        for file in files:
            guessed = doubt == "date_order" and file.table.options.date_order not in (None, "ymd", answer)
            is_open = getattr(file.options, doubt) is None and not proves(file.table)
            if is_open and (guessed or _leaves_open(file.table, doubt)):
                file.read(known, stop, **{doubt: answer})


def asks_about(question: Question, option: str) -> bool:
    """Whether the question's answers differ in this reading option."""
    return len({getattr(options, option) for _label, options in question.choices}) > 1


def _leaves_open(table: Table, doubt: str) -> bool:
    return any(asks_about(question, doubt) for question in table.questions)


def _proves_date_order(table: Table) -> bool:
    times = (column.values[~column.gaps] for column in table.columns if column.kind is Kind.TIME)
    return any((own - own.astype("M8[M]") >= np.timedelta64(12, "D")).any() for own in times)


def _proves_decimal(table: Table) -> bool:
    fractions = any(column.kind is Kind.NUMBER and not is_whole(column) for column in table.columns)
    return table.options.encoding is not None and fractions and not _leaves_open(table, "decimal")


def _common_specs(first: _File, files: list[_File]) -> list[ColumnSpec]:
    """The first file's columns, each of the kind that it has in most rows: a sensor may be off all day."""
    specs = []
    for column in first.table.columns:
        alike = [match for file in files if (match := find_column(file.table, column.name))]
        kind = column.kind if column.name in first.options.kinds else _common_kind(alike)
        own = column if column.kind is kind else next(match for match in alike if match.kind is kind)
        specs.append(structs.replace(own.spec, name=column.name))
    return specs


def _common_kind(columns: list[Column]) -> Kind:
    cells = Counter[Kind]()
    for column in columns:
        cells[column.kind] += len(column.values) - column.gap_count
    # One day of 316L shows that 304 is a grade too.
    if len(cells) > 1 and all(is_label(column) or is_whole(column) for column in columns):
        for column in filter(is_label, columns):
            if any(re.match(r"\d|\w+\d", label) for label in set(column.values[~column.gaps])):
                return column.kind
    return cells.most_common(1)[0][0]


def _conform(file: _File, first: _File, specs: list[ColumnSpec], stop: Event | None) -> None:
    """Read a file again by the common specs, if by itself it gave another sheet, kind or unit.

    Their names also tell which sheet is meant, such as the data and not the instructions beside it.
    """
    sheet, own = first.table.options.sheet, file.table
    if file.options.sheet is None and sheet in own.sheets and sheet != own.options.sheet:
        file.read(specs, stop, sheet=sheet)
        return
    in_doubt = file.path != first.path and _leaves_open(own, "sheet")
    for spec in specs:
        column = find_column(own, spec.name)
        if in_doubt or column is None or _meaning(column.spec) != _meaning(spec):
            convert = (first if file.options.convert_units is None else file).options.convert_units
            file.read([_on_own_clock(spec, own) for spec in specs], stop, convert_units=convert)
            return


def _meaning(spec: ColumnSpec) -> tuple[Kind, str, bool]:
    return Kind.TEXT if spec.kind is Kind.CATEGORY else spec.kind, spec.unit, spec.percent


def _on_own_clock(spec: ColumnSpec, table: Table) -> ColumnSpec:
    """The spec with the table's own time zone, since clocks are compared when the rows are appended."""
    column = find_column(table, spec.name)
    return structs.replace(spec, zone=column.spec.zone) if column and column.kind is Kind.TIME else spec


def _oldest_first(file: _File) -> tuple[int, float]:
    times = time_column_of(file.table) if file.in_folder else None
    return file.place, np.nanmin(moments(times)) if times else 0.0


def _named(file: _File, first: _File) -> Table:
    """The file's table, with its questions marked by its place and its sheet named if that tells it apart."""
    questions = tuple(replace(question, place=file.place) for question in file.table.questions)
    is_sheet = file is not first and file.path == first.path
    source = file.table.options.sheet if is_sheet else None
    return replace(file.table, questions=questions, source=source or file.table.source)
