import zipfile

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QItemSelectionModel, QPoint, QPointF, Qt

from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.settings import Settings
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.ui.row_pointer import RowPointer
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.document import Grid
from psobp_desktop.views.model_report.report import model_report

LEFT = Qt.MouseButton.LeftButton
SPIKE, MISSED = 40, 190  # a wild speed among the training rows, and a wrong strength among the test rows
SPEED = 4


@pytest.fixture
def coils(tmp_path):
    rng = np.random.default_rng(1)
    speed, heat, grade = rng.uniform(50, 60, 200), rng.uniform(700, 800, 200), rng.choice(list("ABC"), 200)
    frame = pd.DataFrame(
        {
            "coil": [f"K{7000 + 3 * row}" for row in range(200)],
            "time": pd.date_range("2024-01-01 08:10", periods=200, freq="h"),
            "grade": grade,
            "customer": rng.choice(["Acme", "Borealis"], 200),
            "speed": speed.round(3),
            "heat": heat.round(1),
            "strength": (heat / 2 + rng.normal(size=200) * np.where(grade == "C", 3, 1)).round(2),
        }
    )
    frame.loc[SPIKE, "speed"] = 900
    frame.loc[MISSED, "strength"] += 60
    frame.to_csv(tmp_path / "coils.csv", index=False)
    return frame


@pytest.fixture
def tab(user, coils, tmp_path):
    user.drop(tmp_path / "coils.csv")
    return user.tab


def sort(user, view, column):
    header = view.horizontalHeader()
    view.scrollTo(view.cells.index(0, column))
    user.qtbot.mouseClick(
        header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 20, 10)
    )
    user.wait()


def tick(user, editor, name, *labels):
    user.choose(editor.column, name)
    items = editor.ticks.items
    for words in labels:
        [item] = items.findItems(words, Qt.MatchFlag.MatchExactly)
        user.qtbot.mouseClick(items.viewport(), LEFT, pos=items.visualItemRect(item).topLeft() + QPoint(9, 6))
        assert item.checkState() == Qt.CheckState.Checked
    user.click(editor.add_button)


def place_of(view, row):
    series = next(own for own in view.chart.series if own.rows is not None and row in own.rows)
    [point] = np.flatnonzero(series.rows == row)
    view.grab()  # lays the plot out
    return view.plot.mapFromScene(
        view.plot.plotItem.vb.mapViewToScene(QPointF(series.x[point], series.y[point]))
    )


def trained(user):
    user.workspace.data.set_settings(Settings(method="linear"))
    user.click(user.go(Page.DATASET).train_button)
    return user.tab


def test_edits_hit_the_right_rows_while_the_table_is_sorted_and_filtered(user, tab, coils):
    view, data = tab.rows, user.workspace.data
    user.click(tab.row_tools.filter_button)
    tick(user, tab.row_tools.editor, "grade", "A", "B")
    sort(user, view, SPEED)
    sort(user, view, SPEED)
    expected = coils[coils.grade != "C"].sort_values("speed", ascending=False, kind="stable")
    assert [view.cells.cell(line, 0) for line in range(view.cells.row_count)] == expected.coil.tolist()

    view.cells.setData(view.cells.index(3, 5), "777")
    user.click_cell(view, 2, 4)
    view.exclude()
    user.wait()
    assert data.table["heat"].values[expected.index[3]] == 777
    assert np.flatnonzero(data.recipe.edits.excluded_rows(200)).tolist() == [expected.index[2]]

    user.choose(tab.row_tools.subset, "Rows used")
    user.click(tab.refresh_button)
    assert view.cells.order.tolist() == expected.index.delete(2).tolist()
    user.click(tab.row_tools.clear_button)
    sort(user, view, SPEED)
    assert (view.cells.order, view.cells.row_count) == (None, 200)


def test_outliers_are_marked_and_become_gaps_in_one_step(user, tab):
    assert tab.rows.cells.wash(SPIKE, SPEED) == "poor_wash"
    user.choose(tab.row_tools.subset, "Rows with outliers")
    assert tab.rows.cells.order.tolist() == [SPIKE]
    user.click(tab.row_tools.outliers_button)
    assert np.flatnonzero(user.workspace.data.table["speed"].gaps).tolist() == [SPIKE]
    assert not tab.row_tools.outliers_button.isVisible()
    user.click(tab.undo_button)
    assert user.workspace.data.table["speed"].values[SPIKE] == 900


def test_tags_share_a_trend_that_marks_the_row_chosen_in_the_table(user, tab, coils):
    user.click_cell(tab.rows, 2, 0)
    user.go(2, tab.views)
    flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
    for place in (5, 6):
        tab.columns.selectionModel().select(tab.columns.cells.index(place, 0), flags)
    user.wait()
    heat, strength = tab.trend.trend.chart.series
    assert (heat.readings.tolist(), strength.readings.tolist()) == (
        coils.heat.tolist(),
        coils.strength.tolist(),
    )
    assert heat.y.min() > strength.y.max()
    assert tab.trend.pointer.marks[0].getData()[1].tolist() == [heat.y[2], strength.y[2]]


