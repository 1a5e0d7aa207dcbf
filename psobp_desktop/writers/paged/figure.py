"""A `PrintFigure` as an SVG, PDF or PNG file, drawn from its data."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSize, QSizeF
from PySide6.QtGui import QPageSize, QPainter
from PySide6.QtSvg import QSvgGenerator

from psobp_desktop import APP_NAME
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import saving
from psobp_desktop.core.language import text
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.figures import MOST_PIXELS, Panel, PrintFigure
from psobp_desktop.views.run.flow_chart import FlowChart
from psobp_desktop.writers.paged.chart import ChartDrawing, png_of
from psobp_desktop.writers.paged.flow_chart import FlowDrawing
from psobp_desktop.writers.paged.inks import Inks, figure_inks
from psobp_desktop.writers.paged.lettering import CENTRE, Face, Lettering, qt_colour
from psobp_desktop.writers.paged.network import NetworkDrawing
from psobp_desktop.writers.paged.pdf import pdf_writer

FIGURE_KINDS = {".png": text("PNG picture"), ".svg": text("SVG drawing"), ".pdf": text("PDF drawing")}

_POINTS_PER_MM = 72 / 25.4
_LEAST_PANEL = QSizeF(190, 150)  # points; in less room, a panel is drawn at this size and shrunk
_OTHER_FONTS = b", Arial, Microsoft YaHei, sans-serif"  # an SVG only names its font


def save_figure(figure: PrintFigure, path: Path) -> None:
    """Save the figure as the kind of file that the path's ending names: one of `FIGURE_KINDS`."""
    content = {".png": figure_png, ".svg": _svg, ".pdf": _pdf}[path.suffix.lower()](figure)
    with saving(path) as file:
        file.write(content)


def figure_png(figure: PrintFigure) -> bytes:
    across, down = figure.pixels
    if across * down > MOST_PIXELS:
        raise UserError(
            text(
                "{across:,} × {down:,} pixels are too many. Lower the size or dpi, or save as SVG or PDF.",
                across=across,
                down=down,
            )
        )
    size = _size(figure)
    return png_of(partial(_draw_figure, figure, Lettering()), size.width(), size.height(), figure.dpi)


def draw_panel(painter: QPainter, panel: Panel, lettering: Lettering, frame: QRectF, inks: Inks) -> None:
    """Draw a chart or a diagram, with its title."""
    if isinstance(panel, Chart):
        ChartDrawing(panel, lettering, frame, inks).draw(painter)
        return
    if panel.title:
        face = Face(9, inks.ink)
        title = lettering.elided(panel.title, face, frame.width())
        lettering.draw(painter, title, face, frame.center().x(), frame.top() + 10, CENTRE)
        frame = frame.adjusted(0, 20, 0, 0)
    if isinstance(panel, FlowChart):
        FlowDrawing(panel, lettering, frame, inks).draw(painter)
    else:
        NetworkDrawing(panel, lettering, frame, inks).draw(painter)


def _draw_figure(figure: PrintFigure, lettering: Lettering, painter: QPainter) -> None:
    inks, size = figure_inks(figure.monochrome), _size(figure)
    painter.fillRect(QRectF(0, 0, size.width(), size.height()), qt_colour(inks.paper))
    width, height = size.width() / figure.columns, size.height() / figure.rows
    scale = min(1, width / _LEAST_PANEL.width(), height / _LEAST_PANEL.height())
    painter.scale(scale, scale)
    width, height = width / scale, height / scale
    for position, panel in enumerate(figure.panels):
        down, across = divmod(position, figure.columns)
        draw_panel(
            painter, panel, lettering, QRectF(across * width + 3, down * height, width - 3, height), inks
        )


def _svg(figure: PrintFigure) -> bytes:
    lettering, buffer, generator, size = Lettering(), QBuffer(), QSvgGenerator(), _size(figure)
    generator.setOutputDevice(buffer)
    generator.setResolution(254)  # so that its size comes out in whole millimetres
    generator.setSize(QSize(10 * figure.width_mm, 10 * figure.height_mm))
    generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
    generator.setDescription(APP_NAME)
    with QPainter(generator) as painter:
        _draw_figure(figure, lettering, painter)
    return re.sub(rb'(<(?:g|text)\b[^>]*\sfont-family="[^"]*)', rb"\1" + _OTHER_FONTS, buffer.data().data())


def _pdf(figure: PrintFigure) -> bytes:
    lettering, buffer = Lettering(), QBuffer()
    size = QPageSize(_size(figure), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    writer = pdf_writer(buffer, size, APP_NAME)
    with QPainter(writer) as painter:
        _draw_figure(figure, lettering, painter)
    return bytes(buffer.data().data())


def _size(figure: PrintFigure) -> QSizeF:
    """The figure's size in points."""
    return QSizeF(figure.width_mm, figure.height_mm) * _POINTS_PER_MM
