"""A chart on which dragging marks a range of x."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal

from psobp_desktop.ui.theme import colour
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.views.charts import Chart


class RangeChart(ChartView):
    marked = Signal()  # by a drag that has ended

    def __init__(self) -> None:
        super().__init__()
        wash = colour("accent")
        wash.setAlpha(50)
        self._region = pg.LinearRegionItem(brush=wash, pen=colour("accent"))
        self._box = self.plot.plotItem.vb
        self._box.addItem(self._region, ignoreBounds=True)
        self._box.setMouseEnabled(y=False)
        self._box.mouseDragEvent = self._drag
        self._region.hide()
        self._region.sigRegionChangeFinished.connect(self.marked)

    @property
    def span(self) -> tuple[float, float]:
        return self._region.getRegion()

    def show_chart(self, chart: Chart) -> None:
        self._mark(None)
        super().show_chart(chart)

    def unmark(self) -> None:
        self._mark(None)

    def _mark(self, span: tuple[float, float] | None) -> None:
        if span:
            with QSignalBlocker(self._region):
                self._region.setRegion(span)
        self._region.setVisible(span is not None)

    def _drag(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            pg.ViewBox.mouseDragEvent(self._box, event, axis)
            return
        event.accept()
        start, end = (
            self._box.mapSceneToView(place).x() for place in (event.buttonDownScenePos(), event.scenePos())
        )
        self._mark((start, end))
        if event.isFinish():
            self.marked.emit()
