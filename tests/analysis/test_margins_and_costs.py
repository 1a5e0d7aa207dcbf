from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import linprog
from scipy.stats import norm

from benchmarks.next_trials import branin, design, with_suggestions
from psobp_desktop.analysis.set_points.advice import Reach, advise
from psobp_desktop.analysis.set_points.front import find_front
from psobp_desktop.analysis.set_points.operating_window import Zone, map_window
from psobp_desktop.analysis.set_points.problem import make_problem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.steps import find_step
from psobp_desktop.analysis.set_points.table import fill_table, parse_axes
from psobp_desktop.analysis.set_points.trials import suggest
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.verdict import Tone
from psobp_desktop.model.limits import Limit
from psobp_desktop.model.model import Adjustable
from psobp_desktop.views.set_points.answers import set_point_verdict
from psobp_desktop.views.set_points.report import set_point_report
from psobp_desktop.views.set_points.tables import table_grid
from tests.tables import kiln, trained


@pytest.fixture(scope="module")
def plant():
    """y = 30a + 20b + 5 pumps and z = 10a, with noise of 1 and 0.2."""
    rng = np.random.default_rng(0)
    (a, b), pumps, noise = rng.uniform(0, 1, (2, 1200)), rng.integers(1, 5, 1200), rng.normal(size=(2, 1200))
    columns = {
        "a": a,
        "b": b,
        "pumps": pumps,
        "y": 30 * a + 20 * b + 5 * pumps + noise[0],
        "z": 10 * a + noise[1] / 5,
    }
    return SteadyModel(trained(columns, ["y", "z"], method="linear"))


def problem(steady, goals, free="a b", present=None, **more):
    present = {"a": "0.5", "b": "0.5", "pumps": "2"} if present is None else present
    return make_problem(steady, goals, present, [Adjustable(name) for name in free.split()], **more)


def test_the_interval_stays_inside_and_the_chance_is_the_true_one(plant):
    found = advise(plant, problem(plant, {"y": "<=25"}))
    assert found.safe and found.high[0] == pytest.approx(25, abs=0.05)
    assert found.chance == pytest.approx(norm.cdf(25 - found.settings @ [30, 20, 5]), abs=0.025)


def test_a_narrow_range_is_met_in_its_middle_and_is_not_green(plant):
    found = advise(plant, problem(plant, {"y": "40:41"}))
    assert found.reached and not found.safe and found.predicted[0] == pytest.approx(40.5, abs=0.05)
    assert found.chance == pytest.approx(0.38, abs=0.04)
    assert set_point_verdict(plant, found).tone is Tone.CAUTION


def test_rival_limits_share_what_margin_there_is(plant):
    found = advise(plant, problem(plant, {"y": ">=35", "z": "<=5.4"}, "a"))
    assert found.reached and not found.safe and min(found.chances.values()) > 0.65
    assert found.chance == pytest.approx(found.chances[0] * found.chances[1])


def test_the_cheapest_settings_are_those_of_the_linear_programme(plant):
    found = advise(plant, problem(plant, {"y": ">=30"}, cost="5*a+b", constraints=["b<=2*a+0.3"]))
    margin = found.predicted[0] - found.low[0]
    best = linprog([5, 1], A_ub=[[-30, -20], [-2, 1]], b_ub=[-20 - margin, 0.3], bounds=(0, 1))
    assert found.safe and found.settings[:2] == pytest.approx(best.x, abs=0.01)
    assert found.settings[1] <= 2 * found.settings[0] + 0.3
    assert found.saving == pytest.approx(3 - best.fun, abs=0.03)


def test_steps_give_the_best_of_all_allowed_settings(plant):
    asked = problem(
        plant, {"y": ">=41"}, "a b pumps", cost="4*a+3*b+0.6*pumps", steps={"a": "0.1", "b": "0.25"}
    )
    grid = np.array(list(product(np.arange(1, 10) / 10, [0.25, 0.5, 0.75], range(1, 5))))
    costs = (grid @ [4, 3, 0.6])[plant.respond(grid).low[:, 0] >= 41]
    assert advise(plant, asked).cost == pytest.approx(costs.min())
    exact = advise(plant, problem(plant, {"y": "44"}, "a pumps", constraints=["pumps<4; pumps>2"]))
    assert exact.reached and exact.settings[2] == 3 and exact.predicted[0] == pytest.approx(44, abs=0.02)


@pytest.mark.parametrize(
    ("values", "size"),
    [
        ([1, 2, 3, 4] * 3, 1),
        ([2.5, 5, 7.5] * 40, 2.5),
        (range(5, 200, 15), 15),
        ([0.1, 0.2, 0.3] * 40, 0.1),
        ([100, 150, 200] * 5, 1),
        (np.arange(100) / 10, 0),
        ([0.5, 1.5] * 50, 0),
        (np.sqrt(np.arange(50)), 0),
    ],
)
def test_steps_are_found_in_the_data(values, size):
    assert find_step(np.array(values, float)).size == size


