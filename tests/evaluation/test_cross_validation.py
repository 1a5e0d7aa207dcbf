from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import chi2

from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.cross_validation import FoldFitter, cross_validate
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Checking
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.training import refit, train
from tests.tables import kiln, recipe_for, table_of, trained


def plane(rows=16, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(0, 10, (2, rows))
    return {"a": a, "b": b, "y": 50 + 3 * a - 2 * b + rng.normal(0, 0.3, rows)}


def press_residuals(columns):
    """Least squares' leave-one-out errors, from the hat matrix (Allen 1974)."""
    x = np.column_stack([np.ones(len(columns["y"])), columns["a"], columns["b"]])
    hat = x @ np.linalg.pinv(x)
    return (hat @ columns["y"] - columns["y"]) / (1 - np.diag(hat)), hat @ columns["y"]


def test_a_line_is_judged_by_its_press_residuals_and_then_learns_every_row(tmp_path):
    columns = plane()
    save_run(trained(columns, method="linear"), tmp_path / "m.psobp")
    run, (errors, fitted) = load_run(tmp_path / "m.psobp"), press_residuals(columns)
    own = standing(run, 0)
    assert (run.data.folds, run.data.part_rows, own.scores.rows) == (16, (16, 0, 0, 0), 16)
    assert run.points.of(0, Part.TEST)[1] - columns["y"] == pytest.approx(errors, abs=1e-4)
    assert run.points.predicted[:, 0] == pytest.approx(fitted, abs=1e-4)
    assert own.baselines["mean"] == pytest.approx(np.std(columns["y"]) * 16 / 15)
    assert own.rmse_range == pytest.approx(own.scores.rmse * np.sqrt(16 / chi2.ppf([0.95, 0.05], 16)))
    assert str(verdict(run, 0).headline).startswith("Good. Cross-validated on 16 rows")
    assert run.importance.rows == 16
    assert finish(refit(table_of(columns), run)) is run


@pytest.mark.parametrize("method", ["auto", "bp"])
def test_a_rows_own_value_has_no_part_in_its_prediction(method):
    columns, predicted = plane(9), []
    for change in (0, 40):
        columns["y"][3] += change
        predicted.append(trained(columns, method=method, effort="quick").points.cross_validated[:, 0])
    assert predicted[0][3] == predicted[1][3]
    assert predicted[0][4] != predicted[1][4]


def test_replicates_share_a_fold_and_every_row_is_tested_once():
    table = table_of({name: np.repeat(values, 3) for name, values in plane(20).items()})
    tested = np.array(recipe_for(table, method="bp").select(table).folds) == Part.TEST
    assert (tested.sum(axis=0) == 1).all()
    assert (np.ptp(tested.argmax(axis=0).reshape(20, 3), axis=1) == 0).all()


@pytest.mark.parametrize(
    ("rows", "settings", "test_rows"),
    [(30, {"test_share": 0}, 0), (30, {"test_share": 0.2}, 6), (30, {"order": "time"}, 6), (100, {}, 20)],
)
def test_a_given_share_an_order_or_more_rows_need_no_folds(rows, settings, test_rows):
    run = trained(kiln(rows), method="linear", **settings)
    assert (run.data.folds, run.data.part_rows[Part.TEST]) == (0, test_rows)


def test_the_share_can_be_made_automatic_again():
    assert changed(Settings(test_share=0.3), {"test_share": "Auto"}) == Settings()


def test_noise_is_never_called_good():
    for seed in range(15):
        columns = plane(20, seed) | {"y": np.random.default_rng(99 + seed).normal(size=20)}
        assert verdict(trained(columns, method="linear"), 0).tone != "good"


def test_stop_among_the_folds_keeps_the_model_and_claims_no_cross_validation():
    table, stop = table_of(plane()), Event()
    steps = train(table, recipe_for(table, method="bp"), stop)
    run = finish(steps, lambda step: isinstance(step, Checking) and step.done == 2 and stop.set())
    assert (run.stopped, run.data.folds, run.judged_on(0)) == (True, 0, Part.VALIDATION)
    assert verdict(run, 0).tone != "good"


def test_the_cores_change_nothing():
    table = table_of(plane(10))
    recipe = recipe_for(table, method="bp")
    one, two = (
        finish(cross_validate(FoldFitter(recipe.select(table), recipe.settings), Event(), n)) for n in (1, 2)
    )
    assert np.array_equal(one.predicted, two.predicted)


def test_compare_pools_the_rows_that_it_leaves_out():
    table = table_of(columns := plane())
    plan = replace(Comparing(), methods=("bp",), scheme="leave-one-out", repeats=2)
    found = finish(compare(table, recipe_for(table, method="bp"), plan, cores=1))
    rmse = np.sqrt(np.mean(press_residuals(columns)[0] ** 2))
    assert found.figures(found.methods.index("linear"), 0) == pytest.approx([rmse] * 2, rel=1e-3)
    assert np.isfinite(found.p_values).all()


def test_a_target_that_is_seldom_measured_is_tested_on_all_its_values():
    columns = plane(50)
    columns["z"] = np.where(np.arange(50) % 5, np.nan, np.sin(columns["a"]))
    run = trained(columns, ["y", "z"], method="linear")
    assert [scores.model.test.rows for scores in run.scores] == [50, 10]
