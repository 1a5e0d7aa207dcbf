"""The main window: it frames the tabs, takes dropped files, and guards unsaved work."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QSize, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from psobp_desktop import APP_NAME
from psobp_desktop.core.language import Language, Text, _, current_language, set_language
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.study.files.model_file import SUFFIX
from psobp_desktop.study.files.study_file import STUDY_SUFFIX
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.menus import LANGUAGE_NAMES, MenuBar
from psobp_desktop.ui.pages import Pages
from psobp_desktop.ui.status_bar import StatusBar
from psobp_desktop.ui.widgets.banner import Banner, BannerStack
from psobp_desktop.ui.widgets.basics import button, column, holding
from psobp_desktop.ui.widgets.deferred import defer
from psobp_desktop.ui.widgets.questions import ask
from psobp_desktop.ui.workspace import Page, Workspace


class MainWindow(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.workspace, self.jobs = workspace, Jobs(self, workspace)
        self._qt_texts = QTranslator(self)
        self._build(Page.DATASET)
        self.pages.bring_up_to_date()
        if not self.restoreGeometry(workspace.preferences.geometry):
            self.resize(QSize(1280, 780).boundedTo(self.screen().availableSize() - QSize(16, 40)))
        workspace.problem.connect(self._show_problem)
        workspace.recovery.changed.connect(self._offer_recovery)
        workspace.second_try.connect(self._offer_second_try)
        workspace.page_wanted.connect(self._hide_problem)
        workspace.saved.connect(self._hide_problem)
        workspace.tasks.asked.connect(self._hide_problem)
        workspace.data.recipe_changed.connect(self._hide_problem)
        workspace.runs.opened.connect(self._suggest_set_up)
        for signal in (workspace.runs.current_changed, workspace.data.table_changed, workspace.data.renewed):
            signal.connect(self._drop_suggestion)
        workspace.study.changed.connect(self._show_title)
        workspace.study.file_changed.connect(self._show_title)

    def _build(self, page: int) -> None:
        """Build the widgets. They hold no state, so a new language or theme simply gets new ones."""
        QCoreApplication.removeTranslator(self._qt_texts)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if current_language() == "zh" and self._qt_texts.load("qtbase_zh_CN", folder):
            QCoreApplication.installTranslator(self._qt_texts)
        self.problem, self.pages = Banner(closable=True), Pages(self.workspace, self.jobs, page)
        other: Language = "en" if current_language() == "zh" else "zh"
        self.language_button = button(
            LANGUAGE_NAMES[other], lambda: self.switch_language(other), "language", "link"
        )
        self.pages.setCornerWidget(self.language_button)
        self.setMenuBar(MenuBar(self, self.workspace, self.jobs, self.switch_language))
        self.setStatusBar(StatusBar(self.workspace))
        self.offer, self.suggestion = Banner(), Banner(closable=True)
        banners = BannerStack(self.problem, self.offer, self.suggestion)
        self.setCentralWidget(holding(column(banners, self.pages, grow=self.pages, spacing=0)))
        self._offer_recovery()
        self._show_title()

    def _show_title(self) -> None:
        name, mark = self.workspace.study_name, "*" if self.workspace.study.unsaved else ""
        self.setWindowTitle(f"{name}{mark} - {APP_NAME}" if name else APP_NAME)

    def rebuild(self) -> None:
        """Build the widgets again in deferred steps, and paint them only once they are whole."""
        page, views = self.pages.currentIndex(), self.pages.inner_tabs
        view = views.currentIndex() if views else 0

        def frame() -> None:
            self.setUpdatesEnabled(False)
            self._build(self.pages.currentIndex())

        def return_to_view() -> None:
            if self.pages.currentIndex() == page and (views := self.pages.inner_tabs):
                views.setCurrentIndex(view)

        self.pages.drop_hidden_tabs()
        steps = (
            frame,
            lambda: self.pages.bring_up_to_date(),
            return_to_view,
            lambda: self.setUpdatesEnabled(True),
        )
        for step in steps:
            defer(self, step)

    def switch_language(self, language: Language) -> None:
        set_language(language)
        self.workspace.preferences.language = language
        self.workspace.preferences.save()
        self.rebuild()

    def _show_problem(self, problem: Text) -> None:
        self.problem.say("poor", problem)

    def _offer_second_try(self, problem: Text, try_again: Callable[[], object]) -> None:
        self.problem.say("poor", problem, actions=[button(_("Try again"), try_again, "redo")])

    def _offer_recovery(self) -> None:
        recovery = self.workspace.recovery
        if not recovery.offered:
            self.offer.say("caution", recovery.problem, actions=[button(_("OK"), recovery.dismiss_problem)])
            return
        words = _("The app did not close normally. Unsaved work was kept: {names}.", names=recovery.described)
        answers = [
            button(_("Restore"), self._restore, "redo", "primary"),
            button(_("Discard"), recovery.discard),
        ]
        self.offer.say("note", words, actions=answers)

    def _suggest_set_up(self) -> None:
        """Offer to set the open table up like a model just opened. An operator has no table."""
        if (table := self.workspace.data.table) is not None:
            words = _("Set {name} up the way this model was made?", name=table.source or _("Pasted cells"))
            self.suggestion.say(
                "note", words, actions=[button(_("Set it up"), self.jobs.set_up_like_model, "table")]
            )

    def _drop_suggestion(self) -> None:
        self.suggestion.hide()

    def _restore(self) -> None:
        recovery = self.workspace.recovery
        if recovery.replaces_study:
            self.jobs.study.leave(recovery.restore)
        else:
            recovery.restore()

    def _hide_problem(self) -> None:
        self.problem.hide()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path, *more = (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        predicting = self.pages.currentIndex() == Page.PREDICT and self.workspace.runs.current
        if not predicting or path.suffix.lower() in (SUFFIX, STUDY_SUFFIX):
            # Deferred: a question asked during a drop would freeze the window that the file came from.
            defer(self, lambda: self.jobs.open_path(path, *more))
        elif self.workspace.health.in_view:
            self.workspace.health.check_files(Sources.of(path, *more))
        else:
            self.workspace.predictions.predict_sources(Sources.of(path, *more))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._confirm_close():
            event.ignore()
            return
        self.workspace.tasks.shut_down()
        self.workspace.recovery.close()
        self.workspace.preferences.geometry = bytes(self.saveGeometry().data())
        self.workspace.preferences.save()

    def _confirm_close(self) -> bool:
        if task := self.workspace.tasks.shown:
            question = _("Still at work: {task} Stop it and close?", task=task.label)
            if ask(self, question, [_("Stop and close")]) is None:
                return False
        return self.jobs.study.may_discard(self.close, _("Close without saving"))
