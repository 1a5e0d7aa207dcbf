"""A soft sensor as it would have run, and the dynamics that it found."""

from PySide6.QtWidgets import QStackedWidget

from psobp_desktop.core.language import _
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.dataset.dynamics_editor import DynamicsEditor
from psobp_desktop.ui.results.views import ResultView
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.basics import ElidedLabel, button, chooser, column, fill, page, row
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.run.charts import by_row_chart
from psobp_desktop.views.run.sensor_charts import replay_chart

_LANE = "replay"


class SoftSensorView(ResultView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._runs, self._tasks, self._data = workspace.runs, workspace.tasks, workspace.data
        self._study = workspace.study
        self.chart, self.dynamics, self._pages = ChartView(), DynamicsEditor(workspace), QStackedWidget()
        self._pages.addWidget(self.chart)
        self._pages.addWidget(self.dynamics)
        self.choice, self._hint = chooser(self._choose), ElidedLabel("muted")
        self.choice.setMinimumContentsLength(18)
        fill(self.choice, [_("As it would have run"), _("Dead times and lags")], 0)
        self.train_button = button(_("Train again"), workspace.train, "play", "link")
        tools = row(self.choice, self._hint, self.train_button, grow=self._hint)
        content = column(tools, self._pages, grow=self._pages, spacing=TIGHT)
        self.setLayout(column(page(content, grow=content)))
        self._data.selection_changed.connect(self._show_dynamics)

    def show_run(self, run: Run, target: int) -> None:
        """Replay the run's table. Without it, or once it has learnt every row, its stored points must do."""
        assert self._runs.current is not None
        self._tasks.drop(_LANE)
        self.chart.show_chart(by_row_chart(run, target, run.judged_on(target)))
        table = self._runs.trained_on(self._runs.current)
        if table is not None and not (run.refitted or run.data.folds):
            self._tasks.start(
                _LANE,
                None,
                lambda stop: replay_chart(run, table, target, stop),
                self.chart.show_chart,
                owner=self,
            )
        self._show_dynamics()

    def _choose(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self._show_dynamics()

    def _show_dynamics(self) -> None:
        kept, sensor = self._runs.current, self._data.recipe.steps.soft_sensor
        if kept is None or not kept.run.model.correctors:
            return
        editable = bool(sensor and kept.table_id and kept.table_id == self._study.now.table_id)
        self.dynamics.show_dynamics(kept.run, editable)
        hint = _("Type a value to correct it. Clear it to have it found.")
        self._hint.setText(hint if editable and self._pages.currentIndex() else "")
        self.train_button.setVisible(editable and sensor != kept.run.recipe.steps.soft_sensor)
