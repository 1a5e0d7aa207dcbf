"""A network drawn as units and the weights between them. Sizes are in points."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from psobp_desktop.core.language import _
from psobp_desktop.views.charts import BLUE, VERMILION
from psobp_desktop.views.figures import NetworkPicture
from psobp_desktop.writers.paged.inks import Inks
from psobp_desktop.writers.paged.lettering import CENTRE, LEFT, RIGHT, Face, Lettering, qt_colour

_LEAST_PITCH, _MOST_PITCH = 10, 30
_FEWEST_UNITS, _MOST_UNITS = 4, 24
_HEADING = 18
_BESIDE = 10  # from a unit's centre to its name

Places = dict[int | None, QPointF]


def shown_units(count: int, room: int) -> list[int | None]:
    """The neurons to draw: of too large a layer, the first and last, with None for those between."""
    if count <= room:
        return list(range(count))
    return [*range(room - 3), None, count - 2, count - 1]


class NetworkDrawing:
    """A network laid out in a frame, ready to paint. In monochrome, negative weights are dashed."""

    def __init__(self, picture: NetworkPicture, lettering: Lettering, frame: QRectF, inks: Inks) -> None:
        self._layers, self._lettering, self._frame, self._inks = picture.layers, lettering, frame, inks
        self._face, self._muted = Face(8, inks.ink), Face(8, inks.muted)

    def draw(self, painter: QPainter) -> None:
        names = [self._layers[0].sources, *(layer.units for layer in self._layers)]
        titles = [_("Input layer"), *(layer.title for layer in self._layers)]
        left = self._frame.left() + self._margin(names[0])
        right = self._frame.right() - self._margin(names[-1])
        xs = np.linspace(left, right, len(names))
        places = [self._places(x, len(units)) for x, units in zip(xs, names, strict=True)]
        for layer, sources, units in zip(self._layers, places, places[1:], strict=False):
            self._draw_weights(painter, layer.weights, sources, units)
        for x, title, count, column in zip(xs, titles, map(len, names), places, strict=True):
            self._lettering.draw(painter, f"{title} ({count})", self._muted, x, self._frame.top() + 7, CENTRE)
            self._draw_units(painter, column)
        self._draw_names(painter, names[0], places[0], before=True)
        self._draw_names(painter, names[-1], places[-1], before=False)

    def _margin(self, names: list[str]) -> float:
        widest = max(self._lettering.width(name, self._face) for name in names)
        return min(max(widest + 2 * _BESIDE, 60), self._frame.width() * 0.28)

    def _places(self, x: float, count: int) -> Places:
        height = self._frame.height() - _HEADING
        shown = shown_units(count, int(np.clip(height // _LEAST_PITCH, _FEWEST_UNITS, _MOST_UNITS)))
        pitch = min(height / len(shown), _MOST_PITCH)
        top = self._frame.top() + _HEADING + (height - pitch * (len(shown) - 1)) / 2
        return {unit: QPointF(x, top + pitch * place) for place, unit in enumerate(shown)}

    def _draw_names(self, painter: QPainter, names: list[str], places: Places, *, before: bool) -> None:
        room, (shift, side) = self._margin(names) - _BESIDE, (-_BESIDE, RIGHT) if before else (_BESIDE, LEFT)
        for unit, place in places.items():
            more = _("{count} more", count=len(names) - len(places) + 1)
            words, face = (more, self._muted) if unit is None else (" ".join(names[unit].split()), self._face)
            words = self._lettering.elided(words, face, room, Qt.TextElideMode.ElideMiddle)
            self._lettering.draw(painter, words, face, place.x() + shift, place.y(), side)

    def _draw_weights(self, painter: QPainter, weights: np.ndarray, sources: Places, units: Places) -> None:
        pairs = [(one, unit) for one in sources if one is not None for unit in units if unit is not None]
        pairs.sort(key=lambda pair: abs(weights[pair]))
        largest, monochrome = abs(weights[pairs[-1]]) or 1.0, self._inks.monochrome
        for source, unit in pairs:
            strength, positive = abs(weights[source, unit]) / largest, weights[source, unit] >= 0
            ink = qt_colour(self._inks.ink if monochrome else BLUE if positive else VERMILION)
            ink.setAlphaF(0.12 + 0.75 * strength)
            style = Qt.PenStyle.DashLine if monochrome and not positive else Qt.PenStyle.SolidLine
            painter.setPen(QPen(ink, 0.4 + 1.5 * strength, style))
            painter.drawLine(sources[source], units[unit])

    def _draw_units(self, painter: QPainter, places: Places) -> None:
        painter.setPen(QPen(qt_colour(self._inks.muted), 0.9))
        painter.setBrush(qt_colour(self._inks.paper))
        for unit, place in places.items():
            if unit is None:
                for offset in (-2.7, 0, 2.7):
                    painter.drawEllipse(place + QPointF(0, offset), 0.4, 0.4)
            else:
                painter.drawEllipse(place, 4, 4)
