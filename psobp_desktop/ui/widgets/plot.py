"""A `Chart` drawn with pyqtgraph."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics

from psobp_desktop.ui.theme import colour
from psobp_desktop.views.axes import log_ticks, tick_text, time_ticks
from psobp_desktop.views.charts import Chart, Series, Style, lone_points

MOST_DOTS = 4000
_FEW_DOTS = 60  # are drawn larger, or they would be lost in the plot
_DATE_WIDTH = 80  # pixels
_TOP, _RIGHT = 6, 10  # margins, in pixels
_FOOT = 34  # the bottom axis's height, in pixels
_MOST_SMOOTH_POINTS = 400  # a wide antialiased line leaves Qt's fast path
_LEAST_SQUARE = 340  # pixels


class _TitledAxis(pg.AxisItem):
    """An axis whose title stays inside the plot. pyqtgraph centres it, and cuts a long one's ends off."""

    _title = ""

    def set_title(self, title: str) -> None:
        self._title = title
        font = self.label.font()
        font.setPixelSize(12)
        self.label.setFont(font)
        self.setLabel(html.escape(title), color=colour("muted").name())
        self.resizeEvent()

    def resizeEvent(self, event: Any = None) -> None:
        if self.label is None:  # once closed
            return
        upright = self.orientation == "left"
        room = self.size().height() + _FOOT if upright else self.size().width()
        # The middle goes, since the unit stands at the end.
        shown = QFontMetrics(self.label.font()).elidedText(
            self._title, Qt.TextElideMode.ElideMiddle, int(room)
        )
        self.labelText = html.escape(shown)
        self.label.setHtml(self.labelString())
        super().resizeEvent(event)
        if upright:
            self.label.setY(max(self.label.y(), self.label.boundingRect().width() - _TOP))


class _NumberAxis(_TitledAxis):
    def logTickValues(self, low: float, high: float, size: float, ticks: list[Any]) -> list[Any]:
        """Sparse ticks for a log axis. pyqtgraph labels every digit of a decade, and they collide."""
        low, high = np.clip([low, high], -300, 300).tolist()
        return [(None, np.log10(log_ticks(10**low, 10**high, max(2, int(size / 28)))).tolist())]

    def logTickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{10**value:.4g}" for value in values]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return self.logTickStrings(values, scale, spacing)
        return [tick_text(round(value / spacing) * spacing) for value in values]


