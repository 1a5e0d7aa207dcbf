"""The log's SQLite file: its tables, and transactions on it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from psobp_desktop.core.errors import SystemRefusal, UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.study.monitoring.log_schema import VERSION, check_record

T = TypeVar("T")

_APPLICATION_ID = int.from_bytes(b"PSBP")
_PATIENCE = 30.0  # seconds to wait for another watcher's transaction
_REASONS = {
    sqlite3.SQLITE_FULL: text("the disk is full"),
    sqlite3.SQLITE_IOERR: text("the disk is full, or the drive does not answer"),
    sqlite3.SQLITE_CANTOPEN: text("its folder is missing, full or read-only"),
    sqlite3.SQLITE_READONLY: text("it is read-only"),
    sqlite3.SQLITE_BUSY: text("another program keeps it locked"),
    sqlite3.SQLITE_CORRUPT: text("it is damaged"),
    sqlite3.SQLITE_NOTADB: text("it is damaged, or is not a log"),
}

# Times are those of `clock`. A series is the rows of all models with the same targets, so that a
# retrained model carries on where the old one stopped.
_SCHEMA = """
CREATE TABLE series (id INTEGER PRIMARY KEY, targets TEXT NOT NULL UNIQUE);
CREATE TABLE state (series INTEGER, name TEXT, value TEXT, PRIMARY KEY (series, name)) WITHOUT ROWID;
CREATE TABLE models (id INTEGER PRIMARY KEY, file TEXT, title TEXT, title_zh TEXT, created REAL);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY, series INTEGER, key TEXT, repeat INTEGER, time REAL, label TEXT,
    file TEXT, place INTEGER, logged REAL, revision INTEGER, cells TEXT
);
CREATE UNIQUE INDEX readings_by_key ON readings (series, key, repeat);
CREATE INDEX readings_by_time ON readings (series, time);
CREATE INDEX readings_by_label ON readings (series, label, time) WHERE label IS NOT NULL;
CREATE INDEX readings_by_file ON readings (series, file, place);
CREATE TABLE revisions (
    reading INTEGER, revision INTEGER, replaced REAL, cells TEXT, PRIMARY KEY (reading, revision)
) WITHOUT ROWID;
CREATE TABLE predictions (
    reading INTEGER, revision INTEGER, target TEXT, step INTEGER, model INTEGER, made REAL,
    predicted, low REAL, high REAL, lower_limit REAL, upper_limit REAL, standing INTEGER, probability REAL,
    status TEXT, status_zh TEXT, chances TEXT, PRIMARY KEY (reading, revision, target, step)
) WITHOUT ROWID;
CREATE TRIGGER predictions_stay BEFORE UPDATE ON predictions
    BEGIN SELECT RAISE(ABORT, 'a prediction is never rewritten'); END;
