import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import psobp_desktop
from psobp_desktop.cli import main
from psobp_desktop.study.files.model_file import load_run
from tests.tables import kiln, minutes

QUICK = {"method": "pso-bp", "iterations": 5, "epochs": 10, "hidden": (3, 2)}
ROWS = 120


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_of(model):
    model.save("saved.psobp")
    return load_run(Path("saved.psobp"))


def test_importing_the_package_loads_nothing_heavy_and_training_loads_no_qt():
    script = (
        "import sys, psobp_desktop; assert not {'numpy', 'pandas', 'msgspec'} & set(sys.modules);"
        "import pandas as pd; x = pd.Series(range(40)) % 7; frame = pd.DataFrame({'x': x, 'y': x**2});"
        "psobp_desktop.train(frame, target='y', method='linear').predict(frame);"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(psobp_desktop.__file__).parents[1])


def test_predict_gives_the_commands_columns_and_numbers():
    frame = pd.DataFrame(kiln(ROWS))
    model = psobp_desktop.train(frame, target="strength", **QUICK)
    model.save("m.psobp")
    rows = frame.drop(columns="strength").iloc[[9, 3, 3, 70]].assign(heat=[900, np.nan, 5000, 850])
    rows.to_csv("rows.csv", index=False)
    assert main(["predict", "m.psobp", "rows.csv", "--out", "out.csv"]) == 0
    expected, loaded = pd.read_csv("out.csv"), psobp_desktop.load("m.psobp")
    pd.testing.assert_frame_equal(loaded.predict("rows.csv"), expected, rtol=1e-12)
    pd.testing.assert_frame_equal(model.predict(rows), expected.set_index(rows.index), rtol=1e-12)
    assert (
        model.scores.loc[("strength", "test"), "rows"] == 24
        and "24 rows unseen" in loaded.verdicts["strength"]
    )


def test_a_blank_row_keeps_its_place_and_a_forecast_adds_one():
    frame = pd.DataFrame(kiln(ROWS), index=pd.DatetimeIndex(minutes(range(ROWS))))
    ahead = psobp_desktop.train(frame, "strength", horizon=1, method="linear").predict(frame)
    assert ahead["time"].iloc[-1] == minutes([ROWS])[0] and ahead["strength_predicted"].iloc[-1] > 30
    model = psobp_desktop.train(frame, "strength", method="linear")
    predicted = model.predict(frame.reset_index(drop=True).reindex([0, -1, 1]))
    assert predicted["strength_predicted"].isna().tolist() == [False, True, False]


def awkward_frames():
    frame, rng = pd.DataFrame(kiln(ROWS)), np.random.default_rng(0)
    gaps, order = rng.random(ROWS) < 0.1, rng.permutation(ROWS)
    times = pd.date_range("2024-03-29", periods=ROWS, freq="h", tz="Europe/Berlin")  # the clocks change
    return {
        "categories": frame.astype({"fuel": "category"}).assign(line=pd.Categorical(order % 3)),
        "nullable": frame.assign(
            count=pd.Series(order % 9, dtype="Int64").mask(gaps),
            feed=frame["feed"].astype("Float64").mask(gaps),
            fuel=frame["fuel"].astype("string").mask(gaps),
            open=pd.Series(order % 2 == 0, dtype="boolean").mask(gaps),
        ),
        "bools and float32": frame.astype({"heat": "float32"}).assign(open=order % 2 == 0),
        "objects": frame.assign(
            heat=frame["heat"].astype(object).mask(gaps, "Bad"), feed=frame["feed"].mask(gaps, -9999)
        ),
        "infinite": frame.assign(heat=frame["heat"].mask(gaps, np.inf)),
        "zones": frame.assign(when=times[order]),
        "dates": frame.assign(day=pd.date_range("2024-01-01", periods=ROWS).date[order]),
        "time index": frame.set_index(times[order].rename("time")),
        "numbered": frame.rename(columns={"feed": 2}),
    }


