"""The list of the study's runs, in which they are chosen, renamed, annotated and removed."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QTextDocument
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from psobp_desktop.core.language import _
from psobp_desktop.core.verdict import TONE_LABELS
from psobp_desktop.evaluation.verdict import model_verdict
from psobp_desktop.study.study import KeptRun
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.theme import GAP, MARGIN, colour
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, row, run_modal, tip
from psobp_desktop.ui.widgets.cell_model import Index
from psobp_desktop.ui.widgets.questions import ask
from psobp_desktop.views.run.tables import accuracy_line

_LONGEST_NAME = 100
_NOTE_SHOWN = 60  # characters; the tooltip has them all


class RunList(QListWidget):
    def __init__(self, runs: RunState) -> None:
        super().__init__()
        self._runs = runs
        self.setItemDelegate(_RunPainter(self))
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for words, keys, act in (
            (_("Name and note…"), "F2", self.describe),
            (_("Remove from the list"), "Del", self.remove),
        ):
            action = self.addAction(words, QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(act)
        self.itemDoubleClicked.connect(self.describe)
        self.currentRowChanged.connect(self._choose)
        runs.changed.connect(self._show_runs)
        runs.current_changed.connect(self._show_current)
        self._show_runs()

    def describe(self) -> None:
        if kept := self._runs.current:
            dialog = RunDescription(self.window(), kept, self._runs.name(kept))
            if run_modal(dialog):
                self._runs.describe(kept, dialog.name.text(), dialog.note.toPlainText())

    def remove(self) -> None:
        if kept := self._runs.current:
            question = _("“{name}” is in no model file. Remove it for good?", name=self._runs.name(kept))
            if kept.in_model_file or ask(self.window(), question, [_("Remove")]) == 0:
                self._runs.remove(kept)

    def _choose(self, position: int) -> None:
        if position >= 0:
            self._runs.choose(self._runs.all[position])

    def _show_runs(self) -> None:
        self.blockSignals(True)
        self.clear()
        for kept in self._runs.all:
            self.addItem(_item(kept, self._runs.name(kept)))
        self.blockSignals(False)
        self._show_current()

    def _show_current(self) -> None:
        if self._runs.current:
            self.blockSignals(True)
            self.setCurrentRow(self._runs.all.index(self._runs.current))
            self.blockSignals(False)


def _item(kept: KeptRun, name: str) -> QListWidgetItem:
    run, note = kept.run, " ".join(kept.note.split())
    brief = note if len(note) <= _NOTE_SHOWN else note[:_NOTE_SHOWN] + "…"
    judged = model_verdict(run)
    figures = f"{TONE_LABELS[judged.tone]} · {accuracy_line(run, 0)}"
    lines = (
        " ".join(name.split()),
        figures if len(run.model.target_specs) == 1 else str(judged.headline),
        brief,
    )
    item = QListWidgetItem("\n".join(filter(None, lines)))
    facts = (name, kept.note, run.data.source, f"{run.created:%Y-%m-%d %H:%M:%S}", str(kept.path or ""))
    item.setToolTip(tip("\n".join(filter(None, facts))))
    return item


class _RunPainter(QStyledItemDelegate):
    """A delegate that shows a run's name in bold above its other lines, all wrapped to the list."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, _option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._document(index).size().toSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, self._view)
        painter.save()
        painter.translate(self._view.visualRect(index).topLeft())
        self._document(index).drawContents(painter)
        painter.restore()

    def _document(self, index: Index) -> QTextDocument:
        name, *others = map(html.escape, index.data().split("\n"))
        document = QTextDocument(defaultFont=self._view.font(), documentMargin=GAP)
        document.setHtml(
            f'<b style="color: {colour("ink")}">{name}</b>'
            f'<div style="color: {colour("muted")}">{"<br>".join(others)}</div>'
        )
        document.setTextWidth(self._view.viewport().width())
        return document


class RunDescription(QDialog):
    """The dialog for a run's name and note."""

    def __init__(self, parent: QWidget, kept: KeptRun, shown_name: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(shown_name)
        self.name = QLineEdit(kept.name, maxLength=_LONGEST_NAME, placeholderText=_("Automatic"))
        self.note = QPlainTextEdit(kept.note, tabChangesFocus=True, placeholderText=_("Optional"))
        form = QFormLayout(horizontalSpacing=MARGIN, verticalSpacing=GAP)
        form.addRow(_("Name"), self.name)
        form.addRow(_("Note"), self.note)
        self.ok_button = button(_("OK"), self.accept, look="primary")
        self.ok_button.setDefault(True)
        self.setLayout(
            column(form, row(STRETCH, self.ok_button, button(_("Cancel"), self.reject)), margin=MARGIN)
        )
        self.resize(460, 220)
