import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.analysis.health.check import check_health
from psobp_desktop.analysis.health.verdict import health_verdict
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.steps import Steps
from psobp_desktop.model.model import Adjustable
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.runs.earlier_rows import has_rows_of
from psobp_desktop.study.runs.remedies import corrected, retrain, retraining_verdict
from psobp_desktop.study.runs.training import train
from psobp_desktop.study.study import Study
from tests.tables import minutes, recipe_for, table_of, trained, wandering


def plant(rows, seed, memory=0.0, offset=0.0, gain=2.0):
    """A simulated log whose noise has a standard deviation of 1."""
    a, b = np.random.default_rng(seed).uniform(0, 10, (2, rows))
    noise = wandering(rows + 50, seed + 10**6, memory)[50:] * np.sqrt(1 - memory**2)
    return {"time": minutes(np.arange(rows)), "a": a, "b": b, "y": gain * a - b + noise + offset}


@pytest.fixture(scope="module")
def run():
    return trained(plant(400, 0), method="linear")


@pytest.mark.parametrize(
    ("rows", "memory", "least_caught"),
    [(60, 0.0, 0.9), (300, 0.0, 0.98), (1000, 0.5, 0.85), (1000, 0.8, 0.5)],
)
def test_error_rates(rows, memory, least_caught):
    """Many models, since each one's own figures are off by chance."""
    quiet, caught = [], []
    for seed in range(20):
        run = trained(plant(rows, seed, memory), method="linear")
        rmse = run.scores[0].model.test.rmse
        for trial in range(5):
            fresh = 1000 + 5 * seed + trial
            quiet.append(not check_health(run, table_of(plant(50, fresh, memory))).health.is_alarm)
            off = plant(50, fresh, memory, offset=rmse * (-1) ** trial)
            caught.append(check_health(run, table_of(off)).health != "good")
    assert np.mean(quiet) >= 0.95
    assert np.mean(caught) >= least_caught


def test_the_figures_are_those_of_the_predictions(run):
    columns = plant(80, 1, offset=2)
    prediction, found = predict(run.model, table_of(columns)), check_health(run, table_of(columns)).targets[0]
    errors = prediction.predicted[:, 0] - columns["y"]
    assert (found.scores.rmse, found.scores.bias) == pytest.approx(
        (np.sqrt(np.mean(errors**2)), errors.mean())
    )
    assert found.coverage == np.mean(np.abs(errors) <= run.scores[0].half_width)


def test_a_late_offset_is_caught_and_corrected_in_a_file_that_runs_backwards(run):
    columns = plant(600, 2, offset=1.5 * (np.arange(600) >= 550))
    table = table_of({name: values[::-1] for name, values in columns.items()})
    check = check_health(run, table)
    assert check.health == "biased"
    mended = corrected(run, check)
    shift = predict(mended.model, table).predicted - predict(run.model, table).predicted
    assert shift == pytest.approx(mended.corrections[0].shifts[0]) and shift[0] == pytest.approx(1.5, abs=0.4)
    assert check_health(mended, table_of(plant(100, 3, offset=1.5))).health == "good"
    assert any("bias correction of +1." in words.en for words in verdict(mended, 0).details)
    assert not run.corrections


def test_one_typing_slip_is_pointed_out_and_decides_nothing(run):
    columns = plant(60, 4)
    columns["y"][11] = 5000
    check = check_health(run, table_of(columns))
    assert check.health == "good" and "at 2024-01-01 00:11. Without them, the RMSE is 1.04." in said(check)
    assert "data rows: 12." in health_verdict(dataclasses.replace(check, times=None), 0).details[-2].en


def changed(rows, seed, added):
    columns = plant(rows, seed)
    return table_of(columns | {"y": columns["y"] + added(columns, np.arange(rows)[::-1])})


def said(check):
    found = health_verdict(check, 0)
    return " ".join(words.en for words in (found.headline, *found.details))


def test_a_sound_model_earns_good_on_enough_rows_only(run):
    assert sum(check_health(run, table_of(plant(200, seed))).health == "good" for seed in range(1, 41)) >= 38
    assert {check_health(run, table_of(plant(8, seed))).health for seed in range(1, 9)} == {"unsure"}
    at_rest = {name: np.repeat(values, 200) for name, values in plant(1, 3).items()}
    assert check_health(run, table_of(at_rest)).health != "good"