def test_a_mixture_of_whole_numbers_keeps_both_its_steps_and_its_total():
    parts = np.random.default_rng(0).multinomial(20, [0.3, 0.3, 0.4], 200) * 5
    steady = SteadyModel(
        trained(dict(zip("pqr", parts.T, strict=True)) | {"y": parts @ [3.1, 2, 1]}, ["y"], method="linear")
    )
    asked = problem(steady, {"y": ">=203"}, "p q r", {}, cost="4*p+2*q+r")
    for settings in (advise(steady, asked).settings, *suggest(steady, asked, 4).settings):
        assert settings.sum() == 100 and not (settings % 5).any()


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("a+b=0.9", lambda a, b: abs(a + b - 0.9) < 1e-6),
        ("0.2 ≤ a ≤ 0.3", lambda a, b: 0.2 <= a <= 0.3),
        ("OR(a<0.1; b<0.2)", lambda a, b: a < 0.1 or b < 0.2),
        ("z＜＝4", lambda a, b: a < 0.41),
    ],
)
def test_kinds_of_constraint(plant, constraint, holds):
    asked = problem(plant, {"y": "max"}, constraints=[constraint])
    assert all(holds(*own[:2]) for own in (advise(plant, asked).settings, *suggest(plant, asked, 3).settings))


def test_only_the_constraints_that_conflict_are_named(plant):
    with pytest.raises(UserError, match=r"together.*: a>=0.7, a\+b<=0.5\.$"):
        advise(plant, problem(plant, {"y": "max"}, constraints=["a>=0.7", "b<=0.9", "a+b<=0.5"]))
    with pytest.raises(UserError, match="must compare"):
        problem(plant, {"y": "max"}, constraints=["a+b"])


def test_a_table_keeps_cost_and_constraints(plant):
    asked = problem(plant, {"y": ">=35"}, cost="5*a+b", constraints=["a>=pumps/3"])
    table = finish(fill_table(plant, asked, parse_axes(plant, [("pumps", "2,4")])))
    assert [cell.reach for cell in table.cells] == [Reach.REACHED, Reach.CONFLICT]
    assert table_grid(plant, table).header[-4:-1] == ["Chance", "Cost", "Saving"]
    assert "5*a+b" in str(set_point_report(plant, table))


def test_the_limits_of_the_grade_are_the_default_goal():
    run = trained(kiln(), method="linear")
    limits = {"strength": Limit(Range(low=38), "fuel", {"gas": Range(high=41)})}
    steady = SteadyModel(replace(run, model=replace(run.model, limits=limits)))
    asked = problem(steady, {}, "heat fuel", {"fuel": "gas"})
    assert asked.ranges == {0: Range(high=41)} and list(asked.free) == [0]
    table = finish(fill_table(steady, asked, parse_axes(steady, [("fuel", "coal,gas")])))
    assert [cell.problem.ranges[0] for cell in table.cells] == [Range(low=38), Range(high=41)]
    assert not problem(steady, {"strength": "none"}, "heat", {}).goals


@pytest.mark.parametrize("constraints", [[], ["a+b=1"]])
def test_the_front_of_a_model_is_the_known_one(plant, constraints):
    front = find_front(plant, problem(plant, {"y": "max", "z": "min"}, constraints=constraints))
    a, b, _pumps = np.array([point.settings for point in front.points]).T
    assert len(a) > 15 and np.ptp(a) > 0.9 and b == pytest.approx(1 - a if constraints else 1, abs=0.03)
    assert front.advice.reach is Reach.COMPROMISE and 0.3 < a[front.picked] < 0.7


def test_quality_against_cost(plant):
    front = find_front(plant, problem(plant, {"y": ">=40"}, cost="5*a+b"))
    y, cost = front.values.T
    assert cost == pytest.approx(np.where(y < 30, (y - 10) / 20, 1 + (y - 30) / 6), abs=0.12)
    assert front.advice.reached and front.advice.safe and front.points[-1].reach is Reach.TRADED_AWAY


def test_the_map_shades_where_all_limits_hold(plant):
    window = map_window(
        plant, advise(plant, problem(plant, {"y": "30:45", "z": "<=7"}, constraints=["b>=0.1"]))
    )
    a, b = np.meshgrid(window.x, window.y)
    depth = np.min([30 * a + 20 * b - 20, 35 - 30 * a - 20 * b, 5 * (7 - 10 * a)], axis=0)
    assert (window.zones[(depth > 2.2) & (b > 0.1)] == Zone.SAFE).all()
    assert (window.zones[depth < -0.3] >= Zone.OUTSIDE).all() and (
        window.zones[b < 0.1] == Zone.RULED_OUT
    ).all()


def test_suggested_trials_close_in_on_an_optimum():
    runs = with_suggestions(branin, design(2, 10, 0))
    assert len(np.unique(runs, axis=0)) == 30 and branin(runs).min() < 1
