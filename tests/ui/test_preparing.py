import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.splitting.split import Part
from tests.tables import kiln, minutes, wandering, write_csv


@pytest.fixture
def log(user, tmp_path):
    flow, idle = wandering(600, 0), np.random.default_rng(1).normal(size=600)
    columns = {"t": minutes(range(600)), "flow": flow, "idle": idle, "purity": np.roll(flow, 4) + 50}
    path = write_csv(tmp_path / "log.csv", columns)
    user.drop(path)
    return path


def view(user, name):
    shown = getattr(user.tab, name)
    user.go(user.tab.views.indexOf(shown), user.tab.views)
    return shown


def left_out(user):
    user.wait()
    return np.flatnonzero(user.workspace.data.selection.parts == Part.LEFT_OUT).tolist()


def test_hand_edits_are_undone_and_never_touch_the_file(user, log):
    before, rows = log.read_bytes(), user.tab.rows
    cell = rows.model().index(2, 1)
    original = cell.data()
    rows.model().setData(cell, "much")
    assert "not a value" in user.tab.problem.words.text()
    rows.model().setData(cell, "12.5")
    user.click_cell(rows, 3, 0)
    rows.actions()[0].trigger()
    assert left_out(user) == [3] and user.workspace.data.selection.inputs[0].values[2] == 12.5
    for _ in range(2):
        user.click(user.tab.undo_button)
    assert left_out(user) == [] and cell.data() == original
    user.click(user.tab.redo_button)
    user.train()
    assert any("row 3, flow" in str(notice) for notice in user.workspace.runs.current.run.data.notices)
    assert log.read_bytes() == before


def test_a_range_dragged_on_the_trend_is_excluded(user, log):
    trend = view(user, "trend")
    canvas = trend.trend.plot.viewport()
    start, middle, end = (QPoint(canvas.width() * n // 8, canvas.height() // 3) for n in (3, 4, 5))
    user.qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
    for place in (middle, end):
        user.qtbot.wait(30)
        user.qtbot.mouseMove(canvas, place)
    user.qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)
    user.click(trend.exclude_button)
    rows = left_out(user)
    assert rows == list(range(rows[0], rows[-1] + 1)) and 100 < len(rows) < 250 and 100 < rows[0] < 300


def test_rules_are_added_and_removed(user, log):
    rules = view(user, "rules")
    user.choose(rules.editor.column, "idle")
    user.click(rules.editor.add_button)
    assert left_out(user) == np.flatnonzero(pd.read_csv(log).idle <= 0).tolist()
    user.click(next(b for b in rules.findChildren(QPushButton) if b.text() == "Remove" and b.isVisible()))
    assert left_out(user) == []


def test_correlations_choose_inputs_and_statistics_follow_the_column(user, log):
    user.click(view(user, "correlations").select_button)
    assert user.workspace.data.recipe.roles["idle"] is Role.IGNORE
    user.click_cell(user.tab.columns, 1, 0)
    statistics = view(user, "column")
    assert float(statistics.statistics.model().index(0, 2).data()) == pytest.approx(
        pd.read_csv(log).flow.mean(), abs=0.01
    )
    assert [chart.chart.title for chart in statistics.charts.views] == ["Histogram", "Against the target"]


def test_found_delays_become_lags(user, log):
    lags = view(user, "lags")
    user.click(lags.find_button)
    assert "flow = 4" in lags.message.words.text()
    user.train()
    assert [spec.name for spec in user.workspace.predictions.typed_columns] == ["flow[t-4]", "idle"]


def test_files_are_appended_and_joined(user, log, tmp_path):
    files = view(user, "sources")
    more = pd.read_csv(log).assign(t=minutes(range(600, 1200)))
    user.click(files.append_button, write_csv(tmp_path / "more.csv", more))
    lab = {"t": minutes(range(5, 1200, 30)), "ash": np.random.default_rng(0).normal(size=40)}
    user.click(files.join_button, write_csv(tmp_path / "lab.csv", lab))
    assert user.tab.target.currentText() == "ash" and len(left_out(user)) == 1160


def test_one_click_changes_the_split(user, log):
    assert "the newest" in user.tab.split.summary.text()
    user.choose(user.tab.split.order, "Blocks")
    assert "contiguous blocks" in user.tab.split.summary.text()


def test_a_reading_choice_shows_at_once(user, kiln_file):
    user.drop(kiln_file)
    user.click(user.tab.reading_button)
    cell_range = user.tab.reading.editors["cell_range"]
    user.type(cell_range, "B1:D51")
    user.qtbot.keyClick(cell_range, Qt.Key.Key_Return)
    user.wait()
    assert (user.tab.rows.cells.headers, user.tab.rows.cells.row_count) == (["feed", "fuel", "strength"], 50)


def test_an_ambiguous_date_is_asked_about(user, tmp_path):
    user.drop(write_csv(tmp_path / "d.csv", {"day": [f"01/{n:02}/2024" for n in range(1, 11)]} | kiln(10)))
    first = user.workspace.data.table["day"].values
    user.click([b for b in user.tab.question.findChildren(QPushButton) if b.isVisible()][1])
    assert (user.workspace.data.table["day"].values != first).any() and not user.tab.question.isVisible()


def test_cells_from_the_clipboard_are_a_table(user):
    QApplication.clipboard().setText(pd.DataFrame(kiln(30)).to_csv(sep="\t", index=False))
    user.click(user.tab.paste_button)
    assert (user.tab.rows.cells.row_count, user.tab.target.currentText()) == (30, "strength")
