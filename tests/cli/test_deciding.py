import runpy
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from psobp_desktop.study.files.model_file import load_run
from tests.tables import minutes, write_csv


def line(rows, seed, offset=0.0):
    rng = np.random.default_rng(seed)
    push, speed = rng.uniform(0, 10, (2, rows))
    return {"push": push, "speed": speed, "weight": 3 * push + speed + rng.normal(offset, 0.1, rows)}


@pytest.fixture
def model(psobp):
    write_csv("old.csv", line(300, 0))
    assert psobp("train old.csv --target weight --method linear --out m.psobp").status == 0
    return Path("m.psobp").read_bytes()


def test_optimise_and_what_the_model_remembers(psobp, model):
    found = psobp("optimise m.psobp --goal weight=20 --fix speed=5 --json").json
    assert found["reached"] and found["inputs"] == pytest.approx({"push": 5, "speed": 5}, abs=0.02)
    assert found["predicted"]["weight"] == pytest.approx(20)
    free = psobp("optimise m.psobp --goal weight>=30 --from push=5 --from speed=5 --json").json
    assert free["inputs"] == pytest.approx({"push": 8.07, "speed": 6.02}, abs=0.05)
    assert free["low"]["weight"] == pytest.approx(30, abs=0.02)
    psobp("optimise m.psobp --goal weight=20 --adjust push --bound push=1:6 --save kept.psobp")
    limited = psobp("optimise kept.psobp --goal weight=30 --from speed=5 --json").json
    assert not limited["reached"] and limited["inputs"] == pytest.approx({"push": 6, "speed": 5})
    assert "cannot be reached" in psobp("optimise kept.psobp --goal weight=30").out


def test_cost_front_and_map(psobp, model):
    asked = (
        "optimise m.psobp --goal weight>=20 --cost 5*push+speed --constraint speed<=8 --from push=5 speed=5"
    )
    found = psobp(f"{asked} --step push=0.5 --json").json
    assert found["margin_kept"] and found["chance"] >= 0.95 and found["inputs"]["push"] % 0.5 == 0
    assert found["saving"] == pytest.approx(30 - 5 * found["inputs"]["push"] - found["inputs"]["speed"])
    front = psobp(f"{asked} --pick 3 --json --out front.xlsx").json
    assert front["inputs"] == front["front"][2]["inputs"]
    assert openpyxl.load_workbook("front.xlsx").worksheets[0]._charts
    zones = psobp(f"{asked} --map push speed --json --out map.docx").json["map"]["zones"]
    assert (zones[0][0], zones[30][-1], zones[-1][-1]) == ("outside", "safe", "ruled_out")


def test_suggested_trials_are_filled_in_and_appended(psobp, model):
    asked = (
        "optimise m.psobp --goal weight=max --suggest 4 --constraint push+speed<=12 --out next.xlsx --json"
    )
    trials = psobp(asked).json["trials"]
    assert [trial["reason"] for trial in trials] == ["promising"] * 3 + ["least_sure"]
    book = openpyxl.load_workbook("next.xlsx")
    for push, speed, weight in book.worksheets[0].iter_rows(min_row=3):
        assert push.value + speed.value <= 12 and weight.value is None
        weight.value = 3 * push.value + speed.value
    book.save("next.xlsx")
    assert "already exists" in psobp(asked).err
    psobp("train old.csv --append next.xlsx --target weight --method linear --out more.psobp")
    assert len(load_run(Path("more.psobp")).points.rows) == 304


def test_no_trial_that_is_predicted_to_be_poor_is_called_promising(psobp):
    grid = pd.DataFrame([(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)] + [(0, 0)] * 4, columns=["a", "b"])
    noise = np.random.default_rng(0).normal(0, 0.2, len(grid))
    grid.assign(y=80 - grid.a**2 - grid.b**2 + 0.5 * grid.a + noise).to_csv("dome.csv", index=False)
    psobp("train dome.csv --target y --method quadratic --out dome.psobp")
    trials = psobp("optimise dome.psobp --goal y=max --step a=0 b=0 --suggest 12 --json").json["trials"]
    promised = [trial["predicted"]["y"] for trial in trials if trial["reason"] == "promising"]
    assert promised and min(promised) > 79


