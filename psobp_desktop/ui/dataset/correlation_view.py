"""The Pearson matrix."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from psobp_desktop.core.language import _, listing
from psobp_desktop.core.numerals import NO_VALUE
from psobp_desktop.features.columns.correlation import SIGNIFICANCE, Correlations, correlate
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.ui.dataset.shown_view import ShownView
from psobp_desktop.ui.widgets.basics import button, column, label, page, row, tip
from psobp_desktop.ui.widgets.cell_model import CellModel, ItemRole
from psobp_desktop.ui.widgets.cell_view import CellView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.charts import BLUE, VERMILION


class _CorrelationCells(CellModel):
    found: Correlations

    def row_name(self, row: int, columns: range) -> str:
        return self.headers[row]

    def is_number(self, column: int) -> bool:
        return True

    def sample(self, column: int) -> str:
        return "-0.000 **"

    def cell(self, row: int, column: int) -> str:
        r, p = self.found.r[row, column], self.found.p[row, column]
        stars = "" if row == column else "**" if p < 0.01 else "*" if p < SIGNIFICANCE else ""
        return NO_VALUE if r != r else f"{stars} {r:.3f}".strip()

    def hint(self, row: int, column: int) -> str:
        r, p = self.found.r[row, column], self.found.p[row, column]
        return f"{self.headers[row]}\n{self.headers[column]}\nr = {r:.4f}, p = {p:.3g}"

    def wash(self, row: int, column: int) -> QColor | None:
        if (r := self.found.r[row, column]) != r or row == column:
            return None
        wash = QColor(BLUE if r > 0 else VERMILION)
        wash.setAlphaF(0.55 * abs(r))
        return wash

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        return super().headerData(section, Qt.Orientation.Horizontal, role)


class CorrelationView(ShownView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._cells = _CorrelationCells()
        self.matrix, self._note = CellView(self._cells, header_lines=2), label(look="muted", wrap=True)
        self.select_button = button(_("Select the significant inputs"), self._select, "good")
        self.setLayout(
            column(page(self.matrix, row(self._note, self.select_button, grow=self._note), grow=self.matrix))
        )

    def redraw(self) -> None:
        self.select_button.setEnabled(False)
        if selection := self._data.selection:
            self._tasks.start("correlate", None, lambda _stop: correlate(selection), self._show, owner=self)
        else:
            self._tasks.drop("correlate")
            self._cells.reshape([], 0)

    def _show(self, found: Correlations) -> None:
        self._cells.found = found
        self._cells.reshape([" ".join(name.split()) for name in found.names], len(found.names))
        widest = max(map(self.fontMetrics().horizontalAdvance, self._cells.headers), default=0)
        self.matrix.verticalHeader().setFixedWidth(min(widest + 20, 190))
        self._note.setText(
            _(
                "Pearson's r on {rows:,} rows, none of them test rows. Two-tailed: * p < 0.05, ** p < 0.01.",
                rows=found.rows,
            )
        )
        weak = found.insignificant_columns()
        self.select_button.setEnabled(bool(weak))
        words = _("Ignore {names}. A curved effect can have no correlation at all.", names=listing(weak))
        self.select_button.setToolTip(tip(words if weak else _("Every number input is significant.")))

    def _select(self) -> None:
        self._data.set_role(self._cells.found.insignificant_columns(), Role.IGNORE)
