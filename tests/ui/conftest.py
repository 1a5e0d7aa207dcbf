import gc

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QPushButton

from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.ui.theme import apply_theme
from psobp_desktop.ui.widgets.deferred import none_deferred
from psobp_desktop.ui.window import MainWindow
from psobp_desktop.ui.workspace import Page, Workspace
from tests.tables import QUICK, kiln, write_csv


class User:
    """Works the real widgets. Only the system's file dialogs are replaced."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.workspace = Workspace(Preferences.load())
        self.window = MainWindow(self.workspace)
        self.window.resize(1024, 540)
        self.window.show()
        self.questions, self.unexpected, self._answers = [], [], []
        self.answering = QTimer(self.window, interval=10)
        self.answering.timeout.connect(self._answer)
        self.answering.start()

    @property
    def tab(self):
        return self.window.pages.shown

    def wait(self):
        self.qtbot.waitUntil(lambda: self.workspace.tasks.idle and none_deferred(), timeout=60_000)
        QApplication.processEvents()

    def click(self, button, file=None, wait=True):
        assert button.isVisible() and button.isEnabled()
        self.will_choose(file)
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        if wait:
            self.wait()

    def switch_language(self):
        """Tasks may still be running afterwards."""
        self.click(self.window.language_button, wait=False)
        self.qtbot.waitUntil(none_deferred, timeout=60_000)

    def go(self, page, tabs=None):
        bar = (tabs or self.window.pages).tabBar()
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(page).center())
        self.wait()
        return self.tab

    def type(self, editor, words):
        editor.selectAll()
        self.qtbot.keyClicks(editor, words)
        self.wait()

    def choose(self, box, words):
        box.setCurrentIndex(box.findText(words))
        assert box.currentText() == words
        box.activated.emit(box.currentIndex())
        self.wait()

    def click_cell(self, view, row, column):
        place = view.visualRect(view.model().index(row, column)).center()
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def drop(self, *paths):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(path) for path in paths])
        none = Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(
            QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, mime, Qt.MouseButton.LeftButton, none)
        )
        self.wait()

    def will_answer(self, *answers):
        """Press these buttons in the next questions."""
        self._answers += answers

    def _answer(self):
        """A question that no test expected is cancelled and recorded, so that it cannot hang the suite."""
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox) and box.parent().window() is self.window:
            self.questions.append(box.text())
            if not self._answers:
                self.unexpected.append(box.text())
            words = self._answers.pop(0) if self._answers else None
            next((button for button in box.buttons() if button.text() == words), box.escapeButton()).click()

    def menu(self, words, file=None):
        """Choose an entry of the menu bar."""
        self.will_choose(file)
        [action] = (a for a in self.window.menuBar().findChildren(QAction) if a.text() == words)
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def press(self, words, within=None, file=None):
        buttons = (within or self.window).findChildren(QPushButton)
        self.click(next(b for b in buttons if b.text() == words and b.isVisible()), file)

    def will_choose(self, file):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(file or ""), ""))
        several = [str(own) for own in (file if isinstance(file, list) else [file]) if own]
        self._monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (several, ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(file or ""))

    def set(self, **settings):
        tab = self.go(Page.MODEL)
        for name, words in settings.items():
            editor = (tab.basic.editors | tab.advanced.editors)[name]
            (self.choose if hasattr(editor, "findText") else self.type)(editor, words)
        return tab

    def train(self, **settings):
        self.click(self.set(**({"method": "PSO-BP"} | QUICK | settings)).train_button)
        return self.tab


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def user(themed, qtbot, monkeypatch):
    gc.disable()  # as in the app: a worker's collection would destroy widgets off the GUI thread
    user = User(qtbot, monkeypatch)
    yield user
    user.workspace.tasks.shut_down()
    user.window.hide()
    user.window.deleteLater()
    qtbot.wait(1)
    gc.enable()
    assert not user.unexpected


@pytest.fixture
def start(user, qtbot, monkeypatch):
    """Opens a further window."""
    user.wait()
    others = []

    def start():
        others.append(User(qtbot, monkeypatch))
        others[-1].wait()
        return others[-1]

    yield start
    for other in others:
        other.workspace.tasks.shut_down()
        other.window.deleteLater()
    assert not any(other.unexpected for other in others)


@pytest.fixture
def kiln_file(tmp_path):
    return write_csv(tmp_path / "kiln.csv", kiln())
