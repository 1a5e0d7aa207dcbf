"""The dialog that adds a method with settings of its own to a comparison."""

from msgspec import structs
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.evaluation.comparison.entrants import (
    entrant_for,
    entrant_label,
    free_settings,
    own_settings,
)
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.learners.settings import Settings
from psobp_desktop.ui.model.settings_form import SettingsForm
from psobp_desktop.ui.theme import GAP, MARGIN
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, holding, label, row, scrolling, set_look


class EntrantDialog(QDialog):
    """A form for a copy of the recipe's settings. What then differs from them makes the entrant."""

    recipe_changed = Signal()
    chosen = Signal(str)

    def __init__(self, parent: QWidget, recipe: Recipe) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("A method with its own settings"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shared, self.recipe = recipe.settings, recipe
        if not recipe.settings.learner.curves_show_objective:  # only the classic methods have much to vary
            self.set_settings(structs.replace(recipe.settings, method="pso-bp"))
        self.form, self.summary = SettingsForm(self, free_settings()), label(wrap=True)
        self.add_button = button(_("Add"), self._add, look="primary")
        self.add_button.setDefault(True)
        area = scrolling(holding(column(self.form, STRETCH, margin=GAP)))
        buttons = row(STRETCH, self.add_button, button(_("Cancel"), self.reject))
        self.setLayout(column(area, self.summary, buttons, grow=area, margin=MARGIN))
        self.resize(440, max(480, parent.window().height() * 4 // 5))
        self.form.problems_changed.connect(self._show_entrant)
        self._show_entrant()

    @property
    def entrant(self) -> str:
        return entrant_for(self.recipe.settings, self._shared)

    def set_settings(self, settings: Settings) -> None:
        self.recipe = structs.replace(self.recipe, settings=settings)
        self.recipe_changed.emit()

    def _show_entrant(self) -> None:
        problem, differs = next(iter(self.form.problems.values()), ""), bool(own_settings(self.entrant))
        name = str(entrant_label(self.entrant)) if differs else _("Change the settings that are to differ.")
        self.summary.setText(problem or name)
        set_look(self.summary, "problem" if problem else "strong" if differs else "muted")
        self.add_button.setEnabled(differs and not problem)

    def _add(self) -> None:
        self.chosen.emit(self.entrant)
        self.accept()
