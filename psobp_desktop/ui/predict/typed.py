"""Predicting rows that are typed, or pasted from Excel."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.model.model import Model
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.predict.answers import RowsAndAnswers
from psobp_desktop.ui.state.predictions import PredictionState
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, page, row, tool
from psobp_desktop.ui.widgets.cell_model import EDITABLE, CellModel, Index, ItemRole
from psobp_desktop.ui.widgets.cell_view import CellView, pasted_cells
from psobp_desktop.views.run.tables import valid_values

_SPARE_ROWS = 40


class EntryCells(CellModel):
    def __init__(self, state: PredictionState) -> None:
        super().__init__()
        self._state = state
        self.specs: list[ColumnSpec] = []
        self._hints: dict[str, str] = {}

    def show_model(self, model: Model) -> None:
        self._hints = {item.spec.name: valid_values(item) for item in model.inputs}

    def show_rows(self, count: int) -> None:
        if self.specs != self._state.typed_columns:
            self.specs = self._state.typed_columns
            self.reshape([" ".join(labelled(spec).split()) for spec in self.specs], count)
        self.refresh(count)

    def hint(self, row: int, column: int) -> str:
        return self._hints.get(self.specs[column].name, "")

    def is_number(self, column: int) -> bool:
        return self.specs[column].kind is Kind.NUMBER

    def cell(self, row: int, column: int) -> str:
        return self._state.typed_rows.get(row, {}).get(self.specs[column].name, "")

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        self._state.type_cells({index.row(): {self.specs[index.column()].name: str(value)}})
        return True


class EntryView(CellView):
    erase_wanted = Signal()
    row_entered = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.erase_wanted.emit()
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and self.state() != CellView.State.EditingState
        ):
            self.row_entered.emit()
        else:
            super().keyPressEvent(event)

    def move_on(self) -> None:
        """Move along the row on Enter, and predict at its end."""
        here, width = self.currentIndex(), len(self.cells.headers)
        row, column = divmod(here.row() * width + here.column() + 1, width)
        self.setCurrentIndex(self.cells.index(row, column))
        if column == 0:
            self.row_entered.emit()


class TypedRows(QFrame):
    def __init__(self, state: PredictionState, jobs: Jobs) -> None:
        super().__init__()
        self._state = state
        self._cells = EntryCells(state)
        self.grid = EntryView(self._cells, header_lines=2)
        self.grid.setTabKeyNavigation(True)
        self.sides, self.problem = RowsAndAnswers(self.grid), Banner(closable=True)
        self.predict_button = button(_("Predict"), state.predict_typed, "play", "primary")
        self.paste_button = button(_("Paste"), self._paste, "paste")
        self.clear_button = button(_("Clear"), state.clear_typed, "close")
        self.preview_button = tool(
            "print", lambda: jobs.preview_predictions(state.typed), _("Preview and print…")
        )
        self.export_button = button(_("Export…"), lambda: jobs.save_predictions(state.typed), "export")
        tools = row(
            self.predict_button,
            self.paste_button,
            self.clear_button,
            STRETCH,
            self.preview_button,
            self.export_button,
        )
        self.setLayout(column(page(tools, self.problem, self.sides, self.sides.status, grow=self.sides)))
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)  # wherever the focus is
        self.grid.erase_wanted.connect(self._erase)
        self.grid.row_entered.connect(state.predict_typed)
        state.typed_changed.connect(self._show_rows)

    def show_model(self, model: Model) -> None:
        self._cells.show_model(model)
        self.sides.show_model(model)
        self.problem.hide()
        self._show_rows()

    def _show_rows(self) -> None:
        state = self._state
        count = max([*state.typed_rows, *state.answered], default=0) + _SPARE_ROWS
        self._cells.show_rows(count)
        self.sides.cells.show_answers(state.typed, count, state.answered.get)
        self.clear_button.setEnabled(bool(state.typed_rows))
        self.preview_button.setEnabled(state.typed_is_current)
        self.export_button.setEnabled(state.typed_is_current)

    def _paste(self) -> None:
        rows, columns = self.grid.selected_block()
        first_row = rows.start if rows else max(self._state.typed_rows, default=-1) + 1
        with self.problem.showing_refusal():
            self._state.paste(pasted_cells(), first_row, columns.start)

    def _erase(self) -> None:
        rows, columns = self.grid.selected_block()
        blank = {self._cells.specs[column].name: "" for column in columns}
        self._state.type_cells(dict.fromkeys(rows, blank))