def test_the_table_of_set_points_in_excel(psobp, model):
    assert psobp("optimise m.psobp --table speed=2:8:3 weight=14,35 --out t.xlsx").status == 0
    rows = openpyxl.load_workbook("t.xlsx").worksheets[0].iter_rows(values_only=True)
    numbers = [found for row in rows if (found := [cell for cell in row if isinstance(cell, int | float)])]
    assert numbers[0] == pytest.approx([2, 4], abs=0.02)  # 35 is out of reach
    assert numbers[2] == pytest.approx([8, 2, 9], abs=0.02)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "Give a target a goal"),
        ("--goal mass=3", "mass is not a target"),
        ("--goal weight=lots", "is no goal"),
        ("--goal weight=3 --fix pull=1", "pull is not an input"),
        ("--goal weight=3 --fix push=x", "not a value that push"),
        ("--goal weight=3 --fix push=1 speed=1", "Every input is fixed"),
        ("--goal weight=3 --bound push=6:1", "lower limit of push"),
        ("--goal weight=3 --bound push=20:30", "outside its training range"),
        ("--goal weight=3 --save m.psobp", "another name"),
    ],
)
def test_bad_wishes_name_the_cause(psobp, model, options, cause):
    printed = psobp(f"optimise m.psobp {options}")
    assert printed.status == 2 and cause in printed.err


def test_a_correction_is_a_new_model_that_exports_honour(psobp, model):
    write_csv("new.csv", line(50, 1, offset=0.5))
    found = psobp("check m.psobp new.csv --correct c.psobp --out c.xlsx --json").json
    assert found["verdict"] == "biased" and found["targets"]["weight"]["bias"] == pytest.approx(
        -0.5, abs=0.06
    )
    assert openpyxl.load_workbook("c.xlsx").worksheets[0]._charts
    again = psobp("check c.psobp new.csv --json").json
    assert again["verdict"] == "good" and again["targets"]["weight"]["bias"] == pytest.approx(0, abs=1e-9)
    assert psobp("export c.psobp --out c.py").status == 0
    exported = runpy.run_path("c.py")["predict"]({"push": 5, "speed": 5})
    assert exported["weight"] == pytest.approx(20.5, abs=0.06)
    assert psobp("check m.psobp new.csv --correct m.psobp").status == 2
    assert Path("m.psobp").read_bytes() == model


def test_a_study_is_checked_and_retrained_with_its_rows(psobp, model):
    psobp("train old.csv --target weight --method linear --out m.psobp --save-study s.psobp-study")
    write_csv("new.csv", line(100, 1))
    found = psobp("check s.psobp-study new.csv --append old.csv --retrain r.psobp --json").json
    assert (found["verdict"], found["retrained_verdict"], found["earlier_rows"]) == ("good", "good", 300)
    assert len(load_run(Path("r.psobp")).points.rows) == 400
    psobp("check s.psobp-study new.csv --retrain r2.psobp --only-new")
    assert len(load_run(Path("r2.psobp")).points.rows) == 100


def test_retraining_on_a_file_of_another_layout_with_joined_lab_results(psobp, model):
    columns = {"time": minutes(np.arange(400))} | line(400, 2)
    columns["weight"] += 0.3 * columns["speed"]
    frame = pd.DataFrame(columns)
    frame[["time", "speed", "push"]].to_excel("process.xlsx", index=False, startrow=2)
    frame[["time", "weight"]][::4].to_csv("lab.csv", index=False)
    found = psobp("check m.psobp process.xlsx --join lab.csv --retrain r.psobp --json").json
    contest = found["retrained"]["weight"]
    assert found["verdict"] == "retrain" and found["targets"]["weight"]["rows"] == 100
    assert contest["new"]["rmse"] < 0.15 < 1 < contest["old"]["rmse"]
    assert psobp("check r.psobp old.csv --json").json["verdict"] == "retrain"
