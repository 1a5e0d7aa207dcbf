"""Soft sensors on a simulated plant whose dynamics, drift and noise are known."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest

import psobp_desktop as psobp
from psobp_desktop.analysis.health.check import check_health
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.what_if import mixtures_of, moved, ranked_inputs, typical_row
from psobp_desktop.cli import main
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.core.times import moments
from psobp_desktop.engine.kalman import Bank, Results
from psobp_desktop.features.sensor.dynamics import Dynamics, respond
from psobp_desktop.model.corrector import LabResultFate
from psobp_desktop.model.prediction import advance, predict
from psobp_desktop.model.sensor import START, SensorState, take_result
from psobp_desktop.reading.frames import read_frame

ROWS, TRAINED, DELAY = 3000, 2000, 6


def lagged(values, dead_time, lag):
    """A first-order lag plus dead time, step by step."""
    level, levels = values[0], []
    for value in values:
        level += (value - level) * (1 - math.exp(-1 / lag)) if lag else value - level
        levels.append(level)
    return np.array([levels[0]] * dead_time + levels)[: len(values)]


def plant(seed=0):
    """A log of two-minute readings with lab results at irregular times, and the true value on every row."""
    rng = np.random.default_rng(seed)
    feed, heat, idle = (lagged(rng.normal(0, 3, ROWS), 0, 4) for _ in range(3))
    truth = 50 + 3 * lagged(feed, 12, 8) - 2 * lagged(heat, 3, 0) + np.cumsum(rng.normal(0, 0.03, ROWS))
    truth += rng.normal(0, 0.1, ROWS)
    sampled = np.isin(np.arange(ROWS), np.cumsum(rng.integers(4, 13, ROWS)))
    times = pd.date_range("2024-03-01", periods=ROWS, freq="2min")
    log = {
        "time": times,
        "feed": feed,
        "heat": heat,
        "idle": idle,
        "purity": np.where(sampled, truth, np.nan),
    }
    return pd.DataFrame(log), truth


LOG, TRUTH = plant()
SAMPLES = np.flatnonzero(LOG.purity.notna())
LATE = SAMPLES[SAMPLES > TRAINED + 200]


def trained(log=LOG[:TRAINED], **options):
    return psobp.train(
        log, "purity", **{"soft_sensor": True, "lab_delay": "12min", "method": "linear"} | options
    )


@pytest.fixture(scope="module")
def sensor():
    return trained()


def table_of(sensor, frame):
    return read_frame(frame, ReadOptions(), sensor._run.model.known_specs)


def results_of(prediction):
    return np.column_stack([prediction.predicted, prediction.low, prediction.high])


def rmse(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


def with_results(changes):
    log = LOG.copy()
    log.loc[list(changes), "purity"] += list(changes.values())
    return log


def test_the_swarm_finds_each_dead_time_and_lag_in_minutes(sensor):
    found = sensor.dynamics
    assert list(found.index) == ["feed", "heat", "idle"] and set(found.unit) == {"min"}
    assert found.dead_time.tolist() == pytest.approx([24, 6, 0], abs=2)
    assert found.lag.tolist() == pytest.approx([16, 0, 0], abs=2.5)
    assert any("heat (6 min and" in notice for notice in sensor.notices)


def test_given_dynamics_are_kept_in_rows_or_in_time(tmp_path):
    model = trained(dynamics={"feed": ("20 min", "0.5h"), "heat": "2,1"})
    model.save(tmp_path / "m.psobp")
    again = psobp.load(tmp_path / "m.psobp")
    assert again.dynamics.loc[["feed", "heat"], ["dead_time", "lag"]].values.tolist() == [[20, 30], [4, 2]]
    assert again._run.recipe.steps == model._run.recipe.steps
    pd.testing.assert_frame_equal(again.predict(LOG), model.predict(LOG))


@pytest.mark.parametrize(
    "options", [{"method": "auto", "effort": "quick"}, {"method": "pso-bp", "iterations": 5}]
)
def test_any_method_beats_its_network_alone_and_the_last_result(options):
    model = trained(**options)
    own, out = model.summary.loc["purity"], model.predict(LOG)[TRAINED:]
    assert own.rmse < 0.7 * own.static and own.rmse < 0.3 * own.last_value and own.verdict == "good"
    assert rmse(out.purity_predicted - TRUTH[TRAINED:]) < 0.4
    inside = (out.purity_low <= TRUTH[TRAINED:]) & (TRUTH[TRAINED:] <= out.purity_high)
    assert 0.85 < inside.mean() < 0.97


def test_the_run_is_judged_as_predict_runs(sensor):
    run, out = sensor._run, sensor.predict(LOG[:TRAINED])
    tested = run.points.rows[run.points.parts == 2]
    own = sensor.summary.loc["purity"]
    assert own.rmse == pytest.approx(rmse((out.purity_predicted - LOG.purity)[tested]))
    assert own.last_value == pytest.approx(rmse((LOG.purity.shift(DELAY).ffill() - LOG.purity)[tested]))
    blind = sensor.predict(LOG[:TRAINED].drop(columns="purity"))
    assert own.static == pytest.approx(rmse((blind.purity_predicted - LOG.purity)[tested]))


def test_test_rows_take_part_in_no_choice(sensor):
    tested = sensor._run.points.rows[sensor._run.points.parts == 2]
    other = trained(with_results(dict(zip(tested, np.sin(tested) * 5, strict=True)))[:TRAINED])
    pd.testing.assert_frame_equal(other.predict(LOG), sensor.predict(LOG))


def test_a_result_counts_from_the_moment_that_it_is_reported(sensor):
    row, columns = LATE[3], ["purity_predicted", "purity_low", "purity_high"]
    before, after = (sensor.predict(log)[columns] for log in (LOG, with_results({row: 0.3})))
    assert np.flatnonzero((before != after).any(axis=1))[0] == row + DELAY


def test_a_wild_result_is_set_aside_and_shown(sensor):
    row = LATE[3]
    without, wild = (
        LOG.assign(purity=LOG.purity.mask(LOG.index == row)),
        sensor.predict(with_results({row: 400})),
    )
    assert wild.status[row] == "wild lab result set aside"
    assert wild.purity_predicted.values == pytest.approx(sensor.predict(without).purity_predicted, abs=0.01)


def test_a_lasting_step_is_followed_from_its_second_result(sensor):
    out = sensor.predict(with_results(dict.fromkeys(LATE, 8)))
    errors = (out.purity_predicted - TRUTH - 8)[LATE[1] + DELAY :]
    assert rmse(errors[:40]) < 1 and rmse(errors[40:]) < 0.4


def test_a_network_that_has_gone_wrong_gives_way_to_the_results(sensor):
    rng = np.random.default_rng(1)
    calm = 60 + np.cumsum(rng.normal(0, 0.05, ROWS))  # the inputs no longer matter
    log = LOG.assign(purity=np.where(LOG.purity.notna(), calm, np.nan))
    held = log.purity.shift(DELAY).ffill()
    assert rmse((sensor.predict(log).purity_predicted - calm)[800:]) < 1.1 * rmse((held - calm)[800:])


def test_the_interval_follows_recent_errors_and_grows_with_the_age_of_the_last_result(sensor):
    def widths(log):
        out = sensor.predict(log)
        return (out.purity_high - out.purity_low).to_numpy()

    usual, silent = widths(LOG), widths(LOG.assign(purity=LOG.purity[:TRAINED]))
    assert (
        silent[TRAINED + 500 :].mean()
        > 1.1 * silent[TRAINED + 50 : TRAINED + 100].mean()
        > usual[TRAINED:].mean()
    )
    noisy = widths(
        with_results(dict(zip(LATE, np.random.default_rng(2).normal(0, 1, len(LATE)), strict=True)))
    )
    assert noisy[-200:].mean() > 3 * usual[-200:].mean()


def test_when_the_lab_falls_silent_the_status_says_so_and_the_interval_is_the_networks_at_least(sensor):
    silent, alone = (sensor.predict(LOG.assign(purity=LOG.purity[:end]))[-300:] for end in (TRAINED, 0))
    assert silent.status.str.contains("no recent lab result").all()
    assert ((silent.purity_high - silent.purity_low) > 0.95 * (alone.purity_high - alone.purity_low)).all()
    assert not sensor.predict(LOG).status[100:].str.contains("lab result").any()


def test_without_history_a_steady_state_is_assumed_and_said(sensor):
    cases = pd.DataFrame({"feed": [0.5, -0.5], "heat": [0.0, 0.0], "idle": [0.0, 0.0]})
    out = sensor.predict(cases)
    assert out.purity_predicted[0] - out.purity_predicted[1] == pytest.approx(3, abs=0.3)
    assert set(out.status) == {"too little history, so a steady state is assumed; no recent lab result"}
    status = sensor.predict(LOG.drop(index=range(1000, 1200))).status
    assert "steady" in status[1200] and "steady" not in status[999] + status[1300]


def test_the_order_of_the_rows_does_not_matter(sensor):
    shuffled = sensor.predict(LOG.sample(frac=1, random_state=0)).sort_index()
    pd.testing.assert_frame_equal(shuffled, sensor.predict(LOG))


@pytest.mark.parametrize("timed", [True, False])
def test_reading_by_reading_it_equals_the_batch_and_its_state_stays_small(sensor, timed):
    log = with_results({SAMPLES[12]: 50})[:330].drop(index=[*range(60, 63), *range(150, 190)])
    log.loc[100:104, "feed"] = log.loc[220:260, "heat"] = np.nan
    if not timed:
        sensor, log = trained(LOG[:TRAINED].drop(columns="time"), lab_delay=DELAY), log.drop(columns="time")
    model, state, rows, sizes = sensor._run.model, START, [], []
    for at in range(len(log)):
        state, prediction = advance(model, state, table_of(sensor, log[at : at + 1]))
        rows.append(results_of(prediction))
        if at % 20 == 0:
            sizes.append(len(stored := state.to_bytes()))
            state = SensorState.from_bytes(stored)
    assert np.vstack(rows) == pytest.approx(results_of(predict(model, table_of(sensor, log))), rel=1e-9)
    assert sizes[-1] < 1.02 * sizes[6]


def test_a_rule_that_looks_back_holds_across_calls():
    sensor = trained(keep="idle steady within 2.5 for 10 min")
    model, state, statuses = sensor._run.model, START, []
    for at in range(0, 120, 2):
        state, prediction = advance(model, state, table_of(sensor, LOG[at : at + 2]))
        statuses += [str(prediction.status(row)) for row in range(2)]
    assert statuses == list(sensor.predict(LOG[:120]).status)
    assert 10 < sum("fails the rule" in status for status in statuses) < 100


def test_results_that_are_taken_one_by_one_equal_those_in_the_log(sensor):
    model, state, rows = sensor._run.model, START, []
    times = moments(table_of(sensor, LOG)["time"])
    readings, start = LOG.drop(columns="purity"), 0
    for sample in SAMPLES[:30]:
        state, prediction = advance(model, state, table_of(sensor, readings[start : sample + DELAY]))
        state, outcome = take_result(model, state, 0, times[sample] + 20, LOG.purity[sample])
        rows, start = [*rows, results_of(prediction)], sample + DELAY
        unsettled = "steady state" in prediction.status(len(prediction.table) - DELAY).en
        assert outcome is (LabResultFate.NO_READING if unsettled else LabResultFate.USED)
    assert np.vstack(rows) == pytest.approx(
        results_of(predict(model, table_of(sensor, LOG[:start]))), rel=1e-9
    )
    assert take_result(model, state, 0, times[0] - 86400, 50)[1] is LabResultFate.NO_READING
    with pytest.raises(UserError, match="older"):
        advance(model, state, table_of(sensor, readings[:1]))


def test_lines_side_by_side_each_have_their_own_memory_and_batches_share_one():
    other = plant(5)[0].assign(purity=lambda log: log.purity + 4)
    both = pd.concat([LOG.assign(line="A"), other.assign(line="B")], ignore_index=True)
    model = trained(both[both.time < LOG.time[TRAINED]], group="line")
    alone = model.predict(other.assign(line="B")).purity_predicted
    assert model.predict(both).purity_predicted[ROWS:].values == pytest.approx(alone.values)
    assert rmse((alone - other.purity)[TRAINED:]) < 0.6
    batches = LOG.assign(batch=[f"B{row // 10}" for row in range(ROWS)])
    assert trained(batches[:TRAINED], group="batch").summary.rmse.iloc[0] < 0.4


def test_a_refit_keeps_the_dynamics_and_the_health_check_sees_it_as_it_runs(sensor):
    refitted = trained(refit=True)
    pd.testing.assert_frame_equal(refitted.dynamics, sensor.dynamics)
    assert rmse((refitted.predict(LOG).purity_predicted - TRUTH)[TRAINED:]) < 0.4
    found = check_health(sensor._run, table_of(sensor, LOG[TRAINED:].assign(purity=LOG.purity + 0.5)))
    assert not found.health.is_alarm and found.targets[0].scores.rmse < 1.3 * sensor.summary.rmse.iloc[0]


def test_what_if_moves_every_path_of_an_input():
    quick = 4 * lagged(LOG.feed.to_numpy(), 0, 0)  # it first rises, and then falls back
    model = trained(LOG.assign(purity=LOG.purity + quick - 6 * lagged(LOG.feed.to_numpy(), 12, 8)))._run.model
    assert [spec.name for spec in model.input_specs][:2] == ["feed", "feed[2]"]
    assert 1 not in ranked_inputs(model, None)
    rows = moved(model, np.tile(typical_row(model), (2, 1)), {0: np.array([0.0, 1.0])})
    assert np.diff(model.predict(rows).predicted[:, 0]) == pytest.approx(4 + 3 - 6, abs=0.3)


def test_set_points_are_those_of_the_steady_state(sensor):
    steady = SteadyModel(sensor._run)
    low, high = steady.respond(np.array([[0.0, 0.5, 0.0], [0.5, -0.5, 0.0]])).predicted[:, 0]
    assert high - low == pytest.approx(3 * 0.5 + 2 * 1, abs=0.2)


def test_the_parts_of_a_blend_still_add_up_though_they_act_at_different_speeds():
    ore = 50 + 5 * LOG.feed
    blend = trained(LOG.drop(columns="feed").assign(ore=ore, scrap=100 - ore), dynamics={"scrap": (0, 30)})
    assert [mixture.total for mixture in mixtures_of(blend._run)] == pytest.approx([100])


def test_the_command_trains_compares_and_predicts_as_in_service(tmp_path, capsys):
    log, model, out = (str(tmp_path / name) for name in ("log.csv", "m.psobp", "out.csv"))
    LOG[:TRAINED].to_csv(log, index=False)
    options = [
        log,
        "--target",
        "purity",
        "--soft-sensor",
        "--lab-delay",
        "6",
        "--dynamics",
        "idle=0,0",
        "--json",
    ]
    assert main(["train", *options, "--method", "linear", "--out", model]) == 0
    summary = json.loads(capsys.readouterr().out)
    own = summary["targets"]["purity"]
    assert summary["soft_sensor"]["lab_delay"] == 12 and summary["soft_sensor"]["dynamics"][2]["given"]
    assert own["test"]["rmse"] < own["baselines"]["static"] < own["baselines"]["last_value"]
    assert main(["predict", model, log, "--out", out]) == 0
    errors = (pd.read_csv(out).purity_predicted - LOG.purity).dropna()[-own["test"]["rows"] :]
    assert rmse(errors) == pytest.approx(own["test"]["rmse"], rel=0.01)
    capsys.readouterr()
    assert main(["compare", *options[:-1], "--methods", "linear,bp", "--repeats", "1", "--lang", "en"]) == 0
    lowest = re.search(r"Lowest mean RMSE: .*, ([\d.]+)", capsys.readouterr().out)
    assert float(lowest[1]) < 0.6 * own["baselines"]["static"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lab_delay": "soon"}, "not a length of time"),
        ({"lab_delay": "30min", "ignore": "time"}, "number of rows"),
        ({"dynamics": {"feed": 3}}, "a dead time and a lag"),
        ({"dynamics": {"purity": (1, 1)}}, "Only an input"),
        ({"lags": {"purity": 1}}, "Remove the lags"),
    ],
)
def test_what_cannot_be_is_refused(options, words):
    with pytest.raises(UserError, match=words):
        trained(**options)


def test_dynamics_are_in_time_and_not_in_rows():
    times = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, 60))
    found = respond([Dynamics(0, 7)], [1.0 * (np.arange(60) > 0)], times, 1.0).values[0]
    assert found == pytest.approx(1 - np.exp(-(times - times[0]) / 7))
    values = np.random.default_rng(1).normal(size=60)
    assert respond([Dynamics(50, 30)], [values], 10.0 * np.arange(60), 10).values[0] == pytest.approx(
        lagged(values, 5, 3)
    )


def test_the_kalman_filter_equals_the_gaussian_process_that_it_stands_for():
    rng = np.random.default_rng(0)
    times, regressors, values = (
        np.cumsum(rng.uniform(1, 5, 12)),
        rng.normal(size=(12, 4)),
        rng.normal(size=12),
    )
    bank = Bank(np.zeros(1), rng.uniform(0.5, 3, (1, 4)), rng.uniform(2, 40, (1, 4)))
    apart = np.abs(times[:, None] - times)[..., None]
    kernel = (regressors[:, None] * regressors * bank.variances * np.exp(-apart / bank.lifetimes)).sum(axis=2)
    kernel += np.eye(12)
    weights = np.linalg.solve(kernel[:-1, :-1], kernel[-1, :-1])
    errors, variances, _noises = Results(times, regressors, values).errors(bank)
    assert errors[-1, 0] == pytest.approx(values[-1] - weights @ values[:-1])
    assert variances[-1, 0] == pytest.approx(kernel[-1, -1] - weights @ kernel[-1, :-1])
