"""Users' text that looks like a formula, markup, a comment or a placeholder stays text everywhere."""

import csv
import runpy
from functools import cache

import docx
import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractItemView, QLabel, QTabWidget, QWidget

from psobp_desktop.codegen import EXPORT_FORMATS, save_export
from psobp_desktop.core.formulas.parsing import spelt
from psobp_desktop.core.language import set_language
from psobp_desktop.study.choices.options import RecipeChoices, new_study, trained_study, with_chosen_limits
from psobp_desktop.study.monitoring.periods import PeriodKind, period_of
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.monitor.report import period_report
from psobp_desktop.writers.predictions import save_predictions
from psobp_desktop.writers.reports import save_document, save_report
from tests.codegen import runners
from tests.codegen.plc import function_blocks
from tests.study.monitoring.plant import START, monitor_of, readings, save
from tests.tables import table_of

ODD = '=1+1 <b>x</b> */ (* x *) "\'""" {0} {name} %s $y \\ ??/ &a \');--'
HEAT, FEED, GRADE, TARGET, RATIO, NOTE = (f"{ODD} {end}" for end in ("h", "f\nend", "g", "t", "r", "n"))
LABELS = np.array([f"{ODD} A", f"{ODD} B\nend"])
KINDS = ["numbers", "classes", "soft sensor"]


def rows_for(kind, count, seed):
    frame, random = readings(count, seed), np.random.default_rng(seed + 9)
    frame[GRADE] = random.choice(LABELS, count)
    if kind == "classes":
        frame["strength"] = LABELS[(frame.strength > 94).astype(int)]
    frame[NOTE] = [f"{ODD} {row}" for row in range(count)]
    return frame.rename(columns={"heat": HEAT, "feed": FEED, "strength": TARGET})


@cache
def study_of(kind):
    frame = rows_for(kind, 200, 0)
    choices = RecipeChoices(
        targets=[TARGET],
        inputs=[HEAT, FEED, GRADE, RATIO],
        formulas=[(RATIO, f"{spelt(HEAT)}/{spelt(FEED)}")],
        settings={"method": "linear"},
        **({"soft_sensor": True} if kind == "soft sensor" else {}),
    )
    study, _notices = new_study(table_of({name: frame[name].to_numpy() for name in frame}), None, choices)
    if kind != "classes":
        study = with_chosen_limits(study, {TARGET: ["90:95"]})
    return trained_study(study.with_title(ODD)).with_run_changed(1, name=ODD, note=f"{ODD}\n{ODD}")


def cells_of(path):
    sheets = openpyxl.load_workbook(path, read_only=True)
    return [cell for sheet in sheets for row in sheet.iter_rows() for cell in row if cell.value]


def assert_shown_as_text(path):
    cells = cells_of(path)
    assert any(ODD in str(cell.value) for cell in cells)
    assert not [cell.value for cell in cells if cell.data_type == "f" and cell.value.startswith("=1+1")]


@pytest.mark.parametrize("kind", KINDS)
def test_every_exported_program_passes_its_own_check(tmp_path, kind):
    for suffix in EXPORT_FORMATS:
        save_export(study_of(kind).runs[0].run, tmp_path / f"model{suffix}")
    assert_shown_as_text(tmp_path / "model.xlsx")
    assert runpy.run_path(str(tmp_path / "model.py"))["check"]() == 0
    for suffix in (".st", ".scl"):
        *_blocks, check = function_blocks((tmp_path / f"model{suffix}").read_text(encoding="utf-8-sig"))
        assert any(check()["passed"] for _scan in range(500))
    main = 'int main(void) {printf("%d\\n", psobp_model_check()); return 0;}'
    assert runners.compiled(tmp_path / "model.c", main) == 0
    runners.call("octave", "--no-gui", "--norc", "--eval", "assert(model() == 0)", folder=tmp_path)


@pytest.mark.parametrize(("kind", "language"), [*zip(KINDS, ["en", "zh", "zh"], strict=True)])
def test_the_log_and_its_reports(themed, tmp_path, kind, language):
    set_language(language)
    frame, run = rows_for(kind, 30, 1), study_of(kind).runs[0].run
    frame.loc[20:, HEAT] = 5000  # for an alarm that names it
    monitor = monitor_of(save(frame, tmp_path / "kiln.csv"), run)
    assert monitor.poll().new == 30
    monitor.acknowledge([alarm.id for alarm in monitor.present().alarms], ODD)
    for suffix in (".csv", ".xlsx"):
        save_predictions(run, monitor.logged(), tmp_path / f"log{suffix}")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.reader(file))
    assert len(lines) == 31 and f"'{ODD} 29" in lines[-1]
    assert not [cell for line in lines for cell in line if cell.startswith("=")]
    report = period_report(monitor, period_of(PeriodKind.DAY, START.to_pydatetime()))
    for suffix in (".xlsx", ".docx", ".pdf"):
        save_document(report, tmp_path / f"day{suffix}")
    save_report(run, tmp_path / "model.xlsx")
    for name in ("log", "day", "model"):
        assert_shown_as_text(tmp_path / f"{name}.xlsx")
    assert ODD in "".join(docx.Document(str(tmp_path / "day.docx")).element.itertext())


def marked_up(window):
    """The texts in view in which Qt would take the user's <b> for markup."""
    found = []
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        found.append(widget.toolTip())
        if isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText:
            found.append(widget.text())
        if isinstance(widget, QAbstractItemView) and (model := widget.model()):
            places = (model.index(row, column) for row in range(8) for column in range(8))
            found += [place.data(Qt.ItemDataRole.ToolTipRole) or "" for place in places]
    assert not [words for words in found if "<b>x" in words]
    return sum("<b>x" in QTextDocumentFragment.fromHtml(words).toPlainText() for words in found if words)


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_of_the_window(user, tmp_path, kind):
    user.workspace.study.replace(study_of(kind))
    source = save(rows_for(kind, 30, 1), tmp_path / "kiln.csv")
    user.workspace.predictions.predict_file(source)
    user.workspace.monitor.set_up(Setup(source=str(source), log=str(tmp_path / "log.sqlite")))
    escaped = 0
    for page in Page:
        for views in filter(QWidget.isVisible, user.go(page).findChildren(QTabWidget)):
            for place in filter(views.isTabVisible, range(views.count())):
                user.go(place, views)
                escaped += marked_up(user.window)
    assert escaped and not user.window.problem.isVisible()
