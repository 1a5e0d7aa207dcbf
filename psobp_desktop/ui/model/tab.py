"""Settings and the Train button on the left, live plots in the centre."""

from functools import cached_property

from PySide6.QtWidgets import QFrame, QTabWidget

from psobp_desktop.core.language import _
from psobp_desktop.learners.methods import METHODS
from psobp_desktop.learners.settings import Settings, declared
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.model.compare import CompareView
from psobp_desktop.ui.model.live_plots import LivePlots
from psobp_desktop.ui.model.settings_form import SettingsForm
from psobp_desktop.ui.theme import icon
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    holding,
    label,
    page,
    row,
    scrolling,
    side_and_centre,
)
from psobp_desktop.ui.workspace import Workspace

_BASIC = ("method", "effort", "hidden", "test_share", "seed")


class ModelTab(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._workspace = workspace
        self.basic = SettingsForm(workspace.data, (declared()[name] for name in _BASIC))
        self._forms, self._advanced_place = [self.basic], column()
        self._method_help = label(look="muted", wrap=True)
        self.advanced_button = button(_("Advanced"), self._fold, "right", "link")
        self.defaults_button = button(_("Restore defaults"), self._restore_defaults, look="link")
        self.train_button = button("", self._train_or_stop, look="primary")
        self.train_button.setMinimumHeight(44)
        self.problem, self.plots = Banner(), LivePlots(workspace)
        self.compare, self.views = CompareView(workspace, jobs), QTabWidget()
        self.views.addTab(page(self.plots), _("Training curves"))
        self.views.addTab(self.compare, _("Compare"))
        self.views.currentChanged.connect(self._remember_view)
        folding = row(self.advanced_button, STRETCH, self.defaults_button)
        forms = scrolling(
            holding(column(self.basic, self._method_help, folding, self._advanced_place, STRETCH))
        )
        side = column(forms, self.problem, self.train_button, grow=forms)
        self.setLayout(side_and_centre(side, column(self.views), 270))
        for signal in (
            self.basic.problems_changed,
            workspace.data.selection_changed,
            workspace.tasks.changed,
        ):
            signal.connect(self._show_state)
        self._show_state()

    @cached_property
    def advanced(self) -> SettingsForm:
        """The form of advanced settings, built when first unfolded: it takes as long as the tab."""
        form = SettingsForm(self._workspace.data, (s for s in declared().values() if s.name not in _BASIC))
        form.hide()
        form.problems_changed.connect(self._show_state)
        self._advanced_place.addWidget(form)
        self._forms.append(form)
        return form

    def _remember_view(self, index: int) -> None:
        self._workspace.comparing.in_view = bool(index)

    def _fold(self) -> None:
        unfold = self.advanced.isHidden()
        self.advanced.setVisible(unfold)
        self.advanced_button.setIcon(icon("down" if unfold else "right", "accent"))

    def _restore_defaults(self) -> None:
        self._workspace.data.set_settings(Settings())
        for form in self._forms:
            form.show_values(discard_typing=True)

    def _train_or_stop(self) -> None:
        if self._workspace.runs.training:
            self._workspace.runs.stop()
        else:
            self._workspace.train()

    def _show_state(self) -> None:
        data, training = self._workspace.data, self._workspace.runs.training
        problem = next((words for form in self._forms for words in form.problems.values()), data.problem)
        self.problem.say("poor", problem)
        self.views.setCurrentIndex(int(self._workspace.comparing.in_view))
        self.compare.allow(problem is None)
        self._method_help.setText(str(METHODS[data.recipe.settings.method].help))
        self.train_button.setText(_("Stop") if training else _("Train"))
        self.train_button.setIcon(icon("stop" if training else "play", "on_accent"))
        self.train_button.setEnabled(training or problem is None)