CREATE TABLE results (
    id INTEGER PRIMARY KEY, series INTEGER, target TEXT, key TEXT, value, time REAL, span REAL, label TEXT,
    file TEXT, logged REAL, withdrawn REAL, reading INTEGER
);
CREATE INDEX results_by_key ON results (series, target, key);
CREATE INDEX results_by_time ON results (series, time);
CREATE INDEX results_by_label ON results (series, label) WHERE label IS NOT NULL;
CREATE INDEX results_by_file ON results (series, file, time);
CREATE INDEX results_by_reading ON results (reading);
CREATE TABLE alarms (
    id INTEGER PRIMARY KEY, series INTEGER, kind TEXT, subject TEXT, words TEXT, words_zh TEXT,
    raised REAL, cleared REAL, acknowledged REAL, acknowledged_by TEXT
);
CREATE INDEX alarms_by_end ON alarms (series, cleared);
"""


@dataclass(frozen=True)
class LogSeries:
    """One series of a log, within a transaction."""

    database: sqlite3.Connection
    id: int

    def run(self, statement: str, *values: object) -> sqlite3.Cursor:
        """Run a statement, in which `$series` stands for this series."""
        return self.database.execute(statement.replace("$series", str(self.id)), values)

    def run_each(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        self.database.executemany(statement.replace("$series", str(self.id)), rows)

    def recall(self, name: str, kind: type[T]) -> T | None:
        found = self.run("SELECT value FROM state WHERE series = $series AND name = ?", name).fetchone()
        if found is None:
            return None
        check_record(name, found[0])
        return msgspec.json.decode(found[0], type=kind)

    def keep(self, name: str, value: object) -> None:
        stored = as_json(value)
        check_record(name, stored)  # so that a class cannot change the format unnoticed
        self.run("INSERT OR REPLACE INTO state VALUES ($series, ?, ?)", name, stored)

    def model_id(self, file: str, title: Text, created: float) -> int:
        own = (file, title.en, title.zh, created)
        found = self.run("SELECT id FROM models WHERE (file, title, title_zh, created) = (?, ?, ?, ?)", *own)
        adding = "INSERT INTO models VALUES (NULL, ?, ?, ?, ?) RETURNING id"
        return (found.fetchone() or self.run(adding, *own).fetchone())[0]


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def is_log(path: Path) -> bool:
    """Whether a file is an SQLite database, whatever its name."""
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


class Log:
    """A log file. Each transaction has its own connection, so any thread or process may use it.

    It keeps SQLite's rollback journal: a write-ahead log does not work on a share, and is a second file
    that a copy would miss.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._is_checked = path, False

    @contextmanager
    def reading(self, targets: Sequence[str]) -> Iterator[LogSeries]:
        """The series of these targets. Where the log has none, it is empty."""
        with self.transaction() as database:
            yield LogSeries(database, _series_id(database, targets) or 0)

    @contextmanager
    def writing(self, targets: Sequence[str]) -> Iterator[LogSeries]:
        """Like `reading`, while no one else writes. All is saved at the end, or nothing is."""
        with self.transaction(write=True) as database:
            yield series_in(database, targets)

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            place = self.path if write or self.path.exists() else ":memory:"
            with closing(sqlite3.connect(place, _PATIENCE, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")  # a commit outlasts a power cut
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._prepare(database, write)
                yield database
                database.execute("COMMIT" if write else "ROLLBACK")
        except (sqlite3.OperationalError, OSError) as error:
            raise SystemRefusal(self._unusable(error)) from None
        except msgspec.ValidationError as error:
            raise self._other_format(error) from None
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise UserError(self._unusable(error)) from None

    def _prepare(self, database: sqlite3.Connection, write: bool) -> None:
        application, version, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables:
            marks = f"PRAGMA application_id = {_APPLICATION_ID};\nPRAGMA user_version = {VERSION};\n"
            # A reader that began to write would collide with the watcher that is making the log.
            script = marks + _SCHEMA if write else _SCHEMA.replace("CREATE TABLE", "CREATE TEMP TABLE")
            for statement in script.split(";\n"):  # executescript would commit
                database.execute(statement)
        elif application != _APPLICATION_ID:
            raise UserError(
                text("{name} is not a log of this app. Choose another file.", name=self.path.name)
            )
        elif version > VERSION:
            raise UserError(
                text("The log {name} is from a newer version. Update the app.", name=self.path.name)
            )
        elif version != VERSION:
            raise self._other_format(f"user_version = {version}")
        elif not self._is_checked:
            self._check(database)
            self._is_checked = True

    def _check(self, database: sqlite3.Connection) -> None:
        """Refuse a log with an unknown or a missing field, before any of it is shown or added to."""
        with closing(sqlite3.connect(":memory:")) as new:
            new.executescript(_SCHEMA)
            for (table,) in new.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                if unmatched := _columns(new, table) ^ _columns(database, table):
                    raise self._other_format(f"{table}: {', '.join(sorted(unmatched))}")
        for name, stored in database.execute("SELECT name, value FROM state").fetchall():
            check_record(name, stored)

    def _other_format(self, detail: object) -> UserError:
        return UserError(
            text(
                "The log {name} is in a format that this version cannot read ({detail}). "
                "Open it with the version that wrote it, or choose a new log file.",
                name=self.path.name,
                detail=detail,
            )
        )

    def _unusable(self, error: Exception) -> Text:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the higher bits only refine it
        return text(
            "The log {path} cannot be used: {reason}.", path=self.path, reason=_REASONS.get(code, error)
        )


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])}


def series_in(database: sqlite3.Connection, targets: Sequence[str]) -> LogSeries:
    """The series of these targets, begun if it is new."""
    adding = "INSERT INTO series VALUES (NULL, ?) RETURNING id"
    found = _series_id(database, targets)
    return LogSeries(database, found or database.execute(adding, [as_json(sorted(targets))]).fetchone()[0])


def _series_id(database: sqlite3.Connection, targets: Sequence[str]) -> int | None:
    found = database.execute("SELECT id FROM series WHERE targets = ?", [as_json(sorted(targets))]).fetchone()
    return found[0] if found else None
