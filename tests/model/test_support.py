"""`ok` is given only to rows that are like those which every target was learnt from."""

import numpy as np
import pandas as pd
import pytest

import psobp_desktop
from psobp_desktop.core.progress import finish
from psobp_desktop.features import encoding
from psobp_desktop.study.runs.remedies import retrain
from tests.tables import table_of


def plant(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(0, 1, (rows, 2)), columns=["a", "b"])
    return frame.assign(Y=20 * frame.a + 10 * np.sin(6 * frame.b) + rng.normal(0, 0.5, rows))


def statuses(model, **columns):
    return list(model.predict(pd.DataFrame({"a": 0.5, "b": 0.5} | columns)).status)


@pytest.mark.parametrize(
    ("name", "then", "now"),
    [
        ("thickness", 1.0, 3.0),
        ("Batch size", 500, 800),
        ("Holding time", 30, 45),
        ("牌号", "S30408", "S31603"),
        ("Product code", "P100200", "P100300"),
    ],
)
def test_a_constant_condition_that_changes_is_flagged(name, then, now, tmp_path):
    psobp_desktop.train(plant(60).assign(**{name: then}), "Y", method="linear").save(tmp_path / "m.psobp")
    model = psobp_desktop.load(tmp_path / "m.psobp")
    changed = f"changed, but was constant in training: {name}"
    assert statuses(model, **{name: [then, now, None]}) == ["ok", changed, "ok"]
    assert statuses(model, a=[0.5]) == ["ok"]


def test_retraining_learns_a_constant_that_has_begun_to_vary():
    old = psobp_desktop.train(plant(60).assign(thickness=1.0), "Y", method="linear")._run
    newer = table_of(plant(60, seed=1).assign(thickness=[1.0, 3.0] * 30).to_dict("list"))
    assert [spec.name for spec in finish(retrain(old, newer)).run.model.input_specs] == [
        "a",
        "b",
        "thickness",
    ]


def test_constant_dates_ids_and_remarks_flag_nothing():
    then = {
        "Date": "2024-05-01",
        "BatchID": 17,
        "备注": "正常",
        "x": 20240501,
        "Operator": "Li",
        "y": "A240501",
    }
    now = {
        "Date": "2024-06-01",
        "BatchID": 18,
        "备注": "复测",
        "x": 20240601,
        "Operator": "Wu",
        "y": "A240601",
    }
    model = psobp_desktop.train(plant(60).assign(**then), "Y", method="linear")
    assert statuses(model, a=[0.5], **now) == ["ok"]


def test_what_one_target_never_saw_is_flagged(tmp_path):
    frame = plant(200).assign(grade=list("ABCA") * 50)
    frame["Z"] = (frame.Y + np.arange(200) % 7).where((frame.grade != "C") & (frame.a < 0.6))
    psobp_desktop.train(frame, ["Y", "Z"], method="linear").save(tmp_path / "m.psobp")
    assert statuses(psobp_desktop.load(tmp_path / "m.psobp"), grade=list("ACA"), a=[0.3, 0.3, 0.8]) == [
        "ok",
        "too few measurements to learn from: grade",
        "too few measurements to learn from: a",
    ]


def graded(rows, grades, effect_size):
    rng = np.random.default_rng(1)
    grade, frame = rng.integers(0, grades, rows), plant(rows)
    effects = rng.normal(0, effect_size, grades)
    return frame.assign(grade=[f"G{code}" for code in grade], Y=frame.Y + effects[grade])


def test_many_grades_each_get_their_effect_within_the_budget():
    model = psobp_desktop.train(graded(1500, 120, 10), "Y", effort="quick")
    assert model.scores.rmse["Y", "test"] < 0.8  # the noise is 0.5
    assert model._run.model.weight_count <= 4000


def test_meaningless_labels_do_not_flatter_the_cross_validation():
    frame = graded(500, 150, 0).assign(Y=np.random.default_rng(2).normal(size=500))
    assert psobp_desktop.train(frame, "Y", effort="quick").scores.r2["Y", "validation"] < 0.05


def test_grades_past_the_limit_are_flagged(monkeypatch):
    monkeypatch.setattr(encoding, "MOST_EFFECTS", 60)
    model = psobp_desktop.train(graded(2000, 80, 10), "Y", method="linear")
    found = statuses(model, grade=[f"G{code}" for code in range(80)])
    assert (found.count("ok"), found.count("too few measurements to learn from: grade")) == (60, 20)
