from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.analysis import explaining
from psobp_desktop.analysis.explaining import importance_in
from psobp_desktop.core.language import joined_sentences
from psobp_desktop.core.progress import finish
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.features.steps import Steps
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.training import refit, train
from psobp_desktop.views.run.explanation import Ranking, explanation_section
from tests.tables import kiln, recipe_for, table_of, trained


def shares(run, target=0):
    ranking = Ranking(run, run.importance, target)
    return dict(zip(ranking.names, ranking.percents[0] / 100, strict=True))


def straight(rows, seed=0):
    rng = np.random.default_rng(seed)
    a, b, idle = rng.normal(size=(3, rows))
    return {"a": a, "b": b, "idle": idle, "y": 2 * a + b + rng.normal(0, 0.3, rows)}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_friedmans_inputs_rank_as_in_the_function_and_its_noise_inputs_get_under_2_percent(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=(10, 3000))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    columns = {f"x{n}": values for n, values in enumerate(x, 1)} | {"y": y + rng.normal(size=3000)}
    found = shares(trained(columns, ["y"], method="auto", effort="quick", seed=seed))
    order = list(found)
    # x1 and x2 are equal by symmetry, and x3 and x5 nearly so.
    assert (order[0], set(order[1:3]), set(order[3:5])) == ("x4", {"x1", "x2"}, {"x3", "x5"})
    assert sum(found[name] for name in order[5:]) < 0.02
    assert sum(found.values()) == pytest.approx(1)


def test_in_a_straight_line_the_rise_is_twice_the_variance_of_each_term():
    importance = trained(straight(10_000), ["y"], method="linear").importance
    assert importance.rises[0] == pytest.approx([8, 2, 0], rel=0.08, abs=0.01)
    assert (importance.part, importance.rows) == (Part.TEST, 2000)


def test_the_error_bars_hold_the_true_share_about_nine_times_in_ten():
    run = trained(straight(5000), ["y"], method="linear")
    samples = [importance_in(run, table_of(straight(100, seed))) for seed in range(1, 151)]
    assert 0.82 < np.mean([abs(i.shares(0)[0] - 0.8) <= i.margins[0, 0] for i in samples]) < 0.97


@pytest.mark.parametrize("method", ["linear", "auto"])
def test_hundreds_of_idle_inputs_do_not_add_up(method):
    idle = np.random.default_rng(1).normal(size=(300, 1500))
    columns = straight(1500) | {f"idle{n}": values for n, values in enumerate(idle)}
    found = shares(trained(columns, ["y"], method=method, effort="quick"))
    assert found["a"] + found["b"] > 0.97


def test_a_model_of_pure_noise_mostly_says_that_no_input_helps():
    noises = np.random.default_rng(0).normal(size=(20, 4, 200))
    runs = (trained(dict(zip("abcy", noise, strict=True)), ["y"], method="linear") for noise in noises)
    said = [str(joined_sentences(Ranking(run, run.importance, 0).cautions())) for run in runs]
    assert sum("No input clearly helps" in words for words in said) >= 15


def test_a_category_and_all_lags_of_a_column_each_count_once():
    columns = kiln(400)
    columns["strength"] = 3 * (columns["fuel"] == "oil") + columns["feed"] + 8 * np.roll(columns["feed"], 2)
    table = table_of(columns)
    recipe = replace(recipe_for(table, ["strength"], method="linear"), steps=Steps(lags={"feed": (0, 1, 2)}))
    ranking = Ranking(run := finish(train(table, recipe)), run.importance, 0)
    assert ranking.names == ["feed", "fuel", "heat"] and not ranking.correlated


def test_each_target_has_its_own_ranking_even_one_that_is_seldom_measured():
    columns = straight(600)
    columns["lab"] = np.where(np.arange(600) % 7 == 0, columns["idle"], np.nan)
    run = trained(columns, ["y", "lab"], method="linear")
    assert [next(iter(shares(run, target))) for target in (0, 1)] == ["a", "idle"]


@pytest.mark.parametrize(("method", "rows"), [("pso-bp", "validation rows"), ("auto", "training rows")])
def test_without_test_rows_it_says_which_rows_it_used(method, rows):
    run = trained(kiln(80), ["strength"], method=method, effort="quick", test_share=0)
    assert rows in Ranking(run, run.importance, 0).basis().en


def test_it_is_seeded_saved_and_kept_by_a_refit(tmp_path):
    run = trained(kiln(), ["strength"])
    save_run(finish(refit(table_of(kiln()), run)), tmp_path / "m.psobp")
    saved = load_run(tmp_path / "m.psobp")
    assert shares(saved) == shares(run) == shares(trained(kiln(), ["strength"]))
    assert "before the refit" in Ranking(saved, saved.importance, 0).basis().en


def test_correlated_and_constant_inputs_are_pointed_out():
    columns = straight(200)
    columns |= {
        "copy": -columns["a"] + columns["idle"] / 9,
        "early": np.arange(200) % 50 * (np.arange(200) < 99),
    }
    run = trained(columns, ["y"], method="linear", order="time")
    ranking = Ranking(run, run.importance, 0)
    assert (
        ranking.correlated["a"] == ("copy", pytest.approx(-0.99, abs=0.01)) and "b" not in ranking.correlated
    )
    assert ranking.cautions()[-1].en == "Constant on these rows, so not judged: early."


def test_after_stop_it_is_brief_or_left_out(monkeypatch):
    table, stop = table_of(kiln()), Event()
    recipe = recipe_for(table, ["strength"])
    run = finish(train(table, recipe, stop), lambda step: hasattr(step, "iteration") and stop.set())
    assert run.stopped and sum(shares(run).values()) == pytest.approx(1)
    monkeypatch.setattr(explaining, "_A_MOMENT", 1000)
    assert explaining.held_out_importance(run.model, recipe.select(table), 0, 1, stop) is None
    assert "stopped" in explanation_section(replace(run, importance=None), 0).blocks[0].words
