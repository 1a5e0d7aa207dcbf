"""The model in use on the left; rows to predict in the centre."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget

from psobp_desktop.core.language import _, joined_sentences, text
from psobp_desktop.core.names import labelled
from psobp_desktop.evaluation.verdict import model_verdict, verdict_line
from psobp_desktop.model.model import NOT_FOR_FORECASTS, Model
from psobp_desktop.study.specifications.limit_words import limit_lines, limit_words
from psobp_desktop.study.specifications.limits import offered_limits
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.predict.from_file import FromFile
from psobp_desktop.ui.predict.health import HealthView
from psobp_desktop.ui.predict.set_points import SetPoints
from psobp_desktop.ui.predict.typed import TypedRows
from psobp_desktop.ui.predict.what_if.view import WhatIfView
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import button, chooser, column, fill, label, side_and_centre, tip
from psobp_desktop.ui.widgets.late_tabs import LateTabs, LateView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.run.tables import accuracy_line, valid_values

_MOST_OFFERED = 3  # targets whose remembered limits are spelt out
_OTHER_HEIGHT, _TARGET_HEIGHT = 400, 70  # pixels that the panel needs besides, and for each target's figures
_WIDEST_LIST = 700


class PredictTab(QFrame):
    what_if, set_points = LateView(WhatIfView), LateView(SetPoints)
    health = LateView(HealthView)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._runs, self._state = workspace.runs, workspace.predictions
        self.model = chooser(lambda index: self._runs.choose(self._runs.all[index]))
        self.verdict = Banner()
        self.accuracy, self.inputs = label(wrap=True), QListWidget()
        self.inputs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.inputs.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.template_button = button(_("Create entry workbook…"), jobs.save_entry_workbook, "table")
        self.limits_button = button(_("Specification limits…"), jobs.edit_limits, "edit")
        self.offer = Banner(closable=True)
        self.set_up_button = button(_("Set up a table like it"), jobs.set_up_like_model, "table", "link")
        self.set_up_button.setToolTip(
            tip(_("Give a table this model's columns, steps and settings, to train on newer data."))
        )
        self._workspace = workspace
        self.typed, self.from_file = TypedRows(self._state, jobs), FromFile(self._state, jobs)
        self.views = LateTabs()
        self.views.addTab(self.typed, _("Type or paste"))
        self.views.addTab(self.from_file, _("From a file"))
        self.views.add_late(_("What if"), WhatIfView, workspace)
        self.views.add_late(_("Set points"), SetPoints, workspace, jobs)
        self.views.add_late(_("Health check"), HealthView, workspace, jobs)
        open_button = button(_("Open a model…"), jobs.open_model, "open")
        side = column(
            self.model,
            self.verdict,
            self.accuracy,
            self.limits_button,
            label(_("Inputs and their training ranges"), "strong"),
            self.inputs,
            open_button,
            self.template_button,
            self.set_up_button,
            grow=self.inputs,
        )
        self.setLayout(side_and_centre(side, column(self.offer, self.views, grow=self.views), 205))
        self.setFocusProxy(self.typed.grid)
        self._runs.changed.connect(self._show_choice)
        self._runs.changed.connect(self._show_accuracy)
        self._runs.current_changed.connect(self._show_model)
        self._state.file_changed.connect(self._reveal_file)
        workspace.health.wanted.connect(self._reveal_health)
        self._show_model()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if _targets_fitting(event.oldSize().height()) != _targets_fitting(self.height()):
            self._show_accuracy()

    def _show_choice(self) -> None:
        if self._runs.current:
            fill(
                self.model,
                (self._runs.name(kept) for kept in self._runs.all),
                self._runs.all.index(self._runs.current),
            )
            self.model.setToolTip(tip(self.model.currentText()))
            self.model.view().setMinimumWidth(min(self.model.view().sizeHintForColumn(0) + 30, _WIDEST_LIST))

    def _show_model(self) -> None:
        if self._runs.current is None:
            return
        run = self._runs.current.run
        self._show_choice()
        self._show_accuracy()
        self.limits_button.setVisible(not run.classes)
        self.inputs.clear()
        self.inputs.addItems([f"{labelled(i.spec)}\n{valid_values(i)}" for i in run.model.given_inputs])
        forecasts = bool(run.model.refinements)
        self.template_button.setVisible(not forecasts)
        if forecasts:
            self.views.setCurrentWidget(self.from_file)
        for place in map(self.views.place_of, (WhatIfView, SetPoints)):
            self.views.setTabEnabled(place, not forecasts)
            self.views.setTabToolTip(place, tip(NOT_FOR_FORECASTS) if forecasts else "")
        self.typed.show_model(run.model)
        self.from_file.sides.show_model(run.model)
        self.from_file.show_prediction()

    def _show_accuracy(self) -> None:
        if self._runs.current is None:
            return
        run, blocks = self._runs.current.run, []
        limits = run.model.limits
        for target, spec in enumerate(run.model.target_specs):
            lines = [spec.name, accuracy_line(run, target)]
            if limit := limits.get(spec.name):
                lines.append(_("Specification: {limit}", limit=limit_words(spec, limit, most=3)))
            blocks.append("\n".join(lines))
        most = _targets_fitting(self.height())
        shown, rest = blocks[:most], blocks[most:]
        if rest:
            shown.append(_("Further targets: {count}", count=len(rest)))
        judged = model_verdict(run)
        self.verdict.say(judged.tone, judged.headline)
        self.verdict.setToolTip(tip(verdict_line(run)))
        self.accuracy.setText("\n".join(shown))
        self.accuracy.setToolTip(tip("\n".join(rest)) if rest else "")
        self._offer_limits(run.model)

    def _offer_limits(self, model: Model) -> None:
        offered = offered_limits(self._workspace.preferences, model)
        words = joined_sentences(
            [text("This PC remembers limits."), *limit_lines(model, offered)[:_MOST_OFFERED]]
        )
        self.offer_button = button(_("Use them"), lambda: self._workspace.set_limits(offered))
        self.offer.say("note", words if offered else "", actions=[self.offer_button])

    def _reveal_health(self) -> None:
        self.views.setCurrentWidget(self.health)

    def _reveal_file(self) -> None:
        if self._state.from_file or self._state.file_problem or self._state.file_question:
            self.views.setCurrentWidget(self.from_file)


def _targets_fitting(height: int) -> int:
    return max(1, (height - _OTHER_HEIGHT) // _TARGET_HEIGHT)
