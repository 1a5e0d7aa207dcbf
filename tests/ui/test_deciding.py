from pathlib import Path

import openpyxl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from psobp_desktop.core.ranges import Range
from psobp_desktop.model.model import Adjustable
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.ui.workspace import Page
from tests.tables import kiln, trained, write_csv


@pytest.fixture(scope="module")
def run():
    return trained(kiln(300))


@pytest.fixture
def saved(user, run, tmp_path):
    save_run(run, tmp_path / "kiln.psobp")
    user.drop(tmp_path / "kiln.psobp")
    return tmp_path / "kiln.psobp"


def view(user, name):
    return getattr(user.go(user.tab.views.indexOf(getattr(user.tab, name)), user.tab.views), name)


def enter(user, table, row, column, words):
    user.click_cell(table, row, column)
    editor = next(editor for editor in table.findChildren(QLineEdit) if editor.isVisible())
    user.type(editor, words)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.wait()


def test_set_points_from_typing_to_a_saved_model_and_a_table(user, saved, tmp_path):
    points = view(user, "set_points")
    enter(user, points.goals, 0, 1, "42")
    user.click(points.find_button)
    assert "Mark at least one" in points.message.words.text()
    box = points.variables.visualRect(points.variables.cells.index(1, 0))
    place = QPoint(box.left() + 10, box.center().y())
    user.qtbot.mouseClick(points.variables.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert user.workspace.runs.unsaved
    enter(user, points.variables, 1, 1, "0.9 - 2")
    enter(user, points.variables, 0, 3, "900")
    enter(user, points.variables, 2, 3, "gas")
    user.click(points.find_button)
    assert points.message.headline.text() == "These settings reach the goal."
    feed = points.variables.cells.cell(1, 4)
    assert float(feed) == pytest.approx(1.206, abs=0.05)  # 3 sin(2 feed) = 2
    user.click(points.save_button, saved)
    assert load_run(saved).model.adjustable == (Adjustable("feed", Range(0.9, 2)),)
    assert not user.workspace.runs.unsaved

    user.click(user.window.language_button)
    points = view(user, "set_points")
    assert points.variables.cells.cell(1, 4) == feed and points.goals.cells.cell(0, 1) == "42"
    points.as_table.click()
    user.type(points.axis_values[0], "880:920:20")
    user.type(points.axis_values[1], "40,42")
    user.click(points.find_button)
    assert points.table.isVisible() and points.table.cells.row_count == 6
    assert points.table.cells.cell(3, 2) == feed
    save_study(user.workspace.study.now, tmp_path / "kept.psobp-study")
    kept = load_study(tmp_path / "kept.psobp-study").specifications
    assert kept.axes == (("heat", "880:920:20"), ("strength", "40,42"))
    user.click(points.export_button, tmp_path / "table.xlsx")
    assert len(openpyxl.load_workbook(tmp_path / "table.xlsx").worksheets) == 2
    assert user.window.size().toTuple() == (1024, 540)


def test_cost_front_map_and_trials(user, saved, tmp_path):
    points, state = view(user, "set_points"), user.workspace.set_points
    for variable in state.steady.variables[:2]:
        state.set_adjustable(variable, "")
    enter(user, points.goals, 0, 1, ">=42")
    enter(user, points.variables, 0, 2, "25")
    assert not points.cost.isVisible()
    points.with_formulas.click()
    user.type(points.cost, "heat + 20*feed")
    user.type(points.constraints, "feed <= 1.5")
    user.click(points.find_button)
    assert "The cost is" in points.message.words.text() and points.goals.cells.cell(0, 6).endswith("%")
    assert int(points.variables.cells.cell(0, 4)) % 25 == 0
    assert state.formulas == ("heat + 20*feed", "feed <= 1.5") and state.typed.steps == {"heat": "25"}

    def explore(entry):
        points.explore_button.menu().actions()[entry].trigger()
        user.wait()

    explore(0)
    plot, wanted = points.front.chart.plot, state.answer.points[0]
    place = plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(*state.answer.values[0])))
    user.qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.click(points.front.use_button)
    assert state.answer is wanted and points.variables.isVisible()
    explore(1)
    user.choose(points.map.axes.boxes[0], "feed")
    assert points.map.isVisible() and state.answer.places == (1, 0)
    explore(2)
    points.trial_count.setValue(3)
    user.wait()
    user.click(points.workbook_button, tmp_path / "next.xlsx")
    assert points.table.cells.row_count == 3
    assert openpyxl.load_workbook(tmp_path / "next.xlsx").worksheets[0].max_row == 5
    assert user.window.size().toTuple() == (1024, 540)


def test_a_biased_model_is_corrected_and_retrained_beside_the_old_one(user, saved, tmp_path, monkeypatch):
    before, columns = saved.read_bytes(), kiln(150, seed=1)
    health = view(user, "health")
    user.drop(write_csv(tmp_path / "new.csv", columns | {"strength": columns["strength"] + 1}))
    assert health.message.headline.text().startswith("Biased") and health.chart.isVisible()
    user.click(health.correct_button)
    assert health.message.headline.text().startswith("Good")
    assert [bool(kept.run.corrections) for kept in user.workspace.runs.all] == [True, False]

    user.click(health.save_button, saved)
    assert "another name" in user.window.problem.words.text() and saved.read_bytes() == before
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (str(tmp_path / Path(a[2]).name), ""))
    health.save_button.click()
    user.wait()
    assert load_run(next(tmp_path.glob("kiln 2*.psobp"))).corrections

    user.click(health.retrain_button)
    assert len(user.workspace.runs.all) == 3 and health.contest.cells.row_count == 2
    user.click(user.window.language_button)
    health = view(user, "health")
    QApplication.processEvents()
    assert health.contest.isVisible() and user.window.size().toTuple() == (1024, 540)
    user.click(health.report_button, tmp_path / "health.xlsx")
    assert openpyxl.load_workbook(tmp_path / "health.xlsx").worksheets[0]._charts


def test_retraining_keeps_the_rows_of_the_open_table(user, saved, tmp_path):
    user.go(Page.DATASET)
    user.drop(write_csv(tmp_path / "old.csv", kiln(300)))
    user.go(Page.PREDICT)
    health, columns = view(user, "health"), kiln(200, seed=1)
    columns["strength"] += 5 * (columns["heat"] > 985)
    user.drop(write_csv(tmp_path / "new.csv", columns))
    assert "far off where heat ≥ 98" in health.message.headline.text()
    assert health.keep_earlier.isVisible() and health.keep_earlier.isChecked()
    user.click(health.retrain_button)
    assert len(user.workspace.runs.current.run.points.rows) == 500
    assert "Model verdict" in health.message.words.text()
