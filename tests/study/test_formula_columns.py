import json

import numpy as np
import pytest

from psobp_desktop.analysis.health.check import scored_rows
from psobp_desktop.cli import main
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.features.columns.outliers import find_outliers, with_gaps
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.choices.options import RecipeChoices, chosen_study, new_study, trained_study
from psobp_desktop.study.choices.sources import SourceChoices
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.study.refresh.refreshing import refreshed, set_up_like
from psobp_desktop.study.runs.remedies import retrain
from psobp_desktop.study.study import Study
from tests import tables

RATIO = [("r", "fuel/air")]


def simulated(seed=0):
    rng = np.random.default_rng(seed)
    fuel, air, speed = rng.uniform(1, 3, (3, 120))
    return {"fuel": fuel, "air": air, "speed": speed, "y": 2 * fuel / air + speed + rng.normal(0, 0.01, 120)}


def choices(formulas=RATIO, targets=("y",), **others):
    return RecipeChoices(targets=targets, formulas=formulas, settings={"method": "linear"}, **others)


def study_of(columns=None, **chosen):
    return new_study(tables.table_of(columns or simulated()), None, choices(**chosen))[0]


def run_of(study):
    return trained_study(study).runs[0].run


def test_the_model_takes_raw_values_and_flags_a_division_by_zero():
    run = run_of(study_of(inputs=["r", "speed"]))
    assert [spec.name for spec in run.model.input_specs] == ["fuel", "air", "speed"]
    assert run.model.features.names == ["speed", "r"]
    assert run.importance.shares(0).min() > 0.05
    assert "Formula: r = fuel/air" in [notice.en for notice in run.data.notices]
    new = predict(
        run.model, tables.table_of({"fuel": [2.4, 2, 2], "air": [1.6, 0, np.nan], "speed": [2, 2, 2]})
    )
    assert new.predicted[0, 0] == pytest.approx(5, abs=0.02)
    assert [new.status(row).en for row in range(3)] == [
        "ok",
        "not a number: r; outside the training range: air",
        "gap filled: air",
    ]
    widths = (new.high - new.low)[:, 0]
    assert widths[1] > 10 * widths[0]


def test_a_lagged_formula_reads_its_operands_at_that_lag():
    columns = simulated()
    columns["y"] = np.roll(columns["fuel"] / columns["air"], 2) + columns["speed"]
    run = run_of(study_of(columns, inputs=["speed", "r"], lags={"r": "2"}))
    assert [spec.name for spec in run.model.input_specs] == ["fuel[t-2]", "air[t-2]", "speed"]
    predicted = predict(run.model, tables.table_of(columns)).predicted[2:, 0]
    np.testing.assert_allclose(predicted, columns["y"][2:], atol=0.01)


def test_a_formula_of_the_target_is_no_input_unless_it_is_lagged():
    formulas = [("part", "y/air"), ("more", "part+speed")]
    study = study_of(formulas=formulas)
    assert study.recipe.roles["part"] is study.recipe.roles["more"] is Role.IGNORE
    assert any("computed from a target" in notice.en for notice in run_of(study).data.notices)
    with pytest.raises(UserError, match="more is computed from the target y"):
        run_of(study.with_role(["more"], Role.INPUT))
    assert "y[t-1]" in [spec.name for spec in run_of(study.with_lags({"part": (1,)})).model.input_specs]
    assert study.with_targets(["fuel"]).recipe.roles["more"] is Role.INPUT


def test_a_formula_target_is_measured_from_raw_columns_and_must_not_follow_from_the_inputs():
    study = study_of(formulas=[("net", "y-speed")], targets=["net"])
    assert [leak.inputs for leak in run_of(study).open_leaks(0)] == [("y", "speed")]
    run, newer = run_of(study.with_role(["y"], Role.IGNORE)), simulated(1)
    measured = scored_rows(run, tables.table_of(newer)).measured[:, 0]
    np.testing.assert_allclose(measured, newer["y"] - newer["speed"])
    del newer["y"]
    assert np.isfinite(predict(run.model, tables.table_of(newer)).predicted).all()


def test_formulas_follow_corrections_and_are_changed_and_removed():
    study = study_of(formulas=[*RATIO, ("twice", "2*r")], keep=["twice<4"])
    edits = study.recipe.edits
    assert (
        study.with_edits(edits.correcting(study.table["fuel"], range(1), "0")).table["twice"].values[0] == 0
    )
    np.testing.assert_allclose(study.with_formula("r", "air").table["twice"].values, 2 * simulated()["air"])
    for refused in (
        lambda: edits.correcting(study.table["r"], range(1), "0"),
        lambda: study.with_formula("r", "twice"),
        lambda: study.with_formula("AIR", "fuel"),
        lambda: study.without_formula("r"),
    ):
        with pytest.raises(UserError):
            refused()
    assert study.without_formula("twice").without_formula("r").recipe == study_of(formulas=[]).recipe


@pytest.mark.parametrize("targets", [["y"], ["net"]])
def test_saving_refreshing_setting_up_and_retraining_keep_the_formulas(tmp_path, targets):
    tables.write_csv(path := tmp_path / "kiln.csv", simulated())
    chosen = choices([*RATIO, ("net", "y-speed")], targets, inputs=["r", "speed"], keep=["r<2.5"])
    study = chosen_study(path, SourceChoices(), chosen)[0]
    study = trained_study(study.with_edits(study.recipe.edits.excluding(np.array([3]), 120)))
    save_study(study, tmp_path / "a.psobp-study")
    study = load_study(tmp_path / "a.psobp-study")
    run, newer = study.runs[0].run, simulated(1)
    tables.write_csv(path, {name.upper(): values for name, values in newer.items()})
    for renewed in (refreshed(study), set_up_like(Study.read(study.sources), run)):
        np.testing.assert_allclose(renewed.study.table["r"].values, newer["fuel"] / newer["air"], rtol=1e-4)
        assert not renewed.missing and run_of(renewed.study).model.features.names == ["SPEED", "r"]
    retrained = finish(retrain(run, tables.table_of(newer), earlier=study))
    assert len(retrained.table) == 240 and retrained.run.recipe.steps == run.recipe.steps
    del newer["air"]
    tables.write_csv(path, newer)
    renewed = refreshed(study)
    assert renewed.missing == ["air"] and any("r = fuel/air" in line.en for line in renewed.misfits)


def test_set_points_move_the_raw_columns_and_keep_a_formula_in_its_range(tmp_path, capsys):
    columns = simulated()
    columns["y"] -= columns["speed"]
    save_run(run_of(study_of(columns, inputs=["r"])), path := tmp_path / "m.psobp")
    main(["optimise", str(path), "--goal", "y=max", "--adjust", "fuel", "air", "--json"])
    advised = json.loads(capsys.readouterr().out)["inputs"]
    ratios = columns["fuel"] / columns["air"]
    assert np.quantile(ratios, 0.95) < advised["fuel"] / advised["air"] <= ratios.max() * (1 + 1e-9)


def test_outliers_are_marked_in_the_columns_that_a_formula_reads():
    columns = simulated()
    columns["fuel"][5] = 900
    study = study_of(columns, inputs=["r"])
    outliers = find_outliers(study.table, study.recipe.roles, study.recipe.select(study.as_read))
    assert list(outliers) == ["fuel"]
    assert study.with_edits(with_gaps(study.recipe.edits, study.table, outliers)).table["r"].gaps[5]
