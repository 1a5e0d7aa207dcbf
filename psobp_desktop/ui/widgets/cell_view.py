"""A table view that stays quick on a million rows, and copies ranges as Excel does."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from psobp_desktop.export.csv_table import inert
from psobp_desktop.language import _
from psobp_desktop.ui.theme import colour
from psobp_desktop.ui.widgets.basics import tip

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole

ROW_HEIGHT = 24
MOST_COPIED_CELLS = 200_000
EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_NO_PARENT = QModelIndex()
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class CellModel(QAbstractTableModel):
    """Subclasses answer for one cell at a time, in plain terms."""

    def __init__(self) -> None:
        super().__init__()
        self.headers: list[str] = []
        self.row_count = 0
        self.header_flags = 0

    def reshape(self, headers: list[str], row_count: int) -> None:
        self.beginResetModel()
        self.headers, self.row_count = headers, row_count
        self.endResetModel()

    def refresh(self, row_count: int | None = None) -> None:
        """Redraw, keeping the selection and the scroll position."""
        if row_count is not None and row_count > self.row_count:
            self.beginInsertRows(_NO_PARENT, self.row_count, row_count - 1)
            self.row_count = row_count
            self.endInsertRows()
        elif row_count is not None and row_count < self.row_count:
            self.beginRemoveRows(_NO_PARENT, row_count, self.row_count - 1)
            self.row_count = row_count
            self.endRemoveRows()
        if self.row_count and self.headers:
            self.dataChanged.emit(self.index(0, 0), self.index(self.row_count - 1, len(self.headers) - 1))

    def cell(self, row: int, column: int) -> str:
        raise NotImplementedError

    def is_number(self, column: int) -> bool:
        return False

    def sample(self, column: int) -> str:
        """A long cell of the column, to size it by."""
        rows = range(min(self.row_count, max(2, 1500 // len(self.headers)), 30))
        return max((self.cell(row, column) for row in rows), key=len, default="")

    def ink(self, row: int, column: int) -> str | None:
        return None

    def wash(self, row: int, column: int) -> str | None:
        return None

    def hint(self, row: int, column: int) -> str:
        return "" if self.is_number(column) else self.cell(row, column)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return self.row_count

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if (answer := _ANSWERS.get(role)) is None:
            return None
        return answer(self, index.row(), index.column())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return {ItemRole.DisplayRole: str(section + 1), ItemRole.TextAlignmentRole: _RIGHT}.get(role)  # type: ignore[call-overload]
        if section >= len(self.headers):
            return None
        if role == ItemRole.TextAlignmentRole:
            return (_RIGHT if self.is_number(section) else _LEFT).value | self.header_flags
        if role == ItemRole.ToolTipRole:
            return tip(self.headers[section])
        return _units_whole(self.headers[section]) if role == ItemRole.DisplayRole else None


def _units_whole(header: str) -> str:
    """A line may not break inside "g/m²"."""
    return header.replace("/", "/\u2060")


_ANSWERS: dict[int, Any] = {
    ItemRole.DisplayRole: lambda model, row, column: model.cell(row, column),
    ItemRole.EditRole: lambda model, row, column: model.cell(row, column),
    ItemRole.TextAlignmentRole: lambda model, row, column: _RIGHT if model.is_number(column) else _LEFT,
    ItemRole.ForegroundRole: lambda model, row, column: (ink := model.ink(row, column)) and colour(ink),
    ItemRole.BackgroundRole: lambda model, row, column: (wash := model.wash(row, column)) and colour(wash),
    ItemRole.ToolTipRole: lambda model, row, column: tip(hint) if (hint := model.hint(row, column)) else None,
}


class CellView(QTableView):
    def __init__(self, cells: CellModel, *, numbered: bool = True, header_lines: int = 1) -> None:
        super().__init__(wordWrap=False)
        self._header_lines = header_lines
        self.cells = cells
        cells.setParent(self)
        cells.header_flags = Qt.TextFlag.TextWordWrap.value if header_lines > 1 else 0
        self.setModel(cells)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setVisible(numbered)
        self.horizontalHeader().setFixedHeight(header_lines * self.fontMetrics().lineSpacing() + 10)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection asks about every selected cell each time it is painted.
            header.setSelectionModel(QItemSelectionModel(cells, header))
        cells.modelReset.connect(self.fit_columns)
        self.fit_columns()

    def fit_columns(self) -> None:
        measure, cells = self.fontMetrics().horizontalAdvance, self.cells
        for column, header in enumerate(cells.headers):
            width = max(self._header_width(_units_whole(header)), measure(cells.sample(column)))
            self.setColumnWidth(column, min(max(width + 20, 56), 300))

    def _header_width(self, header: str) -> int:
        """The least width in which it wraps into the header's lines."""
        metrics = self.fontMetrics()
        whole = metrics.horizontalAdvance(header)
        for width in range(max(64, whole // self._header_lines), whole, 8):
            box = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, header)
            if round(box.height() / metrics.lineSpacing()) <= self._header_lines:
                return box.width()
        return whole

    def selected_block(self) -> tuple[range, range]:
        spans = self.selectionModel().selection().toList()
        if not spans:
            return range(0), range(0)
        rows = range(min(span.top() for span in spans), max(span.bottom() for span in spans) + 1)
        return rows, range(min(span.left() for span in spans), max(span.right() for span in spans) + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        rows, columns = self.selected_block()
        if len(rows) * len(columns) > MOST_COPIED_CELLS:
            QToolTip.showText(
                QCursor.pos(), _("At most {count:,} cells can be copied at once.", count=MOST_COPIED_CELLS)
            )
            return
        block = [[self.cells.cell(row, column) for column in columns] for row in rows]
        if len(rows) == self.cells.row_count > 1 and self.horizontalHeader().isVisible():
            block.insert(0, [self.cells.headers[column] for column in columns])
        copy_cells(block)


def copy_cells(rows: Iterable[Iterable[str]]) -> None:
    buffer = io.StringIO()
    csv.writer(buffer, "excel-tab", lineterminator="\n").writerows(map(inert, row) for row in rows)
    QGuiApplication.clipboard().setText(buffer.getvalue())


def pasted_cells() -> list[list[str]]:
    return list(csv.reader(io.StringIO(QGuiApplication.clipboard().text(), newline=""), "excel-tab"))