class _TimeAxis(_TitledAxis, pg.DateAxisItem):
    def tickValues(self, low: float, high: float, size: float) -> list[Any]:
        """One level of ticks, few enough to be labelled. pyqtgraph drops a crowded level's dates."""
        return [time_ticks(low, high, max(size / _DATE_WIDTH, 1))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """The ticks' dates in figures, which read the same in both languages."""
        day = 86400
        labels = []
        for value in values:
            stamp = str(np.datetime64(round(value), "s"))
            if spacing >= day or value % day == 0:
                labels.append(
                    stamp[:4] if spacing >= 360 * day else stamp[:7] if spacing >= 28 * day else stamp[:10]
                )
            else:
                labels.append(stamp[11:16] if spacing >= 60 else stamp[11:])
        return labels


def plotted(x: np.ndarray) -> np.ndarray:
    """The values as they are plotted: times become seconds since 1970."""
    return (x - np.datetime64(0, "ms")) / np.timedelta64(1, "s") if x.dtype.kind == "M" else x


class Plot(pg.PlotWidget):
    def __init__(self) -> None:
        super().__init__(background=colour("surface"), enableMenu=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(120, 80)
        self.plotItem.layout.setContentsMargins(0, _TOP, _RIGHT, 0)
        self.plotItem.vb.setDefaultPadding(0.04)
        self._axes: tuple[object, ...] = ()
        self._looks: list[tuple[Style, str]] = []
        self._drawn: list[Any] = []
        self._chart: Chart | None = None  # that they show
        self.sigDeviceRangeChanged.connect(self._keep_square)
        self.plotItem.vb.sigResized.connect(self._keep_square)

    def draw(self, chart: Chart) -> None:
        """Draw the chart, reusing the last call's items where possible to keep live plots quick."""
        axes = (chart.x_label, chart.y_label, chart.dated, chart.log_y)
        looks = [(series.style, series.colour) for series in chart.series]
        if axes != self._axes or looks != self._looks:
            self.plotItem.clear()
            if axes != self._axes:
                self._set_axes(chart)
            self._axes, self._looks = axes, looks
            self._drawn = [self._new_item(series) for series in chart.series]
            self._chart = None
        before, self._chart = self._chart, chart
        for place, (item, series) in enumerate(zip(self._drawn, chart.series, strict=True)):
            if before is None or not _same_points(series, before.series[place]):
                _set_data(item, series)
        if before is None or chart.y_ticks != before.y_ticks:
            self.plotItem.getAxis("left").setTicks([list(chart.y_ticks.items())] if chart.y_ticks else None)
        self.show_all()
        self._keep_square()

    def show_all(self) -> None:
        """Undo any zoom."""
        chart = self._chart
        if chart and chart.square and len(values := chart.coordinates[np.isfinite(chart.coordinates)]):
            ends = values.min(), values.max()
            self.plotItem.vb.setRange(xRange=ends, yRange=ends, padding=0.04)
        else:
            self.plotItem.vb.enableAutoRange()

    def _keep_square(self) -> None:
        """Give the room that a square chart's plot must leave to the margins. A small one is stretched."""
        layout = self.plotItem.layout
        width = self.width() - self.plotItem.getAxis("left").width() - _RIGHT
        height = self.height() - self.plotItem.getAxis("bottom").height() - _TOP
        side = max(min(width, height), _LEAST_SQUARE)
        across, down = (
            (max(width - side, 0) / 2, max(height - side, 0) / 2)
            if self._chart and self._chart.square
            else (0, 0)
        )
        wanted = across, _TOP + down, _RIGHT + across, down
        if not np.allclose(wanted, layout.getContentsMargins(), atol=0.5):
            layout.setContentsMargins(*wanted)
            self.plotItem.resize(self.width(), self.height())  # the former margins may have held it larger

    def _set_axes(self, chart: Chart) -> None:
        font = QFont(self.font())
        font.setPixelSize(11)
        bottom = _TimeAxis("bottom", utcOffset=0) if chart.dated else _NumberAxis("bottom")
        left = _NumberAxis("left")
        self.plotItem.setAxisItems({"bottom": bottom, "left": left})
        for axis, words in ((bottom, chart.x_label), (left, chart.y_label)):
            axis.enableAutoSIPrefix(False)
            axis.linkedViewChanged(self.plotItem.vb)  # else it shows 0 to 1 until the range next changes
            axis.setPen(colour("edge"))
            axis.setTextPen(colour("muted"))
            axis.setStyle(tickFont=font, maxTickLevel=0, tickAlpha=255)
            axis.setTickDensity(1.0 if chart.dated and axis is bottom else 1.4)
            axis.setTickPen(colour("grid"))
            axis.setGrid(255)
            axis.setZValue(-1000)
            axis.set_title(words)
        bottom.setHeight(_FOOT)
        self.plotItem.setLogMode(y=chart.log_y)
        left.setLogMode(chart.log_y)

    def _new_item(self, series: Series) -> Any:
        if series.style is Style.BARS:
            item = pg.BarGraphItem(x=[], height=[], width=1, brush=series.colour, pen=colour("surface"))
        elif series.style is Style.LEVEL_BARS:
            item = pg.BarGraphItem(x0=0, y=[], width=[], height=0.66, brush=series.colour, pen=series.colour)
        elif series.style is Style.MARK:
            pen = pg.mkPen(series.colour, width=2)
            item = pg.PlotDataItem(pen=None, symbol="o", symbolPen=pen, symbolBrush=None)
        elif series.style is Style.DOTS:
            brush = QColor(series.colour)
            brush.setAlpha(150)
            item = pg.PlotDataItem(pen=None, symbol="o", symbolPen=None, symbolBrush=brush)
        else:
            item = pg.PlotDataItem(connect="finite")
        self.plotItem.addItem(item)
        return item


def _same_points(one: Series, other: Series) -> bool:
    return np.array_equal(one.x, other.x) and np.array_equal(one.y, other.y)


def _set_data(item: Any, series: Series) -> None:
    x, y = plotted(series.x), series.y
    if series.style is Style.BARS:
        item.setOpts(x=x, height=y, width=x[1] - x[0] if len(x) > 1 else 1)
    elif series.style is Style.LEVEL_BARS:
        item.setOpts(y=y, width=x, height=min(0.66, 0.1 * (len(y) + 1)))
    elif series.style in (Style.DOTS, Style.MARK):
        dots = series.thinned(MOST_DOTS)
        size = 12 if series.style is Style.MARK else 8 if len(dots.x) <= _FEW_DOTS else 5
        item.setData(plotted(dots.x), dots.y, antialias=True, symbolSize=size)
    else:
        smooth = len(x) <= _MOST_SMOOTH_POINTS
        dashes = Qt.PenStyle.DashLine if series.style is Style.DASHED else Qt.PenStyle.SolidLine
        pen = pg.mkPen(series.colour, width=1.6 if smooth and series.style is Style.LINE else 1, style=dashes)
        marks: dict[str, Any] = {"symbol": None, "symbolSize": 0}
        if series.style is Style.LINE and 1 < len(x) <= 2 * MOST_DOTS and (lone := lone_points(y)).any():
            marks = {"symbol": "o", "symbolSize": 4 * lone, "symbolPen": None, "symbolBrush": series.colour}
        item.setData(x, y, pen=pen, antialias=len(x) <= 5 * _MOST_SMOOTH_POINTS, **marks)
