"""The small plot of one input: a curve for each target, and a line to drag."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from psobp_desktop.analysis.what_if import Sweep
from psobp_desktop.features.encoding import Category, Input
from psobp_desktop.ui.predict.what_if.scales import PixelScale, polygon, small, value_text
from psobp_desktop.ui.theme import GAP, TIGHT, colour
from psobp_desktop.views.axes import linear_ticks, tick_text
from psobp_desktop.views.run.what_if import Notches, ruler_ticks

Align = Qt.AlignmentFlag
_LINE = 14  # the height of a line of small print
_KEY_STEPS = {  # in hundredths of the axis
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_Home: -200,
    Qt.Key.Key_End: 200,
}


@dataclass(frozen=True)
class TargetLane:
    """One target's strip. It is the same in every input's plot, so that slopes can be compared."""

    target: int
    name: str  # empty where it is the only one
    tint: str
    low: float
    high: float


class Curves(QWidget):
    moved = Signal(float)

    def __init__(self, item: Input, notches: Notches) -> None:
        super().__init__()
        self._item, self._notches = item, notches
        self.sweep = Sweep(np.zeros(1), *np.zeros((3, 1, 1)))
        self._lanes: list[TargetLane] = []
        self.value = 0.0
        self._predicted = np.zeros(0)
        self._margin = 0
        self._axes, self._axes_for = QPixmap(), object()
        self.setAccessibleName(item.spec.name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFont(small(self.font()))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_sweep(self, sweep: Sweep, predicted: np.ndarray, lanes: list[TargetLane], margin: int) -> None:
        """Show one input's curves. `margin` is the room on the left for the targets' numbers."""
        self.sweep, self._predicted, self._lanes, self._margin = sweep, predicted, lanes, margin
        self.update()

    @property
    def across(self) -> PixelScale:
        return PixelScale.along(self._item, self.sweep.codes, self._margin + TIGHT, self.width() - TIGHT - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.moved.emit(self._notches.nearest(self.across.value(event.position().x())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if hundredths := _KEY_STEPS.get(event.key()):  # type: ignore[call-overload]
            self.value = self._notches.moved(self.value, hundredths)
            self.moved.emit(self.value)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        across, floor = self.across, self.height() - _LINE
        each = floor / max(len(self._lanes), 1)
        ups = {
            lane: PixelScale(
                lane.low, lane.high, (k + 1) * each - TIGHT, k * each + (_LINE if lane.name else TIGHT)
            )
            for k, lane in enumerate(self._lanes)
        }
        if (wanted := (across, ups, self.devicePixelRatioF())) != self._axes_for:
            self._axes, self._axes_for = self._painted_axes(across, ups, floor), wanted
        x = round(across.pixel(self.value))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._axes)
            painter.setPen(QPen(colour("accent"), 2) if self.hasFocus() else QPen(colour("muted"), 1))
            painter.drawLine(x, 0, x, floor)
            for lane, up in ups.items():
                self._paint_curve(painter, lane, across, up)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(lane.tint))
                painter.drawEllipse(QPointF(x + 0.5, up.pixel(self._predicted[lane.target])), 4, 4)

    def _painted_axes(self, across: PixelScale, ups: dict[TargetLane, PixelScale], floor: int) -> QPixmap:
        """A picture of the axes, kept from frame to frame: lettering takes longer than the curves."""
        axes = QPixmap(self.size() * self.devicePixelRatioF())
        axes.setDevicePixelRatio(self.devicePixelRatioF())
        axes.fill(colour("surface"))
        with QPainter(axes) as painter:
            painter.setFont(self.font())
            self._paint_input_axis(painter, across, floor)
            for lane, up in ups.items():
                self._paint_target_axis(painter, lane, across, up)
        return axes

    def _paint_input_axis(self, painter: QPainter, across: PixelScale, floor: int) -> None:
        item, width = self._item, across.last - across.first
        box = QRectF(across.first, floor, width, _LINE)
        if isinstance(item, Category):
            painter.setPen(colour("muted"))
            each = width / len(self.sweep.codes)
            for place, level in enumerate(item.levels if each >= 24 else ()):
                words = self.fontMetrics().elidedText(level, Qt.TextElideMode.ElideRight, int(each))
                painter.drawText(QRectF(box.x() + place * each, floor, each, _LINE), Align.AlignCenter, words)
            return
        for low, high in ((across.low, item.low), (item.high, across.high)):  # beyond the training range
            if low < high:
                area = QRectF(QPointF(across.pixel(low), 0), QPointF(across.pixel(high), floor))
                painter.fillRect(area, colour("caution_wash"))
        painter.setPen(colour("muted"))
        first, last = (value_text(end, item, 3) for end in (across.low, across.high))
        if self.fontMetrics().horizontalAdvance(f"{first}  {last}") < width:
            painter.drawText(box, Align.AlignLeft, first)
        painter.drawText(box, Align.AlignRight, last)
        if across.ruler.width:  # its ends alone would pass for those of an even axis
            measure = self.fontMetrics().horizontalAdvance
            self._paint_ticks(painter, across, box.adjusted(measure(first), 0, -measure(last), 0))

    def _paint_ticks(self, painter: QPainter, across: PixelScale, free: QRectF) -> None:
        """Paint the lines of an uneven axis, each with its number if that fits in the `free` room."""
        for value in ruler_ticks(across.ruler, across.low, across.high, int(free.width()) // 45):
            x, words = round(across.pixel(value)), tick_text(value)
            half = (self.fontMetrics().horizontalAdvance(words) + TIGHT) / 2
            painter.setPen(colour("grid"))
            painter.drawLine(QLineF(x, 0, x, free.top()))
            if free.left() <= x - half and x + half <= free.right():
                painter.setPen(colour("muted"))
                painter.drawText(QRectF(x - half, free.top(), 2 * half, _LINE), Align.AlignHCenter, words)
                free.setLeft(x + half)

    def _paint_target_axis(
        self, painter: QPainter, lane: TargetLane, across: PixelScale, up: PixelScale
    ) -> None:
        for value in linear_ticks(lane.low, lane.high, int(np.clip((up.first - up.last) // 18, 3, 6))):
            y = round(up.pixel(value))
            painter.setPen(colour("grid"))
            painter.drawLine(QLineF(across.first, y, across.last, y))
            painter.setPen(colour("muted"))
            box = QRectF(0, max(y - _LINE / 2, -2), self._margin, _LINE)
            painter.drawText(box, Align.AlignRight | Align.AlignVCenter, tick_text(value))
        if lane.name:
            room = int(across.last - across.first) - GAP
            painter.setPen(colour("muted"))
            name = self.fontMetrics().elidedText(lane.name, Qt.TextElideMode.ElideRight, room)
            painter.drawText(QPointF(across.first, up.last - 3), name)

    def _paint_curve(self, painter: QPainter, lane: TargetLane, across: PixelScale, up: PixelScale) -> None:
        sweep, tint, wash = self.sweep, QColor(lane.tint), QColor(lane.tint)
        wash.setAlpha(55)
        x = across.pixels(sweep.codes)
        y, low, high = up.pixels(np.array([sweep.predicted, sweep.low, sweep.high])[..., lane.target])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # slow, and unseen on a pale band
        if isinstance(self._item, Category):
            half = min(14, 0.35 * (across.last - across.first) / len(x))
            for at, middle, bottom, top in zip(x, y, low, high, strict=True):
                painter.fillRect(QRectF(at - half, top, 2 * half, bottom - top), wash)
                painter.fillRect(QRectF(at - half, middle - 1, 2 * half, 2), tint)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(wash)
            painter.drawPolygon(polygon(np.append(x, x[::-1]), np.append(low, high[::-1])))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(tint, 1.6))
            painter.drawPolyline(polygon(x, y))
