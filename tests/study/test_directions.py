import json

import numpy as np
import pandas as pd
import pytest

import psobp_desktop
from psobp_desktop.cli import main
from psobp_desktop.codegen import save_export
from psobp_desktop.codegen.program import program_of
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.study_file import load_study
from tests.codegen.test_exports import RUNNERS

SMALL = {"hidden": 6, "epochs": 25, "iterations": 5}


@pytest.fixture(scope="module")
def plant():
    """Simulated: a raises y and lowers z, b lowers y, and y has a hump in c."""
    rng = np.random.default_rng(0)
    a, b, c, noise, other = rng.normal(size=(5, 240))
    y = np.exp(np.tanh(a) - b / 2 + np.cos(c) + noise / 20)
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": y, "z": c - a + other / 10})


def trained(tmp_path, data, **choices):
    psobp_desktop.train(data, test_share=0.2, **choices).save(tmp_path / "m.psobp")
    return load_run(tmp_path / "m.psobp")


def assert_obeys(run, directions):
    """On random rows, up to a thousand times as far out as the training rows, and at each lag alone."""
    rng, model = np.random.default_rng(1), run.model
    codes = rng.normal(size=(600, len(model.inputs))) * rng.choice([1, 5, 1000], (600, 1))
    before = model.predict(codes).predicted
    for column, target, sign in directions:
        places = [at for at, feed in enumerate(model.derivation.feeds) if feed.source.name == column]
        assert places
        for place in places:
            higher = codes.copy()
            higher[:, place] += rng.exponential(size=len(codes))
            change = (model.predict(higher).predicted - before)[:, target]
            assert (sign * change >= -1e-9 * (1 + np.abs(before[:, target]))).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"effort": "quick"},
        {"method": "linear"},
        {"method": "pso-bp", **SMALL},
        {"method": "ga-pso-bp", **SMALL, "hidden": (6, 4), "trainer": "scg"},
        {"method": "pso", "iterations": 10, "scaling": "minmax"},
    ],
)
def test_a_wrong_direction_is_obeyed_at_every_lag_and_reported(tmp_path, plant, settings):
    run = trained(tmp_path, plant, target="y", ignore="z", lags={"a": [0, 1]}, falls=["a", "b"], **settings)
    assert_obeys(run, [("a", 0, -1), ("b", 0, -1)])
    assert run.model.heads[0].logarithm or "effort" in settings
    if settings.get("method") != "pso":  # so short a search learns too little to tell
        assert [effect.disagrees for effect in run.direction_checks[0].effects] == [True, False]
        assert verdict(run, 0).tone is not Tone.GOOD
        assert any("The data disagrees on a:" in words.en for words in verdict(run, 0).details)


def test_true_directions_cost_little_and_leave_the_other_inputs_free(tmp_path, plant):
    run = trained(tmp_path, plant, target="y", ignore="z", rises="a", falls="b", effort="quick")
    check = run.direction_checks[0]
    assert check.rmse < 0.2 * run.scores[0].linear.validation.rmse + check.free_rmse
    assert not any(effect.disagrees for effect in check.effects)
    low, top, high = run.model.predict(np.array([[0, 0, -1.5], [0, 0, 0], [0, 0, 1.5]])).predicted[:, 0]
    assert top > 2 * max(low, high)


def test_targets_of_one_network_follow_an_input_in_opposite_ways(tmp_path, plant):
    marks = {"target": ["y", "z"], "rises": {"a": "y"}, "falls": {"a": "z"}, "method": "bp"}
    run = trained(tmp_path, plant, epochs=40, **marks)
    assert_obeys(run, [("a", 0, 1), ("a", 1, -1)])
    assert min(scores.model.test.r2 for scores in run.scores) > 0.9
    with pytest.raises(UserError, match="at least 2 units"):
        trained(tmp_path, plant, hidden=1, **marks)


