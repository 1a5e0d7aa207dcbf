"""A report's table in the window."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from psobp_desktop.ui.widgets.cell_model import CellModel
from psobp_desktop.ui.widgets.cell_view import ROW_HEIGHT, CellView
from psobp_desktop.views.document import Figure, Grid, cell_text


class GridCells(CellModel):
    grid = Grid([], [])
    numeric: Sequence[bool] = ()

    def show_grid(self, grid: Grid) -> None:
        headers = grid.header or [""] * len(grid.rows[0] if grid.rows else ())
        self.grid = grid
        self.numeric = [
            all(isinstance(row[column], int | Figure | None) for row in grid.rows[:20])
            for column in range(len(headers))
        ]
        self.reshape(headers, len(grid.rows))

    def cell(self, row: int, column: int) -> str:
        return cell_text(self.grid.rows[row][column])

    def row_name(self, row: int, columns: range) -> str | None:
        return None if 0 in columns or self.numeric[0] else self.cell(row, 0)

    def is_number(self, column: int) -> bool:
        return self.numeric[column]

    def wash(self, row: int, column: int) -> str | None:
        return f"{tone}_wash" if (tone := self.grid.tones.get(row)) else None

    def is_strong(self, row: int) -> bool:
        return row in self.grid.strong_rows


class GridView(CellView):
    """A table whose columns share the width. If `whole`, it is as tall as its rows, up to `most_rows`."""

    cells: GridCells

    def __init__(self, grid: Grid | None = None, *, whole: bool = False, most_rows: int = 0) -> None:
        self._natural_widths: list[int] = []
        self._whole, self._most_rows = whole, most_rows
        super().__init__(GridCells(), numbered=False)
        self.setMinimumWidth(120)
        if whole and not most_rows:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if whole:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if grid:
            self.show_grid(grid)

    def show_grid(self, grid: Grid) -> None:
        self.horizontalHeader().setVisible(bool(grid.header))
        self.cells.show_grid(grid)

    def fit_columns(self) -> None:
        self._natural_widths = [self.natural_width(column) for column in range(len(self.cells.headers))]
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        natural, room = sum(self._natural_widths), self.viewport().width()
        if not natural:
            return
        # Equal shares keep a matrix even. Where room is short, 6 pixels of padding can be spared.
        share = max(-6, (room - natural) // len(self._natural_widths))
        widths = [width + share for width in self._natural_widths]
        widths[-1] += max(0, room - sum(widths))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        if self._whole:
            header = self.horizontalHeader().maximumHeight() if self.cells.grid.header else 0
            scroll_bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > room else 0
            rows = min(self.cells.row_count, self._most_rows or self.cells.row_count)
            self.setFixedHeight(header + ROW_HEIGHT * rows + scroll_bar + 2)
