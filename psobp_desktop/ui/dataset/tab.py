"""The open table: its columns and their roles on the left, its rows in the centre."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame

from psobp_desktop.dataset.roles import Role, named
from psobp_desktop.dataset.split import PART_LABELS, Part
from psobp_desktop.language import _, listing
from psobp_desktop.reading import Kind
from psobp_desktop.ui.dataset.column_list import ColumnList
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import ElidedLabel, button, chooser, column, fill, row, side_and_centre
from psobp_desktop.ui.widgets.cell_view import CellView, ItemRole
from psobp_desktop.ui.widgets.table_cells import TableCells
from psobp_desktop.ui.workspace import Workspace


class DatasetCells(TableCells):
    """Marks the targets, what is ignored or left out, and the part that each row belongs to."""

    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data

    def _part(self, row: int) -> Part | None:
        return Part(self._data.selection.parts[row]) if self._data.selection else None

    def _role(self, column: int) -> Role | None:
        return self._data.recipe.roles.get(self.columns[column].name)

    def ink(self, row: int, column: int) -> str | None:
        return "edge" if self._role(column) is Role.IGNORE or self._part(row) is Part.LEFT_OUT else None

    def wash(self, row: int, column: int) -> str | None:
        return super().wash(row, column) or ("accent_wash" if self._role(column) is Role.TARGET else None)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical and role == ItemRole.DisplayRole:
            part = self._part(section)
            return f"{PART_LABELS[part]}  {section + 1}" if part else str(section + 1)
        return super().headerData(section, orientation, role)


class DatasetTab(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._data = data = workspace.data
        self._numbers: list[str] = []
        self.file_name, self.summary = ElidedLabel("title"), ElidedLabel("muted")
        self.sheet = chooser(self._choose_sheet)
        self.target = chooser(lambda index: data.set_only_target(self._numbers[index]))
        self.columns = ColumnList(data)
        self.train_button = button(_("Train"), workspace.train, "play", "primary")
        self.train_button.setMinimumHeight(36)
        self.problem, self.notices = Banner(), Banner()
        self._cells = DatasetCells(data)
        self.rows = CellView(self._cells, header_lines=2)
        self._form = QFormLayout()
        self._form.addRow(_("Sheet"), self.sheet)
        self._form.addRow(_("Target"), self.target)
        heading = row(self.file_name, button(_("Open…"), jobs.open, "open"), grow=self.file_name)
        side = column(heading, self._form, self.columns, self.train_button, grow=self.columns)
        centre = column(self.problem, self.notices, self.rows, self.summary, grow=self.rows)
        self.setLayout(side_and_centre(side, centre, 350))
        self.columns.clicked.connect(self._reveal_column)
        for signal, show in (
            (data.table_changed, self._show_table),
            (data.recipe_changed, self._show_roles),
            (data.selection_changed, self._show_selection),
        ):
            signal.connect(show)
            show()

    def _choose_sheet(self, index: int) -> None:
        assert self._data.table is not None
        self._data.choose_sheet(self._data.table.sheets[index])
        self._show_sheet()  # the choice shows once that sheet has been read

    def _reveal_column(self) -> None:
        self.rows.scrollTo(self._cells.index(max(0, self.rows.rowAt(0)), self.columns.currentIndex().row()))

    def _show_table(self) -> None:
        table = self._data.table
        self._cells.show_table(table)
        if table is not None:
            self.file_name.setText(table.source)
            self._numbers = [column.name for column in table.columns if column.kind is Kind.NUMBER]
            fill(self.target, self._numbers, -1)
            self._show_sheet()
            self._show_selection()

    def _show_sheet(self) -> None:
        assert self._data.table is not None
        sheets, sheet = self._data.table.sheets, self._data.table.options.sheet
        fill(self.sheet, sheets, sheets.index(sheet) if sheet in sheets else -1)
        self._form.setRowVisible(self.sheet, len(sheets) > 1)

    def _show_roles(self) -> None:
        targets = named(self._data.recipe.roles, Role.TARGET)
        self.target.setPlaceholderText(str(listing(targets)) or _("Choose the column to predict"))
        self.target.setCurrentIndex(self._numbers.index(targets[0]) if len(targets) == 1 else -1)
        self.rows.viewport().update()

    def _show_selection(self) -> None:
        table, selection = self._data.table, self._data.selection
        if table is None:
            return
        self.problem.say("poor", self._data.problem)
        self.notices.note([*table.notices, *(selection.notices if selection else ())])
        self.train_button.setEnabled(self._data.problem is None)
        self.summary.setText(str(selection.summary) if selection else "")
        widest = self.fontMetrics().horizontalAdvance(f"{PART_LABELS[Part.VALIDATION]}  {len(table)}")
        self.rows.verticalHeader().setFixedWidth(widest + 16)
        self.rows.verticalHeader().viewport().update()
        self.rows.viewport().update()
