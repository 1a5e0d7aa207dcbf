"""A run's equation, and the button that trains the simpler model."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from psobp_desktop.core.language import _
from psobp_desktop.evaluation.alternatives import settings_with
from psobp_desktop.model.equation import equation
from psobp_desktop.study.runs.comparisons import same_data
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.study import KeptRun
from psobp_desktop.ui.widgets.basics import ElidedLabel, button, label, row, tip
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.run.simplicity import equation_note, equations


class EquationLine(QFrame):
    """The equation in one line, with a button that copies it whole. It hides where there is none."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[str] = []
        self.words, self.copy_button = ElidedLabel(), button(_("Copy equation"), self._copy, look="link")
        self.setLayout(row(self.words, self.copy_button, grow=self.words))

    def show_run(self, run: Run, target: int) -> None:
        self._lines = equation(run.model, target)
        self.words.setText("; ".join(reversed(self._lines)))
        self.setVisible(bool(self._lines))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText("\n".join(self._lines))


def equation_labels(run: Run, target: int) -> list[QLabel]:
    labels = []
    for heading, lines in equations(run, target).items():
        whole = label(lines, wrap=True)
        whole.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        labels += [label(heading, "strong"), whole, label(equation_note(run), "muted", wrap=True)]
    return labels


def simpler_buttons(workspace: Workspace, kept: KeptRun) -> list[QPushButton]:
    """The button that trains a run's simpler model, if it has one and its data is still at hand."""
    run, data = kept.run, workspace.data
    if not run.simpler or workspace.runs.trained_on(kept) is None or not same_data(run.recipe, data.recipe):
        return []
    settings = settings_with(run.recipe.settings, run.simpler.changes)

    def use() -> None:
        data.borrow_settings(settings)
        workspace.train()

    made = button(_("Use the simpler model"), use)
    made.setToolTip(tip("\n".join(run.simpler.equations)) if run.simpler.equations else "")
    return [made]
