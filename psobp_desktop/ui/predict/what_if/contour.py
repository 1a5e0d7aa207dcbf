"""The contour map on screen, on which a drag moves two inputs."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from psobp_desktop.ui.predict.what_if.scales import PixelScale, polygon, small
from psobp_desktop.ui.theme import GAP, TIGHT, colour
from psobp_desktop.views.axes import tick_text
from psobp_desktop.views.run.what_if import Contours

Align = Qt.AlignmentFlag
_LINE, _KEY_WIDTH, _MOST_LABEL_WIDTH = 16, 12, 90


class ContourMap(QWidget):
    moved = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.contours: Contours | None = None
        self._row = np.zeros(0)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFont(small(self.font()))
        self.setMinimumSize(240, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_contours(self, contours: Contours | None, row: np.ndarray) -> None:
        self.contours, self._row = contours, row
        self.update()

    def scales(self, contours: Contours) -> tuple[PixelScale, PixelScale]:
        left = self._widest(list(contours.up.ticks(8).values())) + TIGHT
        right = self._widest([tick_text(edge) for edge in contours.edges[1:-1]] or ["0" * 6]) + _KEY_WIDTH
        return (
            PixelScale.along(
                contours.across.item, contours.across.steps, left, self.width() - right - 2 * GAP
            ),
            PixelScale.along(contours.up.item, contours.up.steps, self.height() - _LINE - 2, GAP),
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.contours and event.buttons() & Qt.MouseButton.LeftButton:
            axes, pixels = (
                (self.contours.across, self.contours.up),
                (event.position().x(), event.position().y()),
            )
            parts = zip(axes, self.scales(self.contours), pixels, strict=True)
            self.moved.emit({a.position: a.notches.nearest(scale.value(pixel)) for a, scale, pixel in parts})

    def paintEvent(self, _event: QPaintEvent) -> None:
        if (contours := self.contours) is None:
            return
        x, y = self.scales(contours)
        area = QRectF(QPointF(x.first, y.last), QPointF(x.last, y.first))
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawImage(area, _image(contours.pixels))
            painter.setPen(colour("muted"))
            self._paint_axes(painter, contours, x, y)
            self._paint_key(painter, contours, area)
            here = QPointF(
                x.pixel(self._row[contours.across.position]), y.pixel(self._row[contours.up.position])
            )
            dots = polygon(x.pixels(contours.dots[:, 0]), y.pixels(contours.dots[:, 1]))
            painter.setClipRect(area.adjusted(-GAP, -GAP, GAP, GAP))
            # Dark under light, to show on every band.
            for tint, dot, ring in ((QColor(0, 0, 0, 140), 4, 5), (QColor("white"), 2, 2.5)):
                painter.setPen(QPen(tint, dot, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(dots)
                painter.setPen(QPen(tint, ring))
                painter.drawEllipse(here, 8, 8)

    def _paint_axes(self, painter: QPainter, contours: Contours, x: PixelScale, y: PixelScale) -> None:
        for value, words in contours.across.ticks(int(x.last - x.first) // 70).items():
            box = QRectF(x.pixel(value) - 35, y.first + 2, 70, _LINE)
            painter.drawText(box, Align.AlignCenter, self._shortened(words, 68))
        for value, words in contours.up.ticks(8).items():
            box = QRectF(0, y.pixel(value) - _LINE / 2, x.first - TIGHT, _LINE)
            painter.drawText(box, Align.AlignRight | Align.AlignVCenter, self._shortened(words, box.width()))

    def _paint_key(self, painter: QPainter, contours: Contours, area: QRectF) -> None:
        left, edges = area.right() + GAP + TIGHT, contours.edges
        heights = np.linspace(area.bottom(), area.top(), len(edges)).tolist()
        for (bottom, top), tint in zip(pairwise(heights), contours.colours.tolist(), strict=True):
            painter.fillRect(QRectF(left, top, _KEY_WIDTH, bottom - top), QColor(*tint))
        inner = list(zip(heights, edges, strict=True))[1:-1]
        for height, edge in inner or [(area.center().y(), float(f"{edges[0]:.4g}"))]:
            painter.drawText(QPointF(left + _KEY_WIDTH + 3, height + 4), tick_text(edge))

    def _widest(self, labels: list[str]) -> int:
        return min(max(map(self.fontMetrics().horizontalAdvance, labels), default=0) + 2, _MOST_LABEL_WIDTH)

    def _shortened(self, words: str, width: float) -> str:
        return self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(width))


def _image(pixels: np.ndarray) -> QImage:
    height, width, _colours = pixels.shape
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
