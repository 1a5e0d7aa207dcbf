"""The window under test, and the means to wait for it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Self

from PySide6.QtCore import QEventLoop, QLoggingCategory, Qt, QTimer
from PySide6.QtWidgets import QApplication

from psobp_desktop import APP_NAME
from psobp_desktop.core.errors import UserError
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.application import open_window
from psobp_desktop.ui.widgets.deferred import none_deferred


class Failure(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._errors: list[BaseException] = []
        self.window = open_window(QApplication([APP_NAME]), Preferences())
        self.workspace = self.window.workspace
        self.workspace.problem.connect(lambda problem: self._errors.append(UserError(problem)))
        sys.excepthook = lambda _kind, error, _traceback: self._errors.append(error)

    def __enter__(self) -> Self:
        QLoggingCategory.setFilterRules("default.warning=false")  # Qt grumbles about unseen windows
        self.window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)  # out of the user's reach
        self.window.show()
        return self

    def __exit__(self, *_raised: object) -> None:
        self.workspace.tasks.shut_down()
        self.window.hide()
        sys.excepthook = sys.__excepthook__

    @property
    def run(self) -> Run:
        if self.workspace.runs.current is None:
            raise Failure("There is no model.")
        return self.workspace.runs.current.run

    def settle(self) -> None:
        """Wait until the window's tasks are done, and raise what went wrong in them."""
        loop = QEventLoop()
        while True:
            QTimer.singleShot(10, loop.quit)
            loop.exec()
            if self._errors:
                raise self._errors[0]
            if self.workspace.tasks.idle and none_deferred():
                return

    def save(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        self.workspace.save(path, lambda _stop: write(path))
        self.settle()
        expect(path.stat().st_size, f"{name} is empty.")
        return path
