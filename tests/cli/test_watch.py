"""psobp watch, and the health check on its log."""

import time

import pandas as pd
import pytest

from psobp_desktop.cli import main
from psobp_desktop.study.files.model_file import save_run
from tests.study.monitoring.plant import kiln_run, readings, save
from tests.tables import plant_workbook


def test_the_log_is_written_as_predict_writes_and_serves_the_health_check(psobp, tmp_path):
    frame = readings(80).assign(batch=[f"B{number}" for number in range(80)])
    save_run(kiln_run("lags"), tmp_path / "m.psobp")
    for rows in (50, 80, 80):
        save(frame[:rows], tmp_path / "kiln.csv")
        assert psobp("watch m.psobp kiln.csv --log log.sqlite --once --out logged.csv").status == 0
    assert psobp("predict m.psobp kiln.csv --out whole.csv").status == 0
    logged, whole = (pd.read_csv(name, parse_dates=["time"]) for name in ("logged.csv", "whole.csv"))
    pd.testing.assert_frame_equal(logged, whole)
    assert psobp("check m.psobp log.sqlite --json").json == psobp("check m.psobp kiln.csv --json").json
    assert psobp("check m.psobp log.sqlite --retrain new.psobp").status == 0
    assert psobp("watch m.psobp kiln.csv --log log.sqlite --once --out logged.xlsx").status == 0


def test_mistakes_are_named_and_change_no_file(psobp, tmp_path):
    save_run(kiln_run(), tmp_path / "m.psobp")
    before = save(readings(5).drop(columns="feed"), tmp_path / "kiln.csv").read_bytes()
    for rest, words in [
        ("kiln.csv --log a.sqlite", "Missing columns: feed"),
        ("gone.csv --log a.sqlite", "cannot be reached"),
        ("kiln.csv --log kiln.csv", "being read"),
        ("kiln.csv --log a.sqlite --out kiln.csv", "being read"),
        ("gone.csv --log kiln.csv", "cannot be used"),
    ]:
        printed = psobp(f"watch m.psobp {rest} --once")
        assert printed.status == 2 and words in printed.err
    assert (tmp_path / "kiln.csv").read_bytes() == before


def test_it_keeps_watching_until_it_is_stopped(psobp, tmp_path, monkeypatch):
    frame, ends = readings(9), [9, 4]
    save_run(kiln_run(), tmp_path / "m.psobp")

    def next_export(_seconds):
        if not ends:
            raise KeyboardInterrupt
        save(frame[: ends.pop()], tmp_path / "kiln.csv")

    monkeypatch.setattr(time, "sleep", next_export)
    printed = psobp("watch m.psobp kiln.csv --log log.sqlite --out logged.csv")
    assert "cannot be reached" in printed.err and printed.out.count("strength = ") == 2
    assert len(pd.read_csv("logged.csv")) == 9


def watched_and_predicted(psobp, source, watching="", predicting=""):
    printed = psobp(f"watch m.psobp {source} --log log.sqlite --once --out logged.csv {watching}")
    assert printed.status == 0, printed.err
    assert psobp(f"predict m.psobp {source} --out whole.csv {predicting}").status == 0
    logged, whole = pd.read_csv("logged.csv"), pd.read_csv("whole.csv")
    ours = [name for name in whole if name.endswith(("_predicted", "_low", "status"))]
    pd.testing.assert_frame_equal(logged[ours], whole[ours])
    return logged


@pytest.mark.parametrize("apart", [False, True])
def test_inputs_and_results_that_were_joined_in_training(psobp, tmp_path, apart):
    plant_workbook(tmp_path / "1.xlsx", 1)
    assert (
        psobp("train 1.xlsx --all-sheets --target y --inputs heat ore --method linear --out m.psobp").status
        == 0
    )
    sheets = pd.read_excel(plant_workbook(tmp_path / "2.xlsx", 2), None, engine="openpyxl")
    save(sheets["Log"], tmp_path / "2.csv")
    save(sheets["Ore"], tmp_path / "ore.csv")
    if apart:
        assert (
            watched_and_predicted(psobp, "2.csv", "--lab ore.csv", "--join ore.csv").y_predicted.notna().all()
        )
    else:
        assert watched_and_predicted(psobp, "2.xlsx").y.count() == 120


def test_a_formula_target_and_a_rule_that_looks_back(psobp, tmp_path):
    frame = readings(300)
    save(frame, tmp_path / "old.csv")
    line = "train old.csv --formula half=strength/2 --target half --inputs heat feed --method linear"
    assert main([*line.split(), "--out", "m.psobp", "--keep", "heat steady within 70 for 3 min"]) == 0
    for rows in (10, 11, 12, 30):
        save(frame[:rows], tmp_path / "new.csv")
        logged = watched_and_predicted(psobp, "new.csv")
    assert list(logged.half) == list(frame.strength[:30] / 2) and logged.status.str.contains("rule").any()
