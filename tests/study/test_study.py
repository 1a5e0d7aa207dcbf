from dataclasses import replace

import numpy as np
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.learners.settings import changed
from psobp_desktop.model.limits import Limit
from psobp_desktop.study.choices.options import trained_study
from psobp_desktop.study.study import Study
from tests.tables import QUICK, kiln, table_of


def study_of(columns, **settings):
    return with_settings(Study.of(table_of(columns)), **({"method": "linear"} | settings))


def with_settings(study, **entries):
    return study.with_settings(changed(study.recipe.settings, entries))


def inputs(study):
    return named(study.recipe.roles, Role.INPUT)


def test_a_change_that_changes_nothing_gives_the_same_study():
    study = trained_study(study_of(kiln()))
    unchanged = [
        study.with_targets(["STRENGTH"]),
        study.with_role(["heat"], Role.INPUT),
        study.with_horizon(0),
        study.with_lags({"heat": ()}),
        study.with_plan(repeats=study.plan.repeats),
        study.with_specifications(goals={"strength": ""}),
        study.with_title(" "),
        study.with_run_changed(1, name=""),
        study.without_run(7),
        study.with_preparation_of(study),
    ]
    assert all(other is study for other in unchanged)


def test_a_former_target_becomes_an_input_and_the_order_of_targets_is_kept():
    study = study_of(kiln()).with_targets(["feed", "heat"])
    assert named(study.recipe.roles, Role.TARGET) == ["feed", "heat"] and inputs(study) == [
        "fuel",
        "strength",
    ]
    assert named(study.with_targets(["heat", "feed"]).recipe.roles, Role.TARGET) == ["heat", "feed"]
    with pytest.raises(UserError, match="fuel cannot have the role Time"):
        study.with_role(["fuel"], Role.TIME)


def test_lags_make_a_column_an_input_and_leave_with_its_role():
    study = study_of(kiln()).with_role(["heat"], Role.IGNORE).with_lags({"Heat": (2,)})
    assert "heat" in inputs(study) and study.recipe.select(study.table).split.by_time
    study = study.with_role(["heat"], Role.IGNORE)
    assert not study.recipe.steps.lags and not study.recipe.select(study.table).split.by_time


def test_the_latest_value_is_a_choice_beside_the_horizon():
    study = study_of(kiln())
    assert study.with_horizon(2).recipe.steps.lags == {}
    ahead = study.with_horizon(2, from_latest=True)
    assert ahead.recipe == study.with_horizon(2).with_lags({"strength": (0,)}).recipe
    assert ahead.with_targets(["feed"]).recipe.steps.lags == {"feed": (0,)}
    assert ahead.with_horizon(0).recipe == study.recipe
    sparse = study_of(kiln() | {"strength": np.where(np.arange(200) % 5, np.nan, kiln()["strength"])})
    assert not sparse.with_horizon(2, from_latest=True).uses_latest_value


def test_a_row_counter_is_an_input_only_while_there_is_nothing_else():
    wave = np.sin(np.arange(60) / 3)
    study = study_of({"n": np.arange(60), "y": wave})
    assert (inputs(study), inputs(study.with_horizon(1))) == (["n"], [])
    assert study.with_horizon(1).with_horizon(0).recipe == study.recipe
    assert inputs(study_of({"n": np.arange(60), "y": wave, "z": wave**2}).with_targets(["y", "z"])) == ["n"]


def test_a_corrected_lab_result_stays_a_lab_result():
    *readings, lab = table_of(kiln()).columns
    study = Study.of(Table([*readings, replace(lab, joined=True)]))
    edited = study.with_edits(study.recipe.edits.correcting(lab, range(1), "41"))
    assert edited.table["strength"].joined and edited.table["strength"].values[0] == 41
    assert edited.as_read is study.as_read and edited.with_horizon(1).table is edited.table


def test_undo_restores_the_preparation_and_keeps_runs_and_settings():
    first = study_of(kiln())
    later = trained_study(with_settings(first.with_inputs(["heat"]), seed="5"))
    undone = later.with_preparation_of(first)
    assert (undone.recipe.roles, undone.recipe.settings.seed, undone.runs) == (
        first.recipe.roles,
        5,
        later.runs,
    )


