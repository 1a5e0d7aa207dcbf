"""The log's rows as they are read back, each with its predictions and lab results."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec

from psobp_desktop.core.language import Text
from psobp_desktop.core.status import OK
from psobp_desktop.model.limits import Standing
from psobp_desktop.study.monitoring.clock import datetime_of, seconds_of
from psobp_desktop.study.monitoring.log import Log, LogSeries, as_json

Cells = dict[str, float | str | None]  # by column; a time is in ISO form

_PAGE_ROWS = 5000  # that one transaction reads, so that a long export never holds up a watcher
_READINGS = "SELECT id, time, label, file, logged, revision, cells FROM readings"
_CHANCES = msgspec.json.Decoder(dict[str, float])
_CELLS = msgspec.json.Decoder(Cells)


class Answer(msgspec.Struct, frozen=True):
    """One target's prediction as it was made, with the limits of that moment."""

    predicted: float | None
    low: float | None
    high: float | None
    lower_limit: float | None
    upper_limit: float | None
    standing: Standing | None  # None where the target had no limits
    probability: float | None
    status: Text
    model: Text  # its file's name, or else its title and date
    label: str | None = None  # a classifier's class, in place of the three figures
    chances: dict[str, float] = {}  # by class


class Entry(msgspec.Struct):
    """One logged row."""

    id: int
    seconds: float  # its own time; without one, when it was saved or typed
    label: str  # its ID, such as a batch number
    file: str  # empty if it was typed
    logged: float
    revision: int  # how often its inputs were corrected
    cells: Cells
    answers: dict[str, Answer] = {}  # by target
    forecasts: dict[str, dict[int, Answer]] = {}  # by target, and by the steps ahead of this row
    results: dict[str, float | str] = {}  # the lab's numbers or labels, by target

    @property
    def time(self) -> datetime:
        return datetime_of(self.seconds)


class Query(msgspec.Struct, frozen=True, kw_only=True):
    """Which rows are wanted. By default, all."""

    start: datetime | None = None
    end: datetime | None = None  # not included
    words: str = ""  # part of an ID, a time, a cell or a file's name
    not_passed: bool = False  # only rows that were flagged, or not surely within their limits


def decode_cells(stored: str) -> Cells:
    return _CELLS.decode(stored)


def entries_where(series: LogSeries, clause: str, *values: object) -> list[Entry]:
    """The series' rows that meet an SQL condition, which may end in an order and a limit."""
    return _entries(series.database, series.run(f"{_READINGS} WHERE series = $series AND {clause}", *values))


def entries_by_id(series: LogSeries, ids: Sequence[int]) -> list[Entry]:
    """These rows, oldest first."""
    chosen = f"{_READINGS} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY time, id"
    return _entries(series.database, series.run(chosen, as_json(ids)))


def newest_entries(log: Log, targets: Sequence[str] | None, search: Query, most: int) -> list[Entry]:
    """The newest rows that a search finds, newest first: of these targets, or with None of every model."""
    clause, values = _conditions(search)
    clause += f" ORDER BY time DESC, id DESC LIMIT {most:d}"
    with log.reading(targets or ()) as series:
        if targets is None:
            return _entries(
                series.database, series.run(f"{_READINGS} WHERE series > 0 AND {clause}", *values)
            )
        return entries_where(series, clause, *values)


def pages(log: Log, targets: Sequence[str], search: Query) -> Iterator[list[Entry]]:
    """All rows that a search finds, oldest first, some thousands at a time."""
    clause, values = _conditions(msgspec.structs.replace(search, start=None))
    clause += f" AND (time, id) > (?, ?) ORDER BY time, id LIMIT {_PAGE_ROWS}"
    after = (seconds_of(search.start or datetime.min), 0)
    while True:
        with log.reading(targets) as series:
            page = entries_where(series, clause, *values, *after)
        if not page:
            return
        yield page
        after = (page[-1].seconds, page[-1].id)


def _conditions(search: Query) -> tuple[str, list[object]]:
    clauses, values = ["1"], list[object]()
    for clause, end in (("time >= ?", search.start), ("time < ?", search.end)):
        if end:
            clauses.append(clause)
            values.append(seconds_of(end))
    for word in search.words.split():
        clauses.append(
            "(instr(lower(coalesce(label, '') || ' ' || file || ' ' || datetime(time, 'unixepoch')),"
            " lower(?)) OR EXISTS (SELECT 1 FROM json_each(cells) WHERE instr(lower(value), lower(?))))"
        )
        values += [word, word]
    if search.not_passed:
        clauses.append(
            "EXISTS (SELECT 1 FROM predictions p WHERE p.reading = readings.id"
            " AND p.revision = readings.revision"
            f" AND step = 0 AND (status IS NOT NULL OR standing < {Standing.WITHIN:d}))"
        )
    return " AND ".join(clauses), values


def _entries(database: sqlite3.Connection, readings: sqlite3.Cursor) -> list[Entry]:
    entries = {
        number: Entry(number, time, label or "", file, logged, revision, decode_cells(cells))
        for number, time, label, file, logged, revision, cells in readings
    }
    ids, models = [as_json(list(entries))], _model_names(database)
    for reading, revision, target, step, model, *cells in database.execute(
        "SELECT reading, revision, target, step, model, predicted, low, high, lower_limit, upper_limit,"
        " standing, probability, status, status_zh, chances FROM predictions"
        " WHERE reading IN (SELECT value FROM json_each(?))",
        ids,
    ):
        entry = entries[reading]
        if revision != entry.revision:
            continue
        if step:
            entry.forecasts.setdefault(target, {})[step] = _answer(cells, models[model])
        else:
            entry.answers[target] = _answer(cells, models[model])
    for reading, target, value in database.execute(
        "SELECT reading, target, value FROM results"
        " WHERE reading IN (SELECT value FROM json_each(?)) AND withdrawn IS NULL ORDER BY id",
        ids,
    ):
        entries[reading].results[target] = value
    return list(entries.values())


def _answer(cells: list[Any], model: Text) -> Answer:
    """The answer in a row of the predictions, from `predicted` on."""
    predicted, low, high, lower, upper, standing, chance, status, status_zh, chances = cells
    standing = None if standing is None else Standing(standing)
    words = Text(status, status_zh) if status else OK
    label, predicted = (predicted, None) if chances else (None, predicted)
    by_class = _CHANCES.decode(chances) if chances else {}
    return Answer(predicted, low, high, lower, upper, standing, chance, words, model, label, by_class)


def newer_model(series: LogSeries, created: float) -> Text | None:
    """The name of the youngest model, made after this time, that predicted one of the series' newest rows."""
    found = series.run(
        "SELECT id FROM models m WHERE created > ? AND EXISTS (SELECT 1 FROM predictions WHERE model = m.id"
        " AND reading IN (SELECT id FROM readings WHERE series = $series ORDER BY time DESC LIMIT ?))"
        " ORDER BY created DESC, id DESC",
        *(created, _PAGE_ROWS),
    ).fetchone()
    return _model_names(series.database)[found[0]] if found else None


def _model_names(database: sqlite3.Connection) -> dict[int, Text]:
    names = {}
    for number, file, *titles, created in database.execute("SELECT * FROM models"):
        names[number] = Text(*(file or f"{title} ({datetime_of(created):%m-%d %H:%M})" for title in titles))
    return names
