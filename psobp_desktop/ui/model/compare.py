"""The Compare view: its choices on top, and the outcome as it fills in."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget

from psobp_desktop.core.language import _
from psobp_desktop.evaluation.comparison.entrants import entrant_label
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.model.compare_form import CompareForm
from psobp_desktop.ui.theme import icon
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    ElidedLabel,
    button,
    chooser,
    column,
    fill,
    holding,
    invitation,
    page,
    row,
)
from psobp_desktop.ui.widgets.comparison_view import ComparisonView
from psobp_desktop.ui.workspace import Workspace

_FRAME_MS = 200


class CompareView(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._workspace, self._state = workspace, workspace.comparing
        self._drawn: tuple[Comparison | None, int] = (None, 0)
        self._allowed = True
        self.start_button = button("", self._start_or_stop, look="primary")
        self.form, self.problem = CompareForm(workspace, self.start_button), Banner()
        self.view, self._pages = ComparisonView(), QStackedWidget()
        words = _("Tick the methods and press Compare. Each is trained several times, on the same splits.")
        self._pages.addWidget(invitation("chart", words))
        self._pages.addWidget(self.view)
        self.progress, self.status = QProgressBar(textVisible=False), ElidedLabel("muted")
        self.target, self.method = chooser(lambda _index: self._show_state()), chooser(lambda _index: None)
        for box in (self.target, self.method):
            box.setMinimumWidth(120)
        self.train_button = button(_("Train this method"), self._train, "play")
        self.report_button = button(_("Report…"), jobs.save_comparison_report, "report")
        self._actions = holding(row(self.target, self.method, self.train_button, self.report_button))
        foot = row(self.status, self._actions, grow=self.status)
        self.setLayout(
            column(page(self.form, self.problem, self._pages, self.progress, foot, grow=self._pages))
        )
        self._frame = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self._frame.timeout.connect(self._show_state)
        self._state.changed.connect(self._ask_for_frame)
        workspace.tasks.changed.connect(self._show_state)
        workspace.data.recipe_changed.connect(self.form.show_plan)

    def allow(self, allowed: bool) -> None:
        """Enable comparing, or disable it while the columns or the settings have a problem."""
        self._allowed = allowed
        self._show_state()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_state()

    def _start_or_stop(self) -> None:
        if self._state.running:
            self._state.stop()
        else:
            self._state.start()

    def _train(self) -> None:
        """Train afresh on the recipe's own split and seed, never on the luckiest of the comparison."""
        data, (comparison, target) = self._workspace.data, self._drawn
        assert comparison is not None
        method = comparison.methods[comparison.ranking(target)[self.method.currentIndex()]]
        data.set_settings(comparison.settings_to_train(method, data.recipe.settings))
        self._workspace.train()

    def _ask_for_frame(self) -> None:
        if not self._state.running:
            self._show_state()
        elif not self._frame.isActive():
            self._frame.start()

    def _show_state(self) -> None:
        if not self.isVisible():
            return
        state, running = self._state, self._state.running
        self.problem.say("poor", state.plan_problem or state.refusal)
        self.start_button.setText(_("Stop") if running else _("Compare"))
        self.start_button.setIcon(icon("stop" if running else "play", "on_accent"))
        self.start_button.setEnabled(running or (self._allowed and state.plan_problem is None))
        self.train_button.setEnabled(self._allowed and not running and not self._workspace.runs.training)
        self.progress.setVisible(running)
        self.progress.setRange(0, state.progress.fits if state.progress else 0)
        self.progress.setValue(state.progress.fits_done if state.progress else 0)
        superseded = running and not (state.progress and state.progress.comparison)
        shown = None if superseded else state.comparison
        self.status.setText(self._status(shown))
        self._pages.setCurrentIndex(int(shown is not None))
        self._actions.setVisible(shown is not None)
        if shown is not None:
            self._draw(shown)

    def _status(self, shown: Comparison | None) -> str:
        state = self._state
        if state.running:
            return str(state.progress.words) if state.progress else _("Preparing the rows…")
        if shown is None:
            return ""
        if state.outdated:
            return _("The data or settings have changed since.")
        return _("Repeats finished: {done} of {planned}.", done=shown.repeats, planned=shown.plan.repeats)

    def _draw(self, comparison: Comparison) -> None:
        target = min(max(self.target.currentIndex(), 0), len(comparison.targets) - 1)
        if (comparison, target) == self._drawn:
            return
        self._drawn = (comparison, target)
        fill(self.target, (spec.name for spec in comparison.targets), target)
        self.target.setVisible(len(comparison.targets) > 1)
        ranked = (comparison.methods[result] for result in comparison.ranking(target))
        fill(self.method, (str(entrant_label(name)) for name in ranked), 0)
        self.view.show_comparison(comparison, target)
