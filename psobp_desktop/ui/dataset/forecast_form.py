"""The choices of a forecast: its steps, and which inputs are known in advance."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem

from psobp_desktop.core.language import _
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.widgets.basics import STRETCH, column, label, row


class ForecastForm(QFrame):
    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data, self.steps, self.known = data, QLineEdit(), QListWidget()
        self.steps.setMaximumWidth(56)
        self.steps.setAccessibleName(_("Steps ahead"))
        self.known.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.known.setAccessibleName(_("Known in advance"))
        hint = _(
            "Tick the inputs that you will know for the future rows, such as a plan, a holiday or a weather "
            "forecast. The others are read only up to the last measured row. Lags and seasons are found."
        )
        self.setLayout(
            column(
                row(label(_("Every step from 1 to")), self.steps, STRETCH),
                label(_("Known in advance"), "strong"),
                label(hint, "muted", wrap=True),
                self.known,
                grow=self.known,
            )
        )
        self.known.itemChanged.connect(self._set_known)

    def show_choices(self) -> None:
        recipe = self._data.recipe
        self.steps.setText(str(recipe.steps.forecast))
        names = named(recipe.roles, Role.INPUT)
        self.known.blockSignals(True)
        if names != [self.known.item(place).text() for place in range(self.known.count())]:
            self.known.clear()
            self.known.addItems(names)
        for place, name in enumerate(names):
            ticked = Qt.CheckState.Checked if name in recipe.known else Qt.CheckState.Unchecked
            self.known.item(place).setCheckState(ticked)
        self.known.blockSignals(False)

    def _set_known(self, item: QListWidgetItem) -> None:
        self._data.set_known(item.text(), item.checkState() is Qt.CheckState.Checked)
