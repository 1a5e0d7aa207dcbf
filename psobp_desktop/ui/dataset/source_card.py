"""One source in the list of sources: its sheet, its reading choices, and how its rows were matched."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _
from psobp_desktop.core.table import JoinReport, JoinRule, ReadOptions
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.reading.assembly.accounts import join_account, offered_rules, rule_words, spelt_age
from psobp_desktop.reading.assembly.sources import Join
from psobp_desktop.ui.dataset.reading_form import ReadingForm
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import ElidedLabel, chooser, column, fill, label, row, tip, tool


class SourceCard(QFrame):
    refused = Signal(object)

    def __init__(self, data: DataState, place: int) -> None:
        super().__init__()
        assert data.sources is not None and data.table is not None
        self.setProperty("look", "card")
        self._data, self._sources, self._place = data, data.sources, place
        source, report = self._sources.all[place], data.table.reports[place]
        self.name, self.sheet = ElidedLabel(), chooser(lambda index: self._read(report.sheets[index]))
        self.name.setText((source.path or self._sources.main).name)
        self.sheet.setMinimumContentsLength(26)
        fill(self.sheet, report.sheets, -1)
        self.reading: ReadingForm | None = None
        self.reading_button = tool("table", self._fold_reading, _("How it is read"))
        self.remove_button = tool("close", partial(data.reread_without, place), _("Remove"))
        self.remove_button.setEnabled(isinstance(source, Join) or len(self._sources.parts) > 1)
        kind = label(
            _("Joined") if isinstance(source, Join) else _("Appended") if place else _("Main"), "muted"
        )
        kind.setMinimumWidth(44)
        self.account = label(look="muted", wrap=True)
        tools = (self.sheet, self.reading_button, self.remove_button)
        heading = row(kind, self.name, *tools, grow=self.name, spacing=TIGHT)
        self._layout = column(heading, spacing=2)
        self._layout.setContentsMargins(GAP, TIGHT, TIGHT, TIGHT)
        self.setLayout(self._layout)
        if isinstance(report, JoinReport):
            self._layout.addLayout(self._matching(report))
        else:
            heading.insertWidget(2, self.account)
            self.account.setWordWrap(False)
            files = _("Files: {count:,}.", count=report.files) + " " if report.files != 1 else ""
            self.account.setText(files + _("Rows: {count:,}.", count=report.rows))
        if len(report.sheets) > 1 and report.options.sheet in report.sheets:
            self.sheet.setCurrentIndex(report.sheets.index(report.options.sheet))
        else:
            self.sheet.hide()

    def _matching(self, report: JoinReport) -> QLayout:
        """The account of a join, beside what it is matched by and how long an input holds."""
        rules = offered_rules(report)
        self.matching = chooser(lambda index: self._match(rules[index]))
        self.matching.setMinimumContentsLength(10)
        fill(self.matching, (str(rule_words(rule)) for rule in rules), 0)
        self.matching.setToolTip(tip(_("What the rows are matched by")))
        self.age = QLineEdit(spelt_age(report.plan.rule.age))
        self.age.setFixedWidth(64)
        self.age.setEnabled(bool(report.plan.rule.by_time))
        self.age.setToolTip(
            tip(_("An input keeps its last value this long. A target stays on its own rows."))
        )
        self.age.editingFinished.connect(self._hold)
        assert self._data.table is not None
        self.account.setText("\n".join(map(str, join_account(report, len(self._data.table)))))
        parts = (self.account, self.matching, label(_("Holds for"), "muted"), self.age)
        return row(*parts, grow=self.account, spacing=TIGHT)

    def _read(self, sheet: str) -> None:
        self._data.read_with(ReadOptions(sheet=sheet), self._place)

    def _match(self, rule: JoinRule) -> None:
        self._data.reread(self._sources.with_rule(rule, self._place))

    def _hold(self) -> None:
        source = self._sources.all[self._place]
        if isinstance(source, Join) and self.age.isModified():
            self.age.setModified(False)
            try:
                self._match(structs.replace(source.rule, age=parse_duration(self.age.text()) or None))
            except UserError as error:
                self.refused.emit(error.message)

    def _fold_reading(self) -> None:
        if self.reading is None:
            self.reading = ReadingForm(self._data, self._place)
            self.reading.refused.connect(self.refused)
            self.reading.setFixedHeight(self.reading.sizeHint().height())
            self._layout.addWidget(self.reading)
        else:
            self.reading.setVisible(not self.reading.isVisible())
