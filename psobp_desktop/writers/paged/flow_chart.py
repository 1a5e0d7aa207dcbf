"""A `FlowChart` drawn with a painter. Sizes are in points."""

from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QPolygonF

from psobp_desktop.core.language import _
from psobp_desktop.views.run.flow_chart import FlowChart, Lane
from psobp_desktop.writers.paged.inks import Inks
from psobp_desktop.writers.paged.lettering import CENTRE, RIGHT, Face, Lettering, qt_colour

_GUTTER = 30  # between lanes: room for a loop and for the way to the next lane
_ARROW = 9  # the least room between two boxes
_MOST_PITCH, _MOST_WIDTH = 56, 170
_SIZES = (8, 7, 6, 5, 4)


class FlowDrawing:
    """A flow chart laid out in a frame, ready to paint. Its type is the largest that fits every box."""

    def __init__(self, chart: FlowChart, lettering: Lettering, frame: QRectF, inks: Inks) -> None:
        self._chart, self._lettering, self._inks = chart, lettering, inks
        width = min(frame.width() / len(chart.lanes), _MOST_WIDTH)
        left, top = frame.center().x() - width * len(chart.lanes) / 2, frame.top() + 18
        pitch = min((frame.bottom() - top) / max(len(lane.steps) for lane in chart.lanes), _MOST_PITCH)
        self._boxes = [
            [
                QRectF(
                    left + across * width + _GUTTER / 2, top + down * pitch, width - _GUTTER, pitch - _ARROW
                )
                for down in range(len(lane.steps))
            ]
            for across, lane in enumerate(chart.lanes)
        ]
        self._room = width - _GUTTER - 8
        faces = [Face(size, inks.ink) for size in _SIZES]
        self._face = next((face for face in faces if self._tallest(face) <= pitch - _ARROW - 1), faces[-1])

    def _tallest(self, face: Face) -> float:
        steps = (step for lane in self._chart.lanes for step in lane.steps)
        return 1.2 * face.size * max(len(self._lettering.wrapped(step, face, self._room)) for step in steps)

    def draw(self, painter: QPainter) -> None:
        for lane, boxes in zip(self._chart.lanes, self._boxes, strict=True):
            self._draw_lane(painter, lane, boxes)
        for lane, (boxes, following) in zip(self._chart.lanes, pairwise(self._boxes), strict=False):
            start, end = _side(boxes[-1], right=True), _side(following[0], right=False)
            x = start.x() + 0.45 * _GUTTER
            self._arrow(painter, start, QPointF(x, start.y()), QPointF(x, end.y()), end)
            if lane.back_to is not None:
                self._lettering.draw(painter, _("Yes"), self._face, start.x() + 1, start.y() + 6)

    def _draw_lane(self, painter: QPainter, lane: Lane, boxes: list[QRectF]) -> None:
        middle = boxes[0].center().x()
        self._lettering.draw(painter, lane.title, Face(9, self._inks.ink), middle, boxes[0].top() - 9, CENTRE)
        for step, box in zip(lane.steps, boxes, strict=True):
            self._draw_box(painter, step, box, question=lane.back_to is not None and box is boxes[-1])
        for above, below in pairwise(boxes):
            self._arrow(painter, QPointF(middle, above.bottom()), QPointF(middle, below.top()))
        if lane.back_to is not None:
            start, end = _side(boxes[-1], right=False), _side(boxes[lane.back_to], right=False)
            x = start.x() - 0.3 * _GUTTER
            self._arrow(painter, start, QPointF(x, start.y()), QPointF(x, end.y()), end)
            self._lettering.draw(painter, _("No"), self._face, start.x() - 1, start.y() + 6, RIGHT)

    def _draw_box(self, painter: QPainter, words: str, box: QRectF, question: bool) -> None:
        painter.setPen(QPen(qt_colour(self._inks.muted), 0.7))
        painter.setBrush(qt_colour(self._inks.paper if question else self._inks.wash))
        if question:  # pointed at its sides: a true diamond would have no room for the words
            inner = box.adjusted(9, 0, -9, 0)
            corners = [_side(box, right=False), inner.topLeft(), inner.topRight(), _side(box, right=True)]
            painter.drawPolygon(QPolygonF([*corners, inner.bottomRight(), inner.bottomLeft()]))
        else:
            painter.drawRect(box)
        lines = self._lettering.wrapped(words, self._face, self._room)
        for number, line in enumerate(lines):
            y = box.center().y() + (number - (len(lines) - 1) / 2) * 1.2 * self._face.size
            self._lettering.draw(painter, line, self._face, box.center().x(), y, CENTRE)

    def _arrow(self, painter: QPainter, *points: QPointF) -> None:
        ink = qt_colour(self._inks.muted)
        painter.setPen(QPen(ink, 0.7))
        painter.setBrush(ink)
        painter.drawPolyline(list(points))
        back = QLineF(points[-1], points[-2]).angle()
        barbs = [points[-1] + QLineF.fromPolar(3.5, back + turn).p2() for turn in (-22, 22)]
        painter.drawPolygon(QPolygonF([points[-1], *barbs]))


def _side(box: QRectF, right: bool) -> QPointF:
    return QPointF(box.right() if right else box.left(), box.center().y())
