"""The head of Results: one table of all targets, and the chosen one's verdict beside its tolerance."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QRect, Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.evaluation.verdict import GOOD_HIT_RATE
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.tolerances import parse_tolerance
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.basics import STRETCH, chooser, column, fill, label, row, tip
from psobp_desktop.ui.widgets.cell_painter import CellPainter
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.views.run.tables import targets_grid, targets_note

_MOST_ROWS_SHOWN = 4


class TargetTable(GridView):
    """Each target's verdict, error and baselines. Its current row, at first the worst, is shown below."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__(whole=True, most_rows=_MOST_ROWS_SHOWN)
        self.target = 0
        self._run: Run | None = None
        self._picked = ""  # the name of the target that the user last chose
        self.setAccessibleName(_("Targets"))
        self.setSelectionMode(GridView.SelectionMode.NoSelection)  # it would hide the verdict's colour
        self.selectionModel().currentRowChanged.connect(self._choose)

    def show_run(self, run: Run) -> None:
        if run is self._run:
            return
        grid, names = targets_grid(run), [spec.name for spec in run.model.target_specs]
        worst = max(grid.tones, key=lambda target: grid.tones[target].gravity)
        self._run, self.target = run, names.index(self._picked) if self._picked in names else worst
        self.show_grid(grid)
        self.setToolTip(tip(targets_note()))
        self.setCurrentIndex(self.cells.index(self.target, 0))

    def hold(self) -> None:
        """Stay on the present target, whichever becomes the worst."""
        if self._run:
            self._picked = self._run.model.target_specs[self.target].name

    def _choose(self, current: QModelIndex) -> None:
        if current.isValid() and current.row() != self.target:
            self.target = current.row()
            self.hold()
            self.viewport().update()
            self.chosen.emit()

    def paint_cell(self, painter: CellPainter, box: QRect, row: int, column: int) -> None:
        marked = row == self.target and self.cells.row_count > 1
        painter.set_strong(marked)
        if marked and column == 0:
            painter.wash(QRect(box.left(), box.top(), TIGHT - 1, box.height()), "accent")
        super().paint_cell(painter, box, row, column)


class ToleranceEditor(QFrame):
    """The error that the user accepts in one target: a number, in its unit or in percent of the value."""

    def __init__(
        self, on_change: Callable[[str, Tolerance | None], object], on_problem: Callable[[UserError], object]
    ) -> None:
        super().__init__()
        self._on_change, self._on_problem = on_change, on_problem
        self._shown: tuple[ColumnSpec, Tolerance | None] | None = None
        self.size_field = QLineEdit(placeholderText=_("optional"))
        self.size_field.setAccessibleName(_("Tolerance"))
        self.size_field.editingFinished.connect(self._read)
        self.unit = chooser(lambda _index: self._read())
        self.unit.setAccessibleName(_("Unit"))
        words = _(
            "The error that you can accept. With it, the model is good if {share:.0%} of unseen rows are "
            "within it.",
            share=GOOD_HIT_RATE,
        )
        self.setToolTip(tip(words))
        self.setFixedWidth(124)
        size = row(label("±"), self.size_field, spacing=TIGHT)
        self.setLayout(column(label(_("Tolerance"), "muted"), size, self.unit, STRETCH, spacing=2))

    def show_tolerance(self, spec: ColumnSpec, tolerance: Tolerance | None) -> None:
        if (spec, tolerance) != self._shown:
            self._shown = spec, tolerance
            self.size_field.setText(plain(tolerance.size) if tolerance else "")
            units = [spec.unit or _("absolute"), _("% of the value")]
            fill(self.unit, units, int(bool(tolerance and tolerance.relative)))

    def _read(self) -> None:
        if self._shown:
            spec = self._shown[0]
            try:
                tolerance = parse_tolerance(spec, self.size_field.text(), self.unit.currentIndex() == 1)
            except UserError as error:
                self._on_problem(error)
            else:
                self._on_change(spec.name, tolerance)
