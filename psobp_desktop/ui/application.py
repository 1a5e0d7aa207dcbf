"""Starting the window."""

import gc
import sys
from functools import partial
from importlib import import_module
from inspect import getmembers
from pathlib import Path

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QLocale, QTimer
from PySide6.QtWidgets import QApplication

from psobp_desktop import APP_NAME
from psobp_desktop.core.language import Language, hide_option_hints, set_language
from psobp_desktop.engine.threads import limit_blas
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.ui.tasks import TaskRunner
from psobp_desktop.ui.theme import apply_theme
from psobp_desktop.ui.unexpected import ErrorCatcher, tell_of_failed_start
from psobp_desktop.ui.widgets.deferred import defer, none_deferred
from psobp_desktop.ui.window import MainWindow
from psobp_desktop.ui.workspace import Workspace

# Left out of the start, and loaded while the user looks at the new window. That is done on the GUI thread:
# PySide sets its types up on first use, and a library's parts import each other, which two threads must not
# do at once.
_DEFERRED_IMPORTS = (
    *("multiprocessing.connection", "pydoc", "PySide6.QtTest"),  # a third of pyqtgraph's import
    "pyqtgraph",
    *(f"psobp_desktop.ui.{page}.tab" for page in ("dataset", "model", "results", "predict", "monitor")),
    *("lxml.etree", "xlsxwriter", "psobp_desktop.writers.reports"),
)
_FIRST_PAINT_MS = 100
_COLLECTION_MS = 150


def launch(path: Path | None, language: Language | None) -> int:
    app = QApplication([APP_NAME])
    preferences = Preferences.load()
    system: Language = "zh" if QLocale.system().language() == QLocale.Language.Chinese else "en"
    set_language(language or preferences.language or system)
    hide_option_hints()
    try:
        window = open_window(app, preferences)
    except Exception as error:
        tell_of_failed_start(error)
        return 1
    ErrorCatcher(window.workspace)
    window.show()
    QTimer.singleShot(_FIRST_PAINT_MS, lambda: load_the_rest(window.workspace.tasks))
    if path:
        window.workspace.open(path)
    return app.exec()


def open_window(app: QApplication, preferences: Preferences) -> MainWindow:
    apply_theme(app)
    window = MainWindow(Workspace(preferences))

    def follow_system_theme() -> None:
        apply_theme(app)
        window.rebuild()

    app.styleHints().colorSchemeChanged.connect(follow_system_theme)
    share_interpreter(window.workspace.tasks)
    return window


def load_the_rest(tasks: TaskRunner) -> None:
    def load_pandas() -> None:
        tasks.start("load", None, lambda _stop: import_module("pandas"), keep)

    def keep(_pandas: object) -> None:
        gc.freeze()  # or each full collection would go through these modules

    for module in (QtCore, QtGui, QtWidgets):
        defer(tasks, partial(getmembers, module))  # sets up all its types: half of pyqtgraph's import
    for name in _DEFERRED_IMPORTS:
        defer(tasks, partial(import_module, name))
    defer(tasks, load_pandas)


def share_interpreter(tasks: TaskRunner) -> None:
    """Make Python safe and smooth for a GUI thread beside workers."""
    # Each call from Qt into Python waits this long for a busy worker, and a frame makes hundreds.
    # Windows takes less than a millisecond for 0, and waiting threads would then spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    limit_blas()  # its threads would otherwise spin on every core until the first training
    # The cyclic collector would destroy Qt objects in whichever thread it happened to run.
    gc.disable()
    gc.freeze()
    timer = QTimer(tasks, interval=_COLLECTION_MS)
    timer.timeout.connect(lambda: _collect_garbage(tasks))
    timer.start()


def _collect_garbage(tasks: TaskRunner) -> None:
    """Collect little and often. A full collection waits until no task holds many objects."""
    young, middle, old = gc.get_count()
    if not none_deferred():
        return
    if tasks.idle and old >= 10:
        gc.collect()
    elif young >= gc.get_threshold()[0]:
        gc.collect(int(middle >= 2))
