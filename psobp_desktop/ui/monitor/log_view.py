"""The log, to search and to export. Nothing here can change or clear it."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit

from psobp_desktop.core.language import _, text
from psobp_desktop.study.monitoring.entries import Query, newest_entries
from psobp_desktop.study.monitoring.released_history import own_log
from psobp_desktop.ui.monitor.jobs import MonitorJobs
from psobp_desktop.ui.widgets.basics import ElidedLabel, button, chooser, column, fill, page, row, tip
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.document import Grid
from psobp_desktop.views.monitor.screen import log_grid

_MOST_SHOWN = 2000
_TYPING_PAUSE_MS = 250
_LANE = "search the log"


class LogView(QFrame):
    def __init__(self, workspace: Workspace, jobs: MonitorJobs) -> None:
        super().__init__()
        self._tasks, self._state = workspace.tasks, workspace.monitor
        self.words = QLineEdit(placeholderText=_("Search for a batch number, a date or a value"))
        self.words.setClearButtonEnabled(True)
        self.not_passed = QCheckBox(_("Only doubtful or failed"))
        self.scope = chooser(lambda _index: self._load())
        fill(self.scope, [_("This model's rows"), _("Rows typed on this PC")], 0)
        self.scope.setMinimumContentsLength(16)
        self.health_button = button(_("Health check"), jobs.check_health, "chart")
        self.health_button.setToolTip(
            tip(_("Judge the model by the logged lab results, and retrain on them."))
        )
        self.export_button = button(_("Export…"), lambda: jobs.export(self._search), "export")
        self.grid, self.note = GridView(), ElidedLabel("muted")
        tools = row(
            self.words, self.not_passed, self.scope, self.health_button, self.export_button, grow=self.words
        )
        self.setLayout(column(page(tools, self.grid, self.note, grow=self.grid)))
        self.typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.typing.timeout.connect(self._load)
        self.words.textChanged.connect(lambda: self.typing.start())
        self.words.returnPressed.connect(self._load)
        self.not_passed.toggled.connect(self._load)
        self._state.replaced.connect(self._load)
        self._state.changed.connect(self._follow)
        self._shown: object = None  # what the log's newest rows were when it was searched

    @property
    def _search(self) -> Query:
        return Query(words=self.words.text(), not_passed=self.not_passed.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _follow(self) -> None:
        """Show new rows as they come, unless the user is busy with older ones."""
        screen, grid = self._state.screen, self.grid
        newest = screen and (screen.present.entry, [own.lab for own in screen.present.targets])
        busy = grid.verticalScrollBar().value() or grid.selectionModel().hasSelection()
        if newest != self._shown and not (busy or self._search != Query() or self._tasks.running(_LANE)):
            self._shown = newest
            self._load()

    def _load(self) -> None:
        self.typing.stop()
        monitor, search, typed = self._state.monitor, self._search, self.scope.currentIndex()
        if monitor is None or not self.isVisible():
            return

        def work(_stop: object) -> tuple[Grid, int]:
            entries = (
                newest_entries(own_log(), None, search, _MOST_SHOWN)
                if typed
                else monitor.search(search, _MOST_SHOWN)
            )
            return log_grid(entries), len(entries)

        def show(found: tuple[Grid, int]) -> None:
            grid, count = found
            self.grid.show_grid(grid)
            for action in (self.export_button, self.health_button):
                action.setEnabled(bool(count) and not typed)
            self.note.setText(
                _("Rows: {count:,}.", count=count)
                if count < _MOST_SHOWN
                else _("The newest {count:,} rows are shown. Search for older ones.", count=count)
            )

        self._tasks.start(_LANE, text("Searching…") if search != Query() else None, work, show, owner=self)
