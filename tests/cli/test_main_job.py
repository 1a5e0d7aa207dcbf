import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.tables import kiln, write_csv

TRAIN = "train kiln.csv --target strength --out m.psobp --method pso-bp --iterations 10 --epochs 30"


@pytest.fixture(autouse=True)
def data(tmp_path):
    return write_csv(tmp_path / "kiln.csv", {"day": np.datetime64("2024-01-01") + np.arange(200)} | kiln())


def test_inspect(psobp):
    facts = psobp("inspect kiln.csv --json").json
    assert "separator" in facts["reading"] and "keep_cells" not in facts["reading"]
    day, heat, _feed, fuel, _strength = facts["columns"]
    assert (facts["rows"], day["first"], day["last"]) == (200, "2024-01-01T00:00:00", "2024-07-18T00:00:00")
    assert (heat["kind"], fuel["kind"], heat["missing"]) == ("number", "category", 0)
    assert heat["mean"] == pytest.approx(kiln()["heat"].mean())
    assert "200 行" in psobp("inspect kiln.csv --lang zh").out


def test_the_figures_of_train_are_those_of_predict(psobp):
    summary = psobp(f"{TRAIN} --seed 7 --set c1=2 --json").json
    assert (summary["method"], summary["seed"], summary["swarm"]["iterations"]) == ("pso-bp", 7, 10)
    assert psobp("predict m.psobp kiln.csv --out p.csv --lang zh").status == 0
    rows = pd.read_csv("p.csv")
    assert list(rows)[4:] == ["strength", "strength_predicted", "strength_low", "strength_high", "status"]
    assert set(rows.status[:160]) == {"ok"}
    error = (rows.strength_predicted - rows.strength)[160:]
    assert summary["targets"]["strength"]["test"]["rmse"] == pytest.approx(np.sqrt((error**2).mean()))


def test_report(psobp):
    assert "unseen in training" in psobp(TRAIN).out
    assert psobp("report m.psobp --out r.xlsx").status == 0
    assert any(sheet._charts for sheet in openpyxl.load_workbook("r.xlsx"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect absent.csv", "no file absent.csv"),
        (f"{TRAIN} --target nothing", "Missing columns: nothing"),
        ("train kiln.csv --target day --out m.psobp", "must be numbers"),
        (f"{TRAIN} --hidden 1000,1000", "weights"),
        (f"{TRAIN} --set c1", "NAME=VALUE"),
        (f"{TRAIN} --out kiln.csv", "being read"),
        (f"{TRAIN} --out absent/m.psobp", "no folder"),
        ("predict kiln.csv kiln.csv --out p.csv", "not a PSO-BP model"),
    ],
)
def test_bad_input_gives_status_2_and_changes_nothing(psobp, data, line, cause):
    before = data.read_bytes()
    printed = psobp(line)
    assert (printed.status, printed.out) == (2, "") and cause in printed.err
    assert list(data.parent.iterdir()) == [data] and data.read_bytes() == before


def test_training_and_predicting_load_no_qt(data):
    program = (
        "import sys; from psobp_desktop.cli import main\n"
        f"main({TRAIN.split()}); main('predict m.psobp kiln.csv --out p.xlsx'.split())\n"
        "sys.exit('PySide6' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=data.parent, check=True, capture_output=True)
    assert data.with_name("p.xlsx").exists()


def test_a_category_typed_another_way_is_the_same_category(psobp):
    columns = kiln()
    columns["fuel"] = [
        f"{fuel.title()}." if row % 9 == 8 else fuel for row, fuel in enumerate(columns["fuel"])
    ]
    write_csv("typed.csv", columns)
    write_csv("clean.csv", kiln())
    for name in ("typed", "clean"):
        psobp(f"train {name}.csv --target strength --method linear --test-share 0 --out {name}.psobp")
        psobp(f"predict {name}.psobp {name}.csv --out {name}.out.csv")
    typed, clean = (pd.read_csv(f"{name}.out.csv") for name in ("typed", "clean"))
    assert (typed.strength_predicted == clean.strength_predicted).all() and set(typed.status) == {"ok"}


@pytest.mark.parametrize(("language", "words"), [("zh", "缺少必需的参数：--out"), ("en", "required: --out")])
def test_a_missing_option_is_named_in_the_chosen_language(psobp, capsys, language, words):
    with pytest.raises(SystemExit, match="2"):
        psobp(f"report m.psobp --lang {language}")
    assert words in capsys.readouterr().err
