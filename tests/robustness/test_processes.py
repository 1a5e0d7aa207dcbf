"""Real processes that are killed at seeded moments while they save or monitor, or that save at once."""

import multiprocessing
import os
import random
import time

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from psobp_desktop.cli import main
from psobp_desktop.core import files
from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.ranges import Range
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.study.monitoring import watching
from psobp_desktop.study.monitoring.intake import Intake
from psobp_desktop.study.monitoring.monitor import with_setup
from psobp_desktop.study.study import Study
from psobp_desktop.ui.application import launch, open_window
from psobp_desktop.ui.jobs import study as study_jobs
from psobp_desktop.ui.state import recovery
from psobp_desktop.ui.state.spare_folder import SpareFolder
from tests.study.monitoring.plant import kiln_run, monitor_of, readings, save
from tests.tables import kiln, table_of

KILLS = int(os.environ.get("PSOBP_KILLS", "3"))  # in each test; raise it for a longer search


@pytest.fixture(scope="module")
def processes():
    """Processes that start at once, as they are copies of one that has loaded the app."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        pytest.skip("processes cannot be copied here")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    return context


def at_home(home, work, *arguments):
    os.environ["PSOBP_HOME"] = str(home)
    work(*arguments)


def kill_again_and_again(processes, work, path, within):
    """Yields after each kill, which comes up to `within` seconds after the work has said that it began."""
    rng = random.Random(1)
    for _ in range(KILLS):
        listening, begun = processes.Pipe()
        process = processes.Process(target=at_home, args=(app_folder(), work, path, begun))
        process.start()
        try:
            assert listening.poll(60), process.exitcode
            time.sleep(rng.uniform(0, within))
        finally:
            process.kill()
            process.join()
        assert process.exitcode == -9
        yield


def new_window(path):
    app = QApplication([])
    window = open_window(app, Preferences.load())
    window.workspace.open(path)
    settle(app, window)
    return app, window


def settle(app, window):
    while not window.workspace.tasks.idle:
        app.processEvents()
        time.sleep(0.001)


def save_in_a_window(path, begun):
    recovery.PAUSE_MS = 0
    app, window = new_window(path)
    begun.send(True)
    while study := window.workspace.study:
        study.change(study.now.with_title(str(int(study.now.title) + 1)))
        window.jobs.study.save()
        settle(app, window)


def save_by_command(path, begun):
    for title in range(10**6):
        line = f"--title {title} --method linear --target strength --out {path.with_suffix('.psobp')}"
        assert main(["train", str(path), *line.split(), "--save-study", str(path)]) == 0
        begun.send(True)


@pytest.mark.parametrize("work", [save_in_a_window, save_by_command])
def test_a_study_stays_whole_and_no_litter_stays(processes, tmp_path, monkeypatch, work):
    table, path = table_of(kiln(2000)), tmp_path / "s.psobp-study"
    save_study(Study.of(table, None).with_title("0"), path)
    for _ in kill_again_and_again(processes, work, path, 0.1):
        folder = SpareFolder()
        for study in (load_study(path), *(spare.load() for spare in folder.take_over())):
            assert study.title.isdigit() and (study.table["heat"].values == table["heat"].values).all()
        folder.release()
    monkeypatch.setattr(files, "_ABANDONED_SECONDS", 0)
    save_study(load_study(path), path)
    Preferences.load().remember(path)
    (folder := SpareFolder()).take_over()
    folder.release()
    assert not [*tmp_path.glob("~*"), *app_folder().glob("~*"), *app_folder().glob("unsaved/*.lock")]


def begin_with_the_first_rows(begun):
    take_rows, watching._ROWS_AT_ONCE = Intake.take_rows, 20
    Intake.take_rows = lambda *arguments: begun.send(True) or take_rows(*arguments)


def watch_in_a_window(path, begun):
    begin_with_the_first_rows(begun)
    launch(path, "en")


def watch_by_command(path, begun):
    begin_with_the_first_rows(begun)
    line = ["watch", path, path.with_name("kiln.csv"), "--log", path.with_name("log.sqlite")]
    main([*map(str, line), "--out", str(path.with_name("out.csv"))])


@pytest.mark.parametrize("work", [watch_in_a_window, watch_by_command])
def test_no_logged_row_is_lost_or_doubled(processes, tmp_path, work):
    frame, source, run = readings(100 * (KILLS + 1)), tmp_path / "kiln.csv", kiln_run("lags")
    monitor = monitor_of(save(frame[:100], source), run)
    save_run(with_setup(run, monitor.setup), path := tmp_path / "m.psobp")
    counts = [0]
    for done, _ in enumerate(kill_again_and_again(processes, work, path, 0.2), 1):
        counts.append(len(monitor.search()))
        save(frame[100 * done : 100 * (done + 1)], source, append=True)
    monitor.poll()
    logged = monitor.logged()
    assert counts == sorted(counts) and not list(tmp_path.glob("*-journal"))
    np.testing.assert_allclose(logged.predicted, predict(run.model, read_table(source)).predicted)
    np.testing.assert_allclose(logged.table["strength"].values, frame.strength)


def run_together(processes, path, *works):
    together = processes.Barrier(len(works))
    own = [processes.Process(target=at_home, args=(app_folder(), work, path, together)) for work in works]
    for process in own:
        process.start()
    for process in own:
        process.join(60)
        process.kill()
    assert [process.exitcode for process in own] == [0] * len(own)


def count_in_a_window(path, together):
    """Add 1 to the study's title ten times. After a refusal, open the study again."""
    (app, window), saves = new_window(path), []
    workspace, study_jobs.ask = window.workspace, lambda *_question: None  # Cancel
    workspace.saved.connect(saves.append)
    together.wait(60)
    while len(saves) < 10:
        workspace.open(path)
        settle(app, window)
        workspace.study.change(workspace.study.now.with_title(str(int(workspace.study.now.title) + 1)))
        window.jobs.study.save()
        settle(app, window)
    workspace.tasks.shut_down()


