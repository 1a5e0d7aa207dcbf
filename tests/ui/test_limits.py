import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from psobp_desktop.core.ranges import Range
from psobp_desktop.model.limits import Limit, Standing
from psobp_desktop.study.specifications.limit_words import overall_tally
from psobp_desktop.ui.workspace import Page
from tests.tables import kiln, write_csv


def paste(user, predict):
    QApplication.clipboard().setText("heat\tfeed\tfuel\n900\t1\tgas\n900\t1\tcoal")
    user.click(predict.typed.paste_button)
    return predict.typed.sides.cells


def test_limits_by_grade_colour_the_rows_that_are_already_answered(user, kiln_file):
    user.drop(kiln_file)
    user.train()
    predict, refusals = user.go(Page.PREDICT), []
    cells = paste(user, predict)
    assert [cells.cell(row, 3) for row in (0, 1)] == ["ok", "ok"]

    def fill_in():
        dialog = QApplication.activeModalWidget()
        (page,) = dialog.pages
        user.choose(page.by, "By fuel")
        gas = [page.table.item(row, 0).text() for row in range(page.table.rowCount())].index("gas")
        for row, place, words in ((0, 2, "5000"), (gas, 1, "2000"), (gas, 2, "1000")):
            page.table.item(row, place).setText(words)
        dialog.save_button.click()
        refusals.append(dialog.problem.words.text())
        page.table.item(gas, 2).setText("")
        dialog.save_button.click()

    QTimer.singleShot(0, fill_in)
    user.click(predict.limits_button)
    assert refusals[0].startswith("gas: ")
    assert "above the upper one" in refusals[0] and "at least 2000 for fuel = gas" in predict.accuracy.text()
    assert [(cells.cell(row, 3), cells.ink(row, 3), cells.wash(row, 3)) for row in (0, 1)] == [
        ("Outside limits", "poor", "poor_wash"),
        ("Within limits", "good", None),
    ]


def test_remembered_limits_are_offered_and_not_applied(user, kiln_file):
    user.workspace.preferences.limits = {"strength": Range(2000)}
    user.drop(kiln_file)
    user.train()
    predict = user.go(Page.PREDICT)
    assert "at least 2000" in predict.offer.words.text() and not user.workspace.runs.current.run.model.limits
    user.click(predict.offer_button)
    assert user.workspace.runs.current.run.model.limits == {"strength": Limit(Range(2000))}
    assert not predict.offer.isVisible() and paste(user, predict).cell(0, 3) == "Outside limits"


def test_a_row_tells_of_its_grades_limits_and_its_status_is_not_cut_short(user, kiln_file):
    user.drop(kiln_file)
    user.train()
    user.workspace.set_limits({"strength": Limit(by="fuel", grades={"gas": Range(2000)})})
    predict = user.go(Page.PREDICT)
    cells, sides = paste(user, predict), predict.typed.sides
    assert sides.status.text() == "Row 1: Outside limits · at least 2000 for fuel = gas"
    assert cells.cell(1, 3) == "Cannot be judged: no limit for this grade"
    assert sides.answers.columnWidth(3) > sides.answers.fontMetrics().horizontalAdvance(cells.cell(1, 3)) + 12
    assert not sides.answers.horizontalScrollBar().maximum()


def test_the_limits_of_many_targets_fit_a_small_screen(user, tmp_path):
    columns = kiln()
    targets = {f"index {letter}": columns["strength"] ** (1 + n / 9) for n, letter in enumerate("ABCD")}
    user.drop(write_csv(tmp_path / "ore.csv", {"heat": columns["heat"], "feed": columns["feed"], **targets}))
    user.workspace.study.change(user.workspace.study.now.with_targets(list(targets)))
    user.wait()
    user.train()
    user.workspace.set_limits(dict.fromkeys(targets, Limit(Range(1, 2))))
    predict = user.go(Page.PREDICT)
    assert predict.accuracy.text().endswith("Further targets: 3") and "index D" in predict.accuracy.toolTip()
    assert user.window.height() == 540 and predict.accuracy.height() >= predict.accuracy.heightForWidth(205)
    user.window.resize(1366, 730)
    user.wait()
    assert predict.accuracy.text().endswith("Further targets: 1")


def test_the_summary_counts_rows_in_their_own_words():
    standing = np.array([Standing.WITHIN, Standing.MAY_BE_OUTSIDE, Standing.WITHIN, Standing.OUTSIDE])
    assert str(overall_tally(standing)) == "Outside limits: 1. May be outside: 1. Within limits: 2."
