from threading import Event

import numpy as np
import pytest

from psobp_desktop.engine import threads
from psobp_desktop.engine.classifier.networks import Networks
from psobp_desktop.engine.committee.plan import EFFORTS
from psobp_desktop.engine.records import Epoch
from psobp_desktop.engine.softmax import log_softmax
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.training import train
from tests.tables import kiln, minutes, recipe_for, table_of, trained


def graded(rows=200):
    columns = kiln(rows)
    return columns | {"strength": np.array(["C", "B", "A"])[np.digitize(columns["strength"], [42, 44])]}


def auto(columns):
    return trained(columns, ["strength"], method="auto", effort="quick")


@pytest.mark.parametrize(("inputs", "classes"), [(4, 2), (60, 12), (150, 3)])
def test_the_model_keeps_to_the_weights_of_its_effort(inputs, classes):
    x = np.random.default_rng(0).lognormal(size=(inputs, 300))
    grades = np.char.add("G", (x[0].argsort().argsort() * classes // 300).astype(str))
    run = auto({f"x{at}": values for at, values in enumerate(x)} | {"strength": grades})
    assert run.model.weight_count < 1.2 * EFFORTS["quick"].weights


def test_the_gradient_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 3)).astype(np.float32), np.eye(3, dtype=np.float32)[rng.integers(3, size=30)]
    trains = np.array([np.arange(30) % 3 > 0, np.full(30, True)])
    networks = Networks(x, y, trains, 100, 10, rng)
    gradient, start = networks.back_propagate(np.arange(30), np.zeros_like(x)), networks.weights.astype(float)

    def loss(weights):
        networks.weights = weights
        logs = np.array([log_softmax(own.outputs(x.astype(float))) for own in networks.fitted()])
        return -(logs * y)[trains].sum()

    slopes = [(loss(start + step) - loss(start - step)) / 2e-6 for step in 1e-6 * np.eye(len(start))]
    np.testing.assert_allclose(gradient, slopes, atol=1e-3)


def test_limits_on_two_inputs_are_found_among_idle_ones():
    x = np.random.default_rng(0).random((20, 1000))
    passes = (abs(x[0] - 0.5) < 0.3) & (x[1] < 0.8)
    run = auto({f"x{at}": own for at, own in enumerate(x)} | {"strength": np.where(passes, "A", "B")})
    assert run.classes.test.scores(run.model.class_head).accuracy > 0.95


def test_neither_test_rows_nor_cores_nor_a_file_change_the_probabilities(tmp_path, monkeypatch):
    columns = graded() | {"time": minutes(np.arange(200))}
    table, first = table_of(columns), auto(columns)
    assert first.classes.test.scores(first.model.class_head).accuracy > 0.75
    columns["heat"], columns["strength"] = columns["heat"].copy(), columns["strength"].copy()
    columns["heat"][160:], columns["strength"][160:] = 5000, "A"
    monkeypatch.setattr(threads, "WORKERS", 1)
    save_run(auto(columns), tmp_path / "m.psobp")
    second = load_run(tmp_path / "m.psobp")
    assert np.array_equal(predict(first.model, table).predicted, predict(second.model, table).predicted)


@pytest.mark.parametrize("rounds", [0, 3])
def test_stop_keeps_the_committee_so_far(rounds):
    table, stop = table_of(graded()), Event()
    steps = train(table, recipe_for(table, ["strength"], method="auto"), stop)
    with pytest.raises(StopIteration) as end:
        while True:
            if isinstance(step := next(steps), Epoch) and step.epoch == rounds:
                stop.set()
    run = end.value.value
    assert run.stopped and run.epochs == rounds
    assert run.classes.test.scores(run.model.class_head).accuracy > 0.6
