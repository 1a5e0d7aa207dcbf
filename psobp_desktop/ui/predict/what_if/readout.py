"""The prediction for the row as it stands. Painted, since a label would lay the window out on every frame."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from psobp_desktop.ui.theme import MARGIN, colour

_DOT_ROOM = 14


class Reading(NamedTuple):
    tint: str
    name: str
    value: str
    remarks: str


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.readings: list[Reading] = []

    def show_readings(self, readings: list[Reading]) -> None:
        if len(readings) != len(self.readings):
            self.setFixedHeight(max(26, 20 * len(readings)))
        self.readings = readings
        self.setAccessibleName("; ".join(" ".join(reading[1:]) for reading in readings))
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self.readings:
            return
        large, height = QFont(self.font()), self.height() // len(self.readings)
        large.setPixelSize(height * 7 // 10)
        large.setBold(True)
        plain = self.fontMetrics()
        names = min(max(plain.horizontalAdvance(r.name) for r in self.readings) + 1, self.width() // 3)
        values = max(QFontMetrics(large).horizontalAdvance(r.value) for r in self.readings)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, reading in enumerate(self.readings):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(reading.tint))
                painter.drawEllipse(QPointF(5, (line + 0.5) * height), 4, 4)
                left = _DOT_ROOM
                name = plain.elidedText(reading.name, Qt.TextElideMode.ElideMiddle, names)
                for words, font, ink, width in (
                    (name, self.font(), "ink", names),
                    (reading.value, large, "ink", values),
                    (reading.remarks, self.font(), "muted", self.width()),
                ):
                    painter.setFont(font)
                    painter.setPen(colour(ink))
                    painter.drawText(
                        QRect(left, line * height, width + 1, height), Qt.AlignmentFlag.AlignVCenter, words
                    )
                    left += width + MARGIN
