"""The dialog in which a model's specification limits are typed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, text
from psobp_desktop.core.names import in_units
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.model.limits import Limit, Limits
from psobp_desktop.model.model import Model
from psobp_desktop.study.specifications.limits import grade_columns, make_limit
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, button, chooser, column, fill, label, literal, row


class LimitTable(QFrame):
    """One target's limits: a row for each grade, if a column of grades is chosen, and one for all others."""

    def __init__(self, spec: ColumnSpec, model: Model) -> None:
        super().__init__()
        self.spec, self._given = spec, model.limits.get(spec.name, Limit())
        self._levels: dict[str, list[str]] = {"": []}
        self._levels |= {item.spec.name: sorted(item.levels) for item in grade_columns(model)}
        if by := self._given.by:  # a retrained model may have limits for a grade that it never saw
            self._levels[by] = sorted({*self._levels.get(by, ()), *self._given.grades})
        self.by, self.table = chooser(lambda _index: self._show_grades()), QTableWidget(1, 3)
        names = [_("By {name}", name=name) if name else _("The same for every row") for name in self._levels]
        fill(self.by, names, list(self._levels).index(by))
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self._show_row(0, "", self._given.general)
        self._show_grades()
        self.setLayout(column(*[self.by] * (len(names) > 1), self.table, grow=self.table))

    @property
    def _column(self) -> str:
        return list(self._levels)[self.by.currentIndex()]

    def _show_grades(self) -> None:
        grades = self._levels[self._column]
        own = self._given.grades if self._column == self._given.by else {}
        ends = (in_units(words, self.spec) for words in (_("Lower limit"), _("Upper limit")))
        self.table.setHorizontalHeaderLabels([self._column, *ends])
        self.table.setRowCount(1 + len(grades))
        self._show_name(0, _("All others") if grades else self.spec.name)
        for line, grade in enumerate(grades, 1):
            self._show_row(line, grade, own.get(grade, Range()))

    def _show_name(self, line: int, name: str) -> None:
        item = QTableWidgetItem(name)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.table.setItem(line, 0, item)

    def _show_row(self, line: int, name: str, limits: Range) -> None:
        self._show_name(line, name)
        for place, end in enumerate(limits.typed_ends, 1):
            self.table.setItem(line, place, QTableWidgetItem(end))

    def limit(self) -> Limit:
        """What is typed. A row that cannot be read is selected, and refused."""
        ranges = []
        for line in range(self.table.rowCount()):
            self.table.setCurrentCell(line, 0)  # which also ends any typing
            grade, low, high = (self.table.model().index(line, place).data() for place in range(3))
            try:
                ranges.append(make_limit(self.spec, low, high))
            except UserError as error:
                if not self._column:
                    raise
                raise UserError(text("{name}: {reason}", name=grade, reason=error.message)) from None
        own = zip(self._levels[self._column], ranges[1:], strict=True)
        grades = {grade: limits for grade, limits in own if limits.is_bounded}
        return Limit(ranges[0], self._column if grades else "", grades)


class LimitsDialog(QDialog):
    """A page of limits for each target. Once accepted, `limits` has an entry for every target."""

    def __init__(self, parent: QWidget, model: Model) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Specification limits"))
        self.limits = Limits()
        self.pages = [LimitTable(spec, model) for spec in model.target_specs]
        self._tabs, self.problem = QTabWidget(tabBarAutoHide=True, documentMode=True), Banner()
        for page in self.pages:
            self._tabs.addTab(page, literal(page.spec.name))
        self.save_button = button(_("Apply"), self._apply, look="primary")
        self.save_button.setDefault(True)
        words = _("Leave an end blank if it is open. Save the model to take the limits to another PC.")
        buttons = row(STRETCH, self.save_button, button(_("Cancel"), self.reject))
        note = label(words, "muted", wrap=True)
        self.setLayout(column(note, self._tabs, self.problem, buttons, grow=self._tabs, margin=MARGIN))
        self.resize(520, 400 if grade_columns(model) else 240)

    def _apply(self) -> None:
        for page in self.pages:
            try:
                self.limits[page.spec.name] = page.limit()
            except UserError as error:
                self._tabs.setCurrentWidget(page)
                self.problem.say("poor", error.message)
                return
        self.accept()
