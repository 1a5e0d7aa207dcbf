"""A form for declared settings."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QLabel, QLineEdit

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.learners.labels import Group
from psobp_desktop.learners.settings import Setting, Settings, changed
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import chooser, fill, ignore_wheel, label, set_look, tip

Editor = QLineEdit | QComboBox | QCheckBox

# The labels of choices this long do not fit beside a caption.
_LONG_CHOICE = 20


class RecipeHolder(Protocol):
    """What holds the settings that a form edits."""

    @property
    def recipe(self) -> Recipe: ...

    @property
    def recipe_changed(self) -> Any: ...

    def set_settings(self, settings: Settings) -> None: ...


class SettingsForm(QFrame):
    problems_changed = Signal()

    def __init__(self, data: RecipeHolder, settings: Iterable[Setting]) -> None:
        super().__init__()
        self._data, self._settings = data, list(settings)
        self.editors: dict[str, Editor] = {}
        self.problems: dict[str, str] = {}
        self.headings: dict[Group, QLabel] = {}
        self._form = QFormLayout(self, horizontalSpacing=GAP, verticalSpacing=TIGHT + 2)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        for setting in self._settings:
            if setting.group and setting.group not in self.headings:
                heading = self.headings[setting.group] = label(str(setting.group.heading), "strong")
                heading.setContentsMargins(0, TIGHT, 0, 0)
                self._form.addRow(heading)
            editor = self.editors[setting.name] = self._editor(setting)
            caption = label(str(setting.label))
            caption.setMinimumWidth(118)
            caption.setBuddy(editor)
            for widget in (caption, editor):
                widget.setToolTip(tip(f"{setting.help}\n--set {setting.name}"))
            self._form.addRow(caption, editor)
        data.recipe_changed.connect(self.show_values)
        self.show_values()

    def _editor(self, setting: Setting) -> Editor:
        if setting.type is bool:
            switch = QCheckBox()
            switch.clicked.connect(lambda on: self._enter(setting, str(on)))
            return switch
        if choices := setting.choices:
            box = chooser(lambda index: self._enter(setting, list(choices)[index]))
            fill(box, map(str, choices.values()), 0)
            if max(len(choice.en) for choice in choices.values()) > _LONG_CHOICE:
                box.setMinimumWidth(200)
            box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            ignore_wheel(box)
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
            value = setting.value(settings)
            self._form.setRowVisible(editor, applies)
            if discard_typing or not applies:
                self.problems.pop(setting.name, None)
            if isinstance(editor, QCheckBox):
                editor.setChecked(value)
            elif isinstance(editor, QComboBox):
                editor.setCurrentIndex(list(setting.choices).index(value))
            elif setting.name not in self.problems and not _reads_as(setting, editor.text(), value):
                editor.setText(_("auto") if value is None else setting.typed(settings))
            set_look(editor, "problem" if setting.name in self.problems else "")
        shown = {setting.group for setting in self._settings if setting.applies(settings)}
        for group, heading in self.headings.items():
            self._form.setRowVisible(heading, group in shown)
        self.problems_changed.emit()


def _reads_as(setting: Setting, typed: str, value: object) -> bool:
    """Whether the text means this value. It then stays: "0." must not turn into "0" while it is typed."""
    try:
        return bool(setting.parse(typed) == value)
    except UserError:
        return False
