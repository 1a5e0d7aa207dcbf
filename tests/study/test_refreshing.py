import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import Kind, ReadOptions
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.rows.edits import Correction, ManualEdits
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.learners.settings import Settings
from psobp_desktop.reading.assembly.sources import Join, Sources
from psobp_desktop.reading.values.gap_codes import with_gap_codes_of
from psobp_desktop.study.choices.options import trained_study
from psobp_desktop.study.refresh.refreshing import refreshed, reread, set_up_like
from psobp_desktop.study.refresh.transfer import followed_edits
from psobp_desktop.study.study import Study
from tests.tables import kiln, minutes, table_of

ROWS = 60


@pytest.fixture
def source(tmp_path):
    return tmp_path / "kiln.csv"


def opened(path, frame, **options):
    frame.to_csv(path, index=False)
    return Study.read(Sources.of(path, options=ReadOptions(**options)), Settings(method="linear"))


def edited(study, rows=(), corrections=()):
    edits = ManualEdits(corrections=tuple(Correction(*cell) for cell in corrections))
    return study.with_edits(edits.excluding(np.array(rows, int), len(study.table)))


def after(study, frame):
    frame.to_csv(study.sources.main, index=False)
    return refreshed(study)


def excluded(study):
    return np.flatnonzero(study.recipe.edits.excluded_rows(len(study.table))).tolist()


def said(renewed):
    return [misfit.en for misfit in renewed.misfits]


def frame_of(rows=ROWS, seed=0, **more):
    return pd.DataFrame(kiln(rows, seed)).round(4).assign(**more)


@pytest.mark.parametrize("seed", range(6))
def test_edits_follow_their_rows_through_any_adding_removing_and_shuffling(source, seed):
    rng, rows = np.random.default_rng(seed), frame_of(ROWS + 30, seed)
    counted = (lambda part: part.assign(No=np.arange(len(part)) + 1)) if seed % 2 else (lambda part: part)
    out, cell = rng.choice(ROWS, 20, replace=False), int(rng.integers(ROWS))
    study = edited(opened(source, counted(rows[:ROWS])), out, [(cell, "heat", "1234")])
    order = rng.permutation(np.union1d(rng.choice(len(rows), 70, replace=False), [cell]))
    renewed = after(study, counted(rows.iloc[order]))
    assert sorted(order[excluded(renewed.study)]) == sorted(set(out) & set(order))
    assert order[renewed.study.table["heat"].values == 1234].tolist() == [cell]
    assert f"no longer there ({len(set(out) - set(order))})" in said(renewed)[0]


def test_an_unchanged_source_changes_nothing(source):
    study = trained_study(edited(opened(source, frame_of()), [3, 4], [(7, "fuel", "oil")]))
    renewed = refreshed(study)
    assert (renewed.study.recipe, renewed.misfits) == (study.recipe, [])
    assert renewed.summary.en == "The data has not changed."
    assert renewed.study.table_id == study.runs[0].table_id


@pytest.mark.parametrize("timed", [False, True])
def test_rows_whose_cells_changed_are_found_and_named(source, timed):
    frame = frame_of(**({"time": minutes(range(ROWS))} if timed else {}))
    fixes = [(10, "heat", "900"), (11, "heat", "901"), (12, "heat", "902")]
    study = edited(opened(source, frame), [5, 20], fixes)
    frame.loc[[5, 10], "strength"] = 50
    frame.loc[[11, 12], "heat"] = [901, 955]
    renewed = after(study, frame.drop(0))
    assert excluded(renewed.study) == [4, 19]
    assert renewed.study.recipe.edits.corrections == (Correction(9, "heat", "900"),)
    assert said(renewed) == [
        "Rows that stay excluded, though their values changed: 5.",
        "Corrections dropped, as the source now has another value: row 12, heat → “902”.",
    ]


def test_edits_never_land_on_other_rows(source):
    at_rest = {"heat": 20.0, "feed": 0.0, "strength": 0.0}
    frame = frame_of(time=minutes(range(ROWS)))
    frame.loc[:9, list(at_rest)] = list(at_rest.values())
    study = edited(opened(source, frame), range(10), [(30, "feed", "1")])
    renewed = after(study, frame.assign(time=minutes(range(100, 100 + ROWS))))
    assert renewed.study.recipe.edits == ManualEdits()
    assert said(renewed) == [
        "Excluded rows that are no longer there (10): 1–10.",
        "Corrections dropped, as their cells are gone: row 31, feed → “1”.",
    ]
    untimed = edited(opened(source, frame_of()), range(10))
    assert excluded(after(untimed, frame_of(seed=1)).study) == []


