"""Every kind of model with every command, and options that meet. All tables are simulated."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import psobp_desktop
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.views.model_report.summary import first_page
from psobp_desktop.views.run.charts import by_row_chart

ROWS = 160
TRAIN = "train old.csv --method linear --out m.psobp"
NUMBER = "--target y --inputs a b"

# The options of each kind, and the commands that refuse it.
KINDS = {
    "two targets": ("--target y z --inputs a b", ""),
    "limits by grade": ("--target z --inputs a grade --limit z=1:30@grade=u --tolerance z=20%", ""),
    "formula and direction": ("--target y --formula r=b*b --inputs a r --rises a", ""),
    "lags": (f"{NUMBER} --lag y=0 --horizon 2", ""),
    "averages": (f"{NUMBER} --window 20min", ""),
    "series without lags": (f"{NUMBER} --series line", ""),
    "soft sensor": (f"{NUMBER} --lab-delay 2 --series line", ""),
    "forecast": (f"{NUMBER} --forecast 2 --known a --series line", "export explain optimise suggest"),
    "cross-validated": (f"{NUMBER} --ignore time --order none --keep a<1.6", ""),
    "two classes": ("--target quality --inputs a b --threshold 0.3", "correct"),
    "three classes": ("--target band --inputs a b", "correct"),
}


@pytest.fixture(autouse=True)
def tables(tmp_path):
    for seed, name in enumerate(["old", "new"]):
        random = np.random.default_rng(seed)
        a, b = random.uniform(1, 5, (2, ROWS))
        line = np.arange(ROWS) % 2
        y = 20 + 3 * a - b + 2 * line + random.normal(0, 0.3, ROWS)
        columns = {
            "time": pd.date_range(f"2024-0{seed + 1}-01", periods=ROWS // 2, freq="5min").repeat(2),
            "line": np.array(["A", "B"])[line],
            "grade": random.choice(["u", "v"], ROWS),
            "a": a,
            "b": b,
            "y": y,
            "z": np.exp(a + random.normal(0, 0.2, ROWS)),
            "quality": np.where(y > 29, "fail", "pass"),
            "band": np.array(["low", "mid", "high"])[np.digitize(y, [25, 29])],
        }
        frame = pd.DataFrame(columns)
        frame.to_csv(tmp_path / f"{name}-lines.csv", index=False)
        frame.assign(time=pd.date_range(frame.time[0], periods=ROWS, freq="5min")).to_csv(
            tmp_path / f"{name}.csv", index=False
        )


def trained(psobp, options, command=TRAIN):
    printed = psobp(f"{command} {options}")
    assert printed.status == 0, printed.err
    return load_run(Path("m.psobp"))


@pytest.mark.parametrize("kind", KINDS)
def test_each_command_serves_or_refuses_each_kind(psobp, kind):
    options, refusing = KINDS[kind]
    suffix = "-lines.csv" if "--series" in options else ".csv"
    trained(psobp, f"{options} --save-study s.psobp-study", TRAIN.replace(".csv", suffix))
    target, new = options.split()[1], "new" + suffix
    goal = {"quality": "pass", "band": "mid"}.get(target, "26")
    commands = {
        "predict": f"predict m.psobp {new} --out p.csv",
        "refresh": "train s.psobp-study --refresh --out again.psobp",
        "predict again": f"predict again.psobp {new} --out again.csv",
        "refit": "train s.psobp-study --refit --out all.psobp",
        "report": "report all.psobp --out r.xlsx --sections all --study s.psobp-study",
        "export": "export m.psobp --out m.st",
        "explain": f"explain m.psobp {new}",
        "optimise": f"optimise m.psobp --goal {target}={goal} --adjust a",
        "suggest": f"optimise m.psobp --goal {target}={goal} --adjust a --suggest 2",
        "correct": f"check m.psobp {new} --correct c.psobp",
        "retrain": f"check s.psobp-study {new} --retrain n.psobp",
        "watch": f"watch m.psobp {new} --once --log l.sqlite --out w.csv",
    }
    for name, line in commands.items():
        printed = psobp(line)
        assert printed.status == (2 if name in refusing.split() else 0), (line, printed.err)
    assert Path("again.csv").read_text("utf-8") == Path("p.csv").read_text("utf-8")
    predicted, watched = (pd.read_csv(name)[f"{target}_predicted"][:ROWS] for name in ("p.csv", "w.csv"))
    pd.testing.assert_series_equal(watched, predicted)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--no-soft-sensor --lab-delay 2", "Only a soft sensor"),
        ("--group grade --series line", "not both"),
        ("--inputs a b --ignore A", "a cannot be both"),
        ("--lag a=1 --ignore a", "a cannot be both"),
        ("--series line --ignore line", "line cannot be both"),
    ],
)
def test_options_that_contradict_are_refused(psobp, options, cause):
    printed = psobp(f"{TRAIN} --target y {options}")
    assert printed.status == 2 and cause in printed.err


def test_an_option_without_the_one_that_it_serves_is_refused(psobp):
    trained(psobp, NUMBER)
    assert "only with --retrain" in psobp("check m.psobp new.csv --only-new").err
    assert "only with --lab" in psobp("watch m.psobp new.csv --once --log l.sqlite --lab-sheet Lab").err


@pytest.mark.parametrize(
    ("options", "words", "said"),
    [
        ("--forecast 2 --order none", "order does not apply", True),
        ("--soft-sensor --order blocks", "order does not apply", True),
        ("--order none", "order does not apply", False),
        ("--formula r=a/b", "leaves them out: r", True),
        ("--formula r=a/b --formula s=2*r --inputs s", "leaves them out", False),
    ],
)
def test_a_choice_without_effect_is_named(psobp, options, words, said):
    printed = psobp(f"{TRAIN} {NUMBER} {options}")
    assert printed.status == 0 and (words in printed.err) == said


def test_a_command_names_the_option_that_it_cannot_follow(psobp):
    trained(psobp, NUMBER)
    assert "ignored: --sections" in psobp("predict m.psobp new.csv --out p.csv --sections all").err
    quick = "--methods bp --repeats 1 --hidden 2 --epochs 2"
    assert "ignored: plc_kb" in psobp(f"compare old.csv {NUMBER} {quick} --plc-kb 1").err


def test_directions_and_known_inputs_count_beside_other_options(psobp):
    run = trained(psobp, "--target y --inputs a --known b --no-soft-sensor --rises a")
    assert [item.spec.name for item in run.model.inputs] == ["a", "b"]
    assert [(own.column, own.sign) for own in run.recipe.directions] == [("a", 1)]


def test_a_study_hands_on_its_threshold_and_title(psobp):
    trained(psobp, "--target quality --inputs a b --threshold 0.2 --title Kiln --save-study s.psobp-study")
    again = "train s.psobp-study --out m.psobp"
    for options, costs in {
        "--refresh": [1, 4],
        "--refit": [1, 4],
        "--threshold 0.5 --refit": [1, 1],
        "--target band": [1, 1, 1],
    }.items():
        run = trained(psobp, options, again)
        assert sorted(run.model.class_head.miss_costs) == pytest.approx(costs) and run.report_title == "Kiln"
    psobp_desktop.train("s.psobp-study", title="Mill").save("m.psobp")
    assert load_run(Path("m.psobp")).report_title == "Mill"


@pytest.mark.parametrize("options", ["--forecast 2", "--soft-sensor"])
def test_no_line_of_a_chart_jumps_between_series(psobp, options):
    run = trained(psobp, f"{NUMBER} --series line {options}", TRAIN.replace(".csv", "-lines.csv"))
    lines = by_row_chart(run, 0, Part.TEST).series
    assert [line.name for line in lines] == ["Measured", "Predicted", "", ""]
    assert [set(line.rows % 2) for line in lines] == [{0}, {0}, {1}, {1}]
    assert lines[2].y == pytest.approx(pd.read_csv("old-lines.csv").y[lines[2].rows].to_numpy())


def test_a_forecasts_first_page_says_how_far_it_looks(psobp):
    facts = first_page(trained(psobp, f"{NUMBER} --forecast 3"))[0]
    assert "up to 3" in facts.rows[0][1]


def test_the_training_table_is_known_despite_formulas_and_corrected_cells(psobp):
    trained(psobp, "--target y --formula r=a/b --inputs a r --save-study s.psobp-study")
    assert psobp("explain m.psobp old.csv --json").json["training_table"]
    study = load_study(Path("s.psobp-study"))
    edits = study.recipe.edits.correcting(study.table["a"], [ROWS - 1], "2")
    save_study(study.with_edits(edits), Path("s.psobp-study"))
    trained(psobp, "", "train s.psobp-study --out m.psobp")
    pd.read_csv("old.csv")[:50].to_csv("short.csv", index=False)
    assert psobp("explain m.psobp old.csv --json").json["training_table"]
    assert not psobp("explain m.psobp short.csv --json").json["training_table"]
    psobp(
        "train short.csv --target y --formula r=a/b --method linear --out n.psobp --save-study n.psobp-study"
    )
    assert "does not hold the table" in psobp("report m.psobp --out r.xlsx --study n.psobp-study").err


def test_a_classifiers_trials_ask_for_the_label(psobp):
    trained(psobp, "--target band --inputs a b")
    assert psobp("optimise m.psobp --goal band=mid --suggest 2 --out t.xlsx").status == 0
    assert [cell.value for cell in openpyxl.load_workbook("t.xlsx").worksheets[0][1]] == ["a", "b", "band"]
