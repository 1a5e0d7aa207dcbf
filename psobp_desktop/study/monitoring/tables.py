"""Tables as the log's cells, and logged rows as tables and predictions again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from threading import Event

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import _, text
from psobp_desktop.core.names import label_of, match_specs
from psobp_desktop.core.status import FLAG_WORDS, OK, Flag
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.model.limits import Conformity, Limit, Standing
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.monitoring.classes import LoggedClasses
from psobp_desktop.study.monitoring.entries import Cells, Entry, Query, pages
from psobp_desktop.study.monitoring.log import Log, LogSeries

_FIGURES = ("predicted", "low", "high", "lower_limit", "upper_limit", "standing", "probability")


def target_names(model: Model) -> list[str]:
    return [spec.name for spec in model.target_specs]


def named_as(table: Table, known: Sequence[ColumnSpec]) -> Table:
    """The table with the known spelling of each name, which files need not keep to."""
    pairs = zip(table.columns, match_specs(table.names, known), strict=True)
    columns = [replace(c, spec=structs.replace(c.spec, name=spec.name)) if spec else c for c, spec in pairs]
    return replace(table, columns=columns)


def cells_of(table: Table, rows: np.ndarray) -> list[Cells]:
    """Some rows of a table. Words in place of a number are kept."""
    columns = [plain_values(column, rows) for column in table.columns]
    return [dict(zip(table.names, row, strict=True)) for row in zip(*columns, strict=True)]


def plain_values(column: Column, rows: np.ndarray) -> list[float | str | None]:
    values = column.values[rows]
    if column.kind is Kind.TIME:
        return [None if cell == "NaT" else cell.removesuffix(".000") for cell in values.astype(str).tolist()]
    if column.kind is not Kind.NUMBER:
        return values.tolist()
    cells = values.tolist()
    for place in np.flatnonzero(~np.isfinite(values)):
        cells[place] = column.unreadable.get(rows[place])
    return cells


def table_of(entries: Sequence[Entry], specs: Sequence[ColumnSpec], targets: Sequence[str]) -> Table:
    """Logged rows with these columns. A target's column holds the lab results."""
    return Table(
        [
            _column(spec, [(e.results if spec.name in targets else e.cells).get(spec.name) for e in entries])
            for spec in specs
        ]
    )


def _column(spec: ColumnSpec, cells: list[float | str | None]) -> Column:
    if spec.kind is Kind.TIME:
        return Column(spec, np.array([cell or "NaT" for cell in cells], dtype="M8[ms]"))
    if spec.kind is not Kind.NUMBER:
        labels = [label_of(cell) if isinstance(cell, float) else cell for cell in cells]
        return Column(spec, np.array(labels, dtype=object))
    words = {row: cell for row, cell in enumerate(cells) if isinstance(cell, str)}
    numbers = [None if row in words else cell for row, cell in enumerate(cells)] if words else cells
    return Column(spec, np.array(numbers, dtype=float), words)


def logged_columns(series: LogSeries) -> list[ColumnSpec]:
    """Every column that the series has met, in the order of its files."""
    return series.recall("columns", list[ColumnSpec]) or []


def note_columns(series: LogSeries, table: Table) -> None:
    """Add the table's columns to the series'. One that changes its kind, as remarks do, becomes text."""
    before = logged_columns(series)
    specs = {spec.name: spec for spec in before}
    for column in table.columns:
        known = specs.setdefault(column.name, column.spec)
        if known.kind not in (column.kind, Kind.CATEGORY) and not column.gaps.all():
            specs[column.name] = structs.replace(known, kind=Kind.TEXT)
    if list(specs.values()) != before:
        series.keep("columns", list(specs.values()))


def logged_table(log: Log, model: Model, stop: Event | None = None) -> Table:
    """All logged rows with their lab results, for the health check and for retraining."""
    return logged_prediction(log, model, Query(), stop).table


def logged_prediction(log: Log, model: Model, search: Query, stop: Event | None = None) -> Prediction:
    """The logged rows with their lab results, and their predictions as they were made."""
    targets = target_names(model)
    with log.reading(targets) as series:
        specs = {spec.name: spec for spec in logged_columns(series)}
    if not specs:
        raise UserError(text("The log {name} holds no rows of this model.", name=log.path.name))
    specs |= {spec.name: spec for spec in model.known_specs if spec.name in (*specs, *targets)}
    tables, figures = [table_of([], list(specs.values()), targets)], [answer_figures([], targets)]
    statuses, status_of_row = {OK: 0}, list[int]()
    head, classes = model.class_head, []
    for page in pages(log, targets, search):
        check_stop(stop)
        classes += [LoggedClasses.of(head, page)] if head else []
        tables.append(table_of(page, list(specs.values()), targets))
        figures.append(answer_figures(page, targets))
        for entry in page:
            answer = entry.answers.get(targets[0])
            status = answer.status if answer else FLAG_WORDS[Flag.NO_PREDICTION]
            status_of_row.append(statuses.setdefault(status, len(statuses)))
    predicted, low, high, lower, upper, standing, probability = np.concatenate(figures, axis=1)
    conformity = {
        name: Conformity(
            model.limits.get(name, Limit()),
            lower[:, target],
            upper[:, target],
            np.nan_to_num(standing[:, target], nan=Standing.UNSURE).astype(int),
            probability[:, target],
        )
        for target, name in enumerate(targets)
        if name in model.limits or not np.isnan(standing[:, target]).all()
    }
    columns = [_joined(parts) for parts in zip(*(t.columns for t in tables), strict=True)]
    table = Table(columns, _("Monitor's log"))
    if head:
        found, places = LoggedClasses.joined(head, classes), np.array(status_of_row, int)
        return Prediction(
            table,
            found.chances,
            found.chances,
            found.chances,
            list(statuses),
            places,
            classes=found.predicted,
        )
    return Prediction(table, predicted, low, high, list(statuses), np.array(status_of_row, int), conformity)


def answer_figures(entries: Sequence[Entry], targets: Sequence[str]) -> np.ndarray:
    """The answers' `_FIGURES`, (figures, rows, targets); NaN for none."""
    answers = [entry.answers.get(name) for entry in entries for name in targets]
    figures = [[getattr(answer, name, None) for answer in answers] for name in _FIGURES]
    return np.array(figures, dtype=float).reshape(len(_FIGURES), len(entries), len(targets))


def _joined(parts: Iterable[Column]) -> Column:
    values, unreadable, start = [], dict[int, str](), 0
    for part in parts:
        values.append(part.values)
        unreadable |= {start + row: words for row, words in part.unreadable.items()}
        start += len(part.values)
    return Column(part.spec, np.concatenate(values), unreadable)
