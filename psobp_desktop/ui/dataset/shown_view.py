"""A view of the data that does its work only while it is in sight."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from psobp_desktop.ui.workspace import Workspace


class ShownView(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._data, self._tasks = workspace.data, workspace.tasks
        self._stale = True
        self._data.selection_changed.connect(self.outdate)

    def outdate(self) -> None:
        self._stale = True
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.redraw()

    def redraw(self) -> None:
        raise NotImplementedError
