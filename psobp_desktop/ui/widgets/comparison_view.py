"""A comparison's finding, tables and charts on one page that scrolls."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from psobp_desktop.core.language import _, joined_sentences
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.comparison.verdict import comparison_verdict, how_compared
from psobp_desktop.ui.theme import GAP
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, chooser, column, fill, holding, label, row, scrolling
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.comparison.charts import convergence_charts, target_charts
from psobp_desktop.views.comparison.tables import further_tables, summary_grid

_CURVES_HEIGHT, _BOX_HEIGHT, _FRAME_HEIGHT = 270, 26, 100
_PAIRED_WIDTH, _PAIRED_HEIGHT = 1300, 340  # from this width on, the charts stand in pairs
_MOST_ROWS = 10


class ComparisonView(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.comparison_verdict, self.how = Banner(), label(look="muted", wrap=True)
        self.summary, self.table = GridView(whole=True), GridView(whole=True, most_rows=_MOST_ROWS)
        self.table_choice = chooser(self._show_table)
        self.table_choice.setMinimumWidth(200)
        self._shown: tuple[Comparison, int] | None = None
        self.charts: list[ChartView] = []
        self._chart_count, self._chart_grid = 0, QGridLayout()
        self._chart_grid.setSpacing(GAP)
        blocks = (
            self.comparison_verdict,
            self.summary,
            self._chart_grid,
            row(self.table_choice, STRETCH),
            self.table,
            label(_("How they were compared"), "strong"),
        )
        self.area = scrolling(holding(column(*blocks, self.how, STRETCH)))
        self.setLayout(column(self.area))

    def show_comparison(self, comparison: Comparison, target: int) -> None:
        found = comparison_verdict(comparison, target)
        self.comparison_verdict.say(found.tone, joined_sentences(found.details), found.headline)
        self.summary.show_grid(summary_grid(comparison, target))
        self._shown, titles = (comparison, target), list(further_tables(comparison))
        chosen = self.table_choice.currentText()
        fill(self.table_choice, titles, titles.index(chosen) if chosen in titles else 0)
        self._show_table(self.table_choice.currentIndex())
        self.how.setText(str(joined_sentences(how_compared(comparison))))
        self._show_charts([*target_charts(comparison, target), *convergence_charts(comparison)])

    def _show_table(self, index: int) -> None:
        if self._shown:
            self.table.show_grid(list(further_tables(self._shown[0]).values())[index](*self._shown))

    def _show_charts(self, charts: list[Chart]) -> None:
        while len(self.charts) < len(charts):
            self.charts.append(view := ChartView())
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            view.ignore_mouse()  # the wheel scrolls the page
        for view, chart in zip(self.charts, charts, strict=False):
            view.show_chart(chart)
        self._chart_count = len(charts)
        self._arrange_charts()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_charts()

    def _arrange_charts(self) -> None:
        paired = self.width() >= _PAIRED_WIDTH
        boxes_height = _FRAME_HEIGHT + _BOX_HEIGHT * len(self.charts[0].chart.y_ticks) if self.charts else 0
        for position, view in enumerate(self.charts):
            self._chart_grid.removeWidget(view)
            self._chart_grid.addWidget(view, *divmod(position, 2 if paired else 1))
            view.setVisible(position < self._chart_count)
            alone = _CURVES_HEIGHT if position else boxes_height
            view.setFixedHeight(max(_PAIRED_HEIGHT, boxes_height) if paired else alone)
