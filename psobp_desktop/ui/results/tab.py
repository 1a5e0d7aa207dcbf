"""The runs so far on the left; the verdict, figures and charts of one in the centre."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, current_language
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.grades import grade_names, grades_of
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.study import KeptRun
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.results.by_step import ByStep
from psobp_desktop.ui.results.classes import ClassCurves, ClassOverview, Decision
from psobp_desktop.ui.results.comparison import RunComparison
from psobp_desktop.ui.results.importance import WhatMatters
from psobp_desktop.ui.results.leaks import known_button
from psobp_desktop.ui.results.network import NetworkView
from psobp_desktop.ui.results.run_list import RunList
from psobp_desktop.ui.results.simplicity import simpler_buttons
from psobp_desktop.ui.results.soft_sensor import SoftSensorView
from psobp_desktop.ui.results.targets import TargetTable, ToleranceEditor
from psobp_desktop.ui.results.views import (
    Charts,
    Details,
    Overview,
    ResidualCharts,
    ResultView,
    TrainingCurves,
)
from psobp_desktop.ui.row_pointer import RowPointer
from psobp_desktop.ui.theme import TIGHT, icon
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    chooser,
    column,
    fill,
    holding,
    label,
    row,
    side_and_centre,
    tip,
    tool,
)
from psobp_desktop.ui.widgets.late_tabs import LateTabs, LateView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.run.charts import regression_charts
from psobp_desktop.views.run.simplicity import size_remarks


class ResultsTab(QFrame):
    matters, network, comparison = LateView(WhatMatters), LateView(NetworkView), LateView(RunComparison)
    soft_sensor = LateView(SoftSensorView)
    class_overview, decision = LateView(ClassOverview), LateView(Decision)
    by_step = LateView(ByStep)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._workspace, self._runs, self._data = workspace, workspace.runs, workspace.data
        self._drawn: dict[ResultView, tuple[Run, int, str]] = {}
        self._grade_names, self._offers_steps = [""], False
        self.grade = chooser(self._choose_grade)
        self.grade.setAccessibleName(_("Error by"))
        self._grading = holding(row(label(_("Error by")), self.grade, grow=self.grade))
        self.run_list = RunList(self._runs)
        self.describe_button = tool("edit", self.run_list.describe, _("Name and note…"))
        self.remove_button = tool("close", self.run_list.remove, _("Remove from the list"))
        self.targets, self.tolerance = TargetTable(), ToleranceEditor(self._set_tolerance, self._refuse)
        self._outdated = label(_("The settings or columns have changed since this run."), "muted", wrap=True)
        self.save_button = button(_("Save model…"), jobs.save_model, "save", "primary")
        self.report_button = button(_("Report…"), jobs.save_report, "report")
        self.preview_button = tool("print", jobs.preview_report, _("Preview and print…"))
        self.export_button = QPushButton(icon("export"), _("Export"))
        self.export_button.setMenu(jobs.list_exports(QMenu(self.export_button)))
        self.export_button.setToolTip(
            tip(_("Use the model without this app: in Excel, a PLC, C, Python, MATLAB or ONNX."))
        )
        self.predict_button = button(_("Predict with it"), workspace.go_on_to_predict, "aim")
        self.refit_button = button(_("Refit on all rows"), workspace.refit, "redo", "link")
        self.refit_button.setToolTip(
            tip(_("Train the model to deploy on every row. It keeps this run's test figures."))
        )
        self.verdict = Banner()
        self._add_views(workspace)

        heading = row(
            label(_("Runs"), "strong"), STRETCH, self.describe_button, self.remove_button, spacing=0
        )
        runs = column(heading, self.run_list, grow=self.run_list, spacing=0)
        actions = (
            self.save_button,
            row(self.report_button, self.preview_button, self.export_button, spacing=TIGHT),
            self.predict_button,
        )
        side = column(runs, self._grading, self._outdated, self.refit_button, *actions, grow=runs)
        judged = row(self.verdict, self.tolerance, grow=self.verdict)
        centre = column(self.targets, judged, self.views, grow=self.views, spacing=TIGHT)
        self.setLayout(side_and_centre(side, centre, 235))
        self.targets.chosen.connect(self._show_run)
        self.views.currentChanged.connect(self._show_run)
        self._runs.changed.connect(self._show_run)
        self._data.recipe_changed.connect(self._show_run)
        self._runs.current_changed.connect(self._offer_steps)
        self._runs.current_changed.connect(self._show_run)
        self._offer_steps()

    def _add_views(self, workspace: Workspace) -> None:
        self.overview, self.views = Overview(), LateTabs()
        self.views.addTab(self.overview, _("Overview"))
        link = partial(RowPointer, workspace=workspace, of_run=True)
        link(self.overview.chart)
        self.regression, self.residuals = Charts(regression_charts, link), ResidualCharts(link)
        self.views.addTab(self.regression, _("Regression"))
        self.views.addTab(self.residuals, _("Residuals"))
        self.views.add_late(_("Overview"), ClassOverview)
        self.views.add_late(_("ROC curves"), ClassCurves)
        self.views.add_late(_("Threshold"), Decision, workspace)
        self._class_places = list(map(self.views.place_of, (ClassOverview, ClassCurves, Decision)))
        self._number_places = list(map(self.views.indexOf, (self.overview, self.regression, self.residuals)))
        for place in self._class_places:
            self.views.setTabVisible(place, False)
        self.views.add_late(_("What matters"), WhatMatters)
        self.views.add_late(_("By step"), ByStep)
        self.views.addTab(TrainingCurves(), _("Training curves"))
        self.views.add_late(_("Network"), NetworkView)
        self.views.add_late(_("Comparison"), RunComparison)
        self.views.add_late(_("Details"), Details)
        self.views.add_late(_("Soft sensor"), SoftSensorView, workspace)
        self._sensor_place = self.views.count() - 1
        self.views.setTabVisible(self._sensor_place, False)

    def _offer_steps(self) -> None:
        """Put a forecast's error by step in the place of What matters, and open on it."""
        forecasts = bool(self._runs.current and self._runs.current.run.model.refinements)
        steps, matters = (self.views.place_of(kind) for kind in (ByStep, WhatMatters))
        shown, hidden = (steps, matters) if forecasts else (matters, steps)
        was_offered, was_current = self._offers_steps, self.views.currentIndex() == hidden
        self._offers_steps = forecasts
        self.views.setTabVisible(shown, True)
        if was_current or (forecasts and not was_offered):
            self.views.setCurrentIndex(shown if forecasts else 0)
        self.views.setTabVisible(hidden, False)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_run()

    def _set_tolerance(self, target: str, tolerance: Tolerance | None) -> None:
        self.targets.hold()
        self._runs.set_tolerance(target, tolerance)
        self._show_run()  # an unchanged tolerance must still clear a refusal

    def _choose_grade(self, index: int) -> None:
        study = self._workspace.study
        study.change(study.now.with_grade_column(self._grade_names[index]))
        if index and self.views.currentWidget() is not self.regression:
            self.views.setCurrentWidget(self.residuals)
        self._show_run()

    def _show_grades(self, run: Run, table: Table | None) -> str:
        """Offer the run's category columns. Returns the chosen one, which is empty for none."""
        names, chosen = grade_names(run, table), self._workspace.study.now.grade_column
        chosen, self._grade_names = chosen if chosen in names else "", ["", *names]
        fill(self.grade, [_("(none)"), *names], self._grade_names.index(chosen))
        self._grading.setVisible(bool(names))
        return chosen

    def _refuse(self, error: UserError) -> None:
        self.verdict.say("note", error)

    def _offer_sensor_view(self, wanted: bool) -> None:
        """Show or hide the soft sensor's view. A soft sensor opens on it."""
        if wanted != self.views.isTabVisible(self._sensor_place):
            self.views.setTabVisible(self._sensor_place, wanted)
            self.views.tabBar().setStyleSheet("QTabBar::tab { padding: 5px 7px }" if wanted else "")  # to fit
            self.views.setCurrentWidget(self.soft_sensor if wanted else self._first_view())

    def _first_view(self) -> QWidget:
        return self.overview if self.views.isTabVisible(self._number_places[0]) else self.class_overview

    def _offer_class_views(self, run: Run) -> None:
        """Put a classifier's three views in the place of those that plot numbers, or back."""
        head = run.model.class_head
        shown, hidden = (self._class_places, self._number_places)[:: 1 if head else -1]
        self.targets.setVisible(not head)
        self.tolerance.setVisible(not head)
        if head:
            self.views.setTabText(
                shown[-1], _("Threshold") if len(head.classes) == 2 else _("Cost of a miss")
            )
        if self.views.isTabVisible(hidden[0]):
            with QSignalBlocker(self.views):
                current = self.views.currentIndex()
                for place in (*shown, *hidden):
                    self.views.setTabVisible(place, place in shown)
                self.views.setCurrentWidget(self.views.built(shown[0] if current in hidden else current))

    def _show_run(self) -> None:
        """Show the current run. Only the view in sight is drawn."""
        if self._runs.current and self.isVisible():
            self._offer_class_views(self._runs.current.run)
            self._offer_sensor_view(bool(self._runs.current.run.model.correctors))
        kept, view = self._runs.current, self.views.currentWidget()
        if kept is None or not self.isVisible() or not isinstance(view, ResultView):
            return
        if not self.views.isTabVisible(self.views.currentIndex()):  # it is for another kind of model
            return
        if not kept.run.classes:
            self.targets.show_run(kept.run)
        target = 0 if kept.run.classes else self.targets.target
        self._show_verdict(kept, target)
        self.refit_button.setVisible(self._runs.table_to_refit(kept) is not None)
        self._outdated.setVisible(
            kept.path is None
            and not kept.predecessor
            and kept is next(iter(self._runs.all), None)  # a new table empties the list first
            and kept.run.asked_recipe != self._data.recipe
        )
        table = self._runs.table_of_labels(kept)
        grade = self._show_grades(kept.run, table)
        grade = grade if view in (self.regression, self.residuals) else ""
        if self._drawn.get(view) != (kept.run, target, grade):
            self._drawn[view] = (kept.run, target, grade)
            view.source = table
            view.grades = grades_of(kept.run, grade, table) if grade else None
            view.show_run(kept.run, target)

    def _show_verdict(self, kept: KeptRun, target: int) -> None:
        judged, spec = verdict(kept.run, target), kept.run.model.target_specs[target]
        self.tolerance.show_tolerance(spec, kept.run.tolerances.get(spec.name))
        space = "" if current_language() == "zh" else " "
        suspects = [name for leak in kept.run.open_leaks(target) for name in leak.inputs]
        actions = [known_button(self._workspace, suspects)] if suspects else []
        actions = actions or simpler_buttons(self._workspace, kept)  # a doubt on the inputs comes first
        details = [*map(str, judged.details), *size_remarks(kept.run, target)]
        self.verdict.say(judged.tone, space.join(details), judged.headline, actions)
