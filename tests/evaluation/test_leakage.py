"""Inputs that give the target away. All tables are simulated."""

import numpy as np
import pytest

from psobp_desktop.evaluation.leakage import find_leaks
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.choices.options import RecipeChoices, new_study
from tests.tables import table_of


def plant(rows=300, count=4):
    rng = np.random.default_rng(5)
    x = {f"x{k}": rng.uniform(1, 9, rows).round(3) for k in range(count)}
    return x | {"y": (30 + 5 * x["x0"] + 9 * np.sin(x["x1"]) + rng.normal(0, 0.5, rows)).round(2)}


def study_of(columns, **choices):
    return new_study(table_of(columns), None, RecipeChoices(targets=["y"], **choices))[0]


def suspects(study):
    return [set(leak.inputs) for leak in find_leaks(study.recipe.select(study.table))]


COPIES = {
    "logarithm": np.log,
    "rounded logarithm": lambda y: np.log10(y).round(4),
    "other unit": lambda y: (y * 1.8 + 32).round(1),
    "reciprocal": lambda y: 1 / y,
    "logistic": lambda y: 1 / (1 + np.exp((y - 55) / 9)),
    "with gaps": lambda y: np.where(np.arange(len(y)) % 4, y**2, np.nan),
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("place", ["first", "last"])
def test_a_plain_copy_is_left_out_with_a_notice_unless_it_is_named(copy, place):
    columns = plant()
    extra = {"z": COPIES[copy](columns["y"])}
    columns = extra | columns if place == "first" else columns | extra
    study = study_of(columns)
    assert study.recipe.roles["z"] is Role.IGNORE and suspects(study) == []
    assert any("a copy of y" in notice.en for notice in study.recipe.select(study.table).notices)
    assert suspects(study_of(columns, inputs=["x0", "z"])) == [{"z"}]
    assert study.with_targets(["x0"]).recipe.roles["z"] is Role.INPUT


def test_test_rows_do_not_decide_what_is_a_copy():
    columns = plant()
    columns = {"z": np.log(columns["y"])} | columns
    study = study_of(columns)
    tested = study.recipe.select(study.table).rows(Part.TEST)
    columns["y"][tested] = columns["y"][tested[::-1]]
    assert study_of(columns).recipe.roles["z"] is Role.IGNORE


@pytest.mark.parametrize("digits", [2, -1])
def test_a_serial_number_in_a_table_sorted_by_the_target_does_not_pass(digits):
    columns = plant()
    columns["y"] = columns["y"].round(digits)
    order = np.argsort(columns["y"])
    serial = np.cumsum(np.random.default_rng(0).integers(2, 9, 300))
    study = study_of({"ticket": serial} | {name: values[order] for name, values in columns.items()})
    assert study.recipe.roles["ticket"] is Role.IGNORE or suspects(study) == [{"ticket"}]


def test_a_curve_and_an_accurate_calibration_keep_their_inputs():
    rng, x = np.random.default_rng(0), np.linspace(1, 9, 40)
    curve = study_of({"x": x, "y": np.exp(x)})
    assert named(curve.recipe.roles, Role.INPUT) == ["x"] and suspects(curve) == []
    calibration = study_of({"signal": 3 * x + rng.normal(0, 0.02, 40), "room": rng.normal(size=40), "y": x})
    assert named(calibration.recipe.roles, Role.INPUT) == ["signal", "room"]


FORMULAS = {
    "sum": lambda a, b: a + b,
    "difference": lambda a, b: (b - a).round(1),
    "mean": lambda a, b: ((a + b) / 2).round(2),
    "product": lambda a, b: (a * b).round(1),
    "ratio": lambda a, b: (a / b).round(3),
    "removal in percent": lambda a, b: (100 * (a - b) / a).round(1),
}


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("rows", [25, 400])
def test_two_inputs_that_make_the_target_are_named(formula, rows):
    columns = plant(rows, 30)
    columns["y"] = FORMULAS[formula](columns["x7"], columns["x21"])
    if rows > 100:
        columns["x7"][::9], columns["y"][5] = np.nan, 500
    study = study_of(columns)
    assert suspects(study) == [{"x7", "x21"}] and len(named(study.recipe.roles, Role.INPUT)) == 30


def test_an_input_computed_from_the_target_and_rounded_is_named():
    columns = plant()
    assert suspects(study_of({"rate": (columns["y"] / columns["x2"]).round(2)} | columns)) == [{"rate", "x2"}]


@pytest.mark.parametrize("digits", [0, 3])
def test_a_measured_sum_is_no_leak(digits):
    columns = {name: values.round(digits) for name, values in plant().items()}
    columns["y"] = (columns["x0"] + columns["x1"] + np.random.default_rng(0).normal(0, 0.05, 300)).round(3)
    assert suspects(study_of(columns)) == []


def test_earlier_results_are_no_inputs():
    columns, rng = plant(), np.random.default_rng(0)
    endings = ["predicted", "low", "high", "spec", "pass_probability", "p_good", "predicted_original"]
    results = {f"y_{ending}": columns["y"] + rng.normal(0, 3, 300) for ending in endings}
    own = {"level_low": rng.normal(size=300), "status": rng.choice(["ok", "gap filled"], 300)}
    study = study_of(columns | own | results)
    assert named(study.recipe.roles, Role.INPUT) == ["x0", "x1", "x2", "x3", "level_low"]
    assert suspects(study.with_inputs(["x0", "y_predicted"])) == [{"y_predicted"}]
    assert study_of(columns | own).recipe.roles["status"] is Role.INPUT


def inspected(columns):
    """The plant's rows as pass or fail, with some chance in it, and the mask of those that fail."""
    fails = columns["y"] + np.random.default_rng(1).normal(0, 5, len(columns["y"])) < 50
    return columns | {"y": np.where(fails, "fail", "pass")}, fails


@pytest.mark.parametrize("kind", ["number on failures", "label on failures", "label with slips"])
def test_what_is_entered_after_the_verdict_gives_the_class_away(kind):
    (columns, fails), rng = inspected(plant(600)), np.random.default_rng(2)
    late = {
        "number on failures": np.where(fails, rng.uniform(1, 9, 600), np.nan),
        "label on failures": np.where(fails, rng.choice(["crack", "pore"], 600), None),
        "label with slips": np.where(fails ^ (np.arange(600) % 150 == 0), "yard", "store"),
    }[kind]
    assert suspects(study_of(columns | {"late": late})) == [{"late"}]


def test_blanks_that_only_lean_to_a_class_are_no_leak():
    (columns, fails), rng = inspected(plant(600)), np.random.default_rng(2)
    columns["x2"][rng.random(600) < np.where(fails, 0.5, 0.1)] = np.nan
    assert suspects(study_of(columns)) == []