def test_specifications_are_merged_and_a_blank_removes_one():
    study = study_of(kiln()).with_specifications(
        present={"heat": "900"}, limits={"strength": Limit(Range(40, None))}
    )
    study = study.with_specifications(present={"feed": "1"}, limits={"strength": None})
    assert (study.specifications.present, study.specifications.limits) == ({"heat": "900", "feed": "1"}, {})


def test_names_say_how_runs_differ():
    plain = study_of(kiln())
    study = trained_study(plain)
    assert study.run_names[1].en == "Linear fit"
    for variant in (
        with_settings(plain, seed="2", population="9"),  # a line has no swarm
        plain.with_role(["feed"], Role.IGNORE),
        plain.with_inputs(["heat"]),
        plain.with_steps(rules=(Rule("heat", ">", 820.0),)),
        plain.with_edits(plain.recipe.edits.excluding(np.arange(12), 200)),
        plain.with_horizon(1, from_latest=True),
        with_settings(plain, method="bp", **QUICK),
        plain.with_targets(["feed"]),
    ):
        study = trained_study(study.with_recipe(variant.recipe))
    assert study.run_names[9].en == "Linear fit · for feed"
    study = trained_study(study.without_run(9).with_recipe(plain.recipe), on_all_rows=True)
    assert [name.en for name in study.run_names.values()] == [
        "Linear fit",
        "Linear fit · Seed 2",
        "Linear fit · without feed",
        "Linear fit · only heat",
        "Linear fit · heat > 820",
        "Linear fit · 12 excluded",
        "Linear fit · horizon 1 · strength lag 0",
        "BP 5-5-1",
        "Linear fit (2)",
        "Linear fit (refitted)",
    ]
    assert study.run_names[3].zh.endswith("不含 feed")


def test_runs_on_other_data_say_so_and_cannot_be_refitted():
    study = trained_study(study_of(kiln()))
    for columns in (kiln(seed=1), kiln(300)):
        study = trained_study(study.with_table(table_of(columns), None, study.recipe))
    names = [name.en.removeprefix("Linear fit · ") for name in study.run_names.values()]
    assert names == ["200 rows", "200 rows · changed data", "300 rows"]
    assert [study.table_to_refit(kept) is not None for kept in study.runs] == [True, False, False]


def test_runs_are_renamed_annotated_and_removed_and_numbers_are_not_given_again():
    study = trained_study(trained_study(study_of(kiln()))).with_run_changed(1, name="{best}", note="In use")
    study = trained_study(study.without_run(2))
    assert [(kept.number, kept.note) for kept in study.runs] == [(3, ""), (1, "In use")]
    assert study.run_names[1].zh == "{best}"


def test_a_comparison_goes_with_earlier_and_later_runs_on_the_same_data():
    study = trained_study(study_of(kiln(), **QUICK)).with_plan(methods=(), repeats=2)
    comparison = finish(compare(study.table, study.recipe, study.plan, cores=1))
    study = trained_study(study.with_comparison(comparison).with_plan(repeats=9))
    study = trained_study(study.with_inputs(["heat"]))
    assert [kept.run.comparison for kept in study.runs] == [None, comparison, comparison]
    assert comparison.plan.repeats == 2


def test_dropping_the_test_rows_that_a_classifier_missed_is_noted():
    columns = kiln()
    passed = columns.pop("strength") + 10 * columns["feed"] > 55
    study = trained_study(
        study_of(columns | {"result": np.where(passed, "pass", "fail")}).with_targets(["result"])
    )
    tested = study.runs[0].run.classes.test
    right = tested.probabilities.argmax(axis=1) == tested.actual

    def noted(rows):
        return study.with_edits(study.recipe.edits.excluding(rows, 200)).recipe.edits.hard_test_rows

    assert noted(tested.rows[~right]) == tuple(sorted(tested.rows[~right])) != ()
    assert noted(tested.rows[right]) == ()
