"""The engineer's one form: where the readings and the lab results are, and where the log is kept."""

from datetime import time
from functools import partial

from msgspec import structs
from PySide6.QtCore import Qt, QTime
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QTimeEdit, QWidget

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.reading import SUFFIXES
from psobp_desktop.study.monitoring.setup import LOG_SUFFIX, Setup
from psobp_desktop.study.monitoring.typed_setup import typed_setup, with_sheets
from psobp_desktop.ui.theme import GAP, MARGIN
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, button, chooser, column, fill, label, row, tip
from psobp_desktop.ui.widgets.file_dialogs import ask_for_folder, ask_what_to_open, ask_where_to_save
from psobp_desktop.ui.workspace import Workspace

_SHIFT_HOURS = 8, 12, 6


class SetupDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Set up monitoring"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._folder = workspace.monitor, workspace.preferences.last_folder
        self._before = (self._state.kept and self._state.kept.run.monitoring) or Setup()
        before, preferences = self._before, workspace.preferences
        self._preferences = preferences
        self.source = QLineEdit(before.source, placeholderText=_("A workbook, or a folder of exports"))
        self.lab = QLineEdit(before.lab, placeholderText=_("Only if the results are in another file"))
        self.log = QLineEdit(before.log, placeholderText=_("Kept on this PC"))
        minutes = plain(round(before.stale_after / 60, 2)) if before.stale_after else ""
        self.stale = QLineEdit(minutes, placeholderText=_("After three missed rows"))
        self.shift_hours, self.shift_start = chooser(lambda _index: None), QTimeEdit()
        self.shift_start.setDisplayFormat("HH:mm")
        self._hours = list(dict.fromkeys([preferences.shift_hours, *_SHIFT_HOURS]))
        fill(self.shift_hours, (_("{count} h", count=hours) for hours in self._hours), 0)
        self.shift_start.setTime(QTime(preferences.shift_start.hour, preferences.shift_start.minute))
        self.sheets = [
            QLineEdit(options.sheet or "", placeholderText=_("Sheet"))
            for options in (before.reading, before.lab_reading)
        ]
        self.source.setMinimumWidth(320)
        grid = QGridLayout()
        grid.setSpacing(GAP)
        fields = {_("Readings"): self.source, _("Lab's file"): self.lab, _("Log"): self.log}
        for place, (name, field) in enumerate((fields | {_("Stale after (min)"): self.stale}).items()):
            grid.addWidget(label(name), place, 0)
            grid.addWidget(field, place, 1)
        for place, field in enumerate((self.source, self.lab)):
            grid.addWidget(button(_("File…"), partial(self._choose_file, field)), place, 2)
            grid.addWidget(button(_("Folder…"), partial(self._choose_folder, field)), place, 3)
            self.sheets[place].setToolTip(tip(_("Only if several sheets could be meant")))
            self.sheets[place].setFixedWidth(100)
            grid.addWidget(self.sheets[place], place, 4)
        grid.addWidget(button(_("File…"), self._choose_log), 2, 2)
        grid.addWidget(label(_("Shifts")), 4, 0)
        grid.addLayout(row(self.shift_hours, label(_("One begins at")), self.shift_start, STRETCH), 4, 1)
        self.problem = Banner()
        self.start_button = button(_("Start"), self._start, "play", "primary")
        self.stop_button = button(_("Stop watching"), self._stop, "stop", "link")
        note = label(_("New and changed rows are noticed within seconds. Your files are only read."), "muted")
        buttons = row(self.stop_button, STRETCH, self.start_button, button(_("Cancel"), self.reject))
        self.setLayout(column(note, grid, self.problem, STRETCH, buttons, margin=MARGIN, spacing=MARGIN))
        self.stop_button.setVisible(bool(before.source))
        self.start_button.setDefault(True)

    def _choose_file(self, field: QLineEdit) -> None:
        if path := ask_what_to_open(self, self.windowTitle(), SUFFIXES, self._folder):
            field.setText(str(path))

    def _choose_folder(self, field: QLineEdit) -> None:
        if path := ask_for_folder(self, self.windowTitle(), self._folder):
            field.setText(str(path))

    def _choose_log(self) -> None:
        if path := ask_where_to_save(self, _("Log"), _("Log"), {LOG_SUFFIX: text("Log")}, self._folder):
            self.log.setText(str(path))

    def _start(self) -> None:
        typed = (field.text() for field in (self.source, self.lab, self.log, self.stale))
        start, hours = self.shift_start.time(), self._hours[self.shift_hours.currentIndex()]
        self._preferences.shift_start, self._preferences.shift_hours = (
            time(start.hour(), start.minute()),
            hours,
        )
        self._preferences.save()
        try:
            self._state.set_up(
                with_sheets(typed_setup(self._before, *typed), *(own.text() for own in self.sheets))
            )
        except UserError as error:
            self.problem.say("poor", error.message)
        else:
            self.accept()

    def _stop(self) -> None:
        self._state.set_up(structs.replace(self._before, source="", lab=""))
        self.accept()
