"""Each input's dead time and lag, as training found them, with a plot and open to correction."""

from typing import Any

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHeaderView

from psobp_desktop.core.language import _
from psobp_desktop.core.numerals import plain
from psobp_desktop.features.sensor.steps import GivenDynamics
from psobp_desktop.study.choices.sensor import Lengths
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import column, row
from psobp_desktop.ui.widgets.cell_model import EDITABLE, CellModel, Index, ItemRole
from psobp_desktop.ui.widgets.cell_painter import CellPainter
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.run.dynamics import InputDynamics, input_dynamics
from psobp_desktop.views.run.sensor_charts import RESPONSE_COLOURS, response_chart

NAME, DEAD_TIME, LAG, ORIGIN = range(4)


def unit_words(lengths: Lengths) -> str:
    return _("min") if lengths.dated else _("rows")


class _DynamicsCells(CellModel):
    def __init__(self, editor: "DynamicsEditor") -> None:
        super().__init__()
        self._editor, self.editable = editor, False
        self.inputs: list[InputDynamics] = []

    def cell(self, row: int, column: int) -> str:
        own = self.inputs[row]
        if column in (DEAD_TIME, LAG):
            return " / ".join(plain(round(path[column - DEAD_TIME], 1)) for path in own.paths)
        if column == NAME:
            return own.name
        return _("given") if own.given else _("found") if own.paths else _("to find")

    def is_number(self, column: int) -> bool:
        return column in (DEAD_TIME, LAG)

    def wash(self, row: int, column: int) -> str | None:
        return "accent_wash" if self.editable and self.is_number(column) else None

    def ink(self, row: int, column: int) -> str | None:
        return "muted" if column == ORIGIN else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE if self.editable and self.is_number(index.column()) else Qt.ItemFlag.ItemIsEnabled

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        if value != self.cell(index.row(), index.column()):
            typed = [self.cell(index.row(), own).partition("/")[0] for own in (DEAD_TIME, LAG)]
            typed[index.column() - DEAD_TIME] = value
            self._editor.give(self.inputs[index.row()].name, typed if value.strip() else None)
        return True


class _DynamicsView(CellView):
    def paint_cell(self, painter: CellPainter, box: QRect, row: int, column: int) -> None:
        if column == NAME:  # the colour of its curve
            painter.wash(
                QRect(box.left(), box.top(), TIGHT, box.height()),
                QColor(RESPONSE_COLOURS[row % len(RESPONSE_COLOURS)]),
            )
        super().paint_cell(painter, box, row, column)


class DynamicsEditor(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._study, self._data, self._lengths = workspace.study, workspace.data, Lengths(False)
        self._cells, self.chart, self.problem = _DynamicsCells(self), ChartView(), Banner()
        self.grid = _DynamicsView(self._cells, numbered=False, header_lines=2)
        self.grid.setEditTriggers(CellView.EditTrigger.AllEditTriggers)
        both = row()
        both.addWidget(self.grid, 11)
        both.addWidget(self.chart, 9)
        self.setLayout(column(self.problem, both, grow=both, spacing=TIGHT))

    def show_dynamics(self, run: Run | None, editable: bool) -> None:
        """Show what a run found. If `editable`, the study's own choices come first, and can be changed."""
        selection, sensor = self._data.selection, self._data.recipe.steps.soft_sensor
        coming = selection.derivation if editable and sensor and selection else None
        dated, inputs = input_dynamics(run.model.derivation if run else None, coming)
        self._lengths, self._cells.editable, self._cells.inputs = Lengths(dated), bool(coming), inputs
        unit = unit_words(self._lengths)
        headers = [_("Input"), _("Dead time ({unit})", unit=unit), _("Lag ({unit})", unit=unit), ""]
        if (headers, len(inputs)) != (self._cells.headers, self._cells.row_count):
            self._cells.reshape(headers, len(inputs))
            self.grid.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self._cells.refresh()
        self.chart.setVisible(any(own.paths for own in inputs))
        self.chart.show_chart(response_chart({own.name: own.paths for own in inputs}, unit))

    def give(self, name: str, typed: list[str] | None) -> None:
        """Fix an input's dead time and lag. With None, training finds them again."""
        with self.problem.showing_refusal():
            given = GivenDynamics(*map(self._lengths.parse, typed)) if typed else None
            steps = self._study.now.with_dynamics(name, given).recipe.steps
            self._data.set_steps(soft_sensor=steps.soft_sensor)
