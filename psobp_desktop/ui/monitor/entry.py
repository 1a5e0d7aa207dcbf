"""What the operator types: a lab result, or one row with its batch number."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from PySide6.QtCore import QDateTime, Qt
from PySide6.QtWidgets import QCompleter, QDateTimeEdit, QDialog, QFormLayout, QLineEdit, QWidget

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, joined_sentences, listing, text
from psobp_desktop.core.names import labelled
from psobp_desktop.features.encoding import Category
from psobp_desktop.study.choices.sensor import lab_delay_seconds
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.ui.state.monitor import MonitorState
from psobp_desktop.ui.theme import MARGIN
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, button, column, holding, label, row, scrolling
from psobp_desktop.ui.widgets.cell_view import copied
from psobp_desktop.views.run.tables import valid_values

_WIDTH, _TALLEST_FORM = 460, 360


class _EntryDialog(QDialog):
    """A form that closes once the log has taken it, and otherwise says what is wrong."""

    def __init__(self, parent: QWidget, title: str, state: MonitorState) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self.problem = state, Banner()
        self.batch = QLineEdit()
        self.enter_button = button(_("Enter"), self._enter, look="primary")

    def _lay_out(self, fields: Mapping[str, QWidget], *more_buttons: QWidget) -> None:
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for name, field in fields.items():
            form.addRow(label(name), field)
        area = scrolling(holding(form))
        area.setMinimumSize(_WIDTH, min(form.sizeHint().height() + MARGIN, _TALLEST_FORM))
        buttons = row(*more_buttons, STRETCH, self.enter_button, button(_("Cancel"), self.reject))
        self.setLayout(column(area, self.problem, buttons, grow=area, margin=MARGIN))
        self.enter_button.setDefault(True)

    def _enter(self) -> None:
        raise NotImplementedError

    def _send(self, work: Callable[[Monitor], object]) -> None:
        def refused(problem: object) -> None:
            self.problem.say("poor", problem)
            self.enter_button.setEnabled(True)

        self.enter_button.setEnabled(False)  # a second press would log it twice
        self._state.write(work, self.accept, refused, self)


class ResultDialog(_EntryDialog):
    def __init__(self, parent: QWidget, state: MonitorState) -> None:
        super().__init__(parent, _("Lab result"), state)
        assert state.monitor and state.screen and state.screen.present.entry
        self._newest, specs = state.screen.present.entry, state.monitor.run.model.target_specs
        self.values = {spec.name: QLineEdit() for spec in specs}
        self._doubted: dict[str, str] = {}
        if head := state.monitor.run.model.class_head:
            field = self.values[specs[0].name]
            field.setPlaceholderText(str(listing(head.labels, most=8)))
            field.setCompleter(QCompleter(list(head.labels), field))
        self.time = QDateTimeEdit(displayFormat="yyyy-MM-dd HH:mm")
        delay = timedelta(seconds=lab_delay_seconds(state.monitor.run.model.derivation))
        self.time.setDateTime(
            QDateTime.fromString(f"{self._newest.time - delay:%Y-%m-%d %H:%M}", "yyyy-MM-dd HH:mm")
        )
        self._proposed = None if delay else self.time.dateTime()  # which stands for the newest row
        self.batch.setText("" if delay else self._newest.label)
        self.time.dateTimeChanged.connect(self.batch.clear)
        sample: dict[str, QWidget] = {_("Batch number"): self.batch} if self._newest.label else {}
        sample[_("Sample taken at")] = self.time
        self._lay_out(sample | {labelled(spec): self.values[spec.name] for spec in specs})
        self.values[specs[0].name].setFocus()

    def _enter(self) -> None:
        typed, batch = {name: field.text() for name, field in self.values.items()}, self.batch.text()
        if self._doubts(typed):
            return
        as_proposed = self.time.dateTime() == self._proposed and batch == self._newest.label
        row = self._newest.id if as_proposed else None
        time = datetime.fromisoformat(self.time.text())
        self._send(
            lambda monitor: monitor.enter_results(typed, row=row, label="" if row else batch, time=time)
        )

    def _doubts(self, typed: dict[str, str]) -> bool:
        """Ask once about results that look mistyped."""
        doubts = []
        with suppress(UserError):  # the log will refuse it, and say why
            doubts = self._state.monitor.unlikely_results(typed) if self._state.monitor else []
        if not doubts or typed == self._doubted:
            return False
        self._doubted = typed
        self.problem.say("caution", joined_sentences([*doubts, text("If that is right, press Enter again.")]))
        return True


class RowDialog(_EntryDialog):
    def __init__(self, parent: QWidget, state: MonitorState) -> None:
        super().__init__(parent, _("Enter a row"), state)
        assert state.monitor is not None
        specs, model = state.monitor.typed_specs, state.monitor.run.model
        self.values = {spec.name: QLineEdit() for spec in specs}
        for item in model.inputs:
            if field := self.values.get(item.spec.name):
                # A soft sensor's ranges are those of its smoothed readings.
                field.setPlaceholderText("" if model.correctors else valid_values(item))
                if isinstance(item, Category):
                    field.setCompleter(QCompleter(list(item.levels), field))
        self.paste_button = button(_("Paste rows with their header"), self._paste, "paste", "link")
        fields = {_("Batch number"): self.batch} | {labelled(spec): self.values[spec.name] for spec in specs}
        self._lay_out(fields, self.paste_button)

    def _enter(self) -> None:
        cells, batch = {name: field.text() for name, field in self.values.items()}, self.batch.text()
        self._send(lambda monitor: monitor.enter_row(cells, batch))

    def _paste(self) -> None:
        cells = copied()
        self._send(lambda monitor: monitor.paste(cells.full_text()))