def test_a_point_names_its_row_and_a_run_says_that_it_was_excluded_for_its_error(user, tab, coils, tmp_path):
    results, workspace = trained(user), user.workspace
    user.go(2, results.views)
    view = results.residuals.panel.views[0]
    pointer, place = view.findChild(RowPointer), place_of(view, MISSED)
    assert pointer.described(place).startswith("coil K7570 · 2024-01-09 06:10 · Row 191\nTest")
    user.qtbot.mouseClick(view.plot.viewport(), LEFT, pos=place)
    pointer.exclude.trigger()
    pointer.reveal.trigger()
    user.wait()
    assert user.tab is tab and tab.rows.rowAt(0) <= MISSED and tab.rows.cells.wash(MISSED, 0) == "selection"

    coils[1:].to_csv(tmp_path / "coils.csv", index=False)
    user.click(tab.refresh_button)
    trained(user)
    save_study(workspace.study.now, tmp_path / "coils.psobp-study")
    run = load_study(tmp_path / "coils.psobp-study").runs[0].run
    assert run.recipe.edits.hard_test_rows == (MISSED - 1,)
    assert verdict(run, 0).tone == "caution" and "may flatter" in str(verdict(run, 0).details[0])

    workspace.rows.choose([MISSED - 1])
    workspace.rows.set_excluded(False)
    workspace.rows.choose([5])  # a training row
    workspace.rows.set_excluded(True)
    assert workspace.data.recipe.edits.hard_test_rows == ()


def test_the_error_by_a_column_that_is_no_input_stays_out_of_the_model_file(user, tab, coils, tmp_path):
    user.workspace.data.set_role(["customer"], Role.IGNORE)
    user.wait()
    results = trained(user)
    run, table = user.workspace.runs.current.run, user.workspace.data.table
    user.choose(results.grade, "customer")
    tested = run.points.parts == 2
    errors = pd.Series((run.points.predicted - run.points.measured)[tested, 0], run.points.rows[tested])

    def expected(name):
        return pytest.approx((errors**2).groupby(coils[name]).mean().pow(0.5).to_dict())

    def found(grid):
        return {row[0]: row[2].value for row in grid.rows}

    def reported(*arguments):
        blocks = (block for section in model_report(*arguments).sections for block in section.blocks)
        return {
            b.header[0]: found(b) for b in blocks if isinstance(b, Grid) and b.header[1:2] == ["Test rows"]
        }

    assert found(results.residuals.by_grade.cells.grid) == expected("customer")
    for dots in results.residuals.panel.views[0].chart.series[:2]:
        assert set(coils.customer[dots.rows]) == {dots.name}
    assert reported(run, table, "customer")["customer"] == expected("customer")
    assert list(reported(run, table)) == ["grade"]
    save_run(run, tmp_path / "coils.psobp")
    assert reported(load_run(tmp_path / "coils.psobp")) == {"grade": expected("grade")}
    with zipfile.ZipFile(tmp_path / "coils.psobp") as archive:
        assert not any(b"Acme" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("name", ["prepared.csv", "prepared.xlsx"])
def test_the_prepared_table_gives_each_row_its_part(user, tab, coils, tmp_path, name):
    user.go(tab.views.indexOf(tab.rules), tab.views)
    tick(user, tab.rules.editor, "grade", "A", "C")
    user.workspace.data.set_lags({"heat": (0, 1)})
    user.menu("Export the prepared table…", tmp_path / name)
    path = tmp_path / name
    saved = pd.read_csv(path) if path.suffix == ".csv" else pd.read_excel(path, engine="openpyxl")
    assert saved.coil.tolist() == coils.coil.tolist()
    assert saved["heat[t-1]"][1:].tolist() == coils.heat[:-1].tolist()
    assert ((saved.used_for == "left out") == (coils.grade == "B"))[1:].all()
    assert saved.used_for[saved.used_for != "left out"].iloc[[0, -1]].tolist() == ["training", "test"]


def test_outliers_in_test_rows_are_counted_apart_since_the_notice_leaves_them_out(user, coils, tmp_path):
    coils.loc[SPIKE, "speed"] = 55
    coils.loc[[3, 9, 199], "speed"] = 900
    coils.to_csv(tmp_path / "spiked.csv", index=False)
    user.drop(tmp_path / "spiked.csv")
    user.choose(user.tab.split.order, "Newest")
    user.wait()
    assert user.tab.row_tools.outliers_button.text() == "Make outliers gaps (2 + 1 in test rows)"


def test_every_row_of_a_cross_validated_table_is_called_a_training_row(user, coils, tmp_path):
    coils[["speed", "heat", "strength"]][:14].to_csv(tmp_path / "trials.csv", index=False)
    user.drop(tmp_path / "trials.csv")
    user.set(method="BP")
    cells, selection = user.go(Page.DATASET).rows.cells, user.workspace.data.selection
    assert selection.folds and len(selection.rows(Part.VALIDATION))
    assert {cells.headerData(row, Qt.Orientation.Vertical).split()[0] for row in range(14)} == {"Training"}
