"""A forecast's error at each step, beside those of the naive forecasts."""

from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.results.views import ResultView
from psobp_desktop.ui.widgets.basics import column, page, row, tip
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.views.run.forecast import steps_chart, steps_grid, steps_note


class ByStep(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.chart, self.figures = ChartView(), GridView()
        self.figures.setToolTip(tip(steps_note()))
        both = row(self.chart, self.figures)
        both.setStretch(0, 4)
        both.setStretch(1, 5)
        self.setLayout(column(page(both, grow=both)))

    def show_run(self, run: Run, target: int) -> None:
        if found := run.scores[target].by_step:
            self.chart.show_chart(steps_chart(found, run.model.target_specs[target]))
            self.figures.show_grid(steps_grid(found))
