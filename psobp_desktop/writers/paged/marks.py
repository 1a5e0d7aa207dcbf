"""A series as lines, dots or bars. Of a long one, only points that would be hidden are left out."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen, QPolygonF

from psobp_desktop.core.sampling import blocks
from psobp_desktop.views.charts import Series, Style, lone_points, outline
from psobp_desktop.writers.paged.inks import Marking
from psobp_desktop.writers.paged.lettering import qt_colour

_MOST_LINE_POINTS = 2400  # across a page, more would merge to the eye
_DOT_GRAIN = 1.1  # in points: the smallest dots still overlap across such a square
_FEW = 300
_AT_ONCE = 64  # Qt keeps the GIL while it draws, and the window waits for that
_MARKERS_ON_A_LINE = 10
_SHAPES = ((0, 0), (4, 45), (3, 90), (4, 0), (3, 270))  # corners (0: a circle), and the first one's angle


def draw_marks(
    painter: QPainter, series: Series, x: np.ndarray, y: np.ndarray, marking: Marking | None = None
) -> None:
    """Draw a series of lines or dots; `x` and `y` are its places on the page."""
    if series.style in (Style.LINE, Style.DASHED):
        _line(painter, series, x, y, marking.dashes if marking else ())
        lone = lone_points(x + y)
        if marking and marking.marker is not None:  # staggered, so that those of two lines seldom meet
            every = max(1, len(x) // _MARKERS_ON_A_LINE)
            lone[every * (2 * marking.marker + 1) // 7 % every :: every] = True
        x, y = x[lone], y[lone]
    _dots(painter, series, x, y, marking.marker if marking else None)


def draw_bars(painter: QPainter, series: Series, *edges: np.ndarray) -> None:
    for left, top, right, bottom in np.column_stack(np.broadcast_arrays(*edges)).tolist():
        if np.isfinite(left + top + right + bottom):
            bar = QRectF(QPointF(left, top), QPointF(right, bottom)).normalized()
            painter.fillRect(bar, qt_colour(series.colour))


def _line(painter: QPainter, series: Series, x: np.ndarray, y: np.ndarray, dashes: tuple[float, ...]) -> None:
    kept = outline(x, y, _MOST_LINE_POINTS)
    pen = QPen(qt_colour(series.colour), 1.1, c=Qt.PenCapStyle.RoundCap)
    if len(x) > _FEW:  # so thin an end looks the same if it is square, and Qt draws that much faster
        pen = QPen(pen.color(), 0.6, c=Qt.PenCapStyle.SquareCap)
    if dashes := dashes or ((4, 3) if series.style is Style.DASHED else ()):
        pen.setDashPattern(list(dashes))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(pen)
    # Piece by piece: Qt takes seconds to fill the outline of one long, jagged line.
    pieces = np.column_stack([x[kept[:-1]], y[kept[:-1]], x[kept[1:]], y[kept[1:]]])
    pieces = pieces[np.isfinite(pieces).all(axis=1)]
    for block in blocks(len(pieces), _AT_ONCE):
        if dashes:  # a pattern starts anew with each piece, so short ones would look solid
            painter.strokePath(_joined(pieces[block]), pen)
        else:
            painter.drawLines([QLineF(*piece) for piece in pieces[block].tolist()])


def _joined(pieces: np.ndarray) -> QPainterPath:
    path = QPainterPath()
    for x0, y0, x1, y1 in pieces.tolist():
        if path.currentPosition() != QPointF(x0, y0):
            path.moveTo(x0, y0)
        path.lineTo(x1, y1)
    return path


def _dots(painter: QPainter, series: Series, x: np.ndarray, y: np.ndarray, marker: int | None) -> None:
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    _, distinct = np.unique(x // _DOT_GRAIN * 10_000 + y // _DOT_GRAIN, return_index=True)
    size = 6 if series.style is Style.MARK else 3 if len(x) <= _FEW else 1.7
    painter.setPen(QPen(qt_colour(series.colour), size, c=Qt.PenCapStyle.RoundCap))
    places = np.column_stack([x, y])[distinct]
    if marker is not None:
        _markers(painter, series, places, marker, 0.7 * size)
        return
    for block in blocks(len(places), _AT_ONCE):
        painter.drawPoints([QPointF(*place) for place in places[block].tolist()])


def _markers(painter: QPainter, series: Series, places: np.ndarray, marker: int, radius: float) -> None:
    """Draw a shape at each of the places (points, 2). Open and filled shapes take turns."""
    corners, angle = _SHAPES[marker % len(_SHAPES)]
    angles = np.radians(angle) + np.linspace(0, 2 * np.pi, corners, endpoint=False)
    offsets = 1.25 * radius * np.column_stack([np.cos(angles), -np.sin(angles)])
    painter.setPen(QPen(qt_colour(series.colour), 0.5))
    painter.setBrush(qt_colour(series.colour if marker % 2 else "FFFFFF"))
    for place in places:
        if corners:
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in (place + offsets).tolist()]))
        else:
            painter.drawEllipse(QPointF(*place), radius, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)
