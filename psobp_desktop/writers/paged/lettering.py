"""Measuring, wrapping and drawing plain text. All sizes are in points."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QTextLayout, QTextOption

from psobp_desktop.views.colours import INK
from psobp_desktop.writers.paged.font import shipped_font
from psobp_desktop.writers.xml_text import printable

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

_ENLARGED = 16  # text is set this much larger and scaled down, since Qt rounds small letters to its pixels


@dataclass(frozen=True)
class Face:
    """A type size, colour and weight."""

    size: int
    colour: str = INK
    bold: bool = False

    @property
    def leading(self) -> float:
        return self.size * 1.4


def qt_colour(colour: str) -> QColor:
    return QColor("#" + colour.removeprefix("#"))


class Lettering:
    """Measures and draws text. Make one for each document: Qt's fonts must stay in their thread."""

    def __init__(self) -> None:
        self._family = shipped_font()
        self._fonts: dict[Face, tuple[QFont, QFontMetricsF]] = {}

    def width(self, words: str, face: Face) -> float:
        return self._font(face)[1].horizontalAdvance(printable(words)) / _ENLARGED

    def elided(
        self, words: str, face: Face, room: float, where: Qt.TextElideMode = Qt.TextElideMode.ElideRight
    ) -> str:
        return self._font(face)[1].elidedText(printable(words), where, room * _ENLARGED)

    def wrapped(self, words: str, face: Face, room: float) -> list[str]:
        return [line for part in words.split("\n") for line in self._lines(printable(part), face, room)]

    def draw(self, painter: QPainter, words: str, face: Face, x: float, y: float, side: float = LEFT) -> None:
        """Draw one line, with its middle at the height `y`."""
        font, colour = self._font(face)[0], qt_colour(face.colour)
        start = QPointF(x - side * self.width(words, face) if side else x, y + 0.36 * face.size) * _ENLARGED
        painter.save()
        painter.scale(1 / _ENLARGED, 1 / _ENLARGED)
        painter.setFont(font)
        painter.setPen(colour)
        painter.drawText(start, printable(words))
        if face.bold:  # the font has one weight, and on Windows Qt's imitation makes a whole PDF bold
            outline = QPainterPath()
            outline.addText(start, font, printable(words))
            painter.strokePath(outline, QPen(colour, font.pixelSize() / 36))
        painter.restore()

    def _lines(self, words: str, face: Face, room: float) -> list[str]:
        if self.width(words, face) <= room:
            return [words]
        layout, option = QTextLayout(words, self._font(face)[0]), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units, lines = words.encode("utf-16-le"), []  # Qt counts in UTF-16
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(room * _ENLARGED)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines

    def _font(self, face: Face) -> tuple[QFont, QFontMetricsF]:
        if face not in self._fonts:
            font = QFont(self._family)
            font.setPixelSize(face.size * _ENLARGED)
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # the same widths at any scale
            font.setFeature(QFont.Tag("liga"), 0)  # a search would not find "fit" with its letters joined
            self._fonts[face] = font, QFontMetricsF(font)
        return self._fonts[face]
