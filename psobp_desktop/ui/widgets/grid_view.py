"""A report's table in the window."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from psobp_desktop.export.document import Figure, Grid, cell_text
from psobp_desktop.ui.widgets.cell_view import ROW_HEIGHT, CellModel, CellView, Index, ItemRole


class GridCells(CellModel):
    grid = Grid([], [])

    def cell(self, row: int, column: int) -> str:
        return cell_text(self.grid.rows[row][column])

    def is_number(self, column: int) -> bool:
        return all(isinstance(row[column], int | Figure | None) for row in self.grid.rows[:20])

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role == ItemRole.FontRole and index.row() in self.grid.strong_rows:
            font = QFont()
            font.setBold(True)
            return font
        return super().data(index, role)


class GridView(CellView):
    """Its columns share the width. If `whole`, it is as tall as its rows and does not scroll down."""

    cells: GridCells

    def __init__(self, grid: Grid | None = None, *, whole: bool = False) -> None:
        self._natural_widths: list[int] = []
        self._whole = whole
        super().__init__(GridCells(), numbered=False)
        self.setMinimumWidth(120)
        if whole:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if grid:
            self.show_grid(grid)

    def show_grid(self, grid: Grid) -> None:
        self.cells.grid = grid
        self.horizontalHeader().setVisible(bool(grid.header))
        self.cells.reshape(grid.header or [""] * len(grid.rows[0] if grid.rows else ()), len(grid.rows))
        self._natural_widths = [self.columnWidth(column) for column in range(len(self.cells.headers))]
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        natural, room = sum(self._natural_widths), self.viewport().width()
        if not natural:
            return
        padding = min(6, -((room - natural) // len(self._natural_widths)))  # all that can be spared
        widths = [
            width * room // natural if natural <= room else width - padding for width in self._natural_widths
        ]
        widths[-1] += max(0, room - sum(widths))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        if self._whole:
            header = self.horizontalHeader().maximumHeight() if self.cells.grid.header else 0
            scroll_bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > room else 0
            self.setFixedHeight(header + ROW_HEIGHT * self.cells.row_count + scroll_bar + 2)