@pytest.mark.parametrize("seed", range(5))
def test_errors_all_on_one_side_are_never_good(run, seed):
    columns = plant(309, 20 + seed)
    exact = predict(run.model, table_of(columns)).predicted[:, 0]
    slow = np.abs(wandering(309, seed, 0.99)) / 15 + 0.02
    assert check_health(run, table_of(columns | {"y": exact + slow})).health != "good"


@pytest.mark.parametrize(
    ("added", "words"),
    [
        (lambda c, age: 40.0 * (c["a"] > 9.7), "far off where a ≥ 9.7"),
        (lambda c, age: 40.0 * (c["b"] < 0.4) * (-1.0) ** age, "far off where b ≤ 0.3"),
        (lambda c, age: 9.0 * (c["a"] > 8) * (c["b"] < 2), "a ≥ 8.0"),
        (lambda c, age: 9.0 * (np.abs(c["a"] - 5) < 0.3), "a ≥ 4.7"),
        (lambda c, age: 4.0 * (age < 50) * (-1.0) ** age, "the newest"),
    ],
)
def test_a_bad_corner_and_new_scatter_are_named(run, added, words):
    check = check_health(run, changed(1000, 30, added))
    assert check.health == "retrain" and words in said(check)


def test_a_corner_of_scattered_rows_is_found_among_errors_that_follow_each_other():
    caught = []
    for seed in range(20):
        run, new = trained(plant(1000, seed, 0.8), method="linear"), plant(200, 1000 + seed, 0.8)
        check = check_health(run, table_of(new | {"y": new["y"] + 5 * (new["a"] > 9)}))
        caught.append(check.health == "retrain")
    assert np.mean(caught) >= 0.9


def test_a_bad_category_is_named():
    def graded(rows, seed):
        return {"grade": np.random.default_rng(seed).choice(list("ABC"), rows, p=[0.5, 0.45, 0.05])} | plant(
            rows, seed + 1
        )

    new = graded(300, 2)
    check = check_health(
        trained(graded(400, 0), method="linear"), table_of(new | {"y": new["y"] + 8 * (new["grade"] == "C")})
    )
    assert "far off where grade = C." in said(check)


@pytest.mark.parametrize(
    ("rows", "size", "before"), [(15, 40, 0), (6, -25, 0), (15, 4, 0), (30, 10, 20), (15, 90, 30)]
)
def test_a_step_is_corrected_by_its_own_size(run, rows, size, before):
    table = changed(500, 31, lambda c, age: np.where(age < rows, size, before * (age < 200)))
    check = check_health(run, table)
    assert check.health == "biased"
    assert corrected(run, check).corrections[0].shifts[0] == pytest.approx(size, abs=3 / np.sqrt(rows))


@pytest.mark.parametrize("blank_rows", [60, 200])
def test_a_blank_input_is_named_and_not_corrected_for(run, blank_rows):
    columns = plant(200, 32)
    columns["a"][-blank_rows:] = np.nan
    check = check_health(run, table_of(columns))
    assert check.health == "unsure" and f"a is blank in {blank_rows} of 200 rows" in said(check)
    assert corrected(run, check).corrections[0].shifts == (0,)


def test_a_poor_model_stays_poor_and_so_does_its_successor():
    def noise(rows, seed):
        return plant(rows, seed) | {"y": np.random.default_rng(seed + 50).normal(size=rows)}

    poor = trained(noise(300, 0), method="linear")
    assert check_health(poor, table_of(noise(200, 1))).health == "retrain"
    later = noise(200, 2)
    assert retraining_verdict(finish(retrain(poor, table_of(later | {"y": later["y"] + 9})))).tone == "poor"


