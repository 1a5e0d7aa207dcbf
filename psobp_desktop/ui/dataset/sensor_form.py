"""Making a soft sensor: the suggestion, and the lab's delay."""

from msgspec import structs
from PySide6.QtWidgets import QFrame, QLineEdit

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.features.sensor.steps import SensorSteps, Span
from psobp_desktop.study.choices.sensor import Lengths, sensor_changes, suggested_lab_delay
from psobp_desktop.ui.dataset.dynamics_editor import unit_words
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import button, holding, label, row, tip


class LabDelay(QFrame):
    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data, self._name, self.editor = data, label(), QLineEdit()
        self.editor.setMaximumWidth(56)
        self.setToolTip(tip(_("The time from taking a sample until its result is known.")))
        self.setLayout(row(self._name, self.editor))

    @property
    def _lengths(self) -> Lengths:
        assert self._data.table is not None
        return Lengths.of(self._data.table, self._data.recipe)

    def show_delay(self, delay: Span) -> None:
        self._name.setText(_("Lab delay ({unit})", unit=unit_words(self._lengths)))
        self.editor.setText(self._lengths.typed(delay))

    def apply(self) -> None:
        """Train soft sensors with the typed delay. Raises UserError."""
        sensor = self._data.recipe.steps.soft_sensor or SensorSteps()
        delay = self._lengths.parse(self.editor.text())
        self._data.set_steps(**sensor_changes(structs.replace(sensor, lab_delay=delay)))


class SensorSuggestion(Banner):
    """One line, for a log with lab results. Once closed, it stays away from that table."""

    def __init__(self, data: DataState) -> None:
        super().__init__(closable=True)
        self._data = data
        self._offered: Span | None = None
        data.table_changed.connect(self._forget)
        data.selection_changed.connect(self._follow)
        self._follow()

    def _forget(self) -> None:
        self._offered = None
        self.hide()

    def _follow(self) -> None:
        table, selection = self._data.table, self._data.selection
        delay = suggested_lab_delay(table, self._data.recipe, selection) if table and selection else None
        if delay is None:
            self._forget()
        elif delay != self._offered:
            self._offered, self.delay = delay, LabDelay(self._data)
            self.delay.show_delay(delay)
            self.make_button = button(_("Make a soft sensor"), self._make)
            self.make_button.setToolTip(
                tip(_("It finds each input's dead time and lag, and learns from each lab result."))
            )
            self.say(
                "note", _("This log has lab results."), actions=[holding(row(self.delay, self.make_button))]
            )

    def _make(self) -> None:
        try:
            self.delay.apply()
        except UserError as error:
            self.words.setText(str(error.message))
