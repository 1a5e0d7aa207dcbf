"""One line in which a condition on a column is put together, for a rule or for the table's filter."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidgetAction,
)

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, listing
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.features.rows.rules import SIGNS, Rule, Sign, label_rule, labels_of, make_rule, steady_rule
from psobp_desktop.ui.widgets.basics import button, chooser, fill, label, literal, row, tip

_LABEL_SIGNS: tuple[Sign, ...] = ("=", "!=")
_FIELD_WIDTH = 150


class TickList(QPushButton):
    """A button that names the ticked labels, and opens the list of all."""

    def __init__(self) -> None:
        super().__init__()
        self.items, menu = QListWidget(), QMenu(self)
        self.items.setSelectionMode(QListWidget.SelectionMode.MultiSelection)  # the whole line takes a click
        self.items.itemSelectionChanged.connect(self._show_ticks)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.items)
        menu.addAction(holder)
        self.setMenu(menu)
        self.setFixedWidth(_FIELD_WIDTH)

    @property
    def ticked(self) -> list[str]:
        return sorted(item.text() for item in self.items.selectedItems())

    def show_labels(self, labels: list[str]) -> None:
        self.items.clear()
        for words in labels:
            QListWidgetItem(words, self.items).setFlags(
                Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
            )
        self._show_ticks()
        self.items.setFixedHeight(min(len(labels), 10) * self.items.sizeHintForRow(0) + 8)

    def _show_ticks(self) -> None:
        for item in map(self.items.item, range(self.items.count())):
            item.setCheckState(Qt.CheckState.Checked if item.isSelected() else Qt.CheckState.Unchecked)
        words = str(listing(self.ticked)) or _("Choose…")
        self.setText(
            literal(self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, self.width() - 44))
        )


class RuleEditor(QFrame):
    made = Signal(object)
    refused = Signal(object)  # why; None once the cause may have gone

    def __init__(self, lead: str, verb: str, *, steady: bool = False) -> None:
        super().__init__()
        self._offers_steady, self._table = steady, Table([])
        self._shown: Column | None = None
        self._signs: tuple[Sign, ...] = ()
        self.column, self.sign = chooser(self._show_column), chooser(self._show_fields)
        self.sign.setSizeAdjustPolicy(self.sign.SizeAdjustPolicy.AdjustToContents)
        self.sign.setMinimumContentsLength(2)
        self.value, self.ticks, self.span = QLineEdit("0"), TickList(), QLineEdit(_("30 min"))
        self._over = label(_("for"))
        self.span.setToolTip(tip(_("How far to look back, such as 30 min or 10 rows")))
        for field in (self.value, self.span):
            field.returnPressed.connect(self._make)
        self.span.setFixedWidth(_FIELD_WIDTH // 2)
        self.add_button = button(verb, self._make)
        fields = (self.column, self.sign, self.value, self.ticks, self._over, self.span)
        self.setLayout(row(label(lead), *fields, self.add_button, grow=self.column))

    def show_table(self, table: Table) -> None:
        self._table, name = table, self._shown.name if self._shown else ""
        fill(self.column, table.names, table.names.index(name) if name in table.names else 0)
        self._show_column()

    @property
    def _is_steady(self) -> bool:
        return self.sign.currentIndex() == len(self._signs)

    def _show_column(self, _index: int = 0) -> None:
        before, shown = self._shown, self._table.columns[self.column.currentIndex()]
        self._shown = shown
        if before is None or before.kind is not shown.kind:
            self._signs = _LABEL_SIGNS if shown.values.dtype == object else SIGNS
            steady = [_("steady within")] * (self._offers_steady and shown.kind is Kind.NUMBER)
            fill(self.sign, [*self._signs, *steady], 0)
        if shown is not before:
            if shown.kind is Kind.CATEGORY:
                self.ticks.show_labels(labels_of(shown))
            self._show_fields()

    def _show_fields(self, _index: int = 0) -> None:
        ticked = self._shown is not None and self._shown.kind is Kind.CATEGORY
        self.value.setMaximumWidth(_FIELD_WIDTH // 2 if self._is_steady else _FIELD_WIDTH)
        self.value.setToolTip(tip(_("The highest value minus the lowest")) if self._is_steady else "")
        self.value.setVisible(not ticked)
        self.ticks.setVisible(ticked)
        for widget in (self._over, self.span):
            widget.setVisible(self._is_steady)
        self.refused.emit(None)

    def _rule(self) -> Rule:
        assert self._shown is not None
        if self._is_steady:
            return steady_rule(self._shown, self.value.text(), self.span.text())
        sign = self._signs[self.sign.currentIndex()]
        if self._shown.kind is Kind.CATEGORY:
            return label_rule(self._shown, sign, self.ticks.ticked)
        return make_rule(self._shown, sign, self.value.text())

    def _make(self) -> None:
        try:
            rule = self._rule()
        except UserError as error:
            self.refused.emit(error.message)
        else:
            self.refused.emit(None)
            self.made.emit(rule)
