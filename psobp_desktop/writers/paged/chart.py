"""A `Chart` drawn with a painter: as vectors on a PDF page, or as a picture for Word."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QLineF, QRectF
from PySide6.QtGui import QImage, QPainter, QPen

from psobp_desktop.views.charts import Backdrop, Chart, Series, Style
from psobp_desktop.views.colours import WHITE
from psobp_desktop.writers.paged.axes import axes_of, bar_width
from psobp_desktop.writers.paged.inks import Inks, Marking, in_monochrome
from psobp_desktop.writers.paged.lettering import CENTRE, RIGHT, Face, Lettering, qt_colour
from psobp_desktop.writers.paged.marks import draw_bars, draw_marks

_LINE = 12  # the height of a row of labels
_KEY = 14  # the width of a legend's sample
_PICTURE_DPI = 300


def chart_picture(chart: Chart, lettering: Lettering, width: float, height: float) -> bytes:
    """A chart as a PNG file. The size is in points."""
    drawing = ChartDrawing(chart, lettering, QRectF(0, 0, width, height))
    return png_of(drawing.draw, width, height, _PICTURE_DPI)


def png_of(draw: Callable[[QPainter], None], width: float, height: float, dpi: int) -> bytes:
    """What `draw` paints, as a PNG file that states its resolution. The size is in points."""
    scale = dpi / 72
    image = QImage(round(width * scale), round(height * scale), QImage.Format.Format_RGB32)
    image.fill(qt_colour(WHITE))
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(scale, scale)
        draw(painter)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    buffer = QBuffer()
    if not image.save(buffer, "PNG", 70):  # type: ignore[call-overload]
        raise MemoryError("a chart could not be drawn")
    return bytes(buffer.data().data())


class _LegendEntry(NamedTuple):
    series: Series
    name: str  # as far as it fits
    width: float
    marking: Marking | None


class ChartDrawing:
    """A chart laid out in a frame, ready to paint."""

    def __init__(self, chart: Chart, lettering: Lettering, frame: QRectF, inks: Inks | None = None) -> None:
        self._inks = inks = inks or Inks()
        self._title, self._label = Face(9, inks.ink, inks.bold_titles), Face(8, inks.ink)
        self._tick = Face(7, inks.muted)
        self._series: list[tuple[Series, Marking | None]] = (
            [*in_monochrome(chart)] if inks.monochrome else [(own, None) for own in chart.series]
        )
        self._chart, self._lettering, self._frame = chart, lettering, frame.adjusted(0, 4, -6, -4)
        self._x, self._y = axes_of(chart)
        self._legend = self._legend_rows()
        self._names_width = min(self._widest(self._y.ticks) + 1, frame.width() * 0.4)
        left = self._names_width + 5 + (_LINE + 2 if chart.y_label else 0)
        overhang = max(4, self._widest(self._x.ticks) / 2)
        top = _LINE + 6 if chart.title else 4
        self._plot = self._frame.adjusted(left, top, -overhang, -_LINE * (2 + len(self._legend)) - 2)
        if chart.square:
            side = min(self._plot.width(), self._plot.height())
            self._plot = QRectF(self._plot.center().x() - side / 2, self._plot.top(), side, side)
        self._label_x = self._plot.left() - left + 5

    def draw(self, painter: QPainter) -> None:
        chart, plot, frame = self._chart, self._plot, self._frame
        self._write(painter, chart.title, self._title, frame.center().x(), frame.top() + 6, frame.width())
        self._draw_ticks(painter)
        if chart.backdrop:
            self._draw_backdrop(painter, chart.backdrop)
        self._write(
            painter, chart.x_label, self._label, plot.center().x(), plot.bottom() + 1.6 * _LINE, plot.width()
        )
        painter.save()
        painter.translate(self._label_x, plot.center().y())
        painter.rotate(-90)
        self._write(painter, chart.y_label, self._label, 0, 0, plot.height() + 3 * _LINE)
        painter.restore()
        for series, marking in self._series:
            self._draw_series(painter, series, marking)
        self._draw_legend(painter)

    def _across(self, values: np.ndarray) -> np.ndarray:
        return self._plot.left() + self._x.shares(values) * self._plot.width()

    def _up(self, values: np.ndarray) -> np.ndarray:
        return self._plot.bottom() - self._y.shares(values) * self._plot.height()

    def _draw_backdrop(self, painter: QPainter, backdrop: Backdrop) -> None:
        height, width, _colours = backdrop.pixels.shape
        image = QImage(backdrop.pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        grey = self._inks.monochrome
        painter.drawImage(
            self._plot, image.convertToFormat(QImage.Format.Format_Grayscale8) if grey else image
        )

    def _draw_series(self, painter: QPainter, series: Series, marking: Marking | None) -> None:
        x, y, zero = series.x, series.y, np.zeros(1)
        if series.style is Style.BARS:
            half = 0.46 * bar_width(series)
            edges = self._across(x - half), self._up(y), self._across(x + half), self._up(zero)
            draw_bars(painter, series, *edges)
        elif series.style is Style.LEVEL_BARS:
            edges = self._across(zero), self._up(y + 0.3), self._across(x), self._up(y - 0.3)
            draw_bars(painter, series, *edges)
        else:
            draw_marks(painter, series, self._across(x), self._up(y), marking)

    def _draw_ticks(self, painter: QPainter) -> None:
        plot, lettering = self._plot, self._lettering
        xs, ys = self._across(np.array([*self._x.ticks])), self._up(np.array([*self._y.ticks]))
        painter.setPen(QPen(qt_colour(self._inks.grid), 0.5))
        painter.drawLines([QLineF(x, plot.top(), x, plot.bottom()) for x in xs])
        painter.drawLines([QLineF(plot.left(), y, plot.right(), y) for y in ys])
        painter.setPen(QPen(qt_colour(self._inks.muted), 0.6))
        painter.drawPolyline([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()])
        every = math.ceil((self._widest(self._x.ticks) + 5) / np.diff(xs).min(initial=plot.width()))
        for x, words in list(zip(xs, self._x.ticks.values(), strict=True))[::every]:
            lettering.draw(painter, words, self._tick, x, plot.bottom() + 7, CENTRE)
        every = math.ceil((self._tick.size + 1) * len(ys) / plot.height()) or 1
        for y, words in list(zip(ys, self._y.ticks.values(), strict=True))[::every]:
            words = lettering.elided(words, self._tick, self._names_width)
            lettering.draw(painter, words, self._tick, plot.left() - 4, y, RIGHT)

    def _legend_rows(self) -> list[list[_LegendEntry]]:
        """The legend's entries, in as many rows as they need."""
        rows: list[list[_LegendEntry]] = []
        room = self._frame.width()
        for series, marking in (pair for pair in self._series if pair[0].name):
            name = self._lettering.elided(series.name, self._tick, room - 3 * _KEY)
            width = self._lettering.width(name, self._tick) + _KEY + 12
            if not rows or sum(entry.width for entry in rows[-1]) + width > room:
                rows.append([])
            rows[-1].append(_LegendEntry(series, name, width, marking))
        return rows

    def _draw_legend(self, painter: QPainter) -> None:
        for number, row in enumerate(self._legend):
            x = self._frame.center().x() - sum(entry.width for entry in row) / 2 + 4
            y = self._plot.bottom() + (2.7 + number) * _LINE
            for series, name, width, marking in row:
                if series.style in (Style.BARS, Style.LEVEL_BARS):
                    painter.fillRect(QRectF(x + 4, y - 3, _KEY - 4, 6), qt_colour(series.colour))
                else:
                    _draw_key(painter, series, marking, x, y)
                self._lettering.draw(painter, name, self._tick, x + _KEY + 3, y)
                x += width

    def _widest(self, ticks: dict[float, str]) -> float:
        return max((self._lettering.width(words, self._tick) for words in ticks.values()), default=0)

    def _write(self, painter: QPainter, words: str, face: Face, x: float, y: float, room: float) -> None:
        self._lettering.draw(painter, self._lettering.elided(words, face, room), face, x, y, CENTRE)


def _draw_key(painter: QPainter, series: Series, marking: Marking | None, x: float, y: float) -> None:
    """Draw the legend's sample of a line or of dots. A line's marker stands at its middle."""
    if series.style not in (Style.LINE, Style.DASHED):
        draw_marks(painter, series, np.array([x + _KEY - 4]), np.array([y]), marking)
        return
    draw_marks(
        painter, series, np.array([x, x + _KEY]), np.full(2, y), marking and replace(marking, marker=None)
    )
    if marking and marking.marker is not None:
        draw_marks(painter, series, np.array([x + _KEY / 2]), np.array([y]), marking)
