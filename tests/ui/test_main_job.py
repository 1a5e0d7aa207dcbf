import re

import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit

from psobp_desktop.core.language import set_language
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.ui.manual import Manual
from psobp_desktop.ui.workspace import Page
from tests.tables import kiln, write_csv


def shown_row(view, row):
    return [view.model().index(row, column).data() for column in range(view.model().columnCount())]


def test_open_train_save_reopen_predict_report(user, kiln_file, tmp_path):
    user.click(user.tab.open_button, kiln_file)
    assert user.tab.target.currentText() == "strength"
    assert user.tab.rows.model().rowCount() == 200
    results = user.train()
    headline = results.verdict.headline.text()
    assert headline.startswith("Good. On 40 rows unseen in training")
    assert shown_row(results.overview.metrics, 0)[:2] == ["Test", "40"]

    user.click(results.save_button, tmp_path / "kiln")
    user.workspace.runs.remove(user.workspace.runs.current)
    user.drop(tmp_path / "kiln.psobp")
    assert user.window.pages.currentIndex() == Page.PREDICT

    predict = user.tab
    user.go(1, predict.views)
    user.click(predict.from_file.open_button, write_csv(tmp_path / "new.csv", kiln(30, seed=3)))
    user.click(predict.from_file.export_button, tmp_path / "predicted.xlsx")
    exported = pd.read_excel(tmp_path / "predicted.xlsx", engine="openpyxl")
    assert (exported.strength_predicted - exported.strength).abs().median() < 0.5
    assert float(shown_row(predict.from_file.sides.answers, 0)[0]) == pytest.approx(
        exported.strength_predicted[0], abs=0.01
    )

    results = user.go(Page.RESULTS)
    assert results.verdict.headline.text() == headline
    user.click(results.report_button, tmp_path / "report.xlsx")
    report = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert any(headline in str(cell) for row in report.worksheets[0].values for cell in row)


def test_the_sample_trains_in_two_clicks(user):
    user.click(user.tab.sample_buttons[0])
    user.click(user.tab.train_button)
    assert "less error than a straight-line fit" in user.tab.verdict.words.text()


def test_roles_change_from_the_column_list(user, kiln_file):
    user.drop(kiln_file)
    columns = user.tab.columns
    user.click_cell(columns, 1, 1)
    next(action for action in columns.role_menu.actions() if action.text() == "Target").trigger()
    columns.role_menu.close()
    assert user.workspace.data.recipe.roles["feed"] is Role.TARGET
    results = user.train()
    user.click_cell(results.targets, [row[0] for row in results.targets.cells.grid.rows].index("feed"), 0)
    assert results.overview.chart.chart.y_label == "feed"


