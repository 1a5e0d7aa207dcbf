"""Lab results in the log, and the row that each belongs to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import find_column, require_columns
from psobp_desktop.core.numerals import LARGEST_VALUE
from psobp_desktop.core.table import Table
from psobp_desktop.core.times import DAY
from psobp_desktop.model.model import Model
from psobp_desktop.study.monitoring.layout import Layout, identify
from psobp_desktop.study.monitoring.log import LogSeries, as_json

_STEP_ROWS = 50
_OWN_ROW = "row "  # starts the key of a result that was given for one row, and needs no matching
_STANDING = "series = $series AND withdrawn IS NULL"


class LabResult(NamedTuple):
    """One target's result for one sample."""

    target: str
    key: str
    value: float | str | None  # a label for a classifier. None: the cell is blank
    time: float | None
    span: float = 0.0  # a day where only the date is known, and `time` is that day's end
    label: str | None = None
    reading: int | None = None


def result_for_row(target: str, value: object, reading: int, time: float) -> LabResult:
    return LabResult(target, f"{_OWN_ROW}{reading}", _value(value), time, reading=reading)


def _value(cell: object) -> float | str | None:
    return cell if isinstance(cell, str) or (isinstance(cell, float) and abs(cell) <= LARGEST_VALUE) else None


def lab_results(table: Table, model: Model, layout: Layout) -> list[LabResult]:
    """The results in a lab's table, each known by its ID or by the time of its sample."""
    targets = [spec.name for spec in model.target_specs]
    columns = [column for name in targets if (column := find_column(table, name))]
    if not any(find_column(table, feed.source.name) for feed in model.derivation.feeds):  # it may give inputs
        columns = columns or require_columns(table, targets)
    time_column = layout.times_in(table)
    if time_column and layout.time_column and time_column.kind is not layout.time_column.kind:
        time_column = None
    label = layout.label if layout.label and find_column(table, layout.label.name) else None
    if not (time_column or label):
        raise UserError(
            text(
                "{name} has neither times nor the rows' IDs, so its results cannot be placed.",
                name=table.source,
            )
        )
    own = identify(table, Layout(time_column.spec if time_column else None, label), table.source)
    dated = own.times[~np.isnan(own.times)]
    span = DAY if len(dated) and not (dated % DAY).any() else 0.0
    return [
        LabResult(
            column.name,
            f"{key}#{repeat}",
            _value(value),
            None if np.isnan(time) else time + span,
            span,
            name,
        )
        for column in columns
        for key, repeat, name, time, value in zip(
            own.keys, own.repeats, own.labels, own.times.tolist(), column.values.tolist(), strict=True
        )
        if name or not np.isnan(time)
    ]


def are_logged(series: LogSeries, results: Sequence[LabResult]) -> bool:
    """Whether the log has a result for any of these samples."""
    same = f"SELECT 1 FROM results WHERE {_STANDING} AND target = ? AND key = ?"
    return any(series.run(same, result.target, result.key).fetchone() for result in results)


def take_results(series: LogSeries, results: Sequence[LabResult], file: str, now: float) -> int:
    """Log the new and changed results, and return their number. An earlier value is kept, withdrawn."""
    count, step = 0, usual_step(series) if results else 0.0
    for result in results:
        found = series.run(
            f"SELECT id, value, span, file FROM results WHERE {_STANDING} AND target = ? AND key = ?",
            result.target,
            result.key,
        ).fetchone()
        number, value, span, given_by = found or (None, None, result.span, None)
        if (result.value, result.span) == (value, span) or (result.value is None and given_by != file):
            continue
        count += 1
        if found:
            series.run("UPDATE results SET withdrawn = ? WHERE id = ?", now, number)
        if result.value is not None:
            reading = result.reading or _reading_of(series, result.time, result.span, result.label, step)
            adding = "INSERT INTO results VALUES (NULL, $series, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)"
            series.run(adding, *result[:-1], file, now, reading)
    return count


def withdraw_missing(series: LogSeries, results: Sequence[LabResult], file: str, now: float) -> int:
    """Withdraw what was struck out of a lab's file. Results that an export has rolled past still stand."""
    kept = {(result.target, result.key) for result in results}
    logged = series.run(
        f"SELECT id, target, key FROM results WHERE {_STANDING} AND file = ? ORDER BY time, id", file
    )
    gone, met = [], False
    for number, *identity in logged.fetchall():
        if tuple(identity) in kept:
            met = True
        elif met:
            gone.append((now, number))
    series.run_each("UPDATE results SET withdrawn = ? WHERE id = ?", gone)
    return len(gone)


def match_again(series: LogSeries, times: Sequence[float], labels: Sequence[str]) -> int:
    """Give rows that have just come the results that came before them. Returns how many moved."""
    step, chosen = usual_step(series), f"SELECT id, time, span, label, reading FROM results WHERE {_STANDING}"
    unbound = f"key NOT LIKE '{_OWN_ROW}%'"
    near = series.run(
        f"{chosen} AND {unbound} AND time BETWEEN ? AND ?",
        min(times) - step,
        max(times) + max(DAY, 1.5 * step),
    ).fetchall()
    named = series.run(
        f"{chosen} AND label IS NOT NULL AND label IN (SELECT value FROM json_each(?))", as_json(labels)
    ).fetchall()
    moved = [
        (reading, number)
        for number, time, span, label, before in {*near, *named}
        if (reading := _reading_of(series, time, span, label, step)) != before
    ]
    series.run_each("UPDATE results SET reading = ? WHERE id = ?", moved)
    return len(moved)


def _reading_of(
    series: LogSeries, time: float | None, span: float, label: str | None, step: float
) -> int | None:
    """The last row at or before the sample: among those with its ID, or else within a step and a half."""
    newest = "SELECT id, time FROM readings WHERE series = $series AND {} ORDER BY time DESC, id DESC LIMIT 1"
    # Loggers and spreadsheets round their times, but midnight belongs to the next day.
    last = (time or 0.0) + (-0.001 if span else min(60.0, step / 10))
    if label:
        found = series.run(newest.format("label = ? AND time <= ?"), label, last).fetchone()
        found = found or series.run(newest.format("label = ?"), label).fetchone()
    else:
        first = last - (span or max(1.5 * step, 1.0))
        found = series.run(newest.format("time > ? AND time <= ?"), first, last).fetchone()
        if found and not span and last - found[1] >= step > 0:  # its own row may be the next to come
            found = found if series.run(newest.format("time > ?"), last).fetchone() else None
    return found[0] if found else None


def usual_step(series: LogSeries) -> float:
    """The median time between the newest rows; 0 where that is not known."""
    newest = f"SELECT time FROM readings WHERE series = $series ORDER BY time DESC LIMIT {_STEP_ROWS}"
    steps = np.diff(np.unique([time for (time,) in series.run(newest)]))
    return float(np.quantile(steps, 0.5, method="lower")) if len(steps) else 0.0
