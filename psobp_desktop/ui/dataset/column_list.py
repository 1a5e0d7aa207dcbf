"""The table's columns, each with its role, its gaps and a small histogram."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.table import Column
from psobp_desktop.features.columns.roles import KIND_LABELS, ROLE_LABELS, Role, allowed_roles, named
from psobp_desktop.study.choices.directions import can_have_direction, signs_of
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.theme import colour, icon
from psobp_desktop.ui.widgets.cell_model import CellModel, Index
from psobp_desktop.ui.widgets.cell_painter import CellPainter
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.views.data.charts import sparkline_counts

NAME, ROLE, GAPS, SHAPE = range(4)
_BARS = 12
_ARROWS = {1: "↑", -1: "↓"}
_ROLE_COLOURS = {
    Role.TARGET: ("on_accent", "accent"),
    Role.INPUT: ("accent", "accent_wash"),
    Role.IGNORE: ("muted", "header"),
}


class ColumnCells(CellModel):
    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        self.columns: list[Column] = []
        self._bars: dict[int, np.ndarray] = {}

    def show_table(self) -> None:
        self.columns = self._data.table.columns if self._data.table else []
        self._bars = {}
        self.reshape([_("Column"), _("Role"), _("Gaps"), ""], len(self.columns))

    def role(self, row: int) -> Role:
        return self._data.recipe.roles.get(self.columns[row].name, Role.IGNORE)

    def signs(self, row: int) -> dict[str, int]:
        """The column's known direction on each target that it has one on."""
        signs = signs_of(self._data.recipe, self.columns[row])
        return {target: sign for target, sign in signs.items() if sign}

    def bars(self, row: int) -> np.ndarray:
        if row not in self._bars:
            self._bars[row] = sparkline_counts(self.columns[row], _BARS)
        return self._bars[row]

    def cell(self, row: int, column: int) -> str:
        if column == GAPS:
            return str(self.columns[row].gap_count or "")
        if column == ROLE:
            arrows = dict.fromkeys(_ARROWS[sign] for sign in self.signs(row).values())
            return f"{ROLE_LABELS[self.role(row)]} {''.join(arrows)}".rstrip()
        return labelled(self.columns[row].spec) if column == NAME else ""

    def is_number(self, column: int) -> bool:
        return column == GAPS

    def ink(self, row: int, column: int) -> str | None:
        return "muted" if self.role(row) is Role.IGNORE else "caution" if column == GAPS else None

    def hint(self, row: int, column: int) -> str:
        directions = (_direction_words(target, sign) for target, sign in self.signs(row).items())
        return "\n".join([self.cell(row, NAME), str(KIND_LABELS[self.columns[row].kind]), *directions])


def _direction_words(target: str, sign: int) -> str:
    if not sign:
        return _("Not known")
    return _("Raises {target}", target=target) if sign > 0 else _("Lowers {target}", target=target)


def _paint_role(painter: QPainter, box: QRect, role: Role, words: str) -> None:
    ink, wash = _ROLE_COLOURS.get(role, ("good", "good_wash"))
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(wash))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(colour(ink))
    painter.drawText(box.adjusted(7, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, words)
    icon("down", ink).paint(painter, QRect(box.right() - 16, box.center().y() - 6, 13, 13))
    painter.restore()


def _paint_bars(painter: QPainter, box: QRect, counts: np.ndarray) -> None:
    width, most, tint = box.width() / _BARS, max(counts, default=0), colour("edge")
    for place, count in enumerate(counts):
        height = max(1.0, box.height() * count / most) if count else 0
        bar = QRectF(box.left() + place * width, box.bottom() + 1 - height, width - 1, height)
        painter.fillRect(bar, tint)


class ColumnList(CellView):
    cells: ColumnCells
    chosen_changed = Signal()

    def __init__(self, data: DataState) -> None:
        super().__init__(ColumnCells(data), numbered=False)
        self._data = data
        self.chosen = ""  # the name, which outlives a change of the table
        self.role_menu = QMenu(self)
        self.setShowGrid(False)
        self.setSelectionBehavior(CellView.SelectionBehavior.SelectRows)
        self.setSelectionMode(CellView.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.selectionModel().currentRowChanged.connect(self._note_choice)
        self.pressed.connect(self._offer_roles_if_on_role)
        self.customContextMenuRequested.connect(self._offer_roles)
        data.table_changed.connect(self.cells.show_table)
        data.cells_changed.connect(self.cells.show_table)
        data.recipe_changed.connect(self.viewport().update)
        self.cells.show_table()

    def fit_columns(self) -> None:
        if self.cells.headers:
            self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
            for column, width in ((ROLE, 76), (GAPS, 54), (SHAPE, 56)):
                self.setColumnWidth(column, width)

    def paint_cell(self, painter: CellPainter, box: QRect, row: int, column: int) -> None:
        if column == ROLE:
            _paint_role(painter, box.adjusted(3, 3, -3, -2), self.cells.role(row), self.cells.cell(row, ROLE))
        elif column == SHAPE:
            _paint_bars(painter, box.adjusted(4, 4, -4, -3), self.cells.bars(row))
        else:
            super().paint_cell(painter, box, row, column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._offer_roles(self.visualRect(self.currentIndex().siblingAtColumn(ROLE)).bottomLeft())
        else:
            super().keyPressEvent(event)

    def _note_choice(self, index: Index) -> None:
        if index.isValid():
            self.chosen = self.cells.columns[index.row()].name
            self.chosen_changed.emit()

    def _offer_roles_if_on_role(self, index: Index) -> None:
        if index.column() == ROLE:
            self._offer_roles(self.visualRect(index).bottomLeft())

    def _offer_directions(self, columns: list[Column]) -> None:
        """Add a submenu for each target, in which the columns' present direction is ticked."""
        if not columns:
            return
        recipe, names = self._data.recipe, [column.name for column in columns]
        targets = named(recipe.roles, Role.TARGET)
        self.role_menu.addSeparator()
        for target in targets:
            shown = target.replace("&", "&&")  # a lone one would mark a shortcut
            title = _("Known direction on {target}", target=shown) if targets[1:] else _("Known direction")
            menu = QMenu(title, self.role_menu)
            self.role_menu.addMenu(menu)
            present = {signs_of(recipe, column)[target] for column in columns}
            for sign in (1, -1, 0):
                action = menu.addAction(
                    _direction_words(shown, sign), partial(self._data.set_direction, names, target, sign)
                )
                action.setCheckable(True)
                action.setChecked(present == {sign})

    def _offer_roles(self, place: QPoint) -> None:
        columns = [self.cells.columns[index.row()] for index in self.selectionModel().selectedRows()]
        for submenu in self.role_menu.findChildren(QMenu):  # clear() would leave them
            submenu.deleteLater()
        self.role_menu.clear()
        for role in Role:
            if names := [column.name for column in columns if role in allowed_roles(column)]:
                self.role_menu.addAction(str(ROLE_LABELS[role]), partial(self._data.set_role, names, role))
        self._offer_directions(
            [column for column in columns if can_have_direction(self._data.recipe, column)]
        )
        if columns and self._data.sources:
            self.role_menu.addSeparator()
            names = [column.name for column in columns]
            for kind, words in KIND_LABELS.items():
                if any(column.kind is not kind for column in columns):
                    self.role_menu.addAction(
                        _("Read as: {kind}", kind=words), partial(self._data.set_kind, names, kind)
                    )
        if columns:
            self.role_menu.popup(self.viewport().mapToGlobal(place))
