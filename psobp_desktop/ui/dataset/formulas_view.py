"""The editor of formula columns, with a preview of what is typed."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.formulas.functions import FUNCTIONS, usage
from psobp_desktop.core.formulas.parsing import spelt
from psobp_desktop.core.language import Text, _
from psobp_desktop.core.names import unique_names
from psobp_desktop.core.table import Kind
from psobp_desktop.features.formulas import Formula
from psobp_desktop.study.choices.formula_columns import checked_formula
from psobp_desktop.ui.dataset.shown_view import ShownView
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    chooser,
    column,
    empty,
    fill,
    holding,
    label,
    page,
    removable,
    row,
    scrolling,
)
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.data.formula_preview import formula_preview

_LANE = "formula"


class FormulasView(ShownView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._numbers: list[str] = []
        self.name, self.formula, self.preview = QLineEdit(), QLineEdit(), Banner()
        self.name.setMaximumWidth(130)
        self.formula.setPlaceholderText("C + Mn/6")
        self.columns = _menu(_("Insert a column"), chooser(self._insert_column))
        self.functions = _menu(_("Insert a function"), chooser(self._insert_function))
        fill(self.functions, map(usage, FUNCTIONS), -1)
        self.add_button = button(_("Add column"), self._add)
        for field in (self.name, self.formula):
            field.textChanged.connect(self._check)
            field.returnPressed.connect(self._add)
        self._applied = column()
        editor = row(self.name, label("="), self.formula, self.add_button, grow=self.formula)
        hint = label(
            _(
                "Write as in Excel. Formulas are kept in the model: operators enter the raw values, "
                "and every export computes the rest."
            ),
            "muted",
            wrap=True,
        )
        applied = scrolling(holding(column(self._applied, STRETCH)))
        pickers = row(self.columns, self.functions, STRETCH)
        self.setLayout(column(page(editor, pickers, self.preview, applied, hint, grow=applied)))

    def redraw(self) -> None:
        table = self._data.table
        assert table is not None
        self._numbers = [own.name for own in table.columns if own.kind is Kind.NUMBER]
        fill(self.columns, self._numbers, -1)
        self.name.setPlaceholderText(unique_names([*table.names, _("New column")])[-1])
        empty(self._applied)
        for formula in self._data.recipe.steps.formulas:
            card = removable(str(formula), partial(self._remove, formula), partial(self._edit, formula))
            self._applied.addWidget(card)
        self._check()

    @property
    def _name(self) -> str:
        return self.name.text().strip() or self.name.placeholderText()

    def _check(self) -> None:
        table, recipe, name, typed = self._data.table, self._data.recipe, self._name, self.formula.text()
        changes = any(formula.name == name for formula in recipe.steps.formulas)
        self.add_button.setText(_("Change column") if changes else _("Add column"))
        if table is None or not typed.strip():
            self._tasks.drop(_LANE)
            self.preview.hide()
            return
        self._tasks.start(
            _LANE,
            None,
            lambda _stop: formula_preview(checked_formula(recipe, table, name, typed), table),
            self._show_preview,
            on_problem=partial(self.preview.say, "caution"),
        )

    def _show_preview(self, preview: tuple[Text, bool]) -> None:
        words, fails = preview
        self.preview.say("caution" if fails else "note", words)

    def _insert_column(self, index: int) -> None:
        self._insert(self.columns, spelt(self._numbers[index]))

    def _insert_function(self, index: int) -> None:
        name = list(FUNCTIONS)[index]
        self._insert(self.functions, f"{name}({self.formula.selectedText()})")
        if FUNCTIONS[name][0]:
            self.formula.cursorBackward(False)

    def _insert(self, picker: QComboBox, words: str) -> None:
        picker.setCurrentIndex(-1)
        self.formula.insert(words)
        self.formula.setFocus()

    def _add(self) -> None:
        try:
            self._data.set_formula(self._name, self.formula.text())
        except UserError as error:
            self._refuse(error)
        else:
            self.formula.clear()
            self.name.clear()

    def _edit(self, formula: Formula) -> None:
        self.name.setText(formula.name)
        self.formula.setText(formula.typed)
        self.formula.setFocus()

    def _remove(self, formula: Formula) -> None:
        try:
            self._data.remove_formula(formula.name)
        except UserError as error:
            self._refuse(error)

    def _refuse(self, error: UserError) -> None:
        self._tasks.drop(_LANE)
        self.preview.say("poor", error.message)


def _menu(title: str, picker: QComboBox) -> QComboBox:
    picker.setPlaceholderText(title)
    picker.setMinimumWidth(190)
    return picker
