"""The plots and the progress of the run in training."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget

from psobp_desktop.core.language import _
from psobp_desktop.core.numerals import figure
from psobp_desktop.ui.state.live import LiveRun
from psobp_desktop.ui.widgets.basics import ElidedLabel, column, holding, invitation
from psobp_desktop.ui.widgets.chart_view import ChartPanel
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.charts import GREEN, Chart, Series, Style
from psobp_desktop.views.run.charts import agreement_chart, bp_chart, diversity_chart, fitness_chart, loss_of

_FRAME_MS = 40


class LivePlots(QFrame):
    """The plots of the run in training. They are drawn once a frame, so that they never lag behind."""

    drawn = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._runs, self._data = workspace.runs, workspace.data
        self.charts = ChartPanel()
        self.progress, self.status = QProgressBar(textVisible=False), ElidedLabel("muted")
        self._pages = QStackedWidget()
        self._pages.addWidget(
            invitation("network", _("Press Train. The search and the training are drawn here as they run."))
        )
        self._pages.addWidget(holding(column(self.charts, self.progress, self.status, grow=self.charts)))
        self.setLayout(column(self._pages))
        self._frame = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._behind = False
        self._frame.timeout.connect(self._next_frame)
        self._runs.stepped.connect(self._ask_for_frame)
        workspace.tasks.changed.connect(self._ask_for_frame)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def _ask_for_frame(self) -> None:
        self._behind = True
        if self.isVisible() and not self._frame.isActive():
            self._frame.start()

    def _next_frame(self) -> None:
        """Draw the new steps. The timer runs on meanwhile, so that drawing does not lengthen a frame."""
        if self._behind and self.isVisible():
            self._behind = False
            self._draw()
            self.drawn.emit()
        else:
            self._frame.stop()

    def _draw(self) -> None:
        live = self._runs.live
        shown = live is not None and bool(live.swarm_iterations or live.bp_stage)
        self._pages.setCurrentIndex(int(shown))
        if live is None or not shown:
            return
        of_classes = live.run.classes if live.run else self._data.selection and self._data.selection.classes
        forecast = (live.run.recipe if live.run else self._data.recipe).steps.forecast
        self.charts.show_charts(_charts(live, bool(of_classes), bool(forecast)))
        done, most = live.stage_progress
        self.progress.setRange(0, most)
        self.progress.setValue(most if live.run else done)
        self.status.setText(_status(live, self._runs.training))


def _charts(live: LiveRun, of_classes: bool, of_forecast: bool) -> list[Chart]:
    charts, loss = [], loss_of(live.settings, of_classes)
    swarm, bp = (run.swarm, run.bp) if (run := live.shown_run) else (None, None)
    if live.swarm_iterations:
        curves = swarm.curves if swarm else np.array(live.swarm).reshape(-1, 3)
        charts += [fitness_chart(curves, loss, swarm.watched if swarm else None), diversity_chart(curves)]
    if live.bp_stage:
        curves = bp.curves if bp else np.array(live.epochs).reshape(-1, 2)
        charts.append(
            bp_chart(live.bp_stage, curves, bp.best_step if bp else None, loss, bp.watched if bp else None)
        )
    if of_classes:
        return charts
    agreement = _agreement(live)
    if of_forecast:  # the networks learn what a linear forecast misses, not the target itself
        agreement = replace(
            agreement, x_label=_("Error of the linear forecast (scaled)"), y_label=_("Correction (scaled)")
        )
    return [*charts, agreement]


def _agreement(live: LiveRun) -> Chart:
    if (points_now := live.points_now) is None:
        return Chart(_("Validation rows"), _("Measured"), _("Predicted"))
    dots = Series("", points_now.measured, points_now.predicted, Style.DOTS, GREEN)
    return agreement_chart(_("Validation rows"), points_now.spec, [dots])


def _status(live: LiveRun, training: bool) -> str:
    if live.run:
        return _("Finished in {seconds} s.", seconds=figure(live.run.seconds, 2))
    if not training:
        return ""
    if live.checking:
        return str(live.checking.words)
    if not live.swarm and not live.epochs:
        return _("Preparing the rows…")
    done, most = live.stage_progress
    if live.epochs and live.bp_stage:
        words = str(live.bp_stage.progress(done))
    else:
        words = _("Swarm: iteration {done} of {most}", done=done, most=most)
    if live.preview and live.effective.size_search != "off":
        words = "-".join(map(str, live.preview.network.sizes)) + " · " + words
    if (seconds := live.seconds_left) is None:
        return words
    left = _("at most {time} left in this stage", time=f"{seconds // 60:.0f}:{int(seconds % 60):02}")
    return f"{words} · {left}"
