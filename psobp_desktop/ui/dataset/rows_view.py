"""The table's rows: sort by a click on a title, correct a cell by typing, exclude rows from the menu."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Table
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.splitting.split import PART_LABELS, Part
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.state.rows import RowState
from psobp_desktop.ui.widgets.cell_model import EDITABLE, Index, ItemRole
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.ui.widgets.table_cells import TableCells
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.data.shown_rows import RowQuery, Subset, shown_parts

_LANE = "shown rows"
_MOST_BLANKED_CELLS = 5000
_PARTS = {part.value: part for part in Part}


class DatasetCells(TableCells):
    """The table's cells, marked for targets, corrections, outliers, what is left out, and each row's part."""

    refused = Signal(object)

    def __init__(self, data: DataState, rows: RowState) -> None:
        super().__init__()
        self._data, self._rows = data, rows
        self.query = RowQuery()
        self.marks_chosen = True  # unless Qt's own selection shows them
        self.corrected: set[tuple[int, str]] = set()

    def _part(self, row: int) -> Part | None:
        return _PARTS[shown_parts(self._data.selection)[self.row_at(row)]] if self._data.selection else None

    def _is_history(self, row: int) -> bool:
        """Whether a row without a lab result still feeds a soft sensor's inputs."""
        log = self._data.selection.log if self._data.selection else None
        return log is not None and self._part(row) is Part.LEFT_OUT and bool(log.placed[self.row_at(row)])

    def _role(self, column: int) -> Role | None:
        return self._data.recipe.roles.get(self.columns[column].name)

    def rows_at(self, lines: range) -> np.ndarray:
        """The table's rows that are shown on these lines."""
        return (
            np.arange(lines.start, lines.stop) if self.order is None else self.order[lines.start : lines.stop]
        )

    def is_outlier(self, row: int, column: int) -> bool:
        rows, own = self._rows.outliers.get(self.columns[column].name), self.row_at(row)
        return rows is not None and rows[min(int(rows.searchsorted(own)), len(rows) - 1)] == own

    def hint(self, row: int, column: int) -> str:
        return (
            _("An outlier, far from all other values")
            if self.is_outlier(row, column)
            else super().hint(row, column)
        )

    def ink(self, row: int, column: int) -> str | None:
        if self.is_outlier(row, column):
            return "poor"
        left_out = self._part(row) is Part.LEFT_OUT and not self._is_history(row)
        return "edge" if self._role(column) is Role.IGNORE or left_out else None

    def wash(self, row: int, column: int) -> str | None:
        if self.is_outlier(row, column):
            return "poor_wash"
        if self.marks_chosen and self._rows.is_chosen[self.row_at(row)]:
            return "selection"
        if (self.row_at(row), self.columns[column].name) in self.corrected:
            return "good_wash"
        return super().wash(row, column) or ("accent_wash" if self._role(column) is Role.TARGET else None)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical and role == ItemRole.DisplayRole:
            part, number = self._part(section), self.row_at(section) + 1
            if part is None:
                return str(number)
            words = _("History") if self._is_history(section) else PART_LABELS[part]
            return f"{words}  {number}"
        shown = super().headerData(section, orientation, role)
        if shown and role == ItemRole.DisplayRole and self.columns[section].name == self.query.sorted_by:
            return ("↓" if self.query.descending else "↑") + shown
        return shown

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role != ItemRole.EditRole:
            return super().data(index, role)
        row, column = index.row(), index.column()
        if self.is_number(column) and not self.is_gap(row, column):
            value, spec = self.columns[column].values[self.row_at(row)], self.columns[column].spec
            return (f"{plain(100 * value)}%" if spec.percent else plain(value)).replace(
                ".", spec.decimal or "."
            )
        return super().data(index, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        if value != self.data(index, ItemRole.EditRole):
            self.correct(
                range(index.row(), index.row() + 1), range(index.column(), index.column() + 1), value
            )
        return True

    def correct(self, rows: range, columns: range, typed: str) -> None:
        edits = self._data.recipe.edits
        try:
            if len(rows) * len(columns) > _MOST_BLANKED_CELLS:
                raise UserError(text("Too many cells to blank. Exclude the rows, or ignore the column."))
            for column in columns:
                edits = edits.correcting(self.columns[column], self.rows_at(rows).tolist(), typed)
        except UserError as error:
            self.refused.emit(error.message)
        else:
            self._data.set_edits(edits)


class RowsView(CellView):
    cells: DatasetCells
    rows_shown = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(DatasetCells(workspace.data, workspace.rows), header_lines=2)
        self._data, self._rows, self._tasks = workspace.data, workspace.rows, workspace.tasks
        self._table = Table([])
        self._picked = np.zeros(0, dtype=int)  # the rows that were chosen when only those were asked for
        self._busy = False  # with passing the selection on, or with following it
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for words, act in (
            (_("Exclude these rows"), self.exclude),
            (_("Include these rows again"), self.include),
            (_("Make these cells gaps"), self.blank),
            (_("Copy"), self.copy),
        ):
            self.addAction(action := QAction(words, self))
            action.triggered.connect(act)
        self.horizontalHeader().sectionPressed.disconnect()  # a title sorts, and does not select every row
        self.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.selectionModel().selectionChanged.connect(self._share_selection)
        self._data.opened.connect(self._show_all)
        self._data.table_changed.connect(self._show_table)
        self._data.cells_changed.connect(self._show_cells)
        self._data.selection_changed.connect(self._arrange)
        self._rows.outliers_changed.connect(self._arrange)
        self._rows.chosen_changed.connect(self._follow_selection)
        self._show_table()

    @property
    def query(self) -> RowQuery:
        return self.cells.query

    def show_rows(self, query: RowQuery) -> None:
        if query.subset is not self.query.subset:
            self._picked = self._rows.chosen
        self.cells.query = query
        self.scrollToTop()
        self._arrange()

    def show_chosen(self) -> None:
        """Bring the chosen rows into view: one among its neighbours, several on their own."""
        self.cells.query = RowQuery()
        self._show_order(None)
        if len(self._rows.chosen) > 1:
            self.show_rows(RowQuery(Subset.CHOSEN))
        else:
            self._tasks.drop(_LANE)
            self._follow_selection()

    def exclude(self) -> None:
        self._set_excluded(True)

    def include(self) -> None:
        self._set_excluded(False)

    def blank(self) -> None:
        self.cells.correct(*self.selected_block(), "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Delete):
            self.blank()
        else:
            super().keyPressEvent(event)

    def _set_excluded(self, exclude: bool) -> None:
        """Exclude or include the chosen rows, but none that a filter hides."""
        shown = self.cells.rows_at(range(self.cells.row_count))
        self._rows.set_excluded(exclude, shown[self._rows.is_chosen[shown]])

    def _sort_by(self, column: int) -> None:
        self.show_rows(self.query.sorted_next(self.cells.columns[column].name))

    def _show_all(self) -> None:
        self.show_rows(RowQuery())

    def _show_table(self) -> None:
        before, self._table = self._table, self._data.table or Table([])
        self.cells.query = self.query.fitted(before, self._table)
        self.cells.show_table(self._data.table)
        widest = self.fontMetrics().horizontalAdvance(
            f"{PART_LABELS[Part.VALIDATION]}  {self.cells.row_count}"
        )
        self.verticalHeader().setFixedWidth(widest + 16)
        self._show_cells()
        self._arrange()

    def _show_cells(self) -> None:
        self.cells.columns = self._data.table.columns if self._data.table else []
        self.cells.corrected = {(c.row, c.column) for c in self._data.recipe.edits.corrections}
        self.viewport().update()

    def _arrange(self) -> None:
        table, query, selection = self._data.table, self.query, self._data.selection
        if table is None or (query.subset is Subset.ALL and not query.filters and query.sorted_by is None):
            self._tasks.drop(_LANE)
            self._show_order(None)
            return
        find = partial(
            query.rows, table, selection.parts if selection else None, self._rows.outliers, self._picked
        )
        self._tasks.start(_LANE, None, lambda _stop: find(), self._show_order, owner=self)

    def _show_order(self, order: np.ndarray | None) -> None:
        before = self.cells.order
        if order is not before and (order is None or before is None or not np.array_equal(order, before)):
            # An open editor and Qt's selection go by lines, which are about to show other rows.
            self._leave_cells()
            count = len(self._table) if order is None else len(order)
            self.cells.refresh(min(count, self.cells.row_count))
            self.cells.order = order
            self.cells.refresh(count)
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()
        self.rows_shown.emit()

    def _leave_cells(self) -> None:
        """Close the editor, which keeps what was typed, and mark the chosen rows wherever they stand."""
        self._busy = self.cells.marks_chosen = True
        self.selectionModel().clear()
        self._busy = False

    def _share_selection(self) -> None:
        if not self._busy:
            self._busy, self.cells.marks_chosen = True, False
            self._rows.choose(self.cells.rows_at(self.selected_block()[0]))
            self._busy = False
            self.viewport().update()

    def _follow_selection(self) -> None:
        if self._busy or self._data.table is None or len(self._table) != len(self._rows.is_chosen):
            return
        self._leave_cells()
        chosen, order = self._rows.is_chosen, self.cells.order
        if (lines := chosen if order is None else chosen[order]).any():
            self.verticalScrollBar().setValue(int(lines.argmax()) - 2)
        self.viewport().update()
