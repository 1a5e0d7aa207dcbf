"""Starting the window."""

import gc
import sys
from functools import partial
from importlib import import_module
from inspect import getmembers
from pathlib import Path

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QLocale, QObject, QTimer
from PySide6.QtWidgets import QApplication

from psobp_desktop import APP_NAME
from psobp_desktop.engine.threads import limit_blas
from psobp_desktop.language import Language, set_language
from psobp_desktop.preferences import Preferences
from psobp_desktop.ui.theme import apply_theme
from psobp_desktop.ui.unexpected import ErrorCatcher, tell_of_failed_start
from psobp_desktop.ui.widgets.turns import in_turn
from psobp_desktop.ui.window import MainWindow
from psobp_desktop.ui.workspace import Workspace

# Left out of the start, and loaded one at a time while the user looks at the new window. That is done on the
# GUI thread, because PySide sets its types up on first use, which two threads must not do at once.
_LOADED_LATER = (
    "pyqtgraph",
    "openpyxl",
    *(f"psobp_desktop.ui.{page}.tab" for page in ("dataset", "model", "results", "predict")),
    "psobp_desktop.export.reports",
)
_FIRST_PAINT_MS = 100


def launch(path: Path | None, language: Language | None) -> int:
    app = QApplication([APP_NAME])
    preferences = Preferences.load()
    system: Language = "zh" if QLocale.system().language() == QLocale.Language.Chinese else "en"
    set_language(language or preferences.language or system)
    try:
        window = open_window(app, preferences)
    except Exception as error:
        tell_of_failed_start(error)
        return 1
    ErrorCatcher(window.workspace)
    window.show()
    QTimer.singleShot(_FIRST_PAINT_MS, lambda: load_the_rest(window))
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
    share_interpreter(app)
    return window


def load_the_rest(owner: QObject) -> None:
    for module in (QtCore, QtGui, QtWidgets):
        in_turn(owner, partial(getmembers, module))  # sets up all its types: half of pyqtgraph's import
    for name in _LOADED_LATER:
        in_turn(owner, partial(import_module, name))
    in_turn(owner, gc.freeze)  # or each full collection would go through these modules


def share_interpreter(owner: QObject) -> None:
    """Make Python safe and smooth for a GUI thread beside workers."""
    # Each call from Qt into Python waits this long for a busy worker, and a frame makes hundreds.
    sys.setswitchinterval(0.0002)
    limit_blas()  # its threads would otherwise spin on every core until the first training
    # The cyclic collector would destroy Qt objects in whichever thread it happened to run.
    gc.disable()
    gc.freeze()
    timer = QTimer(owner, interval=1000)
    timer.timeout.connect(_collect_garbage)
    timer.start()


def _collect_garbage() -> None:
    _young, middle, old = gc.get_count()
    gc.collect(2 if old >= 5 else 1 if middle >= 3 else 0)
