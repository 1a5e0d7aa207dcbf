from threading import Event

import numpy as np
import pytest

from psobp_desktop.core.errors import Stopped
from psobp_desktop.core.progress import finish
from psobp_desktop.engine import threads
from psobp_desktop.engine.committee.blend import best_mix
from psobp_desktop.engine.committee.flexible import FlexiblePlan, FlexibleTrainer, PiecewiseBasis
from psobp_desktop.engine.committee.folds import make_folds
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Epoch, SwarmStep
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.training import refit, train
from tests.tables import kiln, recipe_for, table_of, trained


def auto(columns, targets=(), **settings):
    return trained(columns, targets, **({"method": "auto", "effort": "quick"} | settings))


def error_on(run, columns, truth):
    return np.sqrt(np.mean((predict(run.model, table_of(columns)).predicted[:, 0] - truth) ** 2))


def named(x):
    return {f"x{number}": values for number, values in enumerate(x.T)}


@pytest.fixture(scope="module")
def run():
    return auto(kiln(400), effort="standard")


def test_it_comes_close_to_the_noise_within_its_weights_and_says_what_it_chose(run):
    assert run.scores[0].model.test.rmse < 0.125 and run.model.weight_count <= 10_000
    assert "For strength, Auto blends" in str(run.notes[0])


def test_the_interval_holds_and_widens_away_from_the_data(run):
    fresh = kiln(3000, seed=1)
    answer = predict(run.model, table_of(fresh))
    assert (
        0.86
        < np.mean(np.abs(answer.predicted[:, 0] - fresh["strength"]) < (answer.high - answer.predicted)[:, 0])
        < 0.95
    )
    far = predict(run.model, table_of({"heat": [900, 1200], "feed": [1, 4], "fuel": ["gas"] * 2}))
    near_width, far_width = (far.high - far.low)[:, 0]
    assert far_width > 3 * near_width


def test_a_row_gives_the_same_bits_alone_and_after_saving(run, tmp_path):
    columns = kiln(20, seed=2)
    batch = predict(run.model, table_of(columns))
    save_run(run, tmp_path / "auto.psobp")
    model = load_run(tmp_path / "auto.psobp").model
    for row in range(20):
        alone = predict(model, table_of({name: values[row : row + 1] for name, values in columns.items()}))
        assert (alone.predicted[0, 0], alone.high[0, 0]) == (batch.predicted[row, 0], batch.high[row, 0])


def test_neither_test_rows_nor_the_number_of_cores_change_the_model(monkeypatch):
    columns = kiln()
    monkeypatch.setattr(threads, "WORKERS", 1)
    before = auto(columns)
    test_rows = before.points.rows[before.points.parts == Part.TEST]
    columns["heat"][test_rows] = columns["strength"][test_rows] = 1e6 + test_rows
    monkeypatch.setattr(threads, "WORKERS", 3)
    after = auto(columns).model
    assert after.heads == before.model.heads
    assert [op.numbers.tolist() for op in after.lower().ops] == [
        op.numbers.tolist() for op in before.model.lower().ops
    ]


def test_noise_free_data_is_fitted_almost_exactly():
    x = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    curved, straight = (auto(named(x) | {"y": y}) for y in (np.sin(3 * x[:, 0]) * x[:, 1], x @ [2, -1]))
    assert curved.scores[0].model.test.r2 > 0.9999 and straight.scores[0].model.test.rmse < 1e-5


def test_twenty_rows_and_more_inputs_than_rows():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(20, 3))
    assert auto(named(x) | {"y": x @ [3, 1, 0] + rng.normal(0, 0.05, 20)}).scores[0].model.test.rmse < 0.2
    amounts = rng.uniform(size=(80, 3))
    peaks = np.exp(-(((np.arange(300) - np.array([[80], [150], [200]])) / 40) ** 2))
    spectra = amounts @ peaks + rng.normal(0, 0.002, (80, 300))
    assert auto(named(spectra) | {"y": amounts[:, 0] * amounts[:, 1]}).scores[0].model.test.r2 > 0.98


def test_wild_values_in_inputs_and_target_do_little_harm():
    columns, fresh = kiln(400), kiln(500, seed=1)
    columns["heat"][:3], columns["strength"][10:14] = 9e6, 4000
    assert error_on(auto(columns, test_share=0), fresh, fresh["strength"]) < 0.3


