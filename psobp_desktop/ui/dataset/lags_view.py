"""Lags, the forecast horizon, finding delays, and in their place a soft sensor or a forecast."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, _, listing, text
from psobp_desktop.features.columns.roles import ROLE_LABELS, Role, named
from psobp_desktop.features.derivation import Feed
from psobp_desktop.features.derivation_fitting import lags_of
from psobp_desktop.features.sensor.steps import SensorSteps, Span
from psobp_desktop.features.steps import parse_forecast, parse_horizon, parse_lags, typed_lags
from psobp_desktop.study.choices.delays import clear_delays, lags_for
from psobp_desktop.study.choices.forecast import suggested_steps
from psobp_desktop.study.choices.rules import uses_latest_value
from psobp_desktop.study.choices.sensor import sensor_changes, suggested_lab_delay
from psobp_desktop.ui.dataset.dynamics_editor import DynamicsEditor
from psobp_desktop.ui.dataset.forecast_form import ForecastForm
from psobp_desktop.ui.dataset.sensor_form import LabDelay
from psobp_desktop.ui.dataset.shown_view import ShownView
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    holding,
    label,
    page,
    row,
    tip,
)
from psobp_desktop.ui.widgets.cell_model import CellModel, Index, ItemRole
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.ui.workspace import Workspace

NAME, ROLE, LAGS, INPUTS = range(4)


class _LagCells(CellModel):
    refused = Signal(object)

    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        self.names: list[str] = []

    def cell(self, row: int, column: int) -> str:
        name, recipe = self.names[row], self._data.recipe
        role = recipe.roles.get(name, Role.IGNORE)
        lags = lags_of(name, recipe.roles, recipe.steps) if name in recipe.roles else ()
        moments = ", ".join(Feed.moment(lag + recipe.steps.horizon) for lag in lags)
        return (name, str(ROLE_LABELS[role]), typed_lags(lags), moments)[column]

    def wash(self, row: int, column: int) -> str | None:
        return "accent_wash" if column == LAGS else None

    def ink(self, row: int, column: int) -> str | None:
        return "muted" if column in (ROLE, INPUTS) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == LAGS else flags

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        if value != self.cell(index.row(), LAGS):
            try:
                self._data.set_lags({self.names[index.row()]: parse_lags(value)})
                self.refused.emit(None)
            except UserError as error:
                self.refused.emit(error.message)
        return True


class LagsView(ShownView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cells, self.message = _LagCells(self._data), Banner(closable=True)
        self.grid, self.horizon = CellView(self._cells, numbered=False), QLineEdit()
        self.grid.setEditTriggers(CellView.EditTrigger.AllEditTriggers)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizon.setMaximumWidth(56)
        self.from_latest = QCheckBox(_("From the latest value"))
        self.from_latest.setToolTip(tip(_("Gives lag 0 to each target that is nearly always measured.")))
        self.find_button = button(_("Find delays"), self._find_delays, "chart")
        self.clear_button = button(_("Clear"), lambda: self._data.set_steps(lags={}, horizon=0), "close")
        self._runs, self.dynamics = workspace.runs, DynamicsEditor(workspace)
        self.soft_sensor, self.lab_delay = QCheckBox(_("Soft sensor")), LabDelay(self._data)
        self.soft_sensor.setToolTip(
            tip(_("It finds each input's dead time and lag, and learns from each lab result."))
        )
        self.forecast, self.forecast_form = QCheckBox(_("Forecast")), ForecastForm(self._data)
        self.forecast.setToolTip(
            tip(_("Forecast the next steps of the target, from its past and the calendar."))
        )
        tools = row(
            label(_("Horizon in rows")),
            self.horizon,
            self.from_latest,
            STRETCH,
            self.find_button,
            self.clear_button,
        )
        hint = label(
            _("Lags count rows back, such as 0,5,10 or 1-3. Give the target lags to use its own past."),
            "muted",
            wrap=True,
        )
        self._lags = holding(column(tools, self.grid, hint, grow=self.grid))
        self._sensor_hint = ElidedLabel("muted")
        self._sensor_hint.setText(_("Type a value to correct it. Clear it to have it found."))
        hints = holding(row(self._sensor_hint))
        kind = row(self.forecast, self.soft_sensor, self.lab_delay, hints, grow=hints, spacing=MARGIN)
        either = column(self._lags, self.dynamics, self.forecast_form)
        self.setLayout(column(page(kind, self.message, either, grow=either)))
        self.forecast.clicked.connect(self._set_forecast)
        self.forecast_form.steps.editingFinished.connect(self._set_forecast_steps)
        self.soft_sensor.clicked.connect(self._set_soft_sensor)
        self.lab_delay.editor.editingFinished.connect(self._set_lab_delay)
        self._runs.current_changed.connect(self.outdate)
        self.horizon.editingFinished.connect(self._set_horizon)
        self.from_latest.clicked.connect(self._set_latest_value)
        self._cells.refused.connect(self._refuse)

    def redraw(self) -> None:
        recipe = self._data.recipe
        names = named(recipe.roles, Role.TARGET) + named(recipe.roles, Role.INPUT)
        if names != self._cells.names:
            self._cells.names = names
            self._cells.reshape([_("Column"), _("Role"), _("Lags"), _("Used at")], len(names))
        self._cells.refresh()
        self.horizon.setText(str(recipe.steps.horizon))
        # A series without inputs always starts from its latest value.
        self.from_latest.setVisible(bool(recipe.steps.horizon and named(recipe.roles, Role.INPUT)))
        self.from_latest.setChecked(uses_latest_value(recipe))
        sensor, kept = recipe.steps.soft_sensor, self._runs.current
        self.soft_sensor.setChecked(sensor is not None)
        self.forecast.setChecked(forecasts := bool(recipe.steps.forecast))
        self.forecast_form.setVisible(forecasts)
        self.forecast_form.show_choices()
        self._lags.setVisible(sensor is None and not forecasts)
        for part in (self.lab_delay, self._sensor_hint, self.dynamics):
            part.setVisible(sensor is not None)
        if sensor:
            self.lab_delay.show_delay(sensor.lab_delay)
            self.dynamics.show_dynamics(kept.run if kept else None, editable=True)

    def _set_forecast(self, wanted: bool) -> None:
        self._data.set_forecast(suggested_steps(self._data.selection) if wanted else 0)

    def _set_forecast_steps(self) -> None:
        with self.message.showing_refusal():
            if self._data.recipe.steps.forecast:  # hiding the editor ends its editing too
                self._data.set_forecast(parse_forecast(self.forecast_form.steps.text()))

    def _set_soft_sensor(self, wanted: bool) -> None:
        table, selection = self._data.table, self._data.selection
        delay = suggested_lab_delay(table, self._data.recipe, selection) if table and selection else None
        self._data.set_steps(**sensor_changes(SensorSteps(lab_delay=delay or Span()) if wanted else None))

    def _set_lab_delay(self) -> None:
        with self.message.showing_refusal():
            if self._data.recipe.steps.soft_sensor:  # hiding the editor ends its editing too
                self.lab_delay.apply()

    def _set_latest_value(self, used: bool) -> None:
        self._data.set_latest_value(used)
        self.redraw()  # a sparse target has no latest value, and then the tick must go

    def _refuse(self, problem: Text | None) -> None:
        self.message.say("poor", problem)

    def _set_horizon(self) -> None:
        with self.message.showing_refusal():
            self._data.set_horizon(parse_horizon(self.horizon.text()))

    def _find_delays(self) -> None:
        table, recipe = self._data.table, self._data.recipe
        assert table is not None

        def apply(delays: dict[str, int]) -> None:
            if self._data.table is not table:
                return
            self._data.set_lags(lags_for(delays, self._data.recipe.steps.horizon))
            names = listing((f"{name} = {delay}" for name, delay in delays.items()), most=12)
            found = _("Delays found, in rows: {names}.", names=names)
            self.message.say("note", found if delays else _("No input shows a clear delay."))

        work = partial(clear_delays, recipe, table)
        self._tasks.start("delays", text("Finding delays…"), work, apply, on_problem=self._refuse, owner=self)
