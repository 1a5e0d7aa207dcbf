import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.analysis.what_if import effect, profile, row_of, surface, typical_row
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.features.steps import Steps
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.runs.training import train
from tests.tables import kiln, recipe_for, table_of, trained


@pytest.fixture(scope="module")
def model():
    return trained(kiln(), ["strength"], method="auto", effort="quick").model


@pytest.fixture(scope="module")
def lagged():
    """strength = 2 feed + 3 feed[t-1] + 5 where the fuel was coal one row earlier"""
    columns = kiln()
    columns["strength"] = 2 * columns["feed"] + np.roll(
        3 * columns["feed"] + 5 * (columns["fuel"] == "coal"), 1
    )
    table = table_of(columns)
    steps = Steps(lags={"feed": (0, 1), "fuel": (0, 1)})
    return finish(train(table, replace(recipe_for(table, ["strength"], method="linear"), steps=steps)))


def test_curves_and_map_say_what_predict_says(model):
    row, note = row_of(model, table_of({"heat": [850], "feed": [0.5], "fuel": ["oil"]}), 0)
    sweeps, levels = profile(model, row, [2, 0]).sweeps, model.inputs[2].levels
    heats = sweeps[0].codes
    for sweep, columns in (
        (sweeps[0], {"heat": heats, "feed": [0.5] * len(heats), "fuel": ["oil"] * len(heats)}),
        (sweeps[2], {"heat": [850] * 3, "feed": [0.5] * 3, "fuel": levels}),
    ):
        expected = predict(model, table_of(columns))
        assert np.array_equal(
            [sweep.predicted, sweep.low, sweep.high], [expected.predicted, expected.low, expected.high]
        )
    mapped = surface(model, row, 0, 2)
    corner = predict(model, table_of({"heat": mapped.x[-1:], "feed": [0.5], "fuel": [levels[1]]}))
    assert mapped.predicted[1, -1] == corner.predicted[0] and note is None


def test_a_blank_or_unknown_value_starts_as_typical_and_is_named(model):
    row, note = row_of(model, table_of({"heat": [np.nan], "feed": [-1], "fuel": ["peat"]}), 0)
    assert row.tolist() == [typical_row(model)[0], -1, 0] and "heat, fuel" in str(note)


def test_an_effect_curve_moves_all_lags_together(lagged):
    feed, fuel = effect(lagged, [1, 2]), effect(lagged, [3, 4])
    assert np.diff(feed.predicted[:, 0]) / np.diff(feed.codes) == pytest.approx(5, abs=1e-3)
    is_coal = np.array(lagged.model.inputs[3].levels) == "coal"
    assert fuel.predicted[:, 0] - fuel.predicted.min() == pytest.approx(5 * is_coal, abs=1e-3)


def test_an_effect_is_computed_once_for_each_run(lagged):
    assert effect(lagged, [1, 2]) is effect(lagged, (1, 2))
    fewer = replace(lagged, typical_inputs=lagged.typical_inputs[:3])
    assert not np.array_equal(effect(lagged, [1, 2]).predicted, effect(fewer, [1, 2]).predicted)


def test_a_row_brings_its_history_and_one_without_is_refused(lagged):
    table = table_of(kiln())
    assert row_of(lagged.model, table, 5)[0][1:3].tolist() == table["feed"].values[[5, 4]].tolist()
    with pytest.raises(UserError, match="too little history"):
        row_of(lagged.model, table, 0)


def test_a_curve_passes_through_the_row_itself(model):
    row = np.array([851.234, 0.5678, 0])
    found = profile(model, row, [0, 1])
    for position, sweep in found.sweeps.items():
        assert sweep.predicted[sweep.codes == row[position]][0] == pytest.approx(found.predicted)
