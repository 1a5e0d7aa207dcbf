"""One column's figures, histogram and bearing on the target, and the trend of one or several."""

from functools import partial

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.ui.dataset.column_list import ColumnList
from psobp_desktop.ui.dataset.shown_view import ShownView
from psobp_desktop.ui.row_pointer import RowPointer
from psobp_desktop.ui.widgets.basics import ElidedLabel, button, column, page, row
from psobp_desktop.ui.widgets.chart_view import ChartPanel
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.ui.widgets.plot import plotted
from psobp_desktop.ui.widgets.range_chart import RangeChart
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.data.charts import (
    histogram_chart,
    scatter_chart,
    shared_trend_chart,
    statistics_grid,
    trend_chart,
    trend_positions,
)
from psobp_desktop.views.data.shown_rows import shown_parts
from psobp_desktop.views.document import Grid

_MOST_TAGS = 6


class _OfOneColumn(ShownView):
    def __init__(self, workspace: Workspace, columns: ColumnList) -> None:
        super().__init__(workspace)
        self._columns = columns
        columns.chosen_changed.connect(self.outdate)

    @property
    def _column(self) -> Column:
        """The column chosen on the left, or else the target."""
        table = self._data.table
        assert table is not None
        names = [self._columns.chosen, *named(self._data.recipe.roles, Role.TARGET), *table.names]
        return table[next(name for name in names if name in table.names)]


class ColumnView(_OfOneColumn):
    def __init__(self, workspace: Workspace, columns: ColumnList) -> None:
        super().__init__(workspace, columns)
        self.statistics, self.levels, self.charts = (
            GridView(whole=True),
            GridView(),
            ChartPanel(lambda view: RowPointer(view, workspace)),
        )
        self.setLayout(column(page(self.statistics, self.levels, self.charts, grow=self.charts)))

    def redraw(self) -> None:
        shown, selection = self._column, self._data.selection
        self._tasks.start("column", None, lambda _stop: _described(shown, selection), self._show, owner=self)

    def _show(self, described: tuple[Grid, list[Chart]]) -> None:
        grid, charts = described
        (self.statistics if charts else self.levels).show_grid(grid)
        self.charts.show_charts(charts)
        for widget, visible in ((self.statistics, charts), (self.charts, charts), (self.levels, not charts)):
            widget.setVisible(bool(visible))


def _described(shown: Column, selection: Selection | None) -> tuple[Grid, list[Chart]]:
    charts = []
    if shown.kind is Kind.NUMBER and not shown.gaps.all():
        charts.append(histogram_chart(shown, np.arange(len(shown.values))))
        if selection and shown.name != selection.targets[0].name:
            charts.append(scatter_chart(shown, selection.targets[0], selection.known_rows))
    return statistics_grid(shown), charts


class TrendView(_OfOneColumn):
    def __init__(self, workspace: Workspace, columns: ColumnList) -> None:
        super().__init__(workspace, columns)
        self._rows, self.trend = workspace.rows, RangeChart()
        self.pointer = RowPointer(self.trend, workspace)
        self.trend.marked.connect(self._choose_range)
        self._rows.chosen_changed.connect(self._follow_selection)
        self._rows.outliers_changed.connect(self.outdate)
        columns.selectionModel().selectionChanged.connect(self.outdate)
        self._choosing = False
        hint = ElidedLabel("muted")
        hint.setText(_("Drag to mark rows; Ctrl+click columns to add them."))
        self.exclude_button = button(_("Exclude these rows"), lambda: self._rows.set_excluded(True), "close")
        self.include_button = button(_("Include these rows again"), lambda: self._rows.set_excluded(False))
        tools = row(hint, self.exclude_button, self.include_button, grow=hint)
        self.setLayout(column(page(self.trend, tools, grow=self.trend)))
        self._follow_selection()

    @property
    def _time_column(self) -> Column | None:
        table, names = self._data.table, named(self._data.recipe.roles, Role.TIME)
        return table[names[0]] if table is not None and names else None

    def redraw(self) -> None:
        shown, time_column, selection = self._column, self._time_column, self._data.selection
        chosen = sorted(index.row() for index in self._columns.selectionModel().selectedRows())
        tags = [own for place in chosen if (own := self._columns.cells.columns[place]).kind is Kind.NUMBER]
        tags = tags[:_MOST_TAGS] or [shown]
        if tags[0].kind is not Kind.NUMBER:
            self._tasks.drop("trend")
            self.trend.show_chart(Chart(_("Choose a number column on the left."), "", ""))
            return
        parts = (
            shown_parts(selection) if selection else np.full(len(shown.values), Part.LEFT_OUT, dtype=np.uint8)
        )
        draw = (
            partial(shared_trend_chart, tags, time_column)
            if len(tags) > 1
            else partial(trend_chart, tags[0], time_column, parts, self._rows.outliers)
        )
        self._tasks.start("trend", None, lambda _stop: draw(), self.trend.show_chart, owner=self)

    def _choose_range(self) -> None:
        x, (low, high) = (
            plotted(trend_positions(len(self._column.values), self._time_column)),
            self.trend.span,
        )
        self._choosing = True
        self._rows.choose(np.flatnonzero((x >= low) & (x <= high)))
        self._choosing = False

    def _follow_selection(self) -> None:
        if not self._choosing:
            self.trend.unmark()
        for own in (self.exclude_button, self.include_button):
            own.setEnabled(bool(self._rows.is_chosen.any()))
