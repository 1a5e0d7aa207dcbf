"""A form for declared settings."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QLineEdit

from psobp_desktop.errors import UserError
from psobp_desktop.modelling.settings import Setting, changed
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import chooser, fill, label, set_look, tip


class SettingsForm(QFrame):
    problems_changed = Signal()

    def __init__(self, data: DataState, settings: Iterable[Setting]) -> None:
        super().__init__()
        self._data, self._settings = data, list(settings)
        self.editors: dict[str, QLineEdit | QComboBox] = {}
        self.problems: dict[str, str] = {}
        self._form = QFormLayout(self, horizontalSpacing=GAP, verticalSpacing=TIGHT + 2)
        self._form.setContentsMargins(0, 0, 0, 0)
        for setting in self._settings:
            editor = self.editors[setting.name] = self._editor(setting)
            caption = label(str(setting.label))
            caption.setMinimumWidth(118)
            caption.setBuddy(editor)
            for widget in (caption, editor):
                widget.setToolTip(tip(setting.help))
            self._form.addRow(caption, editor)
        data.recipe_changed.connect(self.show_values)
        self.show_values()

    def _editor(self, setting: Setting) -> QLineEdit | QComboBox:
        if choices := setting.choices:
            box = chooser(lambda index: self._enter(setting, list(choices)[index]))
            fill(box, map(str, choices.values()), 0)
            return box
        line = QLineEdit()
        line.textEdited.connect(partial(self._enter, setting))
        return line

    def _enter(self, setting: Setting, typed: str) -> None:
        self.problems.pop(setting.name, None)
        try:
            self._data.set_settings(changed(self._data.recipe.settings, {setting.name: typed}))
        except UserError as error:
            self.problems[setting.name] = str(error)
        set_look(self.editors[setting.name], "problem" if setting.name in self.problems else "")
        self.problems_changed.emit()

    def show_values(self, discard_typing: bool = False) -> None:
        settings = self._data.recipe.settings
        for setting in self._settings:
            editor, applies = self.editors[setting.name], setting.applies(settings)
            self._form.setRowVisible(editor, applies)
            if discard_typing or not applies:
                self.problems.pop(setting.name, None)
            if isinstance(editor, QComboBox):
                editor.setCurrentIndex(list(setting.choices).index(setting.value(settings)))
            elif setting.name not in self.problems and not _reads_as(
                setting, editor.text(), setting.value(settings)
            ):
                editor.setText(setting.typed(settings))
            set_look(editor, "problem" if setting.name in self.problems else "")
        self.problems_changed.emit()


def _reads_as(setting: Setting, typed: str, value: object) -> bool:
    """Then the text stays as typed: "0." must not turn into "0" under the user's hands."""
    try:
        return bool(setting.parse(typed) == value)
    except UserError:
        return False
