"""A chart with its title, a legend clear of the data, and a menu to copy or save it."""

import html
import math
from collections.abc import Callable, Sequence
from itertools import zip_longest

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSizePolicy, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.ui.theme import GAP
from psobp_desktop.ui.widgets.basics import ElidedLabel, column, holding
from psobp_desktop.ui.widgets.cell_view import copy_cells
from psobp_desktop.ui.widgets.deferred import defer
from psobp_desktop.ui.widgets.figure_dialog import add_picture_actions, offer_to_save
from psobp_desktop.ui.widgets.plot import Plot
from psobp_desktop.views.charts import Chart, Style

_KEYS = {Style.LINE: "━", Style.DASHED: "┅", Style.DOTS: "●", Style.MARK: "○", Style.BARS: "■"}
_KEYS[Style.LEVEL_BARS] = _KEYS[Style.BARS]
_BLANK = Chart("", "", "")
_SHAPE = 1.4  # a pleasant width for a card, over its height


class ChartView(QFrame):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.chart = _BLANK
        self.to_save = _BLANK  # the same, unless a part of it is drawn in another way on screen
        self._plot: Plot | None = None
        self._plot_layout = column()
        self._place = holding(self._plot_layout)
        self._control_width = 0
        self._title = ElidedLabel("strong")
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self._legend.setStyleSheet("font-size: 12px")
        self._heading = QGridLayout()
        self._heading.setVerticalSpacing(0)
        self._heading.setHorizontalSpacing(GAP)
        self._heading.addWidget(self._title, 0, 0)
        self._heading.addWidget(self._legend, 0, 1)
        self._heading.setColumnStretch(0, 1)
        self.setLayout(column(self._heading, self._place, grow=self._place, margin=GAP, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        add_picture_actions(self, lambda: [self.to_save] if self.to_save.series else [], self.copy_data)
        self.addAction(_("Reset zoom"), self.reset_zoom)

    @property
    def plot(self) -> Plot:
        """The plot, made on first use: it takes longer to make than the rest of its page."""
        if self._plot is None:
            self._plot = Plot()
            self._plot.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
            self._plot_layout.addWidget(self._plot)
            if self.chart is not _BLANK:
                self._plot.draw(self.chart)
                self.drawn.emit()
        return self._plot

    def ignore_mouse(self) -> None:
        self._place.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def add_control(self, control: QWidget) -> None:
        self._heading.addWidget(control, 0, 2)
        self._control_width = control.minimumWidth() + GAP

    def show_chart(self, chart: Chart) -> None:
        self.chart = self.to_save = chart
        self._title.setText(chart.title)
        keys = [
            f'<nobr><font color="{series.colour}">{_KEYS[series.style]}</font>&nbsp;'
            f"{html.escape(series.name)}</nobr>"
            for series in chart.series
            if series.name
        ]
        self._legend.setText("&nbsp;&nbsp; ".join(keys))
        self._place_legend()
        if self._plot is None:
            defer(self, lambda: self.plot)
        else:
            self._plot.draw(chart)
            self.drawn.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_legend()

    def _place_legend(self) -> None:
        self._legend.setWordWrap(False)  # to measure it on one line
        needed = (
            self._title.sizeHint().width() + self._legend.sizeHint().width() + 4 * GAP + self._control_width
        )
        row, place, span = (0, 1, 1) if needed <= self.width() else (1, 0, 3)
        if self._heading.itemAtPosition(row, place) is None:
            self._heading.removeWidget(self._legend)
            self._heading.addWidget(self._legend, row, place, 1, span)
        self._legend.setWordWrap(self._legend.sizeHint().width() > self.width() - 2 * GAP)

    def reset_zoom(self) -> None:
        self.plot.show_all()

    def copy_data(self) -> None:
        columns = []
        for series in self.chart.series:
            columns.append([self.chart.x_label, *map(str, series.x.tolist())])
            values = ("" if math.isnan(value) else str(value) for value in series.readings.tolist())
            columns.append([series.name or self.chart.y_label, *values])
        copy_cells(zip_longest(*columns, fillvalue=""))


class ChartPanel(QWidget):
    """Several charts, in as many columns as keep each one nearest to a pleasant shape."""

    def __init__(self, on_new_view: Callable[[ChartView], object] = lambda _view: None) -> None:
        super().__init__()
        self._on_new_view = on_new_view
        self.views: list[ChartView] = []
        self._arranged = (0, 0)
        self.save_all = QAction(_("Save all as one picture…"), self)
        self.save_all.triggered.connect(self._save_all)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_charts(self, charts: Sequence[Chart]) -> None:
        while len(self.views) < len(charts):
            self.views.append(view := ChartView())
            view.insertAction(view.actions()[-1], self.save_all)
            self._on_new_view(view)
        self.save_all.setVisible(len(charts) > 1)
        for view, chart in zip(self.views, charts, strict=False):
            view.show_chart(chart)
        self._arrange(len(charts))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(self._arranged[0])

    def _save_all(self) -> None:
        offer_to_save(self, [view.to_save for view in self.views[: self._arranged[0]]])

    def _arrange(self, count: int) -> None:
        def awkwardness(columns: int) -> float:
            rows = math.ceil(count / columns)
            shape = (self.width() / columns) / max(self.height() / rows, 1)
            return abs(math.log(max(shape, 0.01) / _SHAPE)) + 0.5 * (rows * columns - count)

        columns = min(range(1, count + 1), key=awkwardness, default=1)
        if (count, columns) == self._arranged:
            return
        self._arranged = (count, columns)
        for position, view in enumerate(self.views):
            self._grid.removeWidget(view)
            if position < count:
                self._grid.addWidget(view, *divmod(position, columns))
            view.setVisible(position < count)
