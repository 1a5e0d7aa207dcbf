"""Whether the model still fits newer rows, and the two remedies if it does not."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QStackedWidget, QWidget

from psobp_desktop.analysis.health.check import Check
from psobp_desktop.analysis.health.judgement import Health
from psobp_desktop.analysis.health.verdict import health_verdict
from psobp_desktop.core.language import _, joined_sentences, text
from psobp_desktop.evaluation.verdict import correction_notes
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources
from psobp_desktop.study.runs.remedies import retraining_verdict
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    chooser,
    column,
    fill,
    fill_sheets,
    holding,
    invitation,
    page,
    row,
    set_look,
    tip,
)
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.ui.workspace import Page, Workspace
from psobp_desktop.views.predictions.health_report import (
    contest_grid,
    health_findings,
    health_report,
    shifts_grid,
)

_WIDEST_TARGET = 220  # pixels


class HealthView(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._workspace, self._runs, self._jobs = workspace, workspace.runs, jobs
        state = self._state = workspace.health
        self.open_button = button(_("Open newer rows…"), self._open, "open")
        self.join_button = button(_("Join a file…"), self._join, look="link")
        self.append_button = button(_("Append files…"), self._append, look="link")
        self.correct_button = button(_("Correct the bias"), state.correct)
        self.retrain_button = button(_("Retrain with this data"), state.retrain)
        for remedy in (self.correct_button, self.retrain_button):
            remedy.setToolTip(tip(_("This makes a new model. The old one stays as it is.")))
        self.keep_earlier = QCheckBox(_("Keep the earlier rows"))
        self.keep_earlier.setToolTip(
            tip(_("Untick this if the plant has changed, so that they no longer hold."))
        )
        self.keep_earlier.setChecked(state.keeps_earlier)
        self.keep_earlier.toggled.connect(state.keep_earlier)
        self.save_button = button(_("Save model…"), jobs.save_model, "save")
        self.serve_button = button(_("Put it in service"), self._serve, "gauge")
        self.report_button = button(_("Report…"), self._report, "report")
        self.sheet, self.target = chooser(self._choose_sheet), chooser(state.choose_target)
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.target.setMaximumWidth(_WIDEST_TARGET)
        self.message, self.source, self.chart = Banner(), ElidedLabel("muted"), ChartView()
        self.figures, self.shifts, self.contest = GridView(whole=True), GridView(), GridView()
        findings = row()
        findings.addWidget(self.chart, 11)
        findings.addLayout(column(self.figures, self.shifts, grow=self.shifts), 9)
        self._pages = QStackedWidget()
        for content in (
            invitation(
                "chart", _("Open or drop newer rows with measured values, to see if the model still holds.")
            ),
            holding(findings),
            self.contest,
            QWidget(),  # while the rows are read and checked
        ):
            self._pages.addWidget(content)
        remedies = (self.correct_button, self.retrain_button, self.keep_earlier, self.save_button)
        tools = row(self.open_button, *remedies, self.serve_button, STRETCH, self.report_button)
        footer = row(
            self.target, self.sheet, self.source, self.append_button, self.join_button, grow=self.source
        )
        self.setLayout(column(page(tools, self.message, self._pages, footer, grow=self._pages)))
        state.changed.connect(self._show)
        for signal in (workspace.tasks.changed, self._runs.changed, workspace.monitor.replaced):
            signal.connect(self._show_buttons)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._state.in_view = True

    def hideEvent(self, event: QHideEvent) -> None:
        self._state.in_view = False

    def _open(self) -> None:
        if paths := self._jobs.ask_for_tables(_("Open newer rows…")):
            self._state.check_files(Sources.of(*paths))

    def _append(self) -> None:
        if (sources := self._state.sources) and (paths := self._jobs.ask_for_tables(_("Append files…"))):
            self._state.check_files(sources.adding(*map(RowSource, paths)))

    def _join(self) -> None:
        if (sources := self._state.sources) and (paths := self._jobs.ask_for_tables(_("Join a file…"))):
            self._state.check_files(sources.adding(*map(Join, paths)))

    def _choose_sheet(self, index: int) -> None:
        if (sources := self._state.sources) and (table := self._state.table) is not None:
            self._state.check_files(sources.on_sheet(table.sheets[index]))

    def _serve(self) -> None:
        self._workspace.monitor.use_current()
        self._workspace.page_wanted.emit(Page.MONITOR)

    def _report(self) -> None:
        retrained = self._state.retrained
        if check := self._state.check:
            self._jobs.save_document(_("Health check"), lambda: health_report(check, retrained))

    def _show(self) -> None:
        state, table, check = self._state, self._state.table, self._state.check
        self.sheet.setVisible(fill_sheets(self.sheet, table))
        self.target.setVisible(bool(check and len(check.targets) > 1 and not state.retrained))
        notices = joined_sentences([*check.notices, *check.table.notices]) if check else ""
        self.source.setText("" if table is None else f"{table.source} · {notices}".rstrip(" ·"))
        self.message.hide()
        if state.retrained:
            verdict = retraining_verdict(state.retrained)
            self.message.say(verdict.tone, joined_sentences(verdict.details[:5]), verdict.headline)
            self.contest.show_grid(contest_grid(state.retrained))
        elif check:
            self._show_check(check, state.target)
        if state.problem:
            self.message.say("poor", state.problem)
        elif state.question:
            self.message.ask(state.question, state.read_with)
        self._show_buttons()

    def _show_check(self, check: Check, target: int) -> None:
        specs = check.run.model.target_specs
        fill(self.target, (spec.name for spec in specs), target)
        if target not in check.judged:
            self.message.note(check.notices)
            return
        verdict = health_verdict(check, target)
        details = verdict.details + correction_notes(check.run, target)[-1:]
        named = text("{name}: {reason}", name=specs[target].name, reason=verdict.headline)
        self.message.say(
            verdict.tone, joined_sentences(details), named if len(specs) > 1 else verdict.headline
        )
        figures, chart = health_findings(check, target)
        self.chart.show_chart(chart)
        self.figures.show_grid(figures)
        self.shifts.show_grid(shifts_grid(check, brief=True))

    def _show_buttons(self) -> None:
        state, kept = self._state, self._runs.current
        judged = bool(state.check and state.target in state.check.judged)
        self._pages.setCurrentIndex(2 if state.retrained else 1 if judged else 3 if state.busy else 0)
        health = state.check.health if state.check and not state.retrained else None
        for remedy, cures in ((self.correct_button, Health.BIASED), (self.retrain_button, Health.RETRAIN)):
            remedy.setVisible(health is not None)
            remedy.setEnabled(not state.busy)
            set_look(remedy, "primary" if health is cures else "")
        if state.check and state.check.classes:  # classes have no bias
            self.correct_button.hide()
        self.keep_earlier.setVisible(health is not None and state.earlier is not None)
        for more in (self.append_button, self.join_button):
            more.setVisible(bool(state.sources) and state.table is not None and not state.retrained)
        self.save_button.setVisible(bool(state.check and kept and kept.predecessor and kept.path is None))
        monitor = self._workspace.monitor
        serving = monitor.listed if monitor.watching else None
        self.serve_button.setVisible(bool(serving and kept and kept.predecessor == serving.number))
        self.report_button.setEnabled(state.check is not None)
