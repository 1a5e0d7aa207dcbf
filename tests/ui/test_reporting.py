from pathlib import Path
from zipfile import ZipFile

import docx
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from psobp_desktop.core.ranges import Range
from psobp_desktop.model.limits import Limit
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.ui.workspace import Page
from tests.writers.test_paged import words_in


def test_details_are_remembered_and_reach_the_report_on_pasted_rows(user, kiln_file, tmp_path, monkeypatch):
    user.drop(kiln_file)
    user.train()
    predict = user.go(Page.PREDICT)

    def fill_in():
        dialog = QApplication.activeModalWidget()
        user.type(dialog.plant, "North")
        dialog.save_button.click()

    QTimer.singleShot(0, fill_in)
    user.menu("Report details…")
    user.workspace.set_limits({"strength": Limit(Range(2000))})
    assert Preferences.load().limits == {"strength": Range(2000)}

    QApplication.clipboard().setText("\n".join(kiln_file.read_text().splitlines()[:3]).replace(",", "\t"))
    user.click(predict.typed.paste_button)
    user.click(predict.typed.export_button, tmp_path / "shift.docx")
    words = " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "shift.docx").paragraphs)
    assert "Plant: North" in words and "Rows outside: 2." in words

    proposals = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: (proposals.append(asked[2]), ""))
    predict.typed.export_button.click()
    assert proposals[0].endswith(".docx")


def test_a_locked_file_gets_a_second_try(user, kiln_file, tmp_path, monkeypatch):
    def locked(_self, _target):
        raise PermissionError

    user.drop(kiln_file)
    results, path, problem = user.train(), tmp_path / "report.pdf", user.window.problem
    path.write_text("old")
    with monkeypatch.context() as excel:
        excel.setattr(Path, "replace", locked)
        user.click(results.report_button, path)
    assert "open in another program" in problem.words.text() and path.read_text() == "old"
    user.click(next(button for button in problem.findChildren(QPushButton) if button.text() == "Try again"))
    assert path.read_bytes().startswith(b"%PDF") and not problem.isVisible()


def in_preview(user, button, act):
    """Do something in the preview that a button opens, and return what it gives."""
    outcome = []

    def when_open():
        dialog = QApplication.activeModalWidget()
        try:
            user.wait()
            outcome.append(act(dialog))
        finally:
            dialog.reject()

    QTimer.singleShot(0, when_open)
    button.click()
    user.wait()
    return outcome[0]


def test_ticked_sections_are_previewed_saved_and_remembered(user, kiln_file, tmp_path):
    def tick_and_save(dialog):
        short = dialog.sheets.count()
        for name in ("statistics", "rows"):
            dialog.ticks[name].click()
        user.wait()
        assert dialog.count.text() == f"Pages: {dialog.sheets.count()}"
        user.click(dialog.save_button, tmp_path / "r.docx")
        return short, dialog.sheets.count()

    user.drop(kiln_file)
    short, long = in_preview(user, user.train().preview_button, tick_and_save)
    assert 1 < short < long
    words = words_in(tmp_path / "r.docx")
    assert "Std.dev." in words and "Usedfor" in words and "Pearson" not in words
    assert Preferences.load().sections == {"model": ["statistics", "rows"]}


def test_the_chosen_pages_of_a_prediction_report_are_printed(user, kiln_file, tmp_path, monkeypatch):
    def print_to_file(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        dialog.printer().setFromTo(2, 2)
        return 1

    monkeypatch.setattr(QPrintDialog, "exec", print_to_file)
    user.drop(kiln_file)
    user.train()
    predict = user.go(Page.PREDICT)
    QApplication.clipboard().setText("\n".join(kiln_file.read_text().splitlines()[:60]).replace(",", "\t"))
    user.click(predict.typed.paste_button)
    in_preview(user, predict.typed.preview_button, lambda dialog: dialog.print_button.click())
    words = words_in(tmp_path / "printed.pdf")
    assert "Page2of" in words and "Page1of" not in words


def test_the_title_and_the_logo_head_a_report(user, kiln_file, tmp_path):
    picture = QImage(80, 40, QImage.Format.Format_RGB32)
    picture.fill(0x336699)
    picture.save(str(tmp_path / "logo.jpg"))

    def fill_in():
        dialog = QApplication.activeModalWidget()
        user.type(dialog.title, "Kiln 2")
        user.click(dialog.logo_button, kiln_file)
        problems.append(dialog.problem.text())
        user.click(dialog.logo_button, tmp_path / "logo.jpg")
        dialog.save_button.click()

    problems = []
    user.drop(kiln_file)
    results = user.train()
    QTimer.singleShot(0, fill_in)
    user.menu("Report details…")
    assert "cannot be read as a picture" in problems[0]
    stored = Preferences.load().letterhead
    user.click(results.save_button, tmp_path / "m.psobp")
    assert load_run(tmp_path / "m.psobp").report_title == "Kiln 2" and stored.title == ""
    assert QImage.fromData(stored.logo).size().toTuple() == (400, 200)
    user.click(results.report_button, tmp_path / "r.docx")
    word = docx.Document(tmp_path / "r.docx")
    assert word.paragraphs[1].text == "Kiln 2" and word.inline_shapes[0].width.pt == 64
    user.click(results.report_button, tmp_path / "r.xlsx")
    with ZipFile(tmp_path / "r.xlsx") as book:
        assert book.read("xl/media/image1.png") == stored.logo
