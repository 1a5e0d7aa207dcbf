"""Splits that must not leak: replicates, batches and logs without dates. All tables are simulated."""

from itertools import product

import numpy as np
import pytest

from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.splitting.split import Part, Split
from psobp_desktop.learners.settings import Settings
from psobp_desktop.study.choices.options import RecipeChoices, new_study
from tests.tables import minutes, table_of


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def chosen(columns, inputs=(), **settings):
    choices = RecipeChoices(
        targets=["y"], inputs=inputs, settings={"method": "bp", "test_share": "0.2"} | settings
    )
    study, _notices = new_study(table_of(columns), None, choices)
    return study.recipe.roles, study.recipe.select(study.table)


def uniform(rng, rows, count=4):
    return {f"x{k}": rng.uniform(size=rows).round(3) for k in range(count)}


def repeated(columns, which):
    return {name: values[which] for name, values in columns.items()}


def stay_together(selection, which):
    """Whether the rows of each number share a part, and a group, by which folds are cut."""
    groups = selection.groups[np.argsort(selection.sequence)]
    return all(len(set(side[which == k])) == 1 for k in set(which) for side in (selection.parts, groups))


def codes(selection):
    return {notice.code for notice in selection.notices}


@pytest.mark.parametrize("arrangement", ["adjacent", "rounds", "shuffled"])
@pytest.mark.parametrize("beside", [None, "serial", "rep", "date", "Time (s)"])
def test_replicates_stay_together_whatever_counts_them(rng, arrangement, beside):
    which = np.tile(np.arange(40), 5)
    which = {"adjacent": np.sort(which), "rounds": which, "shuffled": rng.permutation(which)}[arrangement]
    extra = {
        "serial": 1000 + np.cumsum(rng.integers(2, 9, 200)),
        "rep": np.argsort(np.argsort(which, kind="stable")) % 5,
        "date": minutes(range(200)),
        "Time (s)": np.arange(200) * 10,
    }
    columns = repeated(uniform(rng, 40), which) | ({beside: extra[beside]} if beside else {})
    _roles, selection = chosen(columns | {"y": rng.normal(0, 10, 40)[which] + rng.normal(size=200)})
    assert stay_together(selection, which) and selection.split is not Split.BLOCKS
    assert len(selection.rows(Part.TEST)) == 40


@pytest.mark.parametrize("levels", [(2,), (6,), (2, 2), (3, 3)])
def test_a_small_full_grid_is_split_by_rows_and_says_so(rng, levels):
    grid = np.repeat(list(product(*map(range, levels))), 10, axis=0)
    columns = {f"x{k}": values for k, values in enumerate(grid.T)}
    _roles, selection = chosen(columns | {"y": grid.sum(axis=1) + rng.normal(size=len(grid))})
    assert len(selection.rows(Part.TEST)) == len(grid) // 5 and "few_settings" in codes(selection)


@pytest.mark.parametrize("seed", range(8))
def test_a_common_row_is_never_the_whole_test_and_empties_no_fold(rng, seed):
    which = rng.permutation(np.r_[np.zeros(20, dtype=int), 1:16])
    columns = repeated(uniform(rng, 16), which) | {"y": rng.normal(size=35)}
    _roles, selection = chosen(columns, seed=str(seed))
    assert (selection.parts[which == 0] == Part.TRAINING).all()
    splitter = Splitter(selection, Comparing(scheme="folds", folds=4, all_rows=True), Settings(seed=seed))
    tested = [splitter.make(0, fold).rows(Part.TEST) for fold in range(4)]
    assert sorted(np.concatenate(tested)) == list(range(35))


@pytest.mark.parametrize("dated", [False, True])
def test_a_plant_at_rest_moves_no_rows_in_time(rng, dated):
    running = np.arange(1000) % 100 < 70
    columns = {name: rng.normal(size=1000).cumsum() * running for name in ("a", "b", "c", "y")}
    _roles, selection = chosen(({"date": minutes(range(1000))} if dated else {}) | columns)
    assert selection.split is (Split.NEWEST if dated else Split.BLOCKS)
    assert (np.diff(selection.groups) >= 0).all() and len(selection.rows(Part.TEST)) == 200


def alloys(rng, count, tests=10, elements=6, shuffled=False):
    which, heat = np.repeat(np.arange(count), tests), np.tile(np.arange(tests) * 50.0, count)
    columns = {f"e{k}": rng.uniform(0, 0.6, count).round(2)[which] for k in range(elements)}
    columns |= {"heat": heat, "y": rng.normal(0, 40, count)[which] - heat / 9 + rng.normal(size=len(heat))}
    order = rng.permutation(len(which)) if shuffled else np.arange(len(which))
    return repeated(columns, order), which[order]


@pytest.mark.parametrize(
    "shape", [(10, 10), (30, 10, 2), (30, 10, 3, True), (95, 10), (60, 2), (400, 10, 8, True), (25, 40)]
)
@pytest.mark.parametrize("order", ["auto", "none"])
def test_batches_marked_by_a_block_of_columns_are_held_out_whole(rng, shape, order):
    columns, which = alloys(rng, *shape)
    _roles, selection = chosen(columns, order=order)
    assert selection.split is Split.RANDOM_GROUPS and stay_together(selection, which)
    assert "batches_kept_together" in codes(selection)


