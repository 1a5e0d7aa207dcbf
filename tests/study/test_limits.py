"""Specification limits travel with the model, and judge its predictions."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import psobp_desktop
from psobp_desktop.cli import main
from psobp_desktop.cli.inputs import typed_limits
from psobp_desktop.codegen import calculator, save_export
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.reading import read_table
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.runs.remedies import retrain
from tests.codegen import runners

BY_GRADE = {"Y": [":70@grade=A", "55:@grade=B"], "Z": (None, 9)}
ROWS = pd.DataFrame({"x": [0.1, 0.5, 0.8, 0.1, 0.8, 0.1, 5, 0.97, 0.1], "grade": [*"AAABBCAB", None]})
Y_SPEC = ["pass", "doubtful", "fail", "fail", "pass", "doubtful", "doubtful", "pass", "doubtful"]
OVERALL = ["pass", "doubtful", "fail", "fail", "pass", "doubtful", "doubtful", "fail", "doubtful"]


def plant(rows, seed=0):
    rng = np.random.default_rng(seed)
    x, noise = rng.uniform(0, 1, rows), rng.normal(0, 0.5, (2, rows))
    grade = rng.choice(list("ABC"), rows)
    return pd.DataFrame({"x": x, "grade": grade, "Y": 45 + 50 * x + noise[0], "Z": 10 * x + noise[1] / 5})


@pytest.fixture(scope="module")
def model():
    return psobp_desktop.train(plant(400), ["Y", "Z"], method="linear", limits=BY_GRADE)


def test_rows_are_judged_by_their_grade_their_interval_and_their_flags(model):
    out = model.predict(ROWS)
    assert " ".join(out.columns[-6:]) == "status Y_spec Y_pass_probability Z_spec Z_pass_probability spec"
    assert (list(out.Y_spec), list(out.spec)) == (Y_SPEC, OVERALL)
    assert np.isnan(out.Y_pass_probability[[5, 8]]).all()  # no limits are known for them


def test_the_pass_probability_is_the_share_that_passes(model):
    fresh = plant(30_000, seed=1)
    out = model.with_limits({"Y": "60:62"}).predict(fresh)
    near = out.Y_pass_probability.between(0.6, 0.9)
    assert fresh.Y[near].between(60, 62).mean() == pytest.approx(
        out.Y_pass_probability[near].mean(), abs=0.05
    )


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("x", "1:2", "not a target"),
        ("Y", "2:1", "Swap"),
        ("Y", "w:1", "“w”"),
        ("Y", ":5@x=1", "category"),
        ("Y", ":5@grade=D", "no grade “D”"),
        *(("Y", typed, "not a limit") for typed in ("5", ":", "5:5")),
    ],
)
def test_a_bad_limit_names_its_fault(model, name, typed, cause):
    with pytest.raises(UserError) as refusal:
        model.with_limits({name: typed})
    assert cause in str(refusal.value.message)


def test_limits_are_read_as_people_type_them(model):
    assert model.with_limits({"y": "-5-0", "Z": "９："}).limits == {"Y": "-5 to 0", "Z": "at least 9"}
    assert list(model.with_limits({"Y": None}).limits) == ["Z"]
    entries = ["v@40C=1:2", "v@40C>=3@grade=A", "a=b=4:"]
    assert typed_limits(entries) == {"v@40C": ["1:2", "≥3@grade=A"], "a=b": ["4:"]}


def test_limits_outlast_the_study_a_refit_an_edit_and_retraining(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant(200).to_csv("t.csv", index=False)
    ROWS.to_csv("n.csv", index=False)

    def psobp(line):
        assert main(line.split()) == 0

    def results(options):
        psobp(f"predict {options} n.csv --out p.csv --lang zh")
        return list(pd.read_csv("p.csv").Y_spec[:3])

    options = "--target Y --ignore Z --method linear --limit Y=:70"
    psobp(f"train t.csv {options} --out first.psobp --save-study s.psobp-study")
    psobp("train s.psobp-study --refit --out m.psobp")
    psobp("limits m.psobp --limit Y=70: --out edited.psobp")
    assert results("m.psobp") == ["pass", "doubtful", "fail"]
    assert results("edited.psobp") == results("--limit Y=70: m.psobp") == ["fail", "doubtful", "pass"]
    old = load_run(tmp_path / "edited.psobp")
    assert finish(retrain(old, read_table(tmp_path / "t.csv"))).run.model.limits == old.model.limits


def test_the_calculator_judges_as_the_app_does(model, tmp_path, monkeypatch):
    monkeypatch.setattr(calculator, "_MOST_ROWS", 12)
    save_export(model._run, path := tmp_path / "model.xlsx")
    sheet = load_workbook(path).worksheets[0]
    assert [cell.value for cell in sheet[1]][-4:] == ["status", "Y_spec", "Z_spec", "spec"]
    found = runners.recalculated(path, ROWS.fillna("").to_numpy().tolist())
    assert ([row[-3] for row in found], [row[-1] for row in found]) == (Y_SPEC, OVERALL)
    save_export(model._run, path := tmp_path / "model.c")
    assert "Specification of Y: at most 70 for grade = A" in path.read_text(encoding="utf-8-sig")
