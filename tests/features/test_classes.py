import numpy as np
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.features.columns.roles import Role, suggest_roles
from psobp_desktop.features.splitting.split import Part, Split
from tests.tables import minutes, recipe_for, table_of, wandering


def selected(labels, more=None, **settings):
    rng = np.random.default_rng(0)
    table = table_of({"a": rng.normal(size=len(labels)), **(more or {}), "y": labels})
    return recipe_for(table, ["y"], **settings).select(table)


def mixed(*counts):
    return np.random.default_rng(1).permutation(np.repeat([f"c{n}" for n in range(len(counts))], counts))


def class_rows(selection, parts, part):
    return np.bincount(
        selection.targets[0].values[parts == part].astype(int), minlength=len(selection.classes)
    )


@pytest.mark.parametrize("seed", range(5))
def test_each_part_gets_its_share_of_each_class(seed):
    selection = selected(mixed(150, 39, 10, 1), seed=seed)
    assert class_rows(selection, selection.parts, Part.TEST) == pytest.approx([30, 8, 2, 0], abs=1)
    assert class_rows(selection, selection.parts, Part.TRAINING)[3] == 1
    assert "c3 (1)" in selection.notices[-1].en


def test_a_small_table_has_stratified_folds():
    selection = selected(mixed(50, 10, 5))
    assert [class_rows(selection, fold, Part.TEST).tolist() for fold in selection.folds] == [[10, 2, 1]] * 5


def test_batches_stay_whole_and_times_in_order():
    labels, batches = np.repeat(mixed(40, 10), 4), np.repeat([f"B{n}" for n in range(50)], 4)
    selection = selected(labels, {"batch": batches})
    assert (selection.parts.reshape(50, 4) == selection.parts[::4, None]).all()
    assert class_rows(selection, selection.parts, Part.TEST).tolist() == [32, 8]
    timed = selected(mixed(160, 40), {"time": minutes(np.arange(200))})
    assert timed.rows(Part.TEST).tolist() == list(range(160, 200))


def test_a_log_of_one_fault_after_another_is_tested_on_a_stretch_of_each():
    labels = np.repeat(["normal", "leak", "wear"], 200)
    selection = selected(labels, {name: wandering(600, seed) for seed, name in enumerate("bcd")})
    assert selection.split is Split.BLOCKS
    assert class_rows(selection, selection.parts, Part.TEST).tolist() == [40, 40, 40]
    assert np.count_nonzero(np.diff(selection.rows(Part.TEST)) > 1) <= 5


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (mixed(*[4] * 51), "51 different labels, where 50"),
        (mixed(*[1] * 20), "several rows"),
        (mixed(20), "constant"),
    ],
)
def test_unfit_labels_are_refused(labels, words):
    with pytest.raises(UserError, match=words):
        selected(labels)


@pytest.mark.parametrize("words", [("合格", "不合格"), ("OK", "NG"), ("Pass", "Fail")])
def test_a_pass_or_fail_column_is_the_target_or_is_left_out(words):
    rng = np.random.default_rng(0)
    columns = {"a": rng.normal(size=40), "b": rng.normal(size=40), "q": rng.choice(words, 40)}
    assert suggest_roles(table_of(columns)) == {"a": Role.INPUT, "b": Role.INPUT, "q": Role.TARGET}
    assert suggest_roles(table_of(columns), ["b"])["q"] is Role.IGNORE
    assert suggest_roles(table_of(columns | {"q": rng.choice(["gas", "oil"], 40)}))["q"] is Role.INPUT


def test_rows_of_a_few_settings_are_not_held_out_by_their_class():
    table = table_of({"fuel": np.tile(["gas", "oil"], 100), "y": mixed(120, 80)})
    selection = recipe_for(table, ["y"]).select(table)
    assert class_rows(selection, selection.parts, Part.TEST).tolist() == [24, 16]
