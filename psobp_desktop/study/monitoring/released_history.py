"""The History of release 1, which kept typed rows in a file of its own, taken over by this PC's log."""

import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from hashlib import blake2b

import msgspec

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.status import OK
from psobp_desktop.study.monitoring.clock import seconds_of
from psobp_desktop.study.monitoring.entries import Cells
from psobp_desktop.study.monitoring.log import Log, LogSeries, as_json, series_in
from psobp_desktop.study.monitoring.setup import Setup


class _Answer(msgspec.Struct):
    target: str
    predicted: float | None
    low: float | None
    high: float | None
    standing: int | None = None


class _Entry(msgspec.Struct):
    time: datetime
    model: Text
    model_file: str
    model_created: datetime
    inputs: dict[str, str]  # as typed
    answers: tuple[_Answer, ...]
    status: Text


def own_log() -> Log:
    """This PC's log, with every entry of the old History in it. The old file is left as it is."""
    log, old = Log(Setup().log_path), app_folder() / "history.sqlite"
    if not old.exists():
        return log
    signature = old.stat().st_size, old.stat().st_mtime_ns
    with log.transaction() as database:
        if LogSeries(database, 0).recall("history", tuple[int, int]) == signature:
            return log
    try:
        with closing(sqlite3.connect(old)) as database:
            stored = database.execute("SELECT rowid, CAST(entry AS BLOB) FROM history").fetchall()
    except sqlite3.Error as error:
        if isinstance(error, sqlite3.OperationalError) and "locked" in str(error):
            raise UserError(
                text("The log {path} cannot be used: {reason}.", path=old, reason=error)
            ) from None
        stored = []  # a damaged file must not stand in the way of new rows
    with log.transaction(write=True) as database:
        for number, content in stored:
            with suppress(msgspec.DecodeError):
                key = f"history {number} {blake2b(content, digest_size=8).hexdigest()}"
                _take_over(database, key, msgspec.json.decode(content, type=_Entry))
        LogSeries(database, 0).keep("history", signature)
    return log


def _take_over(database: sqlite3.Connection, key: str, entry: _Entry) -> None:
    series, time = series_in(database, [answer.target for answer in entry.answers]), seconds_of(entry.time)
    cells: Cells = {name: _cell(typed) for name, typed in entry.inputs.items()}
    added = series.run(
        "INSERT OR IGNORE INTO readings VALUES (NULL, $series, ?, 0, ?, NULL, '', NULL, ?, 0, ?)",
        *(key, time, time, as_json(cells)),
    )
    if not added.rowcount:
        return
    model = series.model_id(entry.model_file, entry.model, seconds_of(entry.model_created))
    reading = added.lastrowid
    status = (None, None) if entry.status.en == OK.en else (entry.status.en, entry.status.zh)
    series.run_each(
        "INSERT INTO predictions VALUES (?, 0, ?, 0, ?, ?, ?, ?, ?, NULL, NULL, ?, NULL, ?, ?, NULL)",
        [
            (reading, own.target, model, time, own.predicted, own.low, own.high, own.standing, *status)
            for own in entry.answers
        ],
    )


def _cell(typed: str) -> float | str | None:
    """A number where nothing of what was typed is lost by that, as a leading zero would be."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(typed, type=float)
    return typed or None
