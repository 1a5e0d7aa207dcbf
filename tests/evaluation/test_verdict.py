from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation import evaluator
from psobp_desktop.evaluation.screening import interpolated_share
from psobp_desktop.evaluation.skill import HeldOut
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.evaluation.verdict import model_verdict, verdict, verdict_line
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.features.steps import Steps
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.runs.training import train
from psobp_desktop.study.specifications.tolerances import parse_tolerance
from tests.tables import minutes, recipe_for, table_of, trained, wandering


def line(rows=300, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, rows))
    return {"a": a, "b": b, "y": 10 + 3 * a - b + rng.normal(0, noise, rows)}


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def luck(draw, **dependence):
    """How often predictions that are unrelated to the measurements pass for better than the mean."""
    rng = np.random.default_rng(0)
    return np.mean([HeldOut(draw(rng), 0.3 * draw(rng), **dependence).p_value(0) < 0.025 for _ in range(500)])


@pytest.mark.parametrize("rows", [4, 20, 200])
def test_luck_seldom_passes_for_skill(rows):
    assert luck(lambda rng: rng.normal(size=rows)) < 0.025


@pytest.mark.parametrize(
    ("draw", "dependence"),
    [
        (lambda rng: np.repeat(rng.normal(size=5), 40), {"groups": np.arange(200) // 40}),
        (lambda rng: wandering(200, rng.integers(1e9)), {"serial": True}),
    ],
)
def test_rows_that_err_together_count_for_less(draw, dependence):
    assert luck(draw, **dependence) < 0.04 < 0.1 < luck(draw)


def test_the_worst_rmse_of_independent_rows_is_the_chi_squared_bound():
    errors = np.random.default_rng(0).normal(size=30)
    skill = HeldOut(np.arange(30.0), np.arange(30.0) + errors).skill([14.5])
    assert skill.worst_rmse == pytest.approx(np.sqrt(errors @ errors / stats.chi2.ppf(0.05, 30)))


def test_a_lucky_level_is_no_skill():
    rng = np.random.default_rng(0)
    held_out = HeldOut(rng.normal(1, 0.5, 20), rng.normal(1, 0.01, 20))
    assert held_out.skill([3]).p_value < 0.001 and held_out.skill([3, 1]).p_value > 0.025


def test_an_accurate_model_is_good_where_a_line_will_do():
    judged = verdict(trained(line(), hidden=1), 0)
    assert judged.tone == "good" and "straight-line fit does as well" in judged.details[0].en


def test_the_worst_target_decides_and_is_named():
    columns = line() | {"weak": line(noise=1.2)["y"], "noise": np.random.default_rng(9).normal(size=300)}
    run = trained(columns, ["y", "weak", "noise"], method="linear")
    assert [verdict(run, target).tone for target in range(3)] == ["good", "caution", "poor"]
    assert model_verdict(run).tone == "poor" and "Poor for noise" in verdict_line(run).en


def test_the_mean_is_that_of_the_training_rows():
    y = line()["y"] + np.arange(300) / 100
    run = trained(line() | {"y": y}, method="linear", order="time")
    assert run.scores[0].baselines["mean"] == pytest.approx(rms(y[240:] - y[:204].mean()))
    assert "last_value" not in trained(line(), method="linear").scores[0].baselines


@pytest.mark.parametrize(("horizon", "back"), [(0, 8), (5, 8), (8, 8), (24, 24), (25, 32)])
def test_the_last_value_is_the_newest_known_one_of_the_same_group(horizon, back):
    """Five lines log at the same times, and each has a result on every eighth row."""
    rng, step = np.random.default_rng(0), np.repeat(np.arange(400), 5)
    unit = np.tile(np.arange(5), 400)
    y = 100 * unit + np.sin(step / 30) + rng.normal(0, 0.01, 2000)
    columns = {"time": minutes(step), "unit": unit.astype(str), "a": rng.random(2000)}
    table = table_of(columns | {"y": np.where(step % 8, np.nan, y)})
    recipe = recipe_for(table, ["y"], method="linear")
    recipe = replace(recipe, roles=recipe.roles | {"unit": Role.GROUP}, steps=Steps(horizon=horizon))
    tested = recipe.select(table).rows(Part.TEST)
    tested = tested[step[tested] >= back]
    stated = finish(train(table, recipe)).scores[0].baselines["last_value"]
    assert stated == pytest.approx(rms(y[tested] - y[tested - 5 * back]))


def test_a_model_that_the_last_value_beats_is_not_good():
    a = np.sin(np.arange(1000) / 20)
    run = trained({"time": minutes(range(1000)), "a": a + line(1000)["a"] / 2, "y": a}, method="linear")
    assert standing(run, 0).scores.r2 > 0.9 and verdict(run, 0).tone == "caution"
    assert "previous measured value" in verdict(run, 0).details[0].en


@pytest.mark.parametrize(
    ("noise", "tolerance", "tone"),
    [
        (0.1, Tolerance(0.3), "good"),
        (0.1, Tolerance(0.1), "caution"),
        (0.1, Tolerance(0.2, relative=True), "poor"),
        (1.1, Tolerance(30, relative=True), "good"),  # without it, caution
        (100, Tolerance(1000), "poor"),  # the mean would do as well
    ],
)
def test_a_tolerance_decides_the_colour(noise, tolerance, tone):
    columns = line(600, noise)
    run = replace(trained(columns, method="linear"), tolerances={"y": tolerance})
    tested = run.points.parts == Part.TEST
    measured = columns["y"][run.points.rows[tested]]
    misses = np.abs(run.points.predicted[tested, 0] - measured) / (
        measured / 100 if tolerance.relative else 1
    )
    assert standing(run, 0).hit_rate == np.mean(misses <= tolerance.size) and verdict(run, 0).tone == tone


@pytest.mark.parametrize(("method", "settings", "inputs"), [("quadratic", 4, "ab"), ("linear", 2, "a")])
def test_recalling_the_replicates_of_a_few_settings_earns_no_green(method, settings, inputs):
    rng, which = np.random.default_rng(0), np.arange(16) % settings
    unrelated = {
        name: (rng.permutation(settings) + rng.random(settings) / 2)[which] for name in [*inputs, "y"]
    }
    run = trained(unrelated | {"y": unrelated["y"] + rng.normal(0, 0.01, 16)}, method=method)
    judged = verdict(run, 0)
    assert standing(run, 0).scores.r2 > 0.9 and judged.tone == "caution"
    assert f"only {settings} different settings" in str(judged.details[0])


def test_a_few_settings_around_a_centre_point_earn_no_green_either():
    a, b, y = np.repeat([[0, 0, 1], [-1, -1, 0], [1, -0.9, 3], [0.9, 1, 2.0]], 4, axis=0).T
    run = trained({"a": a, "b": b, "y": y + np.random.default_rng(0).normal(0, 0.01, 16)}, method="quadratic")
    assert (
        "only 4 different settings" in str(verdict(run, 0).details[0]) and verdict(run, 0).tone == "caution"
    )


def test_labels_have_no_settings_between_them_and_may_earn_green():
    rng, which = np.random.default_rng(0), np.arange(30) % 3
    columns = {"fuel": np.array(["gas", "oil", "coal"])[which], "y": which + rng.normal(0, 0.1, 30)}
    assert verdict(trained(columns, method="linear"), 0).tone == "good"


def test_tolerances_are_read_as_people_type_them():
    spec = ColumnSpec(name="y", kind=Kind.NUMBER)
    assert parse_tolerance(spec, "±0.5") == parse_tolerance(spec, " +/-０.５") == Tolerance(0.5)
    assert parse_tolerance(spec, "2 ％") == parse_tolerance(spec, "2", relative=True) == Tolerance(2, True)
    assert parse_tolerance(spec, " ") is None
    for typed in ("0", "-1", "some", "%", "inf", "1e999%"):
        with pytest.raises(UserError, match="above 0"):
            parse_tolerance(spec, typed)


def test_a_percentage_of_a_percentage_must_be_made_clear():
    spec = ColumnSpec(name="moisture", kind=Kind.NUMBER, unit="%")
    with pytest.raises(UserError, match="unclear"):
        parse_tolerance(spec, "2%")
    assert parse_tolerance(spec, "2%rel") == Tolerance(2, True)
    assert parse_tolerance(spec, "2%", relative=False) == parse_tolerance(spec, "2") == Tolerance(2)
    assert parse_tolerance(replace(spec, unit="", percent=True), "2%", relative=False) == Tolerance(0.02)


def test_a_sample_keeps_the_worst_errors_for_charts_and_not_for_statistics(monkeypatch):
    monkeypatch.setattr(evaluator, "MOST_POINTS", 200)
    columns = line(3000)
    columns["y"][[1, 2, 2997]] += 50
    points = trained(columns, method="linear").points
    charted, even = (set(points.rows[points.of(0, None, extremes)[0]]) for extremes in (True, False))
    assert {1, 2, 2997} <= charted and even == set(np.linspace(0, 2999, 200).astype(int))


def test_a_run_without_stored_skill_gets_the_same_verdict():
    run = trained(line(), method="linear")
    old = replace(run, scores=(replace(run.scores[0], skill=None, baselines={}),))
    assert standing(old, 0).baselines == pytest.approx(standing(run, 0).baselines)
    assert verdict(old, 0) == verdict(run, 0)


def test_every_released_model_gets_a_verdict():
    runs = [load_run(path) for path in Path(__file__).parents[1].rglob("*.psobp")]
    numeric = [run for run in runs if not run.model.class_head]
    assert numeric and all(standing(run, 0).baselines.keys() >= {"mean", "linear"} for run in numeric)
    assert "good" in {model_verdict(run).tone for run in runs}


def test_a_hit_rate_on_few_independent_rows_needs_room_to_spare():
    run = trained(line(), method="linear")
    own = run.scores[0]
    skill = replace(own.skill, effective_rows=3.0, worst_rmse=3 * own.model.test.rmse)
    run = replace(run, scores=(replace(own, skill=skill),))
    tones = [verdict(replace(run, tolerances={"y": Tolerance(size)}), 0).tone for size in (0.25, 0.75)]
    assert tones == ["caution", "good"]


def test_no_gain_is_claimed_over_a_line_that_is_worse_than_the_mean():
    columns = line() | {"time": minutes(300)}
    columns["a"][-1] = 1000  # a test row that throws a line far off, while a network levels out
    columns["y"] = np.tanh(10 * (columns["a"] - 0.5))
    judged = verdict(trained(columns, hidden=1), 0)
    words = " ".join(detail.en for detail in judged.details)
    assert "straight-line fit, which fails here" in words and "less error" not in words


@pytest.mark.parametrize("decimals", [3, 12])
def test_a_target_that_was_filled_in_between_results_is_not_green(decimals):
    rows = np.arange(800)
    filled = np.interp(rows, rows[::8], 50 + wandering(100, 0, memory=0.5)).round(decimals)
    columns = {
        "time": minutes(rows),
        "a": filled + np.random.default_rng(1).normal(0, 0.02, 800),
        "y": filled,
    }
    own = verdict(trained(columns | {"b": wandering(800, 2)}, ["y"], method="linear"), 0)
    assert own.tone is Tone.CAUTION and any("straight lines" in words.en for words in own.details)


def test_smooth_or_noisy_values_are_not_taken_for_interpolated():
    slow = 50 + 20 * np.sin(np.arange(2000) / 150)
    for values in slow, slow.round(2), slow.round(), wandering(2000, 0).round(1), np.arange(2000.0):
        assert interpolated_share(values) == 0


@pytest.mark.parametrize("effect, tone", [(0, Tone.CAUTION), (6, Tone.GOOD)])
def test_telling_a_stopped_plant_from_a_running_one_earns_no_green(effect, tone):
    rng, running = np.random.default_rng(0), np.arange(1000) % 50 >= 10
    feed, fuel, noise = rng.normal(size=(3, 1000))
    levels = {"feed": 100 + 10 * feed, "fuel": 20 + fuel, "y": 60 + effect * feed + 2 * noise}
    columns = {"time": minutes(range(1000))} | {name: own * running for name, own in levels.items()}
    own = verdict(trained(columns, ["y"], method="linear"), 0)
    assert own.tone is tone and ("stopped plant" in own.details[0].en) == (tone is Tone.CAUTION)
