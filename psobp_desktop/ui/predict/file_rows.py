"""The rows of a predicted file. Of a forecast, the future's known inputs can be typed or pasted."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import Column
from psobp_desktop.study.new_rows.future_inputs import future_columns
from psobp_desktop.ui.state.predictions import PredictionState
from psobp_desktop.ui.widgets.cell_model import EDITABLE, Index, ItemRole
from psobp_desktop.ui.widgets.cell_view import CellView, pasted_cells
from psobp_desktop.ui.widgets.table_cells import TableCells


class FileCells(TableCells):
    typed = Signal(int, int, str)

    def __init__(self, state: PredictionState) -> None:
        super().__init__()
        self._state = state
        self.known: dict[str, Column] = {}  # the columns that take a future, by name

    def show_prediction(self, keep_place: bool = False) -> None:
        """Show the state's table. With `keep_place`, the selection and an open editor stay."""
        model, prediction = self._state.model, self._state.from_file
        known = future_columns(model, prediction) if model and prediction else []
        self.known = {column.name: column for column in known}
        self.show_table(prediction.table if prediction else None, keep_place)

    def is_future(self, row: int) -> bool:
        prediction = self._state.from_file
        return bool(prediction and prediction.origins and prediction.origins.future[row])

    def _takes_typing(self, row: int, column: int) -> bool:
        return self.columns[column].name in self.known and self.is_future(row)

    def wash(self, row: int, column: int) -> str | None:
        cannot_be_known = self.is_future(row) and not self._takes_typing(row, column)
        return None if cannot_be_known else super().wash(row, column)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_open = index.isValid() and self._takes_typing(index.row(), index.column())
        return EDITABLE if is_open else super().flags(index)

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        self.typed.emit(index.row(), index.column(), str(value))
        return True


class FileRows(CellView):
    cells: FileCells
    refused = Signal(object)

    def __init__(self, state: PredictionState) -> None:
        super().__init__(FileCells(state), header_lines=2)
        self._state = state
        self.cells.typed.connect(self._fill)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows, columns = self.selected_block()
        if self.cells.known and rows and event.matches(QKeySequence.StandardKey.Paste):
            names = [own.name for own in self.cells.columns[columns.start :]]
            lines = enumerate(pasted_cells(), rows.start)
            self._enter(
                {(row, name): cell for row, own in lines for name, cell in zip(names, own, strict=False)}
            )
        else:
            super().keyPressEvent(event)

    def _fill(self, row: int, column: int, typed: str) -> None:
        """Give what was typed to all the selected rows: a plan often holds for many hours."""
        rows, name = self.selected_block()[0], self.cells.columns[column].name
        filled = (own for own in rows if self.cells.is_future(own)) if row in rows else [row]
        self._enter({(own, name): typed for own in filled})

    def _enter(self, cells: dict[tuple[int, str], str]) -> None:
        try:
            self._state.type_future(cells)
        except UserError as error:
            self.refused.emit(error.message)
