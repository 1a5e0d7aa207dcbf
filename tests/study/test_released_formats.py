"""What a release saved must open, whole, in every later one. The files here are never made again.

The data is simulated. Beside each model stands what its release predicted. Release 0.1.0 saved format-1-* and
profile-1*; release 0.2.0 saved format-2-*, study-1, log-1 and profile-2.
"""

import csv
import json
import re
import shutil
import zipfile
from datetime import datetime, time
from pathlib import Path

import numpy as np
import pytest

from psobp_desktop.cli import main
from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.ranges import Range
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.files.spare import spares_in
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.study.monitoring.clock import seconds_of
from psobp_desktop.study.monitoring.entries import Query, newest_entries
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.study.monitoring.released_history import own_log
from psobp_desktop.study.refresh.refreshing import refreshed
from psobp_desktop.study.study import CONSTRAINTS, COST
from psobp_desktop.views.model_report.report import model_report
from psobp_desktop.writers.predictions import save_predictions

FILES = Path(__file__).parent / "files"
MODELS = sorted(FILES.glob("format-*.psobp"))
STUDY = FILES / "study-1" / "kiln.psobp-study"
RESULT = re.compile(r"_(predicted|low|high|spec|pass_probability|p_.+)$|^status$")

each_model = pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def is_same(cell, released):
    try:
        return float(cell) == pytest.approx(float(released), rel=1e-9)
    except ValueError:  # a label, a status or a blank
        return cell == released


def assert_same_results(path, released):
    again, expected = read_csv(path), read_csv(released)
    for name in filter(RESULT.search, expected[0]):
        for now, then in zip(again, expected, strict=True):
            assert is_same(now[name], then[name]), name


def assert_predicts(model, rows, released, folder):
    assert main(["predict", str(model), str(rows), "--out", str(folder / "p.csv")]) == 0
    assert_same_results(folder / "p.csv", released)


@each_model
def test_a_released_model_predicts_as_it_did(path, tmp_path):
    rows = path.with_suffix(".csv") if "lags" not in path.stem else FILES / f"{path.stem}-rows.csv"
    assert_predicts(path, rows, path.with_suffix(".csv"), tmp_path)
    assert model_report(load_run(path)).sections


def stored_values(path):
    """Every number, text and array of a model or study file, wherever it stands."""

    def leaves(value):
        if isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from leaves(part)
        else:
            yield archive.read(value) if str(value).endswith(".npy") else value

    with zipfile.ZipFile(path) as archive:
        if path.suffix == STUDY.suffix:
            study = json.loads(archive.read("study.json"))["study"]
            del study["folder"]  # where it was saved
            return set(leaves(study))
        run = json.loads(archive.read("model.json"))["run"]
        run["recipe"].pop("comparing", None)  # never read: a comparison has its own plan
        run["model"].pop("margins", None)  # now in spreads: the same intervals show that they are whole
        return set(leaves(run))


@each_model
def test_no_stored_value_is_lost(path, tmp_path):
    save_run(load_run(path), tmp_path / "again.psobp")
    assert stored_values(path) - stored_values(tmp_path / "again.psobp") == set()


def test_what_went_with_a_released_model_is_where_it_belongs():
    lags, join, corrected, limits, compared = (
        load_run(FILES / f"format-1-{name}.psobp")
        for name in ("lags", "join", "corrected", "limits", "comparison")
    )
    settings = lags.recipe.settings
    assert (settings.method, settings.swarm.iterations, settings.trainer.epochs) == ("ipso-bp", 5, 10)
    assert lags.recipe.steps.lags == {"feed": (0, 1), "strength": (0,)} and len(lags.sizes) == 10
    assert [str(rule) for rule in lags.model.derivation.rules] == ["heat > 805"]
    assert (join.refitted, join.recipe.steps.window, join.model.derivation.delay) == (True, 1200, 600)
    assert corrected.corrections[0].source == "later.csv" and corrected.corrections[0].shifts[0] > 1
    limited = {item.name: item.limits.ends for item in limits.model.adjustable}
    assert limited == {"feed": (9, np.inf), "heat": (850, 950), "fuel": (-np.inf, np.inf)}
    assert compared.comparison.methods == ["pso-bp", "ga-bp", "bp", "linear"]
    assert (compared.comparison.plan.scheme, compared.comparison.repeats) == ("folds", 3)
    assert (compared.recipe.edits.excluded, compared.recipe.edits.corrections[0].typed) == (
        ((5, 9),),
        "901.5",
    )
    assert "第 21 行" in compared.data.notices[0].zh
    assert {found.code for found in (*lags.notes, *lags.data.notices)} == {"quoted"}


def test_a_released_history_and_preferences_open():
    shutil.copytree(FILES / "profile-1", app_folder(), dirs_exist_ok=True)
    (entry,) = newest_entries(own_log(), None, Query(), 10)
    assert (entry.cells["heat"], str(entry.answers["strength"].status)) == (900, "ok")
    assert Preferences.load().language == "zh"


