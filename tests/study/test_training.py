from threading import Event

import numpy as np
import pytest

from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.verdict import Tone
from psobp_desktop.engine.records import Epoch, SwarmStep
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.study.runs.training import train
from tests.tables import kiln, recipe_for, table_of, trained


@pytest.mark.parametrize(("method", "hidden"), [("pso-bp", "6"), ("bp", "6"), ("pso-bp", "6,3")])
def test_a_network_learns_what_a_line_cannot(method, hidden):
    run = trained(kiln(400), method=method, hidden=hidden, epochs=200)
    assert run.scores[0].model.test.rmse < 0.2 < 1 < run.scores[0].linear.test.rmse
    assert "less error than a straight-line fit" in words_of(run)


@pytest.mark.parametrize("order", ["time", "none"])
def test_test_rows_leave_no_trace_in_the_model(order):
    columns = kiln()
    columns["heat"][::9] = np.nan
    before = trained(columns, order=order)
    test_rows = before.points.rows[before.points.parts == Part.TEST]
    columns["heat"][test_rows] = columns["strength"][test_rows] = 1e6 + test_rows
    columns["fuel"][test_rows] = "wood"
    after = trained(columns, order=order)
    assert (after.model.features, after.model.heads) == (before.model.features, before.model.heads)
    assert (after.model.members[0].weights == before.model.members[0].weights).all()
    np.testing.assert_array_equal(after.typical_inputs, before.typical_inputs)


def test_several_targets_may_have_different_gaps():
    columns = kiln(400)
    columns["cost"] = columns["heat"] * 0.1 + columns["feed"] ** 2
    columns["cost"][::2] = columns["strength"][::3] = np.nan
    run = trained(columns, ["strength", "cost"], hidden=8, epochs=200)
    assert [scores.model.all.rows for scores in run.scores] == [266, 200]
    assert all(scores.model.test.r2 > 0.98 for scores in run.scores)


@pytest.mark.parametrize("kind", [SwarmStep, Epoch])
def test_stop_keeps_the_best_model_so_far(kind):
    table, stop, seen = table_of(kiln()), Event(), []

    def watch(step):
        if isinstance(step, kind):
            seen.append(step)
            if len(seen) == 4:
                stop.set()

    run = finish(train(table, recipe_for(table), stop), watch)
    best = seen[-1] if kind is SwarmStep else min(seen, key=lambda epoch: epoch.validation_error)
    assert run.stopped and len(seen) == 4
    assert (run.model.members[0].weights == best.weights).all()
    assert "stopped early" in words_of(run)


@pytest.mark.parametrize("method", ["pso-bp", "bp"])
def test_stop_before_any_step_gives_no_model(method):
    table, stop = table_of(kiln()), Event()
    with pytest.raises(Stopped):
        finish(train(table, recipe_for(table, method=method), stop), lambda _step: stop.set())


def words_of(run):
    judged = verdict(run, 0)
    return " ".join(map(str, [judged.headline, *judged.details]))


def test_the_verdict_admits_a_useless_model():
    run = trained(kiln() | {"strength": np.random.default_rng(5).normal(size=200)})
    assert verdict(run, 0).tone is not Tone.GOOD
    assert "less error" not in words_of(run)


def test_the_verdict_admits_that_the_previous_value_does_better():
    walk = np.cumsum(np.random.default_rng(0).normal(size=200))
    words = words_of(trained(kiln() | {"strength": walk}, order="time"))
    assert "On the last 40 rows" in words and "previous measured value" in words


def test_without_test_rows_the_verdict_says_so():
    run = trained(kiln(), test_share=0)
    assert run.data.part_rows == (170, 30, 0, 0)
    assert "no test rows" in words_of(run)


def test_settings_are_read_as_people_type_them():
    settings = changed(Settings(), {"hidden": "８，４", "test-share": "25%", "c1": " 2 ", "method": "BP"})
    assert (settings.hidden, settings.test_share, settings.swarm.c1, settings.method) == (
        (8, 4),
        0.25,
        2,
        "bp",
    )


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("hidden", "0"),
        ("hidden", "-3"),
        ("hidden", ""),
        ("seed", "1.5"),
        ("goal", "nan"),
        ("method", "svm"),
        ("colour", "1"),
    ],
)
def test_a_bad_setting_is_named(name, typed):
    with pytest.raises(UserError, match=name):
        changed(Settings(), {name: typed})


def test_real_concrete_reaches_the_usual_accuracy(real_data):
    from psobp_desktop.reading import read_table

    table = read_table(real_data / "tables/concrete.csv")
    published = {"find_batches": "off", "hidden": 10, "iterations": 100, "epochs": 1000}  # rows at random
    recipes = [recipe_for(table, seed=seed, **published) for seed in range(5)]
    assert np.mean([finish(train(table, recipe)).scores[0].model.test.rmse for recipe in recipes]) < 6.2


def test_after_stop_a_large_table_is_judged_on_a_sample_and_says_so():
    table, stop = table_of(kiln(40_000)), Event()
    run = finish(
        train(table, recipe_for(table), stop), lambda step: isinstance(step, SwarmStep) and stop.set()
    )
    assert run.scores[0].model.all.rows < 40_000 and "even sample" in str(run.notes[0])