def test_a_few_inputs_that_matter_are_found_among_many_and_so_are_many_categories():
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=(1200, 80)), rng.integers(0, 30, 1200)
    y = x[:, 3] ** 2 + np.sin(2 * x[:, 50]) + rng.normal(size=30)[level] + rng.normal(0, 0.1, 1200)
    assert auto(named(x) | {"grade": level.astype(str), "y": y}).scores[0].model.test.r2 > 0.9


def test_each_target_learns_from_its_own_rows():
    columns = kiln(300)
    columns["cost"] = columns["heat"] * 0.1 + columns["feed"] ** 2
    columns["cost"][::2] = columns["strength"][::3] = np.nan
    assert all(scores.model.test.r2 > 0.98 for scores in auto(columns, ["strength", "cost"]).scores)


def test_on_a_drifting_line_it_keeps_up_with_the_linear_fit():
    rng = np.random.default_rng(0)
    x = np.cumsum(rng.normal(0.05, 0.3, (600, 3)), axis=0)
    scores = auto(named(x) | {"y": x @ [1, -1, 0.5] + rng.normal(0, 0.5, 600)}, order="time").scores[0]
    assert scores.model.test.rmse < 1.25 * scores.linear.test.rmse


@pytest.mark.parametrize(("kind", "linear"), [(SwarmStep, True), (Epoch, False)])
def test_stop_leaves_the_best_model_so_far(kind, linear):
    table, stop, seen = table_of(kiln()), Event(), []

    def watch(step):
        seen.append(isinstance(step, kind))
        if sum(seen) == 3:
            stop.set()

    run = finish(train(table, recipe_for(table, method="auto"), stop), watch)
    assert run.stopped and ([member.label.en for member in run.model.members] == ["Linear fit"]) == linear
    assert run.scores[0].model.test.r2 > 0


def test_a_refit_learns_from_the_test_rows_and_keeps_their_figures():
    columns = {"day": np.datetime64("2024-01-01") + np.arange(200)} | kiln()
    columns["heat"][-1] = 1010
    before = auto(columns)
    after = finish(refit(table_of(columns), before))
    assert (before.model.inputs[0].high < 1010) and after.model.inputs[0].high == 1010
    assert after.scores == before.scores
    assert any("before the refit" in str(words) for words in verdict(after, 0).details)


def test_a_stopped_refit_gives_no_model():
    stop = Event()
    with pytest.raises(Stopped):
        finish(refit(table_of(kiln()), auto(kiln()), stop), lambda _step: stop.set())


def test_the_flexible_gradient_against_finite_differences_of_the_saved_members():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 2)).astype(np.float32), rng.normal(size=40).astype(np.float32)
    data = make_folds(x, y, np.arange(40), False, 2, rng)
    plan = FlexiblePlan(Network((4, 3, 3, 1), "relu"), 2, 4, 100, 40, 0.0)
    trainer = FlexibleTrainer(data, [0, 1], plan, PiecewiseBasis(x, 4), rng)
    gradient = np.concatenate([layer.ravel() for layer in trainer.back_propagate(np.arange(40))])

    def loss(weights):
        trainer._average = weights
        members = enumerate(trainer.members())
        return sum(
            (((m.outputs(x.astype(float))[:, 0] - y) * (data.folds != k)) ** 2).sum() / 2 for k, m in members
        )

    start = trainer._average.astype(float)
    numeric = [(loss(start + step) - loss(start - step)) / 2e-6 for step in 1e-6 * np.eye(len(start))]
    np.testing.assert_allclose(gradient, numeric, atol=2e-4, rtol=1e-3)


def test_the_best_mix_worked_by_hand():
    # Independent errors mix by inverse variance; a worse copy of the first gets nothing.
    assert best_mix(np.array([[1.0, 0, 1.5], [0, 3, 0], [1.5, 0, 4]])) == pytest.approx([0.75, 0.25, 0])


@pytest.mark.parametrize("seed", range(10))
def test_no_other_mix_beats_the_best_even_with_a_duplicate(seed):
    rng = np.random.default_rng(seed)
    residuals = rng.normal(size=(3, 3)) @ rng.normal(size=(3, 50))
    residuals = residuals[[0, 1, 2, 2]]
    mix, others = best_mix(residuals @ residuals.T), rng.dirichlet(np.full(4, 0.3), 5000)
    assert mix.min() >= 0
    assert mix.sum() == pytest.approx(1)
    assert ((mix @ residuals) ** 2).sum() <= ((others @ residuals) ** 2).sum(axis=1).min() * (1 + 1e-7)