@pytest.mark.parametrize("case", awkward_frames())
def test_a_frame_gives_the_same_model_as_its_file(case):
    frame = awkward_frames()[case]
    untouched = frame.copy()
    frame.to_csv("same.csv", index=case == "time index")
    sources = (frame, "same.csv", psobp_desktop.read_table("same.csv"))
    models = [psobp_desktop.train(data, "strength", **QUICK) for data in sources]
    assert len({str(run_of(model).recipe.roles) for model in models}) == 1
    for model in models[1:]:
        pd.testing.assert_frame_equal(model.scores, models[0].scores, check_exact=True)
    ours, its = models[1].predict(frame), models[0].predict("same.csv")
    assert list(ours.columns) == list(its.columns)
    pd.testing.assert_frame_equal(
        ours.iloc[:, -4:].reset_index(drop=True), its.iloc[:, -4:], check_exact=True
    )
    own = frame.rename(columns=str)
    pd.testing.assert_frame_equal(ours[own.columns], own, check_names=False, check_column_type=False)
    pd.testing.assert_frame_equal(frame, untouched)


def test_columns_are_named_by_their_labels():
    frame = pd.DataFrame(kiln(ROWS)).set_axis(range(4), axis=1)
    model = psobp_desktop.train(frame, target=0, inputs=[1, 3], method="linear")
    assert (model.targets, model.inputs) == (["0"], ["1", "3"])


def test_read_table_keeps_units_and_chosen_kinds_for_training():
    rows = "\n".join(f"{row % 3 + 1},{np.sin(row):.3f}" for row in range(40))
    Path("units.csv").write_text(f"grade,strength\n-,(MPa)\n{rows}\n")
    frame = psobp_desktop.read_table("units.csv", kinds={"grade": "category"})
    model = run_of(psobp_desktop.train(frame, "strength", method="linear")).model
    assert (model.input_specs[0].kind, model.target_specs[0].unit) == ("category", "MPa")


def test_problems_are_user_errors_and_doubts_are_warnings():
    frame = pd.DataFrame(kiln(ROWS))
    frame.to_csv("kiln.csv", index=False)
    for call, words in (
        (lambda: psobp_desktop.train(frame), "Name the column"),
        (lambda: psobp_desktop.train(frame[:0], "strength"), "empty"),
        (lambda: psobp_desktop.train(frame, "strength", hiden=3), "no setting hiden"),
        (lambda: psobp_desktop.train("kiln.csv", "strength", method="linear").save("kiln.csv"), "being read"),
    ):
        with pytest.raises(psobp_desktop.UserError, match=words):
            call()
    with pytest.warns(UserWarning, match="are ignored: population"):
        psobp_desktop.train(frame, "strength", method="linear", population=9)


# Each is the command's options, and the same choices as arguments.
SAME_CHOICES = [
    ("--target strength --method linear", {"target": "strength", "method": "linear"}),
    (
        "--target feed heat --inputs strength --hidden 3,2 --epochs 2 --iterations 2",
        {"target": ["feed", "heat"], "inputs": "strength", "hidden": (3, 2), "epochs": 2, "iterations": 2},
    ),
    (
        "--target strength --horizon 2 --lag strength=0-2 --keep heat>810 --ignore fuel --method linear",
        {"target": "strength", "horizon": 2, "lags": {"strength": range(3)}, "keep": "heat>810"}
        | {"ignore": "fuel", "method": "linear"},
    ),
    (
        "--target strength --group fuel --window 3min --delay 1 --order none --method linear",
        {"target": "strength", "group": "fuel", "window": "3min", "delay": 1, "order": "none"}
        | {"method": "linear"},
    ),
]


@pytest.mark.parametrize(("options", "arguments"), SAME_CHOICES)
def test_the_command_and_python_make_the_same_recipe(options, arguments):
    columns = {"time": minutes(range(ROWS))} | kiln(ROWS) | {"fuel": np.repeat(list("abcdef"), ROWS // 6)}
    pd.DataFrame(columns).to_csv("kiln.csv", index=False)
    assert main(f"train kiln.csv {options} --out m.psobp --save-study s.psobp-study".split()) == 0
    command = load_run(Path("m.psobp"))
    for model in (psobp_desktop.train("kiln.csv", **arguments), psobp_desktop.train("s.psobp-study")):
        assert (run_of(model).recipe, run_of(model).scores) == (command.recipe, command.scores)