def test_windows_that_save_one_study_at_once_lose_no_change(processes, tmp_path):
    save_study(Study.of(table_of(kiln(40)), None).with_title("0"), path := tmp_path / "s.psobp-study")
    run_together(processes, path, *[count_in_a_window] * 2)
    assert load_study(path).title == "20"


def remember_limits(_path, together):
    preferences, own = Preferences.load(), together.wait(60)
    for number in range(30):
        preferences.limits[f"{own} {number}"] = Range(0.0, 1.0)
        preferences.save()


def test_programs_that_save_preferences_at_once_lose_none(processes):
    run_together(processes, None, *[remember_limits] * 3)
    assert len(Preferences.load().limits) == 90


def watch_once(path, together):
    watching._ROWS_AT_ONCE = 20
    together.wait(60)
    line = ["watch", path, path.with_name("exports"), "--log", path.with_name("log.sqlite"), "--once"]
    assert main(list(map(str, line))) == 0


def poll_in_a_window(path, together):
    watching._ROWS_AT_ONCE = 20
    together.wait(60)
    _app, window = new_window(path)
    assert window.workspace.monitor.watching and not window.workspace.monitor.problems
    window.workspace.tasks.shut_down()


def test_two_windows_and_a_command_log_a_folder_once(processes, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    frame, run = readings(400), kiln_run("lags")
    for start in range(0, 400, 100):
        save(frame[start : start + 100], folder / f"{start}.csv")
    monitor = monitor_of(folder, run)
    save_run(with_setup(run, monitor.setup), path := tmp_path / "m.psobp")
    run_together(processes, path, poll_in_a_window, poll_in_a_window, watch_once)
    whole = read_table(save(frame, tmp_path / "whole.csv"))
    np.testing.assert_allclose(monitor.logged().predicted, predict(run.model, whole).predicted)
