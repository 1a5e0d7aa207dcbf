"""Entering rows in the log: each once, and a corrected one as a new revision."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from psobp_desktop.core.table import Kind, Table
from psobp_desktop.study.monitoring.entries import Cells, decode_cells
from psobp_desktop.study.monitoring.layout import RowIdentity
from psobp_desktop.study.monitoring.log import LogSeries, as_json
from psobp_desktop.study.monitoring.results import result_for_row, take_results
from psobp_desktop.study.monitoring.tables import cells_of


@dataclass(frozen=True)
class Arrival:
    """A table on its way into the log."""

    table: Table
    identity: RowIdentity
    file: str  # empty for typed rows
    first_row: int  # the place in the file of the table's first row
    saved: float  # when; it is the time of a row that has none


@dataclass
class Entered:
    """What became of some rows. The lists hold their numbers in the log."""

    rows: list[int] = field(default_factory=list)
    new: list[int] = field(default_factory=list)
    corrected: list[int] = field(default_factory=list)
    results: int = 0


def continued(series: LogSeries, arrival: Arrival) -> Arrival:
    """A file's new lines, with their repeats counted on from the lines before them."""
    earlier = dict(
        series.run(
            "SELECT key, max(repeat) + 1 FROM readings INDEXED BY readings_by_key WHERE series = $series"
            " AND key IN (SELECT value FROM json_each(?)) AND file = ? AND place < ? GROUP BY key",
            as_json(arrival.identity.keys),
            arrival.file,
            arrival.first_row,
        )
    )
    own = arrival.identity
    repeats = [repeat + earlier.get(key, 0) for key, repeat in zip(own.keys, own.repeats, strict=True)]
    return replace(arrival, identity=replace(own, repeats=repeats))


def follow_edits(series: LogSeries, arrival: Arrival) -> None:
    """Note which rows a whole file has lost, and follow those whose very key was corrected.

    In a file that has mostly stayed as it was, a new key in the place of one that is gone is a correction.
    In any other, such as the next day's export, it is a new row.
    """
    own = arrival.identity
    places = {name: place for place, name in enumerate(zip(own.keys, own.repeats, strict=True))}
    logged = series.run(
        "SELECT id, key, repeat, place FROM readings WHERE series = $series AND file = ? AND place >= 0",
        arrival.file,
    ).fetchall()
    stayed = sum(places.get((key, repeat)) == place for _number, key, repeat, place in logged)
    is_edited = stayed > 0 and 2 * stayed >= len(logged)
    for number, key, repeat, place in logged:
        now_at = places.get((key, repeat))
        if now_at is None and is_edited and place < len(own.keys):
            time = None if np.isnan(own.times[place]) else own.times[place]
            renamed = series.run(
                "UPDATE OR IGNORE readings SET key = ?, repeat = ?, label = ?,"
                " time = coalesce(?, time) WHERE id = ?",
                *(own.keys[place], own.repeats[place], own.labels[place], time, number),
            )
            now_at = place if renamed.rowcount else None
        if now_at is None:
            series.run("UPDATE readings SET place = NULL WHERE id = ?", number)


def enter_rows(
    series: LogSeries, arrival: Arrival, rows: np.ndarray, used: set[str], targets: Sequence[str], now: float
) -> Entered:
    """Log some rows of the table, oldest first, with the results in them. `used` are the model's columns."""
    own, entered, results = arrival.identity, Entered(), []
    (newest,) = series.run(
        "SELECT max(time) FROM readings WHERE series = $series AND time <= ?", now
    ).fetchone()
    undated = max(min(arrival.saved, now), newest or 0.0)  # so that the rows keep their order
    for row, cells in zip(rows.tolist(), cells_of(arrival.table, rows), strict=True):
        measured = {name: cells.pop(name) for name in targets if name in cells}
        key, repeat = own.keys[row], own.repeats[row]
        found = series.run(
            "SELECT id, time, file, place, cells FROM readings"
            " WHERE series = $series AND key = ? AND repeat = ?",
            key,
            repeat,
        ).fetchone()
        if found:
            number, time, file, place, stored = found
            if file == arrival.file and place != arrival.first_row + row:
                series.run("UPDATE readings SET place = ? WHERE id = ?", arrival.first_row + row, number)
            if stored != as_json(cells) and _revise(series, number, decode_cells(stored), cells, used, now):
                entered.corrected.append(number)
        else:
            time = undated if np.isnan(own.times[row]) else own.times[row]
            (number,) = series.run(
                "INSERT INTO readings VALUES (NULL, $series, ?, ?, ?, ?, ?, ?, ?, 0, ?) RETURNING id",
                *(key, repeat, time, own.labels[row], arrival.file, arrival.first_row + row),
                *(now, as_json(cells)),
            ).fetchone()
            entered.new.append(number)
        entered.rows.append(number)
        results += [
            result_for_row(name, _as_result(arrival.table, name, value), number, time)
            for name, value in measured.items()
            if found or value is not None
        ]
    entered.results = take_results(series, results, arrival.file, now)
    return entered


def _revise(series: LogSeries, number: int, before: Cells, cells: Cells, used: set[str], now: float) -> bool:
    """Store a row's present cells. Returns whether the model's own have changed, and not just a remark."""
    changed = any(before[name] != cells[name] for name in used & before.keys() & cells.keys())
    if changed:
        series.run(
            "INSERT INTO revisions SELECT id, revision, ?, cells FROM readings WHERE id = ?", now, number
        )
    if before | cells != before:
        updating = "UPDATE readings SET cells = ?, revision = revision + ? WHERE id = ?"
        series.run(updating, as_json(before | cells), changed, number)
    return changed


def _as_result(table: Table, target: str, cell: object) -> object:
    """Words in a column of numbers are no result."""
    return None if isinstance(cell, str) and table[target].kind is Kind.NUMBER else cell