def test_the_search_for_batches_can_be_turned_off(rng):
    columns, which = alloys(rng, 30)
    assert not stay_together(chosen(columns, find_batches="off")[1], which)


@pytest.mark.parametrize("order", ["auto", "none", "time"])
def test_a_label_that_a_composition_follows_is_the_group(rng, order):
    columns, which = alloys(rng, 30, shuffled=True)
    roles, selection = chosen({"alloy": np.char.add("A", which.astype(str))} | columns, order=order)
    assert roles["alloy"] is Role.GROUP and stay_together(selection, which)


@pytest.mark.parametrize("levels", [(3, 3, 3, 3), (15, 14, 4), (20, 10), (2,) * 7])
def test_a_factorial_design_has_no_batches_and_is_no_log(rng, levels):
    grid = np.array(list(product(*map(range, levels))), dtype=float)
    columns = {f"x{k}": values for k, values in enumerate(grid.T)}
    columns |= {"area": grid[:, 0] ** 2, "side": grid[:, 0] + grid[:, 1] / 3 + rng.normal(0, 0.05, len(grid))}
    y = grid[:, 0] * np.sin(grid[:, 1] / 4) + rng.normal(0, 0.1, len(grid))
    assert chosen(columns | {"y": y})[1].split is Split.RANDOM


@pytest.mark.parametrize("by_grade", [False, True])
def test_a_plain_grade_is_an_input(rng, by_grade):
    grade = np.sort(rng.integers(0, 30, 600)) if by_grade else rng.integers(0, 30, 600)
    y = rng.normal(0, 10, 30)[grade] + rng.normal(size=600)
    roles, selection = chosen(uniform(rng, 600) | {"grade": np.char.add("G", grade.astype(str)), "y": y})
    assert roles["grade"] is Role.INPUT and selection.split is Split.RANDOM


@pytest.mark.parametrize("name", ["Time (s)", "t", "elapsed_min", "运行时间/h", "Hours", "time_s"])
def test_elapsed_time_orders_the_rows_and_is_no_input(rng, name):
    columns = uniform(rng, 200) | {"y": rng.normal(size=200).cumsum(), name: np.arange(200) * 2.5}
    roles, selection = chosen(columns)
    assert roles[name] is Role.TIME and selection.rows(Part.TEST).tolist() == list(range(160, 200))


def test_other_times_stay_inputs(rng):
    y = rng.normal(size=200)
    for name, values in {
        "Cure time (min)": np.sort(rng.uniform(5, 60, 200)),
        "Time (h)": np.repeat(np.arange(20), 10),
        "T (K)": np.arange(200) * 2.5,
    }.items():
        assert chosen(uniform(rng, 200) | {name: values, "y": y})[0][name] is Role.INPUT
    roles, selection = chosen({"y": np.sin(np.arange(200) / 9), "Time (s)": np.arange(200) / 2})
    assert roles["Time (s)"] is Role.INPUT and selection.split is Split.RANDOM


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("beside", ["a walk", "a totaliser"])
def test_a_wandering_target_makes_a_log(seed, beside):
    rng = np.random.default_rng(seed)
    steps = rng.normal(size=600) if beside == "a walk" else rng.uniform(size=600)
    columns = uniform(rng, 600, 8) | {"z": steps.cumsum(), "y": rng.normal(size=600).cumsum()}
    assert chosen(columns)[1].split is Split.BLOCKS


@pytest.mark.parametrize("key", ["x0", "y"])
@pytest.mark.parametrize("rows", [60, 1000])
def test_a_table_sorted_by_what_decides_it_is_no_log(rng, key, rows):
    columns = uniform(rng, rows, 2)
    columns["side"] = columns["x0"] + rng.normal(0, 0.02, rows)
    columns["y"] = np.exp(3 * columns["x0"]) + columns["x1"] + rng.normal(0, 0.1, rows)
    assert chosen(repeated(columns, np.argsort(columns[key])))[1].split is Split.RANDOM


@pytest.mark.parametrize(("axial", "parted"), [(1.414, True), (2.0, False)])
def test_a_fold_keeps_some_centre_points_where_the_curvature_needs_them(rng, axial, parted):
    star = [(axial, 0), (-axial, 0), (0, axial), (0, -axial)]
    a, b = np.array([*product((-1, 1), repeat=2), *[(0, 0)] * 5, *star]).T
    columns = {"a": 85 + 5 * a, "b": 175 + 5 * b, "y": rng.normal(size=13)}
    study, _notices = new_study(table_of(columns), None, RecipeChoices(targets=["y"]))
    selection = study.recipe.select(study.table)
    held_out = [np.count_nonzero(parts[4:9] == Part.TEST) for parts in selection.folds]
    assert max(held_out) == (1 if parted else 5) and sum(held_out) == 5


def test_a_result_that_is_copied_down_its_rows_stays_on_one_side(rng):
    which = np.repeat(np.arange(60), 6)
    _roles, selection = chosen(uniform(rng, 360) | {"y": rng.normal(50, 5, 60).round(2)[which]})
    assert stay_together(selection, which) and "batches_kept_together" in codes(selection)


def test_a_table_that_is_sorted_by_a_coarse_target_has_no_batches(rng):
    _roles, selection = chosen(uniform(rng, 360) | {"y": np.sort(rng.integers(0, 40, 360))})
    assert "batches_kept_together" not in codes(selection)
