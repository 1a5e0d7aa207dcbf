"""All the state of the window. Tabs show it and change it, and never call each other."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from threading import Event, Lock

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from psobp_desktop import RESOURCES
from psobp_desktop.core.errors import SystemRefusal
from psobp_desktop.core.files import NO_FILE, Stamp, check_destination, stamp_of
from psobp_desktop.core.language import Text, _, text
from psobp_desktop.model.limits import Limits
from psobp_desktop.reading.assembly.sources import RowSource
from psobp_desktop.study.files.model_file import SUFFIX
from psobp_desktop.study.files.preferences import Letterhead, Preferences
from psobp_desktop.study.files.study_file import STUDY_SUFFIX, load_study, save_study
from psobp_desktop.study.letterhead import letterhead_of
from psobp_desktop.study.runs import run_edits
from psobp_desktop.study.specifications.limits import remember_limits
from psobp_desktop.study.study import Study
from psobp_desktop.ui.state.comparison import ComparisonState
from psobp_desktop.ui.state.data import READING_LANE, DataState
from psobp_desktop.ui.state.health import HealthState
from psobp_desktop.ui.state.monitor import MonitorState
from psobp_desktop.ui.state.predictions import PredictionState
from psobp_desktop.ui.state.recovery import RecoveryState
from psobp_desktop.ui.state.rows import RowState
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.state.set_points import SetPointState
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.state.what_if import WhatIfState
from psobp_desktop.ui.tasks import TaskRunner
from psobp_desktop.ui.widgets.deferred import defer


class Page(IntEnum):
    DATASET = 0
    MODEL = 1
    RESULTS = 2
    PREDICT = 3
    MONITOR = 4


class Workspace(QObject):
    page_wanted = Signal(int)
    problem = Signal(object)
    second_try = Signal(object, object)  # follows a problem that may pass: its words, and what to call
    saved = Signal(object)

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self._saving_study = preferences, Lock()
        self.tasks = TaskRunner(self)
        self.study = StudyState(self)
        self.data = DataState(self.tasks, self.study)
        self.rows = RowState(self.tasks, self.data)
        self.runs = RunState(self.tasks, self.study)
        self.comparing = ComparisonState(self.tasks, self.study, self.data)
        self.predictions = PredictionState(self.tasks, self.study, self.runs)
        self.what_if = WhatIfState(self.tasks, self.data, self.runs, self.predictions)
        self.set_points = SetPointState(self.tasks, self.study, self.runs)
        self.health = HealthState(self.tasks, self.study, self.runs)
        self.monitor = MonitorState(self.tasks, self.study, self.runs)
        self.recovery = RecoveryState(self.tasks, self.study)
        self.tasks.failed.connect(self.problem)
        self.recovery.restored.connect(self._show_study)
        self.data.opened.connect(lambda path: self._arrive(path, Page.DATASET))
        self.data.renewed.connect(lambda: self.page_wanted.emit(Page.DATASET))
        self.rows.table_wanted.connect(lambda: self.page_wanted.emit(Page.DATASET))
        self.runs.opened.connect(self._put_to_work)
        self.runs.trained.connect(lambda: defer(self, lambda: self.page_wanted.emit(Page.RESULTS)))

    @property
    def study_name(self) -> str:
        """The name of the study's file, or else of its table. It is empty without either."""
        if self.study.path:
            return self.study.path.name
        return (self.data.table.source or _("Pasted cells")) if self.data.table is not None else ""

    @property
    def letterhead(self) -> Letterhead:
        kept = self.runs.current
        known = letterhead_of(kept.run if kept else None, self.preferences)
        return known if kept else replace(known, title=self.study.now.title or known.title)

    def set_report_details(self, letterhead: Letterhead) -> None:
        """Give the title to the current model, or else to those to come, and remember the rest on this PC."""
        self.preferences.letterhead = replace(letterhead, title="")
        self.preferences.save()
        study, kept, title = self.study.now, self.runs.current, letterhead.title
        self.study.change(
            run_edits.with_report_title(study, kept, title) if kept else study.with_title(title)
        )

    def set_limits(self, limits: Limits) -> None:
        """Change the current model's specification limits, and remember them to offer for other models."""
        if kept := self.runs.current:
            remember_limits(self.preferences, kept.run.model, limits)
            self.study.change(run_edits.with_limits(self.study.now, kept, limits))
            self.preferences.save()

    def open(self, path: Path, *more: Path) -> None:
        """Open a model, a study or a table. `Jobs.open_path` first asks about the work that would be lost."""
        if path.suffix.lower() == SUFFIX:
            self.runs.open(path)
        elif path.suffix.lower() == STUDY_SUFFIX:
            self._open_study(path)
        else:
            self.data.open(path, more=more)

    def _open_study(self, path: Path) -> None:
        def done(found: tuple[Stamp, Study]) -> None:
            stamp, study = found
            self.study.replace(study, path.absolute(), stamp)
            self.preferences.remember(path, study=True)
            self._show_study()

        label = text("Opening {name}…", name=path.name)
        self.tasks.start(READING_LANE, label, lambda _stop: (stamp_of(path), load_study(path)), done)

    def save_study(
        self, path: Path, then: Callable[[], object] | None = None, seen: Stamp | None = None
    ) -> None:
        """Save the study; with `seen`, only over that state of the file."""
        state, serial = self.study, self.study.serial
        study, stored = state.now, self.runs.study_with_choice()
        written = NO_FILE

        def write(_stop: Event) -> None:
            nonlocal written
            with self._saving_study:  # or a slow save could end after a later one, and undo it
                save_study(stored, path, seen)
                written = stamp_of(path)

        def saved() -> None:
            self.preferences.remember(path, study=True)
            if state.serial != serial:  # another study was opened meanwhile
                return
            state.mark_saved(study, path, written)
            if then:
                then()

        self.save(path, write, saved)

    def train(self) -> None:
        if self.data.table is not None and not self.runs.training:
            self.comparing.in_view = False
            self.runs.train()
            self.page_wanted.emit(Page.MODEL)

    def refit(self) -> None:
        self.runs.refit()
        self.page_wanted.emit(Page.MODEL)

    def add_trials(self, path: Path) -> None:
        """Append a workbook of trials, and show their rows, for the results to be typed in."""
        count = len(self.study.now.table)

        def show() -> None:
            self.rows.choose(list(range(count, len(self.study.now.table))))
            self.rows.table_wanted.emit()

        self.data.add(RowSource(path), then=show)

    def go_on_to_predict(self) -> None:
        self.page_wanted.emit(Page.PREDICT)
        if self.predictions.training_table_is_open_ended:
            self.predictions.predict_training_table()

    def save(
        self, path: Path, write: Callable[[Event], object], then: Callable[[], object] | None = None
    ) -> None:
        from psobp_desktop.writers.reports import prepare_drawing

        prepare_drawing(path)
        refused_by_system = Event()
        sources = [
            *self.study.now.source_paths,
            *(self.predictions.sources.paths if self.predictions.sources else ()),
            *(self.health.sources.paths if self.health.sources else ()),
            *(self.study.now.earlier_paths(self.runs.current) if self.runs.current else ()),
            *(self.monitor.monitor.files if self.monitor.monitor else ()),
        ]

        def work(stop: Event) -> None:
            check_destination(path, sources)
            try:
                write(stop)
            except SystemRefusal:
                refused_by_system.set()
                raise

        def failed(problem: Text) -> None:
            self.problem.emit(problem)
            if refused_by_system.is_set():
                self.second_try.emit(problem, lambda: self.save(path, write, then))

        def done(_nothing: None) -> None:
            self.preferences.folder = str(path.parent)
            self.saved.emit(path)
            if then:
                then()

        self.tasks.start(
            f"save {path}", text("Saving {name}…", name=path.name), work, done, on_problem=failed
        )

    def _show_study(self) -> None:
        self.page_wanted.emit(Page.RESULTS if self.runs.all else Page.DATASET)

    def _put_to_work(self, path: Path) -> None:
        """Go on with a model just opened. One that is set up for monitoring carries on with that."""
        setup = self.runs.current.run.monitoring if self.runs.current else None
        if watches := bool(setup and setup.source):
            self.monitor.use_current()
        self._arrive(path, Page.MONITOR if watches else Page.PREDICT)

    def _arrive(self, path: Path | None, page: Page) -> None:
        if path and not path.is_relative_to(RESOURCES):
            self.preferences.remember(path)
        self.page_wanted.emit(page)
