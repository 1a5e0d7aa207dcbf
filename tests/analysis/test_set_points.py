from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.signal import lfilter

from psobp_desktop.analysis.set_points.advice import Reach, advise
from psobp_desktop.analysis.set_points.problem import Goal, make_problem, parse_goal
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.table import fill_table, parse_axes
from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.steps import Steps
from psobp_desktop.model.model import Adjustable
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.runs.training import train
from psobp_desktop.study.samples import SAMPLES
from tests.tables import kiln, recipe_for, table_of, trained
from tools.make_samples import coating_weight


def advice(steady, goals, present, *free):
    free = [Adjustable(item) if isinstance(item, str) else item for item in free]
    return advise(steady, make_problem(steady, goals, {name: str(v) for name, v in present.items()}, free))


def remarks(found):
    return " ".join(remark.en for remark in found.remarks)


@pytest.fixture(scope="module")
def plane():
    """y = 3a + 4b and z = a - b; `idle` does nothing. All inputs run from 0 to 10."""
    a, b, idle = np.random.default_rng(0).uniform(0, 10, (3, 1500)).round(1)
    columns = {"a": a, "b": b, "idle": idle, "y": 3 * a + 4 * b, "z": a - b}
    return SteadyModel(trained(columns, ["y", "z"], method="linear"))


MIDDLE = {"a": 5, "b": 5, "idle": 2}


def test_coating_advice_lands_within_3_percent_on_the_true_function():
    table = read_table(SAMPLES[0].path_in("en"))
    steady = SteadyModel(finish(train(table, SAMPLES[0].set_up(table, Recipe(roles={})))))
    pressure, distance, speed, thickness = (variable.spec.name for variable in steady.variables)
    for line_speed, strip in ((90, 2.0), (120, 1.3), (140, 0.8)):
        for weight in (60, 90, 130):
            goal = {steady.model.target_specs[0].name: str(weight)}
            found = advice(steady, goal, {speed: line_speed, thickness: strip}, pressure, distance)
            assert found.reached and list(found.settings[2:]) == [line_speed, strip]
            assert coating_weight(*found.settings) == pytest.approx(weight, rel=0.03)


def test_the_smallest_move_is_along_the_gradient(plane):
    found = advice(plane, {"y": "45"}, MIDDLE, "a", "b", "idle")
    assert found.settings == pytest.approx([5 + 3 * 0.4, 5 + 4 * 0.4, 2], abs=0.01)
    assert found.predicted_now[0] == pytest.approx(35, abs=1e-3)


def test_settings_that_already_meet_a_range_stay(plane):
    assert list(advice(plane, {"y": "30:40"}, MIDDLE, "a", "b").settings) == [5, 5, 2]
    assert 40 <= advice(plane, {"y": ">=40"}, MIDDLE, "a", "b").predicted[0] < 40.1


def test_two_goals_and_an_extreme_under_a_goal(plane):
    assert advice(plane, {"y": "32", "z": "-1"}, MIDDLE, "a", "b").settings[:2] == pytest.approx(
        [4, 5], abs=0.01
    )
    found = advice(plane, {"y": "max", "z": "0"}, MIDDLE, Adjustable("a", Range(high=7)), "b", "idle")
    assert found.reached and found.settings == pytest.approx([7, 7, 2], abs=0.01)


def test_a_goal_out_of_reach_says_what_stops_it(plane):
    found = advice(plane, {"y": "60"}, MIDDLE, Adjustable("a", Range(2, 6)))
    assert found.reach is Reach.OUT_OF_REACH and found.settings == pytest.approx([6, 5, 2])
    assert "At an operating limit: a." in remarks(found)
    found = advice(plane, {"y": "60"}, MIDDLE | {"b": 12}, "a")
    assert found.reach is Reach.UNFAMILIAR and "Outside the training range: b." in remarks(found)


