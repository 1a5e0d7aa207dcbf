"""A log holds exactly the fields of its version. Any other is refused, and left as it is."""

import base64
import json
import sqlite3
from contextlib import closing

import msgspec
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.study.monitoring.log import Log
from psobp_desktop.study.monitoring.monitor import Monitor
from tests.study.monitoring.plant import monitor_of, readings, save
from tests.study.monitoring.test_sensing import drifting, sensor_run


def sql(log, statement, *values):
    with closing(sqlite3.connect(log)) as database, database:
        return database.execute(statement, values).fetchall()


def records(log):
    """What the log keeps, as plain data, by name."""
    found = {name: json.loads(value) for name, value in sql(log, "SELECT name, value FROM state")}
    found["sensor 1"]["state"] = msgspec.msgpack.decode(base64.b64decode(found["sensor 1"]["state"]))
    return found


def keep(log, name, record):
    if name == "sensor 1":
        record["state"] = msgspec.msgpack.encode(record["state"])
    sql(log, "UPDATE state SET value = ? WHERE name = ?", msgspec.json.encode(record).decode(), name)


@pytest.fixture
def watched(tmp_path):
    """A soft sensor that has logged 40 rows, whose file has since gained 20."""
    frame = drifting(60, 1)
    monitor = monitor_of(save(frame[:40], tmp_path / "kiln.csv"), sensor_run())
    assert monitor.poll().new == 40
    save(frame[40:], tmp_path / "kiln.csv", append=True)
    return monitor


def test_every_class_that_is_stored_fits_the_schema(watched):
    assert Monitor(watched.run, watched.setup, "kiln.psobp").poll().new == 20
    assert records(watched.log.path).keys() == {
        "layout",
        "columns",
        "conditions",
        "file kiln.csv",
        "sensor 1",
    }


def test_a_class_with_a_renamed_field_cannot_be_stored(tmp_path):
    renamed = msgspec.defstruct("Layout", ["clock", "label", "values", "counts"])
    with pytest.raises(UserError, match="clock"), Log(tmp_path / "log.sqlite").writing(["y"]) as series:
        series.keep("layout", renamed(None, None, (), False))


@pytest.mark.parametrize(
    ("name", "change", "detail"),
    [
        ("layout", lambda own: own.update(clock=own.pop("time_column")), "clock"),
        ("layout", lambda own: own.pop("counts"), "counts"),
        ("layout", lambda own: own["time_column"].pop("zone"), "zone"),
        ("file kiln.csv", lambda own: own["options"].update(skip=1), "skip"),
        ("columns", lambda own: own[1].update(scale=2), "scale"),
        ("conditions", lambda own: own.pop("newest"), "newest"),
        ("sensor 1", lambda own: own.pop("last_row"), "last_row"),
        ("sensor 1", lambda own: own["state"].pop("tracks"), "tracks"),
    ],
)
def test_an_unknown_or_missing_field_is_refused_before_any_row_is_logged_or_shown(
    watched, name, change, detail
):
    log = watched.log.path
    change(record := records(log)[name])
    keep(log, name, record)
    before, again = log.read_bytes(), Monitor(watched.run, watched.setup, "kiln.psobp")
    for use in (again.poll, again.present):
        with pytest.raises(UserError, match=f"log.sqlite is in a format .*{detail}"):
            use()
    assert log.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("PRAGMA user_version = 0", "cannot read"),
        ("PRAGMA user_version = 2", "newer version"),
        ("ALTER TABLE alarms RENAME COLUMN cleared TO ended", "alarms: cleared, ended"),
        ("INSERT INTO state VALUES (1, 'shifts', '{}')", "shifts"),
    ],
)
def test_another_version_column_or_record_is_refused(tmp_path, change, words):
    source = save(readings(5), tmp_path / "kiln.csv")
    monitor_of(source).poll()
    sql(tmp_path / "log.sqlite", change)
    with pytest.raises(UserError, match=words):
        monitor_of(source).present()