def test_the_effect_is_a_slope_times_a_deviation_and_owes_nothing_to_test_rows(tmp_path, plant):
    choices = {"target": "z", "inputs": ["c", "d"], "formulas": {"d": "2*a"}, "rises": "d", "order": "time"}
    check = trained(tmp_path, plant, method="linear", **choices).direction_checks[0]
    assert check.effects[0].free == pytest.approx(-plant.a[:192].std(), rel=0.03)
    assert check.effects[0].obeying == 0
    other = plant.assign(z=plant.z.where(plant.index < 192, -plant.z))
    assert trained(tmp_path, other, method="linear", **choices).direction_checks[0] == check


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"target": "y", "rises": "a", "falls": "a"}, "cannot both raise and lower"),
        ({"target": "y", "rises": "y"}, "no number input"),
        ({"target": "y", "rises": "a", "ignore": "a"}, "no number input"),
        ({"target": ["y", "z"], "rises": "a"}, "a=TARGET"),
        ({"target": "y", "rises": "a", "method": "quadratic"}, "cannot obey"),
        ({"target": "y", "rises": "a", "formulas": {"r": "a*b"}}, "also feeds the formula r"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(plant, choices, message):
    with pytest.raises(UserError, match=message):
        psobp_desktop.train(plant, **{"method": "linear", **choices})


def test_the_command_keeps_directions_in_the_study_and_gives_them_as_json(tmp_path, plant, capsys):
    data, study = tmp_path / "plant.csv", tmp_path / "s.psobp-study"
    plant.to_csv(data, index=False)
    words = ["--target", "y", "z", "--rises", "a=y", "A=z", "--set", "method=linear", "--json"]
    assert (
        main(["train", str(data), *words, "--out", str(tmp_path / "m.psobp"), "--save-study", str(study)])
        == 0
    )
    y, z = (own["directions"] for own in json.loads(capsys.readouterr().out)["targets"].values())
    assert not y["inputs"]["a"]["data_disagrees"] and y["rmse"] == y["free_rmse"]
    assert z["inputs"]["a"]["data_disagrees"] and z["costly"]
    assert load_study(study).recipe.directions == (Direction("a", "y", 1), Direction("a", "z", 1))


def test_a_soft_sensor_obeys_after_lab_results_that_disagree(tmp_path, plant):
    run = trained(tmp_path, plant, target="z", ignore="y", rises="a", method="linear", soft_sensor=True)
    model, rng = run.model, np.random.default_rng(2)
    (corrector,), belief = model.correctors, model.correctors[0].start()

    def regressors(codes):
        return corrector.regressors(model.features.apply(codes), model.ensemble(codes)[0, :, 0])

    codes = rng.normal(size=(100, len(model.inputs)))
    for time, (row, own) in enumerate(zip(codes, regressors(codes), strict=True)):
        made = corrector.estimates(belief, np.array([time]), own[None])[0]
        belief, _outcome = corrector.learnt(belief, time, own, made, -row[0])
    higher = codes + [feed.source.name == "a" for feed in model.derivation.feeds]
    before, after = (
        corrector.estimates(belief, np.full(100, 100), regressors(c))[:, 0] for c in (codes, higher)
    )
    assert (after >= before - 1e-12).all()


def test_an_idle_input_that_follows_another_is_seldom_said_to_disagree(tmp_path):
    said = 0
    for seed in range(20):
        a, blur, noise = np.random.default_rng(seed).normal(size=(3, 200))
        data = pd.DataFrame({"a": a, "idle": a + blur / 10, "y": a + noise})
        run = trained(tmp_path, data, target="y", rises="idle", method="linear")
        said += run.direction_checks[0].effects[0].disagrees
    assert said <= 2


def test_exported_code_obeys_far_outside_the_range(tmp_path, plant):
    run = trained(tmp_path, plant, target="y", ignore="z", falls="c", effort="quick")
    save_export(run, path := tmp_path / "model.py")
    rows = [[a, -a, c] for a in (-40, 0, 1) for c in (-1e4, -3, -1, -0.5, 0, 1, 3, 1e4)]
    answers = RUNNERS[".py"](path, program_of(run, "model"), rows)
    steps = np.diff(np.reshape([answer[0] for answer in answers], (3, -1)))
    assert steps.max() <= 1e-9 and steps.min() < -0.1
