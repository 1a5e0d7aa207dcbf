"""The dialog before an export: what to know of it, and what the program is to call the columns."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from psobp_desktop.codegen import ExportFormat
from psobp_desktop.codegen.names import checked_names, column_groups, stems
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, label, row


class ExportDialog(QDialog):
    """An export's notes and identifiers. Once accepted, `names` holds the stems that the user changed."""

    def __init__(self, parent: QWidget, run: Run, form: ExportFormat, notes: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(str(form.label))
        self._model, self.names = run.model, run.export_names
        self._columns: list[tuple[str, str]] = []  # each with the identifier that is made for it
        self.table, self.problem = QTableWidget(0, 2, self), Banner()
        self.table.setHorizontalHeaderLabels([_("Column"), _("Name in the program")])
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        for prefix, own in column_groups(run.model).items():
            for name, made, stem in zip(own, stems(own, {}), stems(own, self.names), strict=True):
                self._add_row(name, f"{prefix}_{made}", f"{prefix}_{stem}")
        # A block with state feeds a column's further paths itself.
        for line, feed in enumerate(run.model.derivation.feeds):
            self.table.setRowHidden(line, form.stateful and feed.path > 0)
        self.export_button = button(_("Export") + "…", self._apply, look="primary")
        self.export_button.setDefault(True)
        self.note = label("\n".join(notes), wrap=True)
        words = _("Type over a name to change it. Inputs begin with in_, and results with out_.")
        hint = label(words, "muted", wrap=True)
        buttons = row(STRETCH, self.export_button, button(_("Cancel"), self.reject))
        self.setLayout(
            column(self.note, hint, self.table, self.problem, buttons, grow=self.table, margin=MARGIN)
        )
        self.note.setVisible(bool(notes))
        for widget in (hint, self.table):
            widget.setVisible(form.has_identifiers)
        self.resize(560, 420 if form.has_identifiers else self.heightForWidth(560))

    def _add_row(self, name: str, made: str, shown: str) -> None:
        line, fixed = self.table.rowCount(), QTableWidgetItem(name)
        fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.table.insertRow(line)
        self.table.setItem(line, 0, fixed)
        self.table.setItem(line, 1, QTableWidgetItem(shown))
        self._columns.append((name, made))

    def _apply(self) -> None:
        self.table.setCurrentCell(-1, -1)  # which ends any typing
        cells = (self.table.model().index(line, 1).data().strip() for line in range(len(self._columns)))
        typed = {name: cell or made for (name, made), cell in zip(self._columns, cells, strict=True)}
        try:
            chosen = checked_names(self._model, typed)
        except UserError as error:
            self.problem.say("poor", error.message)
            return
        self.names = {name: chosen[name] for name, made in self._columns if typed[name] != made}
        self.accept()
