import numpy as np
import pytest

from psobp_desktop.analysis.set_points.advice import Reach, advise
from psobp_desktop.analysis.set_points.problem import make_problem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.table import fill_table, parse_axes
from psobp_desktop.analysis.what_if import effect, mixtures_of, profile, row_of, surface, typical_row
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.model.model import Adjustable
from psobp_desktop.views.set_points.report import set_point_report
from psobp_desktop.views.set_points.tables import table_grid
from tests.tables import table_of, trained


@pytest.fixture(scope="module")
def blend():
    rng = np.random.default_rng(0)
    a, b, c = (rng.dirichlet([1, 1, 1], 300) * 100).round(2).T
    heat = rng.uniform(0, 10, 300)
    y = 3 * a + 2 * b + c + heat + rng.normal(0, 0.1, 300)
    return SteadyModel(trained({"a": a, "b": b, "c": c, "heat": heat, "y": y}, method="linear"))


def problem(steady, goals, present=None, **free):
    return make_problem(steady, goals, present or {}, [Adjustable(*item) for item in free.items()])


def test_the_best_blend_is_that_of_the_linear_programme(blend):
    advice = advise(blend, problem(blend, {"y": "max"}, a=Range(0, 40), b=Range(0, 35), c=Range()))
    assert advice.reached and advice.settings[:3] == pytest.approx([40, 35, 25], abs=0.05)
    assert advice.problem.present[:3].sum() == pytest.approx(100)


def test_a_fixed_part_stays_and_a_wrong_present_total_is_mended(blend):
    present = {"a": "30", "b": "54", "c": "20", "heat": "5"}
    advice = advise(blend, problem(blend, {"y": "225"}, present, a=Range(), b=Range()))
    assert advice.reached and advice.settings == pytest.approx([40, 40, 20, 5], abs=0.2)
    assert advice.settings[:3].sum() == pytest.approx(100)


def test_an_impossible_total_is_named(blend):
    with pytest.raises(UserError, match=r"a, b, c must add up to 100\..* is 110"):
        advise(blend, problem(blend, {"y": "max"}, {"a": "70"}, b=Range(40, 50), c=Range()))


def test_each_condition_of_a_table_keeps_the_total(blend):
    asked = problem(blend, {"y": "max"}, {"c": "30"}, heat=Range(2, 8))
    table = finish(fill_table(blend, asked, parse_axes(blend, [("a", "20,50,80")])))
    assert [cell.reach for cell in table.cells] == [Reach.REACHED] * 2 + [Reach.IMPOSSIBLE_TOTAL]
    assert [cell.settings[1] for cell in table.cells[:2]] == pytest.approx([50, 20])
    assert table_grid(blend, table).header[:3] == ["a", "b", "heat"]
    assert "nearest total is 110" in str(set_point_report(blend, table))


def test_what_if_stays_among_real_mixtures(blend):
    model, mixtures = blend.model, mixtures_of(blend.run)
    assert typical_row(model, mixtures)[:3].sum() == pytest.approx(100)
    row, note = row_of(model, table_of({"a": [10], "b": [30], "c": [10], "heat": [0]}), 0, mixtures)
    assert row == pytest.approx([20, 60, 20, 0], abs=0.5) and "total of 100" in note.en
    sweep = profile(model, row, [0], mixtures).sweeps[0]
    assert sweep.predicted[:, 0] == pytest.approx(3 * sweep.codes + 1.75 * (100 - sweep.codes), abs=0.5)
    mapped = surface(model, row, 0, 1, mixtures)
    a, b = np.meshgrid(mapped.x, mapped.y)
    assert mapped.possible[a + b < 100].mean() > 0.99 and not mapped.possible[a + b > 106].any()
    inside = (a + b < 100) & (a + b > 20)
    assert mapped.predicted[inside, 0] == pytest.approx((100 + 2 * a + b)[inside], abs=0.5)
    curve = effect(blend.run, [0])
    assert curve.predicted[:, 0] == pytest.approx(3 * curve.codes + 1.5 * (100 - curve.codes) + 5, abs=4)


def test_one_of_several_switches_stays_on():
    rng = np.random.default_rng(1)
    on = np.eye(3)[rng.integers(0, 3, 90)]
    columns = dict(zip("pqr", on.T, strict=True)) | {"y": on @ [1, 5, 3] + rng.normal(0, 0.1, 90)}
    steady = SteadyModel(trained(columns, method="linear"))
    advice = advise(steady, problem(steady, {"y": "max"}, p=Range(), q=Range(), r=Range()))
    assert advice.settings.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("goals", "finding", "loses"),
    [
        ({"y": "max", "z": "max"}, Reach.COMPROMISE, True),
        ({"y": "min", "z": "min", "w": "0.5"}, Reach.COMPROMISE, True),
        ({"y": "max", "z": "min"}, Reach.REACHED, False),
        ({"y": "max", "w": "max"}, Reach.REACHED, False),
        ({"y": "max", "z": ">=3"}, Reach.REACHED, True),
        ({"y": ">=80", "z": ">=4"}, Reach.OUT_OF_REACH, False),
    ],
)
def test_what_a_goal_gives_up_is_said(goals, finding, loses):
    rng = np.random.default_rng(2)
    (a, b), noise = rng.uniform(0, 1, (2, 200)), rng.normal(0, 0.01, (3, 200))
    columns = {"a": a, "b": b, "y": 100 * (a + noise[0]), "z": 5 - 4 * (a + noise[1]), "w": b + noise[2]}
    steady = SteadyModel(trained(columns, ["y", "z", "w"], method="linear"))
    advice = advise(steady, problem(steady, goals, a=Range(), b=Range()))
    assert advice.reach is finding
    assert any("gives up" in remark.en for remark in advice.remarks) == loses
