"""The two tables of the set points, in which goals, present values and limits are typed."""

from typing import Any

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStyleOptionViewItem

from psobp_desktop.analysis.set_points.advice import Advice
from psobp_desktop.analysis.set_points.problem import specification
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import plain
from psobp_desktop.ui.state.set_points import SetPointState
from psobp_desktop.ui.widgets.cell_model import CellModel, Index, ItemRole
from psobp_desktop.ui.widgets.cell_painter import CellPainter
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.views.document import cell_text
from psobp_desktop.views.run.tables import valid_values
from psobp_desktop.views.set_points.cells import set_cell, setting_cell
from psobp_desktop.views.set_points.tables import outcome_grid, outcome_header

_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _PLAIN | Qt.ItemFlag.ItemIsEditable


class _FormCells(CellModel):
    """The cells of a form. A blank editable cell shows in grey what then holds, or what it takes."""

    def __init__(self, state: SetPointState) -> None:
        super().__init__()
        self.state = state
        self.steady: SteadyModel  # set before there are rows

    @property
    def advice(self) -> Advice | None:
        return self.state.answer if isinstance(self.state.answer, Advice) else None

    def typed(self, row: int, column: int) -> str | None:
        """What was typed in the cell, or None where it cannot be edited."""
        raise NotImplementedError

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _PLAIN if self.typed(index.row(), index.column()) is None else _EDITABLE

    def ink(self, row: int, column: int) -> str | None:
        return "muted" if self.typed(row, column) == "" else None

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role == ItemRole.EditRole:
            return self.typed(index.row(), index.column())
        return super().data(index, role)

    def is_number(self, column: int) -> bool:
        return column > 0


class GoalCells(_FormCells):
    GOAL, PREDICTED = 1, 3

    def show_model(self, steady: SteadyModel) -> None:
        self.steady = steady
        self.reshape(outcome_header(), len(steady.model.target_specs))

    def _name(self, row: int) -> str:
        return self.steady.model.target_specs[row].name

    def typed(self, row: int, column: int) -> str | None:
        return self.state.goals.get(self._name(row), "") if column == self.GOAL else None

    def cell(self, row: int, column: int) -> str:
        if column == 0:
            return " ".join(labelled(self.steady.model.target_specs[row]).split())
        if column == self.GOAL:
            return self.typed(row, column) or self._default_goal(row)
        return cell_text(outcome_grid(self.steady, self.advice).rows[row][column]) if self.advice else ""

    def _default_goal(self, row: int) -> str:
        if self.steady.run.classes:
            return _("a chance, such as >90% or max")
        limits, grade = specification(
            self.steady, row, self.advice.problem.present if self.advice else self.steady.middles
        )
        if grade is not None and not self.advice:
            return _("the limits of the grade")
        return str(limits.words) if limits.is_bounded else _("value, low:high, min or max")

    def wash(self, row: int, column: int) -> str | None:
        return "accent_wash" if column == self.PREDICTED else None

    def hint(self, row: int, column: int) -> str:
        words = _("Training range") + ": " + valid_values(self.steady.model.targets[row])
        if self._name(row) in self.steady.model.limits:
            words += "\n" + _("A blank goal is the specification limits. Type none for no goal.")
        return words

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        self.state.set_goal(self._name(index.row()), str(value))
        return True


class VariableCells(_FormCells):
    NAME, LIMITS, STEP, PRESENT, SET_POINT = range(5)

    def show_model(self, steady: SteadyModel) -> None:
        self.steady = steady
        headers = [
            _("Input (tick those you can adjust)"),
            _("Operating limits"),
            _("Step size"),
            _("Present"),
            _("Set point"),
        ]
        self.reshape(headers, len(steady.variables))

    def typed(self, row: int, column: int) -> str | None:
        variable = self.steady.variables[row]
        if column == self.PRESENT:
            return self.state.present.get(variable.spec.name, "")
        if column == self.STEP and variable.is_number and variable.spec.name in self.state.adjustable:
            return self.state.typed.steps.get(variable.spec.name, "")
        if column != self.LIMITS or not variable.is_number:
            return None
        item = self.state.adjustable.get(variable.spec.name)
        return ":".join(item.limits.typed_ends) if item and item.limits.is_bounded else ""

    def cell(self, row: int, column: int) -> str:
        variable, advice = self.steady.variables[row], self.advice
        if column == self.NAME:
            return " ".join(labelled(variable.spec).split())
        if column == self.PRESENT:
            typical = advice.problem.present[row] if advice else self.steady.middles[row]
            return self.typed(row, column) or cell_text(
                setting_cell(variable, typical, self.steady.steps[row].size)
            )
        if (item := self.state.adjustable.get(variable.spec.name)) is None:
            return _("fixed") if column == self.LIMITS else ""
        if column == self.SET_POINT:
            return cell_text(set_cell(self.steady, advice.problem, row, advice.settings)) if advice else ""
        if column == self.STEP:
            found = plain(size) if (size := self.steady.steps[row].size) else _("any")
            return self.typed(row, column) or found if variable.is_number else ""
        return str(item.limits.words) if item.limits.is_bounded else valid_values(variable.first)

    def wash(self, row: int, column: int) -> str | None:
        return "accent_wash" if column == self.SET_POINT else None

    def hint(self, row: int, column: int) -> str:
        if column == self.STEP:
            return _("A grey step was found in the data. Type another, or 0 for any value.")
        return _("Training range") + ": " + valid_values(self.steady.variables[row].first)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return (
            _PLAIN | Qt.ItemFlag.ItemIsUserCheckable if index.column() == self.NAME else super().flags(index)
        )

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role == ItemRole.CheckStateRole and index.column() == self.NAME:
            ticked = self.steady.variables[index.row()].spec.name in self.state.adjustable
            return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        variable = self.steady.variables[index.row()]
        if role == ItemRole.CheckStateRole:
            self.state.set_adjustable(variable, "" if Qt.CheckState(value) is Qt.CheckState.Checked else None)
        elif index.column() == self.PRESENT:
            self.state.set_present(variable.spec.name, str(value))
        elif index.column() == self.STEP:
            self.state.set_step(variable.spec.name, str(value))
        elif str(value).strip() != self.typed(index.row(), index.column()):
            self.state.set_adjustable(variable, str(value))
        return True


class FormView(CellView):
    """A grid in which one click edits a cell, and whose columns share the width."""

    def __init__(self, cells: CellModel, shares: list[int]) -> None:
        self._shares = shares
        super().__init__(cells, numbered=False)
        self.setEditTriggers(CellView.EditTrigger.AnyKeyPressed | CellView.EditTrigger.EditKeyPressed)
        self.clicked.connect(self._edit)

    def paint_cell(self, painter: CellPainter, box: QRect, row: int, column: int) -> None:
        index = self.cells.index(row, column)
        if index.data(ItemRole.CheckStateRole) is None:
            super().paint_cell(painter, box, row, column)
            return
        option: Any = QStyleOptionViewItem()
        self.initViewItemOption(option)
        option.rect = box
        self.itemDelegate().paint(painter, option, index)

    def _edit(self, index: Index) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable and self.state() != CellView.State.EditingState:
            self.edit(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def fit_columns(self) -> None:
        for column, share in enumerate(self._shares):
            self.setColumnWidth(column, self.viewport().width() * share // sum(self._shares))
