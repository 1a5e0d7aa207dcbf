"""Files as they change under a monitor: every row is logged once, as `predict` would give it."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from psobp_desktop.core.errors import UserError
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.monitoring import following, intake, parsing
from tests.study.monitoring.plant import STEPS, kiln_run, logged, monitor_of, readings, save


def counts(poll):
    assert not poll.problems
    return poll.new, poll.corrected, poll.results


@pytest.mark.parametrize("kind", STEPS)
def test_rows_that_come_in_pieces_are_predicted_as_the_whole_file_is(tmp_path, kind):
    frame, run, path = readings(40), kiln_run(kind), tmp_path / "kiln.csv"
    for start, end in [(0, 1), (1, 2), (2, 30), (30, 31), (31, 40)]:
        save(frame[start:end], path, append=start > 0)
        assert counts(monitor_of(path, run).poll()) == (end - start, 0, end - start)
    whole, log = (
        predict(run.model, read_table(path, known=run.model.known_specs)),
        monitor_of(path, run).logged(),
    )
    assert_allclose([log.predicted, log.low], [whole.predicted[:40], whole.low[:40]])
    assert [log.status(row) for row in range(40)] == [whole.status(row) for row in range(40)]
    assert monitor_of(path, run).present().targets[0].answer.predicted == pytest.approx(
        whole.predicted[-1, 0]
    )


def test_yesterdays_file_gives_todays_rows_their_history_and_an_overlap_counts_once(tmp_path):
    frame, folder = readings(30), tmp_path / "exports"
    folder.mkdir()
    save(frame[8:20], folder / "a.csv")
    save(frame[:10], folder / "b.xlsx")
    save(pd.DataFrame({"name": ["Li", "Wang"], "phone": [1, 2]}), folder / "staff.csv")
    (folder / "~$b.xlsx").write_bytes(b"Excel's lock")
    monitor = monitor_of(folder, kiln_run("lags"))
    assert counts(poll := monitor.poll())[0] == 20 and "staff.csv" in str(poll.notes[0])
    (folder / "a.csv").unlink()
    save(frame[20:], folder / "c.csv")
    assert counts(monitor.poll())[0] == 10
    assert_array_equal(np.isnan(monitor.logged().predicted[:, 0]), np.arange(30) < 2)


@settings(max_examples=8)
@given(st.lists(st.integers(1, 500), max_size=5), st.sampled_from(["utf-8-sig", "utf-16", "gb18030"]))
def test_a_file_cut_at_any_byte_logs_no_cut_line(tmp_path_factory, cuts, encoding):
    frame, path = readings(6).assign(班组="甲班"), tmp_path_factory.mktemp("cut") / "kiln.csv"
    data = frame[["time", "班组", "heat", "feed"]].to_csv(index=False, lineterminator="\r\n").encode(encoding)
    monitor = monitor_of(path)
    for cut in [*sorted(cuts), len(data)]:
        path.write_bytes(data[:cut])
        assert monitor.poll().corrected == 0
    assert_array_equal(logged(monitor, "feed"), frame.feed)


@pytest.mark.parametrize(("last", "rows"), [("901.25,2.125", 4), ("901.25,2.", 3), ("901.2", 3)])
def test_a_last_line_without_a_line_end_is_taken_once_it_is_at_rest_and_looks_whole(tmp_path, last, rows):
    path = tmp_path / "kiln.csv"
    path.write_text("heat,feed\n900.12,2.111\n910.12,2.222\n920.12,2.333\n" + last)
    monitor = monitor_of(path)
    assert (poll := monitor.poll()).new == 3 and "no line end" in str(poll.notes[0])
    os.utime(path, (time.time() - 100,) * 2)
    assert monitor.poll().new == rows - 3 and monitor.poll().new == 0


def test_only_new_lines_and_changed_files_are_read(tmp_path, monkeypatch):
    frame, folder, sizes = readings(900), tmp_path / "exports", []
    folder.mkdir()
    save(frame[:400], folder / "1.csv")
    save(frame[400:899], folder / "2.csv")
    monitor_of(folder).poll()
    read = parsing.read_content
    monkeypatch.setattr(
        parsing, "read_content", lambda data, *rest: sizes.append(len(data)) or read(data, *rest)
    )
    save(frame[899:], folder / "2.csv", append=True)
    assert monitor_of(folder).poll().new == 1 and sum(sizes) < 200


def test_a_long_file_that_ends_in_a_cut_line_is_not_checked_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(following, "_CHECKED_WHOLE", 10_000)
    monkeypatch.setattr(following, "_EDGE", 200)
    data, path, sizes = readings(900).to_csv(index=False).encode(), tmp_path / "kiln.csv", []
    monitor, crc32 = monitor_of(path), following.zlib.crc32
    path.write_bytes(data[:-105])
    monitor.poll()
    monkeypatch.setattr(
        following.zlib, "crc32", lambda data, *rest: sizes.append(len(data)) or crc32(data, *rest)
    )
    path.write_bytes(data[:-5])
    assert monitor.poll().new == 2 and monitor.poll().new == 0 and sum(sizes) < 1000


@pytest.mark.parametrize("checked_whole", [0, 10**6])
def test_an_edit_in_the_middle_of_a_csv_is_noticed(tmp_path, monkeypatch, checked_whole):
    monkeypatch.setattr(following, "_CHECKED_WHOLE", checked_whole)
    monkeypatch.setattr(following, "_EDGE", 100)
    frame = readings(30).assign(feed=2.5)
    monitor = monitor_of(path := save(frame, tmp_path / "kiln.csv"))
    monitor.poll()
    frame.loc[10, "feed"] = 1.5
    save(frame, path)
    assert counts(monitor.poll()) == (0, 1, 0)


@pytest.mark.parametrize("known_by", [["time"], ["batch"], []])
def test_a_workbook_that_people_type_into(tmp_path, known_by):
    frame = readings(12).assign(batch=[f"00{number}" for number in range(12)], remark=None)
    frame = frame[[*known_by, "heat", "feed", "strength", "remark"]]
    typed, path = frame[:10].assign(strength=np.nan), tmp_path / "kiln.xlsx"
    monitor = monitor_of(save(typed, path))
    assert counts(monitor.poll()) == (10, 0, 0)
    first = monitor.logged().predicted[:, 0]

    typed.loc[2, ["strength", "remark"]] = 93.5, "late"
    typed.loc[4, "heat"] += 10
    content = save(pd.concat([typed, frame[10:]]), path).read_bytes()
    assert counts(monitor.poll()) == (2, 1, 3) and path.read_bytes() == content
    assert_allclose(monitor.logged().predicted[:10, 0] - first, np.arange(10) == 4, atol=0.02)
    assert logged(monitor, "strength")[2] == 93.5 and logged(monitor, "remark")[2] == "late"
    with closing(sqlite3.connect(monitor.log.path)) as database:
        made = database.execute(
            "SELECT predicted FROM predictions WHERE reading = 5 ORDER BY revision"
        ).fetchall()
        assert made[0] == (first[4],) and len(made) == 2
        with pytest.raises(sqlite3.IntegrityError):
            database.execute("UPDATE predictions SET predicted = 0")

    save(pd.concat([typed, frame[10:]])[::-1], path)
    assert counts(monitor.poll()) == (0, 0, 0)


@pytest.mark.parametrize("known_by", [["time"], []])
def test_of_a_growing_workbook_only_the_new_rows_are_looked_up(tmp_path, monkeypatch, known_by):
    frame = readings(30)[[*known_by, "heat", "feed", "strength"]].astype({"feed": object})
    frame.loc[3, "feed"] = "Bad"
    frame.loc[25, ["heat", "feed"]] = frame.loc[5, ["heat", "feed"]]
    monitor = monitor_of(path := save(frame[:20], tmp_path / "kiln.xlsx"))
    monitor.poll()
    taken, enter_rows = [], intake.enter_rows
    monkeypatch.setattr(
        intake, "enter_rows", lambda *given: taken.append(len(given[2])) or enter_rows(*given)
    )
    save(frame, path)
    assert counts(monitor.poll()) == (10, 0, 10)
    assert_array_equal(logged(monitor, "heat"), frame.heat)
    frame.loc[3, "feed"] = "Shutdown"
    save(frame, path)
    assert counts(monitor.poll()) == (0, 1, 0)
    assert taken == [10, 30]


def test_a_mistyped_time_is_mended_and_a_replaced_file_adds_its_rows(tmp_path):
    frame, path = readings(20), tmp_path / "kiln.csv"
    slip = frame[:10].copy()
    slip.loc[9, "time"] += pd.Timedelta(days=20)
    monitor = monitor_of(save(slip, path))
    monitor.poll()
    save(frame[:10], path)
    assert counts(monitor.poll())[0] == 0
    save(frame[10:], path)
    assert counts(monitor.poll())[:2] == (10, 0)
    assert_array_equal(logged(monitor, "time"), frame.time)


def test_a_count_that_starts_again_in_each_file_names_no_row_twice(tmp_path):
    frame, folder = readings(6).drop(columns="time").assign(ID=[1, 2, 3] * 2), tmp_path / "exports"
    folder.mkdir()
    save(frame[:3], folder / "1.csv")
    save(frame[3:], folder / "2.csv")
    assert counts(monitor_of(folder).poll()) == (6, 0, 6)


def test_equal_rows_without_a_time_are_each_a_row(tmp_path):
    frame, path = pd.DataFrame({"heat": [900.5] * 3, "feed": [2.5] * 3}), tmp_path / "kiln.csv"
    monitor = monitor_of(save(frame, path))
    assert monitor.poll().new == 3
    save(frame[:2], path, append=True)
    assert monitor.poll().new == 2


def test_rows_that_a_form_has_only_made_ready_wait(tmp_path):
    frame, path = readings(8), tmp_path / "kiln.csv"
    ready = frame.copy()
    ready.loc[5:, ["heat", "feed", "strength"]] = np.nan
    monitor = monitor_of(save(ready, path))
    assert monitor.poll().new == 5
    save(frame, path)
    assert counts(monitor.poll())[:2] == (3, 0)


def test_a_half_saved_workbook_and_a_share_that_goes_away(tmp_path):
    frame, share = readings(9), tmp_path / "share"
    share.mkdir()
    monitor = monitor_of(path := save(frame[:5], share / "kiln.xlsx"), log=tmp_path / "log.sqlite")
    monitor.poll()

    def source_alarms():
        return [alarm for alarm in monitor.present().alarms if alarm.kind == "source" and not alarm.cleared]

    whole = save(frame, path).read_bytes()
    path.write_bytes(whole[:2000])
    assert monitor.poll().problems and not source_alarms()
    share.rename(tmp_path / "away")
    assert monitor.poll().problems and "cannot be reached" in str(source_alarms()[0].words)
    (tmp_path / "away").rename(share)
    path.write_bytes(whole)
    assert counts(monitor.poll())[0] == 4 and not source_alarms()


def test_two_watchers_on_one_log_repeat_nothing(tmp_path):
    frame, path = readings(60), tmp_path / "kiln.csv"
    monitors = [monitor_of(path), monitor_of(path)]
    with ThreadPoolExecutor(2) as pool:
        for start in range(0, 60, 10):
            save(frame[start : start + 10], path, append=start > 0)
            polls = list(pool.map(lambda monitor: monitor.poll(), monitors))
            assert np.sum([counts(poll) for poll in polls], axis=0).tolist() == [10, 0, 10]
    assert_array_equal(logged(monitors[0], "heat"), frame.heat)


_KILLED_IN_THE_SECOND_TRANSACTION = """
import os, sys
from psobp_desktop.cli import main
from psobp_desktop.study.monitoring import intake, watching
watching._ROWS_AT_ONCE, calls = 20, []
intake.check_rows = lambda *_: os._exit(9) if calls else calls.append(1)
sys.exit(main(sys.argv[1:]))
"""


def test_a_kill_loses_and_repeats_nothing(tmp_path):
    frame, run = readings(50), kiln_run("lags")
    monitor = monitor_of(path := save(frame, tmp_path / "kiln.csv"), run)
    save_run(run, tmp_path / "kiln.psobp")
    line = ["watch", tmp_path / "kiln.psobp", path, "--log", monitor.log.path, "--once"]
    assert (
        subprocess.run(
            [sys.executable, "-c", _KILLED_IN_THE_SECOND_TRANSACTION, *line], check=False
        ).returncode
        == 9
    )
    assert counts(monitor.poll()) == (30, 0, 30)
    assert_allclose(monitor.logged().predicted, predict(run.model, read_table(path)).predicted)


def test_a_log_is_read_while_another_watcher_is_making_it(tmp_path):
    monitor = monitor_of(tmp_path / "kiln.csv")
    with monitor.log.writing(["strength"]):
        assert monitor.present().entry is None


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.sqlite")) as database:
        database.execute("CREATE TABLE orders (number)")
    before = (tmp_path / "log.sqlite").read_bytes()
    with pytest.raises(UserError, match="not a log"):
        monitor_of(save(readings(5), tmp_path / "kiln.csv")).poll()
    assert (tmp_path / "log.sqlite").read_bytes() == before
