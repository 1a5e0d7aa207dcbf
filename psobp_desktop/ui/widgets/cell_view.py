"""A table view that stays quick on a million rows, and copies ranges as Excel does."""

import csv
import io
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QRect, QSize, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QTableView, QToolTip, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.core.sampling import blocks
from psobp_desktop.reading.clipboard import Copied
from psobp_desktop.ui.widgets.cell_model import CellModel, units_whole
from psobp_desktop.ui.widgets.cell_painter import CellPainter, Span
from psobp_desktop.ui.widgets.deferred import defer
from psobp_desktop.writers.csv_table import inert

ROW_HEIGHT = 24
MOST_COPIED_CELLS = 200_000
EXCEL_CELLS = 'application/x-qt-windows-mime;value="XML Spreadsheet"'  # Qt's name for that Windows format
_FITTED_AT_ONCE = 100


class _QuickHeader(QHeaderView):
    """A header that is quick to lay out. Qt's own measures 200 sections whenever it is placed."""

    def __init__(self, orientation: Qt.Orientation, view: QTableView) -> None:
        super().__init__(orientation, view, sectionsClickable=True, highlightSections=True)

    def sizeHint(self) -> QSize:
        return self.sectionSizeFromContents(self.count() - 1) if self.count() else QSize(0, 0)


class CellView(QTableView):
    def __init__(self, cells: CellModel, *, numbered: bool = True, header_lines: int = 1) -> None:
        super().__init__(wordWrap=False)
        self._header_lines = header_lines
        self.cells = cells
        cells.setParent(self)
        cells.header_flags = Qt.TextFlag.TextWordWrap.value if header_lines > 1 else 0
        self.setHorizontalHeader(_QuickHeader(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_QuickHeader(Qt.Orientation.Vertical, self))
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
        """Size the columns to their content. Those far to the right of a wide table are deferred."""
        for block in blocks(len(self.cells.headers), _FITTED_AT_ONCE):
            if block.start:
                defer(self, partial(self._fit, block))
            else:
                self._fit(block)

    def _fit(self, columns: slice) -> None:
        for column in range(len(self.cells.headers))[columns]:
            self.setColumnWidth(column, self.natural_width(column))

    def natural_width(self, column: int) -> int:
        header, sample = units_whole(self.cells.headers[column]), self.cells.sample(column)
        width = max(self._header_width(header), self.fontMetrics().horizontalAdvance(sample))
        return min(max(width + 20, 56), 300)

    def _header_width(self, header: str) -> int:
        """The least width in which a column's title wraps into the header's lines."""
        metrics = self.fontMetrics()
        whole = metrics.horizontalAdvance(header)
        for width in range(max(64, whole // self._header_lines), whole, 8):
            box = metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, header)
            if round(box.height() / metrics.lineSpacing()) <= self._header_lines:
                return box.width()
        return whole

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the cells in one pass. Qt's own calls into Python ten times for each cell."""
        area, cells = event.rect(), self.cells
        rows = _sections(self.verticalHeader(), area.top(), area.bottom())
        columns = _sections(self.horizontalHeader(), area.left(), area.right())
        selection = self.selectionModel().selection().toList()
        spans = [(span.top(), span.bottom(), span.left(), span.right()) for span in selection]
        grid, painter = int(self.showGrid()), CellPainter(self.viewport())
        with painter:
            for row, (top, height) in rows.items():
                chosen = [(first, last) for above, below, first, last in spans if above <= row <= below]
                painter.set_strong(cells.is_strong(row))
                for column, (left, width) in columns.items():
                    box = QRect(left, top, width - grid, height - grid)
                    selected = chosen and any(first <= column <= last for first, last in chosen)
                    painter.wash(box, "selection" if selected else cells.wash(row, column))
                    self.paint_cell(painter, box, row, column)
            if grid:
                painter.rule(list(rows.values()), list(columns.values()))
            if self.hasFocus():
                painter.outline(self.visualRect(self.currentIndex()))

    def paint_cell(self, painter: CellPainter, box: QRect, row: int, column: int) -> None:
        cells = self.cells
        painter.write(box, cells.cell(row, column), cells.ink(row, column), cells.is_number(column))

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

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self.move_on()

    def move_on(self) -> None:
        """Go to the cell below after Enter, as Excel does. Else the next value would replace this one."""
        here = self.currentIndex()
        if (below := here.siblingAtRow(here.row() + 1)).isValid():
            self.setCurrentIndex(below)

    def copy(self) -> None:
        """Copy the selection. Whole rows or columns come with their names."""
        rows, columns = self.selected_block()
        if len(rows) * len(columns) > MOST_COPIED_CELLS:
            QToolTip.showText(
                QCursor.pos(), _("At most {count:,} cells can be copied at once.", count=MOST_COPIED_CELLS)
            )
            return
        block = [[self.cells.cell(row, column) for column in columns] for row in rows]
        header = [self.cells.headers[column] for column in columns]
        whole_columns, whole_rows = (
            len(rows) == self.cells.row_count > 1,
            len(columns) == len(self.cells.headers),
        )
        if block and (whole_columns or whole_rows) and self.cells.row_name(rows[0], columns) is not None:
            block = [
                [self.cells.row_name(row, columns) or "", *own] for row, own in zip(rows, block, strict=True)
            ]
            header.insert(0, "")
        copy_cells([header, *block] if whole_columns and self.horizontalHeader().isVisible() else block)


def _sections(header: QHeaderView, start: int, end: int) -> dict[int, Span]:
    first, last = header.logicalIndexAt(start), header.logicalIndexAt(end)
    sections = range(first, header.count() if last < 0 else last + 1) if first >= 0 else ()
    return {s: (header.sectionViewportPosition(s), header.sectionSize(s)) for s in sections}


def copy_cells(rows: Iterable[Iterable[str]]) -> None:
    buffer = io.StringIO()
    csv.writer(buffer, "excel-tab", lineterminator="\n").writerows(map(inert, row) for row in rows)
    QGuiApplication.clipboard().setText(buffer.getvalue())


def copied() -> Copied:
    clipboard = QGuiApplication.clipboard()
    content = clipboard.mimeData()
    return Copied(clipboard.text(), bytes(content.data(EXCEL_CELLS).data()) if content else b"")


def pasted_cells() -> list[list[str]]:
    return copied().cells()