@pytest.mark.parametrize("dated", [True, False])
def test_retraining_keeps_the_earlier_rows_and_counts_none_twice(dated):
    columns = {name: values for name, values in plant(330, 33).items() if dated or name != "time"}
    old = {name: values[:300].copy() for name, values in columns.items()}
    old["y"][-5:] = np.nan  # these results come late
    study = Study.of(table_of(old | {"note": np.arange(300) % 7}))
    study = study.with_recipe(recipe_for(study.table, ["y"], method="linear")).with_inputs(["a", "b"])
    study = study.with_edits(ManualEdits(excluded=((280, 282),)))
    first = finish(train(study.as_read, study.recipe))
    assert has_rows_of(study, first) and not has_rows_of(Study.of(table_of(plant(300, 34))), first)
    overlapping = table_of({name.upper(): values[250:] for name, values in columns.items()})
    done = finish(retrain(first, overlapping, earlier=study))
    assert done.table["y"].values == pytest.approx(columns["y"])
    assert sorted(done.run.points.rows) == [*range(280), *range(282, 330)]
    assert np.count_nonzero((done.run.points.rows >= 300) & (done.run.points.parts != 2)) >= 15


def test_shifted_inputs_are_named(run):
    columns = plant(100, 5)
    assert not any(shift.shifted for shift in check_health(run, table_of(columns)).shifts)
    shifted = check_health(run, table_of(columns | {"b": columns["b"] + 4, "y": columns["y"] - 4}))
    assert [shift.spec.name for shift in shifted.shifts if shift.shifted] == ["b"]
    assert shifted.health == "good"


def test_retraining_is_judged_on_rows_that_neither_model_has_seen():
    old_rows, new_rows = plant(200, 6), plant(600, 7, gain=3)
    del old_rows["time"], new_rows["time"]
    table = table_of(old_rows)
    recipe = replace(recipe_for(table, method="linear", test_share=0), edits=ManualEdits(excluded=((0, 1),)))
    old = finish(train(table, recipe))
    old = replace(old, model=replace(old.model, adjustable=(Adjustable("a", Range(1, 9)),)))
    with pytest.raises(UserError, match="trained on them: 199"):
        check_health(old, table)
    both = table_of({name.upper(): np.append(old_rows[name], new_rows[name]) for name in old_rows})
    check = check_health(old, both)
    assert check.health == "retrain" and check.targets[0].scores.rows == 601
    done = finish(retrain(old, both))
    tested = done.run.points.rows[done.run.points.parts == 2]
    assert done.contests[0].old.rows == np.count_nonzero((tested >= 200) | (tested == 0)) < len(tested)
    assert done.contests[0].new.rmse < 0.6 * done.contests[0].old.rmse
    assert done.run.recipe.edits == ManualEdits() and done.run.model.adjustable == old.model.adjustable


def test_lags_and_rules_are_replayed():
    def lagged(rows, seed):
        columns = plant(rows, seed)
        y = np.where(columns["b"] > 1, np.roll(columns["y"] + columns["b"], 2), 0)
        return table_of(columns | {"y": y})

    table, steps = lagged(300, 8), Steps(rules=(Rule("b", ">", 1.0),), lags={"a": (2,)})
    run = finish(train(table, replace(recipe_for(table, method="linear"), steps=steps)))
    new = lagged(100, 9)
    check = check_health(run, new)
    assert check.health == "good"
    assert list(check.targets[0].rows) == [row for row in range(2, 100) if new["b"].values[row] > 1]
    with pytest.raises(UserError, match="Missing columns: y"):
        check_health(run, dataclasses.replace(new, columns=new.columns[:-1]))


def test_a_retrained_model_is_green_only_for_a_lead_beyond_chance(run):
    def tones(offset):
        tables = (table_of(plant(100, seed, offset=offset)) for seed in range(100, 130))
        return [retraining_verdict(finish(retrain(run, table))).tone for table in tables]

    assert tones(0.3).count("good") <= 4
    assert tones(3).count("good") >= 27


def test_a_model_that_was_in_doubt_is_not_called_good_for_being_unchanged():
    def weak(rows, seed):
        columns = plant(rows, seed)
        return columns | {"y": columns["y"] + np.random.default_rng(seed + 99).normal(0, 9, rows)}

    found = health_verdict(check_health(trained(weak(1000, 0), method="linear"), table_of(weak(600, 1))), 0)
    assert found.tone == "caution" and found.headline.en.startswith("Caution, as when it was trained")
