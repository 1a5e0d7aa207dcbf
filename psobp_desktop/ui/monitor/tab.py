"""The model at work: its present values, and its log."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QMenu, QPushButton, QStackedWidget, QWidget

from psobp_desktop.core.language import Text, _
from psobp_desktop.study.monitoring.clock import datetime_of
from psobp_desktop.study.samples import COLUMN_LAB_DELAY, playable_for
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.monitor.entry import ResultDialog, RowDialog
from psobp_desktop.ui.monitor.jobs import MonitorJobs
from psobp_desktop.ui.monitor.log_view import LogView
from psobp_desktop.ui.monitor.now import NowView
from psobp_desktop.ui.monitor.setup_dialog import SetupDialog
from psobp_desktop.ui.theme import GAP, MARGIN, TIGHT, icon
from psobp_desktop.ui.widgets.banner import Banner, BannerStack
from psobp_desktop.ui.widgets.basics import button, column, holding, invitation, label, page, row, tip, tool
from psobp_desktop.ui.widgets.cell_view import copied
from psobp_desktop.ui.widgets.late_tabs import LateTabs, LateView
from psobp_desktop.ui.workspace import Workspace

_CLOCK_MS = 1000


class MonitorTab(QFrame):
    log = LateView(LogView)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._workspace, self._runs, self._jobs = workspace, workspace.runs, MonitorJobs(workspace, jobs)
        state = self._state = workspace.monitor
        self.dialog: QDialog | None = None
        self.now, self.source = NowView(state), label(look="muted")
        self.offer, self.problem, self.refusal = Banner(closable=True), Banner(), Banner(closable=True)
        self.superseded = Banner(closable=True)
        self._newer: Text | None = None
        self.result_button = button(
            _("Lab result…"), lambda: self._open(ResultDialog(self, state)), "edit", "link"
        )
        self.row_button = button(
            _("Enter a row…"), lambda: self._open(RowDialog(self, state)), "table", "link"
        )
        self.report_button = QPushButton(icon("report", "accent"), _("Report"))
        self.report_button.setProperty("look", "link")
        self.report_button.setStyleSheet("padding-right: 8px")
        self.report_button.setMenu(self._jobs.list_reports(QMenu(self.report_button)))
        self.setup_button = tool("settings", self._set_up, _("Set up monitoring…"))
        self.stop_button = button(_("Stop playing"), state.stop_playing, "stop", "link")
        self.play_button = button(_("Play the simulated plant"), self._play, "play")
        self.watch_button = button(_("Set up monitoring…"), self._set_up, "open", "primary")
        words = _("Point the model at a workbook or a folder of exports, or enter a row by hand.")
        self._pages = QStackedWidget()
        for content in (QWidget(), invitation("gauge", words, self.watch_button, self.play_button), self.now):
            self._pages.addWidget(content)
        self.views = LateTabs()
        self.views.addTab(page(self._pages), _("Present values"))
        self.views.add_late(_("Log"), LogView, workspace, self._jobs)
        actions = (
            self.stop_button,
            self.result_button,
            self.row_button,
            self.report_button,
            self.setup_button,
        )
        self.views.setCornerWidget(holding(row(self.source, *actions)))
        banners = BannerStack(self.problem, self.superseded, self.refusal, self.offer, gap=TIGHT)
        layout = column(banners, self.views, grow=self.views, spacing=TIGHT)
        layout.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        self.setLayout(layout)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        self._clock = QTimer(self, interval=_CLOCK_MS)  # ages go on even while the log does not answer
        self._clock.timeout.connect(self._show)
        self._save_model = jobs.save_model
        state.changed.connect(self._show)
        state.replaced.connect(self._show_model)
        state.taken_over.connect(lambda: self.views.setCurrentIndex(0))
        self._show_model()

    def showEvent(self, event: QShowEvent) -> None:
        self._state.set_in_view(True)
        self._clock.start()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._state.set_in_view(False)
        self._clock.stop()

    def _open(self, dialog: QDialog) -> None:
        self.dialog = dialog
        dialog.open()

    def _set_up(self) -> None:
        self._open(SetupDialog(self, self._workspace))

    def _play(self) -> None:
        if self._state.kept and (path := playable_for(self._state.kept.run.model)):
            self._state.play(path, COLUMN_LAB_DELAY.seconds)

    def _paste(self) -> None:
        cells = copied()
        self._state.write(
            lambda monitor: monitor.paste(cells.full_text()),
            self.refusal.hide,
            partial(self.refusal.say, "poor"),
            self,
        )

    def _show_model(self) -> None:
        state, current = self._state, self._runs.current
        if state.kept is None:
            return
        self.play_button.setVisible(playable_for(state.kept.run.model) is not None)
        self.stop_button.setVisible(state.player is not None)
        self.setup_button.setVisible(state.player is None)
        if state.watching and current and current is not state.listed:
            words = _(
                "The Monitor goes on with the model that it has, and not {name}.",
                name=self._runs.name(current),
            )
            self.offer.say("note", words, actions=[button(_("Put it in service"), state.use_current)])
        elif state.watching and current and not current.in_model_file:
            words = _("Save the model. Opening it will then come straight here and carry on.")
            self.offer.say("note", words, actions=[button(_("Save model…"), self._save_model, "save")])
        else:
            self.offer.hide()
        self._show()

    def _show(self) -> None:
        state, screen = self._state, self._state.screen
        if not self.isVisible():
            return
        has_rows = bool(screen and screen.present.entry)
        running = state.watching or state.player is not None
        self._pages.setCurrentIndex(0 if screen is None else 2 if has_rows or running else 1)
        self.result_button.setEnabled(has_rows)
        self.report_button.setEnabled(has_rows)
        self.problem.say("poor", next(iter(state.problems.values()), ""))
        if (newer := screen.present.newer_model if screen and state.watching else None) != self._newer:
            self._newer = newer  # said once, since going back may be meant
            words = _(
                "A newer model, {name}, has been writing this log. Open it, unless you mean to go back.",
                name=newer,
            )
            self.superseded.say("caution", newer and words)
        line = self._source_line()
        shown = self.source.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width() // 3)
        self.source.setText(shown)
        self.source.setToolTip(tip(line))
        self.now.redraw()

    def _source_line(self) -> str:
        state = self._state
        if state.player:
            return _("Playing simulated data: {time}", time=f"{datetime_of(state.now()):%Y-%m-%d %H:%M}")
        if not (state.monitor and state.watching):
            return ""
        name = Path(state.monitor.setup.source).name
        if state.catching_up:
            return _("Catching up with {name}…", name=name)
        watching = _("Watching {name}", name=name)
        model = [state.kept.path.name] if state.kept and state.kept.path else []
        return " · ".join([watching, *map(str, state.poll.notes), *model])
