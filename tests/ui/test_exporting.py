import runpy
from pathlib import Path

import openpyxl
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from psobp_desktop.codegen import EXPORT_FORMATS
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.ui.results.export_dialog import ExportDialog


def export(user, label, folder, monkeypatch):
    """Takes the name that is proposed."""
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *asked: (str(folder / Path(asked[2]).name), "")
    )
    next(item for item in user.tab.export_button.menu().actions() if item.text() == f"{label}…").trigger()
    user.wait()


def test_a_model_is_exported_from_results(user, kiln_file, tmp_path, monkeypatch):
    user.drop(kiln_file)
    assert len(user.train().export_button.menu().actions()) == len(EXPORT_FORMATS)
    export(user, "Python module", tmp_path, monkeypatch)
    predict = runpy.run_path(str(tmp_path / "model_strength.py"))["predict"]
    answer = predict({"heat": 900, "feed": 1, "fuel": "gas"})
    assert answer["status"] == "ok" and 41 < answer["strength"] < 45


def test_a_block_is_exported_with_its_cost_stated_and_the_names_typed(user, kiln_file, tmp_path, monkeypatch):
    user.drop(kiln_file)
    user.train()
    seen, status = [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        status.extend(own.text() for own in user.window.statusBar().findChildren(QLabel))
        seen.extend([dialog.note.text(), dialog.table.item(0, 1).text()])
        for typed in ("炉温", "TI101"):
            dialog.table.item(0, 1).setText(typed)
            dialog.export_button.click()
            seen.append(dialog.isVisible())
        dialog.close()

    monkeypatch.setattr(ExportDialog, "showEvent", lambda *_shown: QTimer.singleShot(0, answer))
    export(user, "SCL for a Siemens PLC", tmp_path, monkeypatch)
    assert status and "Preparing the export…" not in status
    assert "KB of data memory" in seen[0] and seen[1:] == ["in_heat", True, False]
    assert "in_TI101 : REAL;" in (tmp_path / "model_strength.scl").read_text(encoding="utf-8")
    user.click(user.tab.save_button, tmp_path / "m.psobp")
    assert load_run(tmp_path / "m.psobp").export_names == {"heat": "TI101"}


def test_the_calculator_is_named_for_people_and_speaks_their_language(user, kiln_file, tmp_path, monkeypatch):
    user.drop(kiln_file)
    user.train()
    user.click(user.window.language_button)
    export(user, "Excel 计算表", tmp_path, monkeypatch)
    sheet = openpyxl.load_workbook(tmp_path / "strength - Excel 计算表.xlsx", data_only=True).worksheets[0]
    assert "正常" in [cell.value for cell in sheet[3]]
