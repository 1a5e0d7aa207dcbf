"""Several files, folders and sheets as one table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import psobp_desktop
from psobp_desktop.cli import main
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sources import Join, Sources
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.study.refresh.refreshing import refreshed
from psobp_desktop.study.study import Study
from tests.tables import plant_workbook

GAP = np.nan


def hours(count, start="2024-03-01"):
    return pd.date_range(start, periods=count, freq="h")


@pytest.fixture
def write(tmp_path):
    def written(name, columns, **options):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return written


@pytest.fixture
def join(write):
    return lambda rows, more: read_sources(
        Sources.of(write("a.csv", rows)).adding(Join(write("b.csv", more)))
    )


def said(table):
    return " ".join(map(str, table.notices))


def test_overlapping_rows_count_once_and_a_conflict_is_named(write):
    log = pd.DataFrame({"t": hours(30), "x": np.arange(30) + 0.5})
    later = log[15:].copy()
    later.loc[17, "x"] = 99.5
    table = read_sources(Sources.of(write("a.csv", log[:20]), write("b.csv", later)))
    assert_array_equal(table["x"].values, [*log.x[:15], *later.x])
    assert "count once: 5" in said(table) and "a.csv, b.csv differ in x on 1 rows (2024-03-01 17:00)" in said(
        table
    )


def test_two_lines_at_the_same_times_are_no_overlap(write):
    first, second = (write(f"{n}.csv", {"t": hours(30), "x": np.arange(30) + n / 4}) for n in (1, 2))
    table = read_sources(Sources.of(first, second))
    assert len(table) == 60 and "Both rows are kept" in said(table)


def test_equal_rows_without_a_time_stay_where_they_are_usual(write):
    rows = {"a": [1, 1, 2, 2], "y": [5, 5, 7, 7]}
    assert len(read_sources(Sources.of(write("a.csv", rows), write("b.csv", rows)))) == 8


def test_a_folder_agrees_on_dates_and_kinds_and_passes_over_what_is_no_data(write, tmp_path):
    def day(number, x=None):
        rows = {
            "t": hours(24, f"2024-03-{number:02}"),
            "x": x or np.arange(24) + 0.5,
            "y": np.arange(24) ** 2,
        }
        write(f"day {number}.csv", rows, date_format="%d/%m/%Y %H:%M")

    day(2, "Bad"), day(11), day(13)
    (tmp_path / "~$day 2.xlsx").write_bytes(b"\x05owner")
    write("out.csv", {"t": hours(99), "x": 1, "y": 2, "y_predicted": 2, "status": "ok"})
    write("staff.csv", {"name": ["a", "b"], "age": [30, 40]})
    study = Study.read(Sources.of(tmp_path))
    table = study.table
    assert table["t"].values[::24].astype("M8[D]").astype(str).tolist() == [
        "2024-03-02",
        "2024-03-11",
        "2024-03-13",
    ]
    assert table["x"].gap_count == 24 and not table.questions
    assert (
        "results: out.csv" in said(table) and "columns: staff.csv" in said(table) and "~$" not in said(table)
    )
    day(14)
    assert len(refreshed(study).study.table) == 96


def test_appended_units_agree(write):
    first, second = (
        write("a.csv", {"p (kPa)": [100, 250], "y": [1, 2]}),
        write("b.csv", {"p (bar)": [3, 4], "y": [3, 4]}),
    )
    assert_allclose(read_sources(Sources.of(first, second))["p (kPa)"].values, [100, 250, 300, 400])


def test_an_input_holds_no_later_value_and_no_stale_one(join):
    times = hours(14)
    sampled = times[[0, 1, 2, 3, 11]] + pd.Timedelta("20min")
    column = join({"t": times, "x": range(14)}, {"t": sampled, "ash": [1, 2, GAP, 4, 5]})["ash"]
    assert_array_equal(column.values, [1, 2, GAP, 4, *[GAP] * 7, 5, GAP, GAP])
    assert_array_equal(column.held, [GAP, 1, 2, 2, 4, 4, 4, *[GAP] * 5, 5, 5])


def test_a_daily_assay_holds_for_its_own_day(join):
    column = join({"t": hours(72), "x": range(72)}, {"day": hours(72)[::24].date, "ore": [1, 2, 3]})["ore"]
    assert_array_equal(column.held, np.repeat([1, 2, 3], 24))


@pytest.mark.parametrize("lines, name", [(["A", "B"], "line"), ([1, 2], "line"), (["A", "B"], "unit")])
def test_two_lines_are_joined_by_time_and_line(join, lines, name):
    rows = pd.DataFrame({"t": hours(40).repeat(2), "line": lines * 40, "x": np.arange(80) + 0.5})
    lab = rows[rows.index % 8 < 2].rename(columns={"x": "y", "line": name})
    table = join(rows, lab)
    assert_array_equal(table["y"].values[lab.index], lab.y)
    assert_array_equal(table["y"].held[:6], [0.5, 1.5] * 3)


@pytest.mark.parametrize("timed", [True, False])
def test_a_heat_number_matches_however_late_the_result(join, timed):
    rows = pd.DataFrame({"t": hours(40), "heat": np.arange(7001, 7041), "x": np.arange(40) + 0.5})
    lab = pd.DataFrame({"t": hours(41) + pd.Timedelta("5h"), "heat": [*rows.heat, 9999], "y": [*rows.x, 0]})[
        ::-1
    ]
    table = join(rows, lab if timed else lab.drop(columns="t"))
    assert_array_equal(table["y"].values, rows.x)
    assert_array_equal(table["y"].held, rows.x)
    assert table.joins[0].unmatched == ("9999",)


def test_serial_numbers_and_shifts_are_no_key(join):
    rows = pd.DataFrame(
        {"No": range(1, 97), "t": hours(96), "shift": np.tile(np.repeat(["day", "night"], 12), 4)}
    )
    lab = rows[::6].assign(No=range(1, 17), y=np.arange(16) + 0.5)
    table = join(rows, lab)
    assert table.joins[0].plan.rule.key == ()
    assert_array_equal(table["y"].values[::6], lab.y)


def test_tables_with_nothing_in_common_are_refused(join):
    with pytest.raises(UserError, match="no key was found"):
        join({"a": [1.5, 2.5], "b": [3.5, 1.5]}, {"c": [1.5, 2.5], "d": [3.5, 1.5]})


def test_a_model_of_several_sheets_needs_only_the_next_workbook(tmp_path, capsys):
    may, june = (plant_workbook(tmp_path / f"{month}.xlsx", month) for month in (5, 6))
    model, kept = tmp_path / "m.psobp", tmp_path / "s.psobp-study"
    sheets = [
        "--join",
        may,
        "--with",
        "sheet=Lab",
        "--join",
        may,
        "--with",
        "sheet=Ore",
        "--with",
        "hold=30h",
    ]
    options = ["--target", "y", "--method", "linear", "--out", model, "--save-study", kept]
    assert main(list(map(str, ["train", may, *sheets, *options]))) == 0
    study = load_study(kept)
    assert named(study.recipe.roles, Role.INPUT) == ["heat", "ore", "moisture"]
    assert study.table["ore"].gap_count == 0 and study.recipe.joins[1].rule.age == 30 * 3600
    assert study.with_targets(["ore"]).table["ore"].gap_count == len(study.table) - 20
    predicted = psobp_desktop.load(model).predict(june)
    assert len(predicted) == 480
    assert_allclose(predicted["y_predicted"], 2 * predicted["heat"] + 3 * predicted["ore"], atol=0.05)
    assert main(list(map(str, ["explain", model, june]))) == 0
    whole = psobp_desktop.train(may, "y", all_sheets=True, method="linear")
    assert whole.inputs == ["heat", "ore", "moisture"]
    save_study(study, kept)
    assert refreshed(load_study(kept)).study.table_id == study.table_id


def test_the_log_of_one_line_meets_only_its_own_results(join):
    lab = {"t": hours(40)[::4].repeat(2), "line": ["A", "B"] * 10, "y": [1.5, 9.5] * 10}
    table = join({"t": hours(40), "line": "A", "x": np.arange(40) + 0.5}, lab)
    assert_array_equal(table["y"].values[::4], [1.5] * 10)


def test_a_late_result_meets_the_last_reading_of_its_own_heat(join):
    heats = [f"H{number}" for number in range(10)]
    rows = {"t": hours(40), "heat": np.repeat(heats, 4), "x": np.arange(40) + 0.5}
    table = join(rows, {"t": hours(40)[3::4] + pd.Timedelta("2h"), "heat": heats, "y": np.arange(10) + 0.5})
    assert_array_equal(table["y"].values[3::4], np.arange(10) + 0.5)
    assert np.isnan(table["y"].held).all()  # it was never known during its heat


def test_a_folder_of_workbooks_gives_every_sheet_of_each(tmp_path):
    for month in (5, 6):
        plant_workbook(tmp_path / f"{month}.xlsx", month)
    frame = psobp_desktop.read_table(tmp_path, all_sheets=True)
    assert (len(frame), frame["y"].count(), frame["ore"].count()) == (960, 240, 40)


def test_a_reading_that_explains_a_joined_result_stays_an_input(write):
    x = np.random.default_rng(0).uniform(size=80)
    log = write("a.csv", {"t": hours(80), "x": x, "z": x[::-1]})
    lab = write("b.csv", {"t": hours(80)[::2], "y": 10 * x[::2]})
    assert named(Study.read(Sources.of(log).adding(Join(lab))).recipe.roles, Role.INPUT) == ["x", "z"]


def test_the_apps_own_results_in_a_folder_are_no_data(write, tmp_path):
    x = np.random.default_rng(0).uniform(size=(2, 40))
    write("z.csv", {"a": x[0], "b": x[1], "y": x[0] + x[1] ** 2})
    folder, model = str(tmp_path), str(tmp_path / "m.psobp")
    assert main(["train", folder, "--target", "y", "--method", "linear", "--out", model]) == 0
    assert main(["report", model, "--out", str(tmp_path / "report.xlsx")]) == 0
    assert main(["predict", model, folder, "--out", str(tmp_path / "predicted.csv")]) == 0
    table = read_sources(Sources.of(tmp_path))
    assert len(table) == 40 and "results: predicted.csv, report.xlsx" in said(table)


@pytest.mark.parametrize("start, names", [(21, ["t", "x", "y"]), (1, ["t", "x", "y", "y (lab)"])])
def test_a_joined_file_that_continues_another_fills_the_same_column(write, start, names):
    log = write("log.csv", {"t": hours(40), "x": np.arange(40) + 0.5})
    labs = [write(f"{at}.csv", {"t": hours(41)[at : at + 20 : 2], "y": 0.5 + at}) for at in (0, start)]
    table = read_sources(Sources.of(log).adding(*map(Join, labs)))
    assert table.names == names and len(table.reports) == 3
    assert sum(40 - table[name].gap_count for name in names[2:]) == 20


def test_a_column_in_a_unit_that_cannot_be_converted_is_not_appended_as_gaps(write):
    rest = {"flow": [1.5, 2.5], "level": [3.5, 4.5]}
    paths = (
        write("a.csv", rest | {"p (kPa)": [201.5, 250.5]}),
        write("b.csv", rest | {"p (barg)": [1.5, 2.5]}),
    )
    with pytest.raises(UserError, match=r"given in barg, but kPa is expected"):
        read_sources(Sources.of(*paths))
    as_they_are = read_sources(Sources.of(*paths, options=ReadOptions(convert_units=False)))
    assert as_they_are["p (kPa)"].values.tolist() == [201.5, 250.5, 1.5, 2.5]