def test_sheets_can_be_chosen(user, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame(kiln(90)).to_excel(book, sheet_name="一月", index=False)
        pd.DataFrame(kiln(20)).to_excel(book, sheet_name="二月", index=False)
    user.drop(tmp_path / "book.xlsx")
    user.choose(user.tab.sheet, "二月")
    assert (user.tab.sheet.currentText(), user.tab.rows.model().rowCount()) == ("二月", 20)


def test_earlier_runs_stay_selectable_and_every_view_draws(user, kiln_file):
    user.drop(kiln_file)
    first = user.train().verdict.headline.text()
    user.click(user.set(method="Linear fit").train_button)
    results = user.tab
    assert results.verdict.headline.text() != first
    for row in (0, 1):
        results.run_list.setCurrentRow(row)
        for view in range(results.views.count()):
            user.go(view, results.views)
    assert results.verdict.headline.text() == first
    titles = [view.chart.title.split()[0] for view in results.views.widget(1).panel.views]
    assert titles == ["Training", "Validation", "Test", "All"]


def test_typed_and_pasted_rows_are_answered_and_kept(user, kiln_file):
    user.drop(kiln_file)
    user.train()
    predict = user.go(Page.PREDICT)
    grid, answers = predict.typed.grid, predict.typed.sides.answers
    user.click_cell(grid, 0, 0)
    for words in ("900", "1", "gas"):
        user.qtbot.keyClick(grid, words[0])
        editor = next(line for line in grid.findChildren(QLineEdit) if line.isVisible())
        user.qtbot.keyClicks(editor, words[1:])
        user.qtbot.keyClick(editor, Qt.Key.Key_Return)
        user.qtbot.wait(5)
    user.wait()
    QApplication.clipboard().setText("fuel\tfeed\theat\r\ngas\t1\t900\r\nwood\t1\t900\r\n")
    user.qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert shown_row(answers, 0) == shown_row(answers, 1)
    assert (shown_row(answers, 0)[3], shown_row(answers, 2)[3]) == ("ok", "unknown category: fuel")

    grid.model().setData(grid.model().index(0, 0), "950")
    assert shown_row(answers, 0) == [""] * 4 and not predict.typed.export_button.isEnabled()
    monitor = user.go(Page.MONITOR)
    assert user.go(1, monitor.views).log.grid.model().rowCount() == 3


def test_an_entry_workbook_filled_in_is_predicted(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    user.train()
    predict = user.go(Page.PREDICT)
    user.click(predict.template_button, tmp_path / "entry.xlsx")
    book = openpyxl.load_workbook(tmp_path / "entry.xlsx")
    for column, value in enumerate([900, 1, "gas"], 1):
        book.worksheets[0].cell(3, column, value)
    book.save(tmp_path / "entry.xlsx")
    user.drop(tmp_path / "entry.xlsx")
    assert predict.from_file.sides.answers.model().rowCount() == 1
    assert shown_row(predict.from_file.sides.answers, 0)[3] == "ok"


def test_switching_language_keeps_the_work_and_fits_a_small_screen(user, kiln_file):
    user.drop(kiln_file)
    user.train()
    for title in ("结果", "Results"):
        user.click(user.window.language_button)
        user.qtbot.wait(5)
        assert user.window.pages.tabText(Page.RESULTS) == title
        for page in Page:
            tab = user.go(page)
            assert (user.window.width(), user.window.height()) == (1024, 540)
            for widget in tab.findChildren(QAbstractButton):
                assert (
                    not (widget.isVisible() and widget.text()) or widget.width() >= widget.sizeHint().width()
                )
        assert ("典型误差" in user.go(Page.RESULTS).verdict.headline.text()) == (title == "结果")


def test_markup_in_a_name_stays_text(user, tmp_path):
    columns = kiln()
    columns["<b>y</b>"] = columns.pop("strength")
    user.drop(write_csv(tmp_path / "odd.csv", columns))
    plot = user.train().overview.chart.plot
    assert plot.plotItem.getAxis("left").label.toPlainText().strip() == "<b>y</b>"
    user.go(Page.PREDICT)
    named = [label for label in user.window.findChildren(QLabel) if "<b>y" in label.text()]
    assert named and all(label.textFormat() == Qt.TextFormat.PlainText for label in named)


def test_blank_targets_are_filled_from_the_training_table(user, tmp_path):
    columns = kiln()
    truth = columns["strength"][-1]
    columns["strength"][-10:] = float("nan")
    user.drop(write_csv(tmp_path / "blank.csv", columns))
    user.train()
    predict = user.go(Page.PREDICT)
    user.go(predict.views.indexOf(predict.from_file), predict.views)
    user.click(predict.from_file.table_button)
    answers = predict.from_file.sides.answers
    user.qtbot.waitUntil(lambda: answers.rowAt(0) > 180)
    assert float(shown_row(answers, 199)[0]) == pytest.approx(truth, abs=1)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_manual_opens_from_help_with_its_pictures(user, language):
    set_language(language)
    next(a for a in user.window.menuBar().findChildren(QAction) if a.text() == "Manual").trigger()
    manual = user.window.findChild(Manual)
    pictures = re.findall(r'<img src="(.*?)"', manual.toHtml())
    assert manual.isVisible() and len(pictures) == len(Page) and "**" not in manual.toPlainText()
    assert all(
        name.endswith(f"-{language}.png") and manual.loadResource(2, name).width() for name in pictures
    )


def test_a_new_language_returns_to_the_view_in_use(user, kiln_file):
    user.drop(kiln_file)
    user.train()
    tab = user.go(Page.PREDICT)
    user.go(3, tab.views)
    user.click(user.window.language_button)
    assert user.tab is not tab and user.tab.set_points.isVisible() and user.window.updatesEnabled()
    assert user.go(Page.DATASET).rows.isVisible()
