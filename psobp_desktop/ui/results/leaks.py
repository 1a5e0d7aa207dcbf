"""The button by which the user answers a suspicion that inputs give the target away."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QPushButton

from psobp_desktop.core.language import _
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.ui.widgets.basics import literal
from psobp_desktop.ui.workspace import Workspace

_MOST_OFFERED = 8


def known_button(workspace: Workspace, suspects: Sequence[str]) -> QPushButton:
    """A button whose menu confirms the current run's `suspects`, or trains again without one of them."""

    def leave_out(name: str) -> None:
        workspace.data.set_role([name], Role.IGNORE)
        workspace.train()

    answers = {_("Yes, known before the target"): partial(workspace.runs.confirm_known, suspects)}
    for name in suspects[:_MOST_OFFERED]:
        if workspace.data.recipe.roles.get(name) is Role.INPUT:
            answers[_("No: train again without {name}", name=name)] = partial(leave_out, name)
    button = QPushButton(_("Known in advance?"))
    menu = QMenu(button)
    for words, answer in answers.items():  # an answer removes the button, so its menu must close first
        menu.addAction(literal(words), partial(QTimer.singleShot, 0, workspace.runs, answer))
    button.setMenu(menu)
    return button
