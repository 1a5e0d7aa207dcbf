"""The comparison that goes with a run."""

from PySide6.QtWidgets import QStackedWidget

from psobp_desktop.core.language import _
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.results.views import ResultView
from psobp_desktop.ui.widgets.basics import column, invitation, page
from psobp_desktop.ui.widgets.comparison_view import ComparisonView


class RunComparison(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.view, self._pages = ComparisonView(), QStackedWidget()
        self._pages.addWidget(
            invitation("chart", _("To see how other methods do on this data, use Compare on the Model tab."))
        )
        self._pages.addWidget(self.view)
        self.setLayout(column(page(self._pages)))

    def show_run(self, run: Run, target: int) -> None:
        self._pages.setCurrentIndex(int(run.comparison is not None))
        if run.comparison:
            self.view.show_comparison(run.comparison, target)
