import numpy as np
import pytest

from psobp_desktop.core.progress import finish
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.runs.training import train
from tests.tables import kiln, recipe_for, table_of, trained

UNUSUAL = "unusual combination of inputs"


def model_of(inputs, **settings):
    target = np.random.default_rng(9).normal(size=len(next(iter(inputs.values()))))
    return trained(inputs | {"y": target}, ["y"], method="linear", **settings).model


def statuses(model, **columns):
    prediction = predict(model, table_of(columns))
    return [prediction.status(row).en for row in range(len(prediction.table))]


@pytest.mark.parametrize("others", [0, 60])
def test_inputs_that_move_together_cannot_be_pulled_apart(others):
    rng = np.random.default_rng(0)
    a = rng.uniform(0, 10, 600)
    b = 2 * a + rng.normal(0, 0.1, 600)
    b[7] = 900  # a glitch must not hide the bond
    rest = {f"x{i}": rng.normal(size=600) for i in range(others)}
    model = model_of({"a": a, "b": b} | rest, test_share=0)
    found = statuses(model, a=[2, 8, 2, 50], b=[4, 16, 16, 4], **dict.fromkeys(rest, np.zeros(4)))
    assert found == ["ok", "ok", UNUSUAL, "outside the training range: a"]


def test_a_hole_and_an_empty_corner_are_unusual():
    a, b = np.random.default_rng(1).uniform(-1, 1, (2, 3000))
    kept = (np.hypot(a, b) > 0.5) & (a + b < 1)
    model = model_of({"a": a[kept], "b": b[kept]})
    assert statuses(model, a=[0, 0.9, -0.9, 0.7], b=[0, 0.9, -0.9, 0]) == [UNUSUAL, UNUSUAL, "ok", "ok"]


def test_a_category_is_unusual_beside_numbers_that_it_never_had():
    rng = np.random.default_rng(2)
    grade = rng.choice(["thin", "thick"], 400)
    model = model_of({"grade": grade, "speed": rng.uniform(0, 30, 400) + np.where(grade == "thin", 130, 60)})
    assert statuses(model, grade=["thin", "thick"], speed=[150, 150]) == ["ok", UNUSUAL]


def test_points_between_the_levels_of_an_experiment_are_ok():
    a, b, c = np.tile(np.indices((2, 3, 3)).reshape(3, -1), 4)
    model = model_of({"a": a, "b": b, "c": c}, test_share=0)
    assert statuses(model, a=[0.5], b=[0.5], c=[1.5]) == ["ok"]


def test_a_row_reads_the_same_alone_and_in_a_batch():
    rng = np.random.default_rng(3)
    a = rng.normal(size=300)
    model, (x, y) = model_of({"a": a, "b": a + rng.normal(0, 0.3, 300)}), rng.uniform(-2, 2, (2, 60))
    together = statuses(model, a=x, b=y)
    assert set(together) == {"ok", UNUSUAL}
    assert together == [statuses(model, a=[one], b=[other])[0] for one, other in zip(x, y, strict=True)]


def test_test_rows_do_not_shape_it():
    columns = kiln()
    table = table_of(columns)
    recipe = recipe_for(table, method="linear")
    before = finish(train(table, recipe)).model.domain
    columns["feed"][recipe.select(table).rows(Part.TEST)] *= 3
    after = finish(train(table_of(columns), recipe)).model.domain
    assert np.array_equal(before.prototypes, after.prototypes)
    assert np.array_equal(before.whitening, after.whitening)


@pytest.mark.parametrize("name", ["slump", "yacht", "auto_mpg", "tecator", "concrete", "wine_red", "ccpp"])
def test_real_rows_from_the_same_source_are_ok(real_data, name):
    table = read_table(real_data / "tables" / f"{name}.csv")
    recipe = recipe_for(table, method="linear", order="none", test_share=0.4)
    prediction, selection = predict(finish(train(table, recipe)).model, table), recipe.select(table)
    unusual = np.array([status.en == UNUSUAL for status in prediction.statuses])[prediction.status_of_row]
    assert not unusual[selection.known_rows].any()
    assert unusual[selection.rows(Part.TEST)].mean() <= 0.02
