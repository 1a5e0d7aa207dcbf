"""What the Monitor hands on: reports, the log as a file, and the log to the health check."""

from functools import partial

from PySide6.QtWidgets import QMenu

from psobp_desktop.core.language import _
from psobp_desktop.study.monitoring.clock import datetime_of
from psobp_desktop.study.monitoring.entries import Query
from psobp_desktop.study.monitoring.periods import PeriodKind, recent_period
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.workspace import Page, Workspace
from psobp_desktop.views.monitor.report import SPAN_TITLES, period_report


class MonitorJobs:
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        self._workspace, self._state, self._jobs = workspace, workspace.monitor, jobs

    def list_reports(self, menu: QMenu) -> QMenu:
        for span, this, last in (
            (PeriodKind.SHIFT, _("This shift"), _("Last shift")),
            (PeriodKind.DAY, _("Today"), _("Yesterday")),
            (PeriodKind.MONTH, _("This month"), _("Last month")),
        ):
            menu.addAction(f"{this}…", partial(self._report, span, False))
            menu.addAction(f"{last}…", partial(self._report, span, True))
            menu.addSeparator()
        return menu

    def _report(self, span: PeriodKind, previous: bool) -> None:
        from psobp_desktop.writers.reports import REPORT_SUFFIXES, save_document

        if (monitor := self._state.monitor) is None:
            return
        period = recent_period(span, datetime_of(self._state.now()), self._workspace.preferences, previous)
        starts = {PeriodKind.SHIFT: "%Y-%m-%d %H%M", PeriodKind.DAY: "%Y-%m-%d", PeriodKind.MONTH: "%Y-%m"}
        start = starts[span]
        title, letterhead = str(SPAN_TITLES[span]), self._workspace.letterhead
        suffixes = sorted(REPORT_SUFFIXES, key=lambda suffix: suffix != ".pdf")  # it is meant to be signed
        if path := self._jobs.ask_to_save(title, f"{title} {period.start:{start}}", suffixes):
            self._workspace.save(
                path, lambda stop: save_document(period_report(monitor, period), path, stop, letterhead)
            )

    def export(self, search: Query) -> None:
        from psobp_desktop.writers.predictions import PREDICTION_SUFFIXES, save_predictions

        monitor, letterhead = self._state.monitor, self._workspace.letterhead
        if monitor and (path := self._jobs.ask_to_save(_("Log"), _("Log"), PREDICTION_SUFFIXES)):
            self._workspace.save(
                path,
                lambda stop: save_predictions(
                    monitor.run, monitor.logged(search, stop), path, stop, letterhead
                ),
            )

    def check_health(self) -> None:
        workspace, monitor = self._workspace, self._state.monitor
        if monitor is None:
            return
        if kept := self._state.listed:
            workspace.runs.choose(kept)
        workspace.page_wanted.emit(Page.PREDICT)
        workspace.health.check_log(lambda stop: monitor.logged(stop=stop).table)
