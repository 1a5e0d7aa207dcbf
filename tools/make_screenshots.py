"""Take the manual's screenshots, in both languages. On Linux without a screen, run it under xvfb-run."""

import os
import tempfile

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from psobp_desktop.core.language import Language, set_language
from psobp_desktop.learners.settings import Settings
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.ui.application import open_window
from psobp_desktop.ui.manual import FOLDER
from psobp_desktop.ui.widgets.deferred import none_deferred
from psobp_desktop.ui.workspace import Page

ROWS = "32\t13\t105\t1.0\n45\t10\t80\t2.0\n24\t18\t120\t1.2\n75\t13\t105\t1.0\n38\t\t140\t0.8\n"
PLAYED_STEPS = 80  # into the shortage of steam


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def take(app: QApplication, language: Language) -> None:
    set_language(language)
    window = open_window(app, Preferences())
    workspace = window.workspace
    window.resize(1024, 540)
    window.show()

    def shoot(page: Page) -> None:
        while not (workspace.tasks.idle and none_deferred()):
            wait(20)
        window.pages.setCurrentIndex(page)
        wait(400)
        while not none_deferred():
            wait(20)
        window.grab().save(str(FOLDER / f"{page.name.lower()}-{language}.png"))

    workspace.open(SAMPLES[0].path)
    shoot(Page.DATASET)
    workspace.data.set_settings(Settings())
    workspace.train()
    for page in (Page.MODEL, Page.RESULTS, Page.PREDICT):
        shoot(page)
    app.clipboard().setText(ROWS)
    window.pages.shown.typed.paste_button.click()
    shoot(Page.PREDICT)
    workspace.open(SAMPLES[-1].path)
    while not workspace.tasks.idle:
        wait(20)
    workspace.train()
    shoot(Page.MONITOR)
    window.pages.shown.play_button.click()
    workspace.monitor.timer.stop()
    shoot(Page.MONITOR)
    for _step in range(PLAYED_STEPS):
        workspace.monitor.player.step()
    workspace.monitor.look()
    shoot(Page.MONITOR)
    window.hide()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        os.environ["PSOBP_HOME"] = profile
        application = QApplication([])
        take(application, "en")
        take(application, "zh")