def test_an_id_finds_a_changed_row_but_not_another_of_that_name(source):
    ids = [f"Sample {row}" for row in range(ROWS)]
    frame = frame_of(sample=ids)
    study = edited(opened(source, frame), [3])
    assert study.table["sample"].kind is Kind.TEXT
    assert excluded(after(study, frame.assign(heat=frame["heat"] + 1)[::-1]).study) == [ROWS - 4]
    assert excluded(after(study, frame_of(seed=1, sample=ids)).study) == []


def test_of_equal_rows_the_same_one_stays_excluded(source):
    frame = frame_of().iloc[[0, 0, 0, *range(1, ROWS)]]
    renewed = after(edited(opened(source, frame), [1]), pd.concat([frame_of(5, 1), frame]))
    assert excluded(renewed.study) == [6]


def test_edits_outlast_other_reading_choices(source):
    days = [f"{day:02}/{month:02}/2024" for month in range(1, 7) for day in range(1, 11)]
    frame = frame_of(date=days)
    frame.loc[[3, 8], "heat"] = 777.0
    study = edited(opened(source, frame, date_order="dmy"), [3, 40], [(8, "heat", "900")])
    renewed = reread(study, Sources.of(source, options=ReadOptions(date_order="mdy", gap_codes=(777.0,))))
    assert (renewed.study.recipe.edits, renewed.misfits) == (study.recipe.edits, [])
    assert renewed.study.as_read["heat"].gap_count == 2


def test_many_scattered_exclusions_follow_a_reversed_table():
    before, count = table_of(kiln(100_000)), 100_000
    now = table_of({column.name: column.values[::-1] for column in before.columns})
    edits = ManualEdits().excluding(np.arange(0, count, 2), count)
    moved, misfits = followed_edits(edits, before, now, {name: name for name in now.names})
    assert (moved.excluded_rows(count) == edits.excluded_rows(count)[::-1]).all() and not misfits


def test_columns_are_followed_by_name_and_the_rest_is_named(source):
    study = opened(source, frame_of()).with_lags({"heat": (0, 1)})
    study = study.with_steps(rules=(Rule("feed", ">", 0.1),)).with_specifications(present={"heat": "900"})
    frame = frame_of().rename(columns={"heat": "HEAT"}).drop(columns="feed")
    renewed = after(study, frame.assign(fuel=np.linspace(0, 1, ROWS), cost=frame["strength"] * 2))
    recipe = renewed.study.recipe
    assert (named(recipe.roles, Role.INPUT), recipe.steps.lags) == (["HEAT"], {"HEAT": (0, 1)})
    assert (renewed.missing, renewed.study.specifications.present) == (["feed", "fuel"], {"HEAT": "900"})
    assert said(renewed) == [
        "Columns that the table lacks: feed.",
        "Columns that now hold another kind of value: fuel.",
        "Rules that no longer apply: feed > 0.1.",
        "New columns, which are ignored: cost.",
    ]


def test_joined_results_become_the_target_and_late_ones_move_no_edit(source, tmp_path):
    study = edited(opened(source, frame_of(time=minutes(range(ROWS)))), [50])
    results = pd.DataFrame({"time": minutes(range(0, ROWS, 5)), "purity": np.linspace(90, 99, 12)})
    results[:9].to_csv(tmp_path / "lab.csv", index=False)
    study = reread(study, study.sources.adding(Join(tmp_path / "lab.csv"))).study
    assert named(study.recipe.roles, Role.TARGET) == ["purity"]
    results.to_csv(tmp_path / "lab.csv", index=False)
    renewed = refreshed(study)
    assert (excluded(renewed.study), renewed.misfits, renewed.study.table["purity"].gap_count) == (
        [50],
        [],
        48,
    )


