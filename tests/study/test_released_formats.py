"""What a release saved must open, whole, in every later one. The files here are never made again.

The data is simulated. Beside each model stands what its release predicted.
"""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from psobp_desktop.cli import main
from psobp_desktop.core.profile import app_folder
from psobp_desktop.study.model_file import load_run, save_run
from psobp_desktop.study.monitoring.entries import Query, newest_entries
from psobp_desktop.study.monitoring.released_history import own_log
from psobp_desktop.study.preferences import Preferences
from psobp_desktop.views.model_report import model_report

FILES = Path(__file__).parent / "files"
MODELS = sorted(FILES.glob("format-*.psobp"))
RESULTS = ("_predicted", "_low", "_high")

each_model = pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@each_model
def test_a_released_model_predicts_as_it_did(path, tmp_path):
    expected = read_csv(path.with_suffix(".csv"))
    rows = path.with_suffix(".csv") if "lags" not in path.stem else FILES / f"{path.stem}-rows.csv"
    assert main(["predict", str(path), str(rows), "--out", str(tmp_path / "p.csv")]) == 0
    again = read_csv(tmp_path / "p.csv")
    for name in (name for name in expected[0] if name.endswith(RESULTS)):
        then, now = ([float(row[name] or "nan") for row in table] for table in (expected, again))
        np.testing.assert_allclose(now, then, rtol=1e-9)
    assert [row["status"] for row in again] == [row["status"] for row in expected]
    assert model_report(load_run(path)).sections


def stored_values(path):
    """Every number, text and array of a model file, wherever it stands."""

    def leaves(value):
        if isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from leaves(part)
        else:
            yield archive.read(value) if str(value).endswith(".npy") else value

    with zipfile.ZipFile(path) as archive:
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


def test_every_released_preference_outlasts_a_change():
    shutil.copytree(FILES / "profile-1-used", app_folder(), dirs_exist_ok=True)
    before = json.loads((app_folder() / "preferences.json").read_bytes())
    Preferences.load().remember(app_folder() / "new.csv")
    after = json.loads((app_folder() / "preferences.json").read_bytes())
    assert after["recent_files"][1:] == before.pop("recent_files") and before.pop("folder")
    assert {key: after[key] for key in before} == before
