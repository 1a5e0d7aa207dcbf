"""Forecasts of every step from one model. All series are simulated."""

import json

import numpy as np
import pandas as pd
import pytest

import psobp_desktop as psobp
from psobp_desktop.analysis.explaining import importance_in
from psobp_desktop.analysis.health.check import check_health
from psobp_desktop.cli import main
from psobp_desktop.codegen.program import program_of
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.engine.forward_ridge import BLOCKS, BlockedRidge
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.reading.frames import read_frame

STEPS = 6


def load(rows=900, seed=0, size=1.0):
    """Hourly load with a daily cycle, a wandering part, a plan that is known ahead, and a thermometer."""
    rng, hours = np.random.default_rng(seed), np.arange(rows)
    wander = np.convolve(rng.normal(size=rows), 0.8 ** np.arange(40))[:rows]
    plan = np.repeat(rng.integers(0, 2, rows // 4 + 1), 4)[:rows]
    y = size * (100 + 20 * np.sin(2 * np.pi * hours / 24) + 10 * plan + wander)
    time = pd.date_range("2024-03-04", periods=rows, freq="h")
    return pd.DataFrame({"time": time, "plan": plan, "heat": wander + rng.normal(size=rows), "y": y})


def with_future(data, origin):
    return pd.concat([data[:origin], data[origin : origin + STEPS][["time", "plan"]]])


def table_of(frame):
    return read_frame(frame, ReadOptions(), [])


@pytest.fixture(scope="module")
def data():
    return load()


@pytest.fixture(scope="module")
def model(data):
    return psobp.train(data[:800], "y", forecast=STEPS, known="plan", effort="quick")


def test_ridge_weights_are_those_of_the_normal_equations():
    rng = np.random.default_rng(0)
    x, y, blocks = rng.normal(3, 2, (80, 3)), rng.normal(size=80), np.arange(80) * BLOCKS // 80
    found = BlockedRidge.of(x, y, blocks, np.ones(80)).weights(np.ones(3, dtype=bool), 0.1)[0]
    x, y = x[10:], y[10:]
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    slopes = np.linalg.solve(z.T @ z / 70 + 0.1 * np.eye(3), z.T @ y / 70) / x.std(axis=0)
    assert found == pytest.approx([y.mean() - x.mean(axis=0) @ slopes, *slopes])


def test_it_beats_the_naive_forecasts_with_an_interval_for_each_step(model):
    steps = model.by_step.loc["y"]
    assert model.verdict == "good"
    assert (steps.rmse < 0.5 * steps[["last_value", "seasonal"]].min(axis=1)).all()
    assert steps.half_width[1] < 0.85 * steps.half_width[STEPS]
    assert steps.coverage.min() > 0.8


def test_the_naive_errors_are_those_known_at_each_origin(data, model):
    tested, y = model.scores.rows["y", "test"], data.y[:800]
    for step, own in model.by_step.loc["y"].iterrows():
        assert own.last_value == pytest.approx(np.sqrt(np.mean(y.diff(step)[-tested:] ** 2)))
        assert own.seasonal == pytest.approx(np.sqrt(np.mean(y.diff(24)[-tested:] ** 2)))


def test_nothing_after_an_origin_reaches_its_forecast(data, model):
    honest = model.predict(with_future(data, 850)).y_predicted[850:]
    assert honest.notna().all()
    peeking = data[: 850 + STEPS].copy()
    peeking.loc[850:, ["y", "heat"]] = np.nan, 99.0
    assert model.predict(peeking).y_predicted[850:].tolist() == pytest.approx(honest.tolist())
    later = data.copy()
    later.loc[820:, ["y", "heat"]] += 500
    before, after = (model.predict(own).y_predicted[30:821] for own in (data, later))
    assert after.tolist() == pytest.approx(before.tolist())


def test_test_rows_take_part_in_no_choice(data):
    changed = data.copy()
    changed.loc[750:, ["y", "heat"]] *= -7
    models = (psobp.train(own, "y", forecast=STEPS, method="linear") for own in (data, changed))
    first, second = (own.predict(data[:300])[["y_predicted", "y_high"]] for own in models)
    pd.testing.assert_frame_equal(first, second)


def test_a_known_input_enters_at_its_own_time(data, model):
    idle, busy = with_future(data, 850), with_future(data, 850)
    idle.loc[850:, "plan"], busy.loc[850:, "plan"] = 0, 1
    gains = (model.predict(busy).y_predicted - model.predict(idle).y_predicted)[850:]
    assert gains.tolist() == pytest.approx([10] * STEPS, abs=1.5)


def test_rows_are_appended_and_a_missing_plan_widens_the_interval(data, model):
    out, planned = model.predict(data[:850]), model.predict(with_future(data, 850))
    assert out.time[850:].tolist() == data.time[850 : 850 + STEPS].tolist()
    assert set(out.status[850:]) == {"gap filled: plan"}
    assert ((out.y_high - out.y_low)[850:] > 2 * (planned.y_high - planned.y_low)[850:]).all()


def test_a_gap_at_the_end_of_the_history_is_crossed_with_a_flag(data, model):
    given = with_future(data, 850)
    given.loc[847:, "y"] = np.nan
    out = model.predict(given)[850:]
    assert ((out.y_low < data.y[850:856]) & (data.y[850:856] < out.y_high)).all()
    assert ["beyond the last step" in status for status in out.status] == [False] * 3 + [True] * 3
    assert (out.y_high - out.y_low).loc[853] > 2 * (out.y_high - out.y_low).loc[852]


def test_rows_far_beyond_the_last_step_get_no_number(data, model):
    out = model.predict(pd.concat([data[:500], data[500:][["time", "plan"]]]))
    assert out.y_predicted[700:].isna().all()


def test_missing_hours_and_another_order_still_give_the_forecast(data, model):
    given = with_future(data, 850).drop([827, 828, 829, 845, 848])
    given.loc[840, "y"] = np.nan
    out = model.predict(given[::-1]).sort_index()
    whole = model.predict(with_future(data, 850))
    assert out.y_predicted.loc[850:].tolist() == pytest.approx(whole.y_predicted[850:].tolist(), abs=2)


def test_it_follows_a_level_beyond_the_training_range(data, model):
    out = model.predict(with_future(data.assign(y=data.y + 150), 850))
    assert out.y_predicted[850:].tolist() == pytest.approx((data.y[850:856] + 150).tolist(), rel=0.1)


def test_a_short_monthly_series_keeps_its_trend_and_growing_season():
    months = np.arange(132)
    noise = np.random.default_rng(1).normal(0, 0.01, 132)
    y = (100 + 3 * months) * (1 + 0.2 * np.sin(2 * np.pi * months / 12) + noise)
    data = pd.DataFrame({"month": pd.date_range("2010", periods=132, freq="MS"), "y": y})
    out = psobp.train(data[:120], "y", forecast=12, effort="quick").predict(data[:120])
    assert out.month[120:].tolist() == data.month[120:].tolist()
    assert out.y_predicted[120:].tolist() == pytest.approx(y[120:], rel=0.06)


def test_a_cycle_that_no_calendar_knows_is_found():
    y = np.tile(np.random.default_rng(2).normal(0, 5, 37), 12) + np.random.default_rng(3).normal(size=444)
    found = psobp.train(pd.DataFrame({"y": y}), "y", forecast=4, method="linear")
    assert "Seasons found for y, in steps: 37." in found.notices
    assert found.summary.rmse["y"] < 1.4


def test_one_absurd_value_is_left_out_and_spoils_nothing(data):
    spiked = data.assign(y=data.y.where(data.index != 300, 8765.4))
    clean, found = (psobp.train(own, "y", forecast=3, method="linear") for own in (data, spiked))
    assert found.summary.rmse["y"] == pytest.approx(clean.summary.rmse["y"], rel=0.05)
    assert any("far outside" in notice for notice in found.notices)


def test_a_target_measured_every_fourth_row_gets_a_sound_forecast(data):
    sparse = data.assign(y=data.y.where(data.index % 4 == 0))[:500]
    out = psobp.train(sparse, "y", forecast=3, method="linear").predict(sparse)
    assert out.y_predicted[497:].tolist() == pytest.approx(data.y[497:500].tolist(), abs=20)


def test_a_random_walk_is_not_green():
    walk = load().assign(y=np.random.default_rng(4).normal(size=900).cumsum())[["time", "y"]]
    found = psobp.train(walk, "y", forecast=STEPS, effort="quick")
    assert found.verdict != "good"
    assert "repeating the last value" in found.verdicts["y"]


@pytest.mark.parametrize("role", ["series", "group"])
@pytest.mark.parametrize("ahead", [{"forecast": 3, "known": "plan"}, {"horizon": 3, "lags": {"y": "0,1,21"}}])
def test_each_series_is_tested_on_its_newest_rows_and_gets_its_future(role, ahead):
    lines = {"A": load(400, 1), "B": load(400, 2, size=5)}
    both = pd.concat([own.assign(line=name) for name, own in lines.items()], ignore_index=True)
    found = psobp.train(both, "y", method="linear", **{role: "line"}, **ahead)
    points = found._run.points
    assert points.times[points.parts == 2].min() > points.times[points.parts < 2].max()
    out = found.predict(both)
    assert out.line[800:].tolist() == ["A"] * 3 + ["B"] * 3
    alone = found.predict(both[400:])
    assert out.y_predicted[803:].tolist() == pytest.approx(alone.y_predicted[400:].tolist())


def test_shared_times_point_to_series(data):
    with pytest.raises(UserError, match="Series"):
        psobp.train(pd.concat([data, data.assign(y=data.y + 1)]), "y", forecast=2)


@pytest.mark.parametrize("refit", [False, True])
def test_a_classic_method_forecasts_the_same_from_its_file(data, tmp_path, refit):
    quick = {"method": "pso-bp", "hidden": 3, "iterations": 3, "epochs": 5}
    found = psobp.train(data, "y", forecast=2, known="plan", refit=refit, **quick)
    found.save(tmp_path / "m.psobp")
    again = psobp.load(tmp_path / "m.psobp")
    pd.testing.assert_frame_equal(again.predict(data), found.predict(data))
    pd.testing.assert_frame_equal(again.by_step, found.by_step)


def test_the_naive_forecasts_are_methods_of_a_comparison(data, model):
    recipe = model._run.recipe
    recipe = type(recipe)(roles=recipe.roles, steps=recipe.steps, known=recipe.known)
    found = finish(compare(table_of(data[:300]), recipe, Comparing(methods=(), repeats=1), cores=1))
    ranked = [found.methods[at] for at in found.ranking(0)]
    assert ranked[2:] == ["seasonal", "last_value"]


def test_health_scores_only_new_rows_and_other_uses_refuse(data, model):
    (checked,) = check_health(model._run, table_of(data)).targets
    assert checked.rows.min() == 640
    assert checked.scores.rmse == pytest.approx(model.summary.rmse["y"], rel=0.25)
    with pytest.raises(UserError, match="does not apply to a forecast"):
        importance_in(model._run, table_of(data))
    with pytest.raises(UserError, match="this export cannot"):
        program_of(model._run, "m")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"horizon": 2}, "its own lags"),
        ({"forecast": 500}, "Too few rows"),
        ({"forecast": -1}, "whole number"),
    ],
)
def test_what_cannot_be_forecast_is_refused(data, options, words):
    with pytest.raises(UserError, match=words):
        psobp.train(data, "y", **{"forecast": 3} | options)


def test_the_command_reports_each_step(data, tmp_path, capsys):
    data[:300].assign(line="A").to_csv(path := tmp_path / "t.csv", index=False)
    options = "--target y --forecast 2 --known plan --series line --method linear --json"
    main(["train", str(path), *options.split(), "--out", str(tmp_path / "m.psobp")])
    said = json.loads(capsys.readouterr().out)
    assert said["inputs"] == ["heat", "plan"]
    assert [own["step"] for own in said["targets"]["y"]["by_step"]] == [1, 2]


def test_a_forecast_that_starts_from_a_wild_reading_says_so(data, model):
    spiked = with_future(data, 850)
    assert set(model.predict(spiked).status[100:]) == {"ok"}
    spiked.loc[849, "y"] *= 10
    statuses = model.predict(spiked).status
    assert set(statuses[100:850]) == {"ok"} and set(statuses[850:]) == {"starts from a sudden jump: y"}
