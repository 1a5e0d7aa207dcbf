"""The painter of a table view's cells."""

from functools import cache

from PySide6.QtCore import QLine, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from psobp_desktop.ui.theme import colour
from psobp_desktop.ui.widgets.cell_model import LEFT, RIGHT

Span = tuple[int, int]  # where a row or a column starts, and its size

_PADDING = 4
_MOST_LETTERS = 300  # more than any cell has room for
_ONE_LINE = Qt.TextFlag.TextSingleLine.value


class CellPainter(QPainter):
    def __init__(self, viewport: QWidget) -> None:
        super().__init__(viewport)
        self._colour = cache(colour)
        self._strong, self._metrics = False, self.fontMetrics()
        self._widest_digit = self._metrics.horizontalAdvance("0") + 1

    def set_strong(self, strong: bool) -> None:
        if strong != self._strong:
            font = self.font()
            font.setBold(strong)
            self.setFont(font)
            self._strong, self._metrics = strong, self.fontMetrics()

    def wash(self, box: QRect, wash: str | QColor | None) -> None:
        if wash:
            self.fillRect(box, self._colour(wash) if isinstance(wash, str) else wash)

    def write(self, box: QRect, words: str, ink: str | None, is_number: bool = False) -> None:
        if not words:
            return
        box = box.adjusted(_PADDING, 0, -_PADDING, 0)
        surely_fits = is_number and words[-1].isdigit() and len(words) * self._widest_digit < box.width()
        if not surely_fits:
            line = " ".join(words[:_MOST_LETTERS].splitlines())
            words = self._metrics.elidedText(line, Qt.TextElideMode.ElideRight, box.width())
        self.setPen(self._colour(ink or "ink"))
        self.drawText(box, (RIGHT if is_number else LEFT) | _ONE_LINE, words)

    def rule(self, rows: list[Span], columns: list[Span]) -> None:
        if rows and columns:
            top, bottom, left, right = rows[0][0], sum(rows[-1]), columns[0][0], sum(columns[-1])
            self.setPen(QPen(self._colour("grid"), 0))  # one pixel of the screen, at any scaling
            self.drawLines([QLine(left, sum(row) - 1, right - 1, sum(row) - 1) for row in rows])
            self.drawLines([QLine(sum(column) - 1, top, sum(column) - 1, bottom - 1) for column in columns])

    def outline(self, box: QRect) -> None:
        if box.isValid():
            self.setPen(self._colour("accent"))
            self.setBrush(Qt.BrushStyle.NoBrush)
            self.drawRect(box.adjusted(1, 1, -2, -2))