@pytest.mark.parametrize("profile", ["profile-1-used", "profile-2"])
def test_every_released_preference_outlasts_a_change(profile):
    shutil.copytree(FILES / profile, app_folder(), dirs_exist_ok=True)
    before = json.loads((app_folder() / "preferences.json").read_bytes())
    Preferences.load().remember(app_folder() / "new.csv")
    after = json.loads((app_folder() / "preferences.json").read_bytes())
    assert after["recent_files"][1:] == before.pop("recent_files") and before.pop("folder")
    assert {key: after[key] for key in before} == before


def test_released_preferences_are_read():
    shutil.copytree(FILES / "profile-2", app_folder(), dirs_exist_ok=True)
    found = Preferences.load()
    assert (found.shift_start, found.shift_hours) == (time(7, 30), 12)
    assert found.sections == {"model": ["statistics", "weights"]}
    assert found.recent_studies == ["D:\\数据\\线.psobp-study"]
    assert found.letterhead.logo.startswith(b"\x89PNG") and found.limits == {"strength": Range(55, None)}


def test_a_released_spare_copy_is_recovered():
    (spare,) = spares_in(FILES / "profile-2" / "unsaved" / "0123456789abcdef")
    study, saved = spare.load(), load_study(STUDY)
    assert spare.name == STUDY.name and study.recipe == saved.recipe
    assert [kept.name for kept in study.runs] == ["First try"]
    np.testing.assert_array_equal(study.table["ratio"].values, saved.table["ratio"].values)


def test_the_released_auto_model_has_every_kind_of_member():
    members = load_run(FILES / "format-2-auto.psobp").model.members
    assert len({type(member) for member in members}) == 4


def test_a_released_study_loses_no_stored_value(tmp_path):
    alone = Path(shutil.copy(STUDY, tmp_path))  # beside its sources, it would take their new paths
    save_study(load_study(alone), tmp_path / "again.psobp-study")
    assert stored_values(STUDY) - stored_values(tmp_path / "again.psobp-study") == set()


def test_what_went_with_a_released_study_is_where_it_belongs():
    study = load_study(STUDY)
    assert [path.name for path in study.source_paths] == ["may.csv", "june.csv", "lab.csv"]
    lab = read_csv(STUDY.with_name("lab.csv"))
    assert study.table["strength"].values.tolist() == [float(row["strength"]) for row in lab]
    assert study.table["ratio"].values[12] == 901.5 / study.table["feed"].values[12]  # a corrected cell
    assert study.recipe.edits.excluded == ((5, 8),)
    assert [str(rule) for rule in study.recipe.steps.rules] == ["heat > 805"]
    assert (study.title, study.grade_column) == ("二号窑", "fuel")
    wanted = study.specifications
    assert (wanted.goals, wanted.steps) == ({"strength": ">=44"}, {"heat": "5"})
    assert wanted.formulas == {COST: "heat + 50*feed", CONSTRAINTS: "feed <= 1.8"}
    assert wanted.limits["strength"].general == Range(40, 48)
    assert [(kept.name, kept.note) for kept in study.runs] == [("", ""), ("First try", "Before the edits")]
    assert [found.methods for found in study.comparisons] == [["pso-bp", "bp", "linear"]]


def test_a_released_study_refreshes_from_the_files_beside_it():
    study = load_study(STUDY)
    renewed = refreshed(study)
    assert not renewed.misfits and renewed.study.recipe.edits == study.recipe.edits
    assert renewed.study.table_id == study.table_id  # the same values


@pytest.mark.parametrize("number", [1, 2])
def test_a_released_studys_runs_predict_as_they_did(number, tmp_path):
    save_run(load_study(STUDY).kept_run(number).run, tmp_path / "run.psobp")
    released = STUDY.with_name(f"run-{number}.csv")
    assert_predicts(tmp_path / "run.psobp", released, released, tmp_path)


@pytest.fixture
def released_monitor(monkeypatch):
    """A soft sensor with its own set-up, on a log of 45 rows. Its files have since grown to 60."""
    shutil.copytree(FILES / "log-1", app_folder(), dirs_exist_ok=True)
    monkeypatch.chdir(app_folder())  # the set-up has bare names, so that it holds on any machine
    run = load_run(model := FILES / "format-2-soft-sensor.psobp")
    return Monitor(run, run.monitoring, model.name, lambda: seconds_of(datetime(2024, 3, 3, 6, 55)))


def test_a_released_log_opens_whole(released_monitor, tmp_path):
    save_predictions(released_monitor.run, released_monitor.logged(), tmp_path / "logged.csv")
    assert_same_results(tmp_path / "logged.csv", FILES / "log-1" / "logged.csv")
    entries = released_monitor.search()
    assert sum(bool(entry.results) for entry in entries) == 7
    assert sum(entry.revision for entry in entries) == 1
    alarms = released_monitor.alarms_between(datetime(2024, 3, 3), datetime(2024, 3, 4))
    assert sorted(alarm.acknowledged_by for alarm in alarms) == ["", "", "王"]


def test_a_released_log_carries_on_as_it_would_have(released_monitor, tmp_path):
    poll = released_monitor.poll()
    assert (poll.new, poll.corrected, poll.results, poll.problems) == (15, 0, 3, {})
    save_predictions(released_monitor.run, released_monitor.logged(), tmp_path / "logged.csv")
    assert_same_results(tmp_path / "logged.csv", FILES / "log-1" / "carried-on.csv")