def test_a_missing_source_is_named_and_another_can_take_its_place(source, tmp_path):
    study = edited(opened(source, frame_of()), [2])
    moved = source.rename(tmp_path / "moved.csv")
    with pytest.raises(UserError, match=r"kiln\.csv is missing"):
        refreshed(study)
    assert excluded(refreshed(study, Sources.of(moved)).study) == [2]
    with pytest.raises(UserError, match="did not come from a file"):
        refreshed(Study.of(study.as_read))


def test_a_refresh_stays_on_its_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    frame_of().to_excel(path, sheet_name="Line 1", index=False)
    study = Study.read(Sources.of(path))
    with pd.ExcelWriter(path) as book:
        frame_of(900, 1).to_excel(book, sheet_name="Line 2", index=False)
        frame_of(70).to_excel(book, sheet_name="Line 1", index=False)
    assert len(refreshed(study).study.table) == 70


def test_a_table_is_set_up_like_a_model_without_its_hand_edits(source, tmp_path):
    def graded(seed):
        frame = frame_of(seed=seed, grade=np.arange(ROWS) % 3 + 1)
        frame.loc[4, "heat"] = 777.0
        return frame

    first = opened(source, graded(0), kinds={"grade": Kind.CATEGORY}, gap_codes=(777.0,), encoding="gbk")
    first = edited(first, [1]).with_targets(["feed"]).with_lags({"heat": (0, 2)})
    first = first.with_steps(rules=(Rule("heat", ">", 810.0),))
    first = first.with_settings(Settings(method="linear", seed=4, order="time"))
    run = trained_study(first).runs[0].run
    study = edited(opened(tmp_path / "next.csv", graded(1).drop(columns="fuel")), [9])
    renewed = set_up_like(study, run)
    recipe, table = renewed.study.recipe, renewed.study.table
    assert (recipe.steps, recipe.settings) == (run.recipe.steps, run.recipe.settings)
    assert recipe.roles == {name: role for name, role in run.recipe.roles.items() if name != "fuel"}
    assert (table["grade"].kind, table["heat"].gap_count, table.options.encoding) == (
        Kind.CATEGORY,
        1,
        study.table.options.encoding,
    )
    assert (excluded(renewed.study), said(renewed)) == ([9], ["Columns that the table lacks: fuel."])


def test_setting_up_finds_the_sheet_that_the_model_was_made_from(tmp_path):
    for name in ("may.xlsx", "june.xlsx"):
        with pd.ExcelWriter(tmp_path / name) as book:
            pd.DataFrame({"a": range(300), "b": np.sin(range(300))}).to_excel(
                book, sheet_name="Other", index=False
            )
            frame_of().to_excel(book, sheet_name="Kiln", index=False)
    may = Study.read(
        Sources.of(tmp_path / "may.xlsx", options=ReadOptions(sheet="Kiln")), Settings(method="linear")
    )
    renewed = set_up_like(Study.read(Sources.of(tmp_path / "june.xlsx")), trained_study(may).runs[0].run)
    assert (renewed.study.recipe, renewed.misfits) == (may.recipe, [])


def test_a_models_gap_code_holds_for_its_own_column_alone(source, tmp_path):
    first = frame_of()
    first.loc[4, "heat"] = 7.0
    run = trained_study(opened(source, first, gap_codes=(7.0,))).runs[0].run
    specs = [structs.replace(s, gap_codes=()) if s.name == "feed" else s for s in run.model.known_specs]
    later = frame_of(seed=1, count=np.arange(ROWS) % 9)
    later.loc[5, ["heat", "feed"]] = 7.0
    study = opened(tmp_path / "next.csv", later)
    assert with_gap_codes_of(study.as_read, specs)["feed"].gap_count == 0
    study = set_up_like(study, run).study
    for table in (study.as_read, refreshed(study).study.as_read):
        assert (table["heat"].gap_count, table["count"].gap_count) == (1, 0)


def test_a_column_that_was_constant_becomes_an_input_once_it_varies(source):
    study = opened(source, frame_of(draught=2.5, spare=1.5)).with_role(["feed"], Role.IGNORE)
    renewed = after(study, frame_of(draught=np.where(np.arange(ROWS) % 3, 2.5, 3.5), spare=1.5))
    roles = renewed.study.recipe.roles
    assert (roles["draught"], roles["spare"], roles["feed"]) == (Role.INPUT, Role.IGNORE, Role.IGNORE)
    assert said(renewed) == ["Columns that were constant now vary, and have become inputs: draught."]