def test_collinear_inputs_are_not_pulled_apart():
    rng = np.random.default_rng(1)
    a = rng.uniform(0, 10, 500)
    b = a + rng.normal(0, 0.05, 500)
    run = trained({"a": a, "b": b, "y": 5 * a - 4 * b}, method="linear")
    steady = SteadyModel(run)
    for goal in ("8", "max", "min", "30"):
        found = advice(steady, {"y": goal}, {"a": 5, "b": 5}, "a", "b")
        assert abs(found.settings[0] - found.settings[1]) < 1.5 * np.abs(a - b).max()
        assert found.reached == (goal != "30")
        assert not predict(run.model, table_of({"a": found.settings[:1], "b": found.settings[1:]})).flagged[0]
    assert not advice(steady, {"y": "20"}, {"a": 5, "b": 5}, "a").reached


def test_an_extreme_stays_near_the_measured_values():
    x = np.random.default_rng(3).uniform(0, 1, (8, 300))
    y = x.sum(axis=0) - x.sum(axis=0).min() + 0.1
    steady = SteadyModel(trained({f"x{i}": values for i, values in enumerate(x)} | {"y": y}, method="linear"))
    free = [variable.spec.name for variable in steady.variables]
    assert 0 <= advice(steady, {"y": "min"}, {}, *free).predicted[0] < 0.4
    highest = advice(steady, {"y": "max"}, {}, *free)
    assert highest.predicted[0] <= 1.1 * y.max() and "Confirm it by a trial" in remarks(highest)


def test_a_category_can_be_adjusted_or_fixed():
    steady = SteadyModel(trained(kiln(), method="linear"))
    best = advice(steady, {"strength": "max"}, {"fuel": "gas"}, "fuel")
    assert steady.variables[2].levels[int(best.settings[2])] == "coal"
    with pytest.raises(UserError, match="no category “wood”"):
        advice(steady, {"strength": "max"}, {"fuel": "wood"}, "heat")


def test_a_lagged_model_is_advised_at_its_steady_state():
    """y = 0.8 y[t-1] + u[t-1] + 0.5 u[t-2] settles at 7.5 u."""
    rng = np.random.default_rng(2)
    u = np.repeat(rng.uniform(0, 4, 60), 20) + rng.normal(0, 0.05, 1200)
    table = table_of({"u": u, "y": lfilter([0, 1, 0.5], [1, -0.8], u)})
    recipe = replace(recipe_for(table, method="linear"), steps=Steps(lags={"u": (1, 2), "y": (1,)}))
    steady = SteadyModel(finish(train(table, recipe)))
    found = advice(steady, {"y": "21"}, {"u": 1}, "u")
    assert found.reached and found.settings == pytest.approx([2.8], abs=0.01)
    assert found.predicted_now[0] == pytest.approx(7.5, abs=0.05)


def test_a_table_holds_its_conditions(plane):
    problem = make_problem(plane, {}, {}, [Adjustable("a"), Adjustable("b")])
    axes = parse_axes(plane, [("b", "2:6:2"), ("y", "20，36")])
    table = finish(fill_table(plane, problem, axes))
    assert table.conditions == [(b, y) for b in (2, 4, 6) for y in (20, 36)]
    for (b, y), cell in zip(table.conditions, table.cells, strict=True):
        assert cell.reached == (y >= 4 * b)
        assert cell.settings[:2] == pytest.approx([max(0, (y - 4 * b) / 3), b], abs=0.01)
    (stop := Event()).set()
    with pytest.raises(Stopped):
        finish(fill_table(plane, problem, axes, stop))
    with pytest.raises(UserError, match="at most 400"):
        parse_axes(plane, [("b", "0:10:1e-9")])


@pytest.mark.parametrize(
    ("typed", "goal"),
    [
        ("-5", Goal(Range(-5, -5))),
        ("1e-3", Goal(Range(0.001, 0.001))),
        ("58-62", Goal(Range(58, 62))),
        ("-8：-2", Goal(Range(-8, -2))),
        ("５８～６２", Goal(Range(58, 62))),
        ("≤ 4", Goal(Range(high=4))),
        ("最大", Goal(direction=1)),
    ],
)
def test_goals_as_people_type_them(typed, goal):
    assert parse_goal(ColumnSpec(name="y", kind=Kind.NUMBER), typed) == goal
