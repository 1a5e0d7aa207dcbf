"""The front, on which the user picks a point, and the map of the operating window."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame

from psobp_desktop.analysis.set_points.front import Front
from psobp_desktop.analysis.set_points.operating_window import OperatingWindow
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.ui.state.set_points import SetPointState
from psobp_desktop.ui.widgets.basics import button, chooser, column, fill, holding, label, row
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.views.charts import Style
from psobp_desktop.views.document import Cell, Grid, cell_text
from psobp_desktop.views.set_points.choices import (
    SHADES,
    front_chart,
    front_grid,
    objective_names,
    window_chart,
)

_SHADE_ALPHA = 110


class _AxisChoosers(QFrame):
    """What runs across a chart and what runs up. Choosing one for both swaps them."""

    def __init__(self, on_choice: Callable[[int, int], object]) -> None:
        super().__init__()
        self.boxes = [chooser(self._take), chooser(self._take)]
        self._on_choice, self._shown = on_choice, (0, 1)
        layout = row()
        for words, box in zip((_("Across"), _("Up")), self.boxes, strict=True):
            layout.addWidget(label(words))
            layout.addWidget(box, 1)
        self.setLayout(layout)

    def show_names(self, names: list[str], across: int, up: int) -> None:
        self._shown = across, up
        for box, current in zip(self.boxes, self._shown, strict=True):
            fill(box, names, current)

    def _take(self, _index: int) -> None:
        across, up = (box.currentIndex() for box in self.boxes)
        self._on_choice(*(self._shown[::-1] if across == up else (across, up)))


class FrontView(QFrame):
    """The front as a chart, beside the figures of its picked point."""

    def __init__(self, state: SetPointState) -> None:
        super().__init__()
        self._state, self._objectives = state, (0, 1)
        self._traded: list[int | None] = []
        self.chart, self.figures, self.axes = ChartView(), GridView(), _AxisChoosers(self._turn)
        self.before = button(_("Previous"), lambda: self._step(-1))
        self.after = button(_("Next"), lambda: self._step(1))
        self.use_button = button(_("Use this point"), state.use_pick)
        hint = label(_("Click a point of the chart to pick it."), "muted", wrap=True)
        side = holding(
            column(hint, self.figures, row(self.before, self.after, self.use_button), grow=self.figures)
        )
        side.setFixedWidth(290)
        left = column(self.axes, self.chart, grow=self.chart)
        self.setLayout(row(left, side, grow=left))
        self.chart.plot.scene().sigMouseClicked.connect(self._click)

    def show_front(self, steady: SteadyModel, front: Front) -> None:
        self._steady, self._front = steady, front
        if front.traded != self._traded:
            self._traded, self._objectives = front.traded, (0, len(front.traded) - 1)
        self.axes.show_names(objective_names(steady, front), *self._objectives)
        self.axes.setVisible(len(front.traded) > 2)
        self.chart.show_chart(front_chart(steady, front, *self._objectives))
        grid = front_grid(steady, front)
        pairs = zip(grid.header, grid.rows[front.picked], strict=True)
        rows: list[list[Cell]] = [[name, cell_text(cell)] for name, cell in pairs]
        self.figures.show_grid(Grid([], rows[1:-1]))  # the banner gives the status
        self.before.setEnabled(front.picked > 0)
        self.after.setEnabled(front.picked + 1 < len(front.points))

    def _turn(self, across: int, up: int) -> None:
        self._objectives = across, up
        self.show_front(self._steady, self._front)

    def _step(self, points: int) -> None:
        self._state.pick(self._front.picked + points)

    def _click(self, event: Any) -> None:
        box = self.chart.plot.plotItem.vb
        place = box.mapSceneToView(event.scenePos())
        pixels = (self._front.values[:, self._objectives] - [place.x(), place.y()]) / box.viewPixelSize()
        self._state.pick(int(np.hypot(*pixels.T).argmin()))


class WindowView(QFrame):
    """The operating window, shaded by zone."""

    def __init__(self, state: SetPointState) -> None:
        super().__init__()
        self._state, self._places = state, list[int]()
        self.chart, self.axes = ChartView(), _AxisChoosers(self._turn)
        self._shades = pg.ImageItem(axisOrder="row-major")
        self._shades.setZValue(-1)
        self.chart.plot.plotItem.vb.addItem(self._shades)
        self.setLayout(column(self.axes, self.chart, grow=self.chart))

    def show_window(self, steady: SteadyModel, window: OperatingWindow) -> None:
        self._places = steady.number_places
        names = [labelled(steady.variables[place].spec) for place in self._places]
        self.axes.show_names(names, *map(self._places.index, window.places))
        chart = window_chart(steady, window)
        # The shades take the place of the dots and the frame; the legend stays.
        series = [own.taken(np.arange(0)) if own.style is not Style.MARK else own for own in chart.series]
        self.chart.show_chart(replace(chart, series=series))
        picture = np.zeros((*window.zones.shape, 4), np.uint8)
        for zone, (colour, _words) in SHADES.items():
            shade = QColor(colour)
            picture[window.zones == zone] = shade.red(), shade.green(), shade.blue(), _SHADE_ALPHA
        self._shades.setImage(picture, levels=(0, 255))
        (left, width), (bottom, height) = _extent(window.x), _extent(window.y)
        self._shades.setRect(QRectF(left, bottom, width, height))

    def _turn(self, across: int, up: int) -> None:
        self._state.find_window(self._places[across], self._places[up])


def _extent(centres: np.ndarray) -> tuple[float, float]:
    """Where a row of equal cells starts, and its length."""
    cell = centres[1] - centres[0] if len(centres) > 1 else 1.0
    return centres[0] - cell / 2, cell * len(centres)
