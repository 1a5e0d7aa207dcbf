"""The health check of the current model, and the new models that it leads to."""

from collections.abc import Callable
from threading import Event

from PySide6.QtCore import QObject, Signal

from psobp_desktop.analysis.health.check import Check, check_health
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.table import Question, ReadOptions, Table
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.reading.doubts import open_question
from psobp_desktop.study.new_rows.model_reading import read_for
from psobp_desktop.study.runs.earlier_rows import has_rows_of
from psobp_desktop.study.runs.remedies import Retrained, corrected, retrain
from psobp_desktop.study.study import Study
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner

_LANE = "health"


class HealthState(QObject):
    changed = Signal()
    wanted = Signal()  # in view

    def __init__(self, tasks: TaskRunner, study: StudyState, runs: RunState) -> None:
        super().__init__(tasks)
        self._tasks, self._study, self._runs = tasks, study, runs
        self.sources: Sources | None = None
        self.table: Table | None = None  # kept after a refusal too, so that another sheet can be chosen
        self.check: Check | None = None
        self.retrained: Retrained | None = None  # the check is then that of the old model
        self.problem: Text | None = None
        self.question: Question | None = None  # nothing is checked until it is answered
        self.earlier: Study | None = None  # as it was at the check, if it has the model's training rows
        self.keeps_earlier = True
        self.target = 0
        self.in_view = False  # a dropped file is then checked, and not predicted
        runs.current_changed.connect(self._forget)

    @property
    def busy(self) -> bool:
        return self._tasks.running(_LANE)

    def check_files(self, sources: Sources) -> None:
        if self._runs.current is None:
            return
        run = self._runs.current.run
        self._forget()
        self.sources = sources
        label = text("Opening {name}…", name=sources.main.name)

        def done(read: tuple[Sources, Table]) -> None:
            self.sources, table = read
            self._check(table)

        self._start(label, lambda stop: read_for(run, sources, stop), done)

    def check_log(self, read: Callable[[Event], Table]) -> None:
        """Check the model on a monitor's logged rows and lab results."""
        if self._runs.current:
            self._forget()
            self.wanted.emit()
            self._start(text("Opening {name}…", name=text("Log")), read, self._check)

    def _check(self, table: Table) -> None:
        assert self._runs.current is not None
        run, self.table = self._runs.current.run, table
        self.question = open_question(table, (spec.name for spec in run.model.known_specs))
        if self.question:
            self.changed.emit()
            return

        study = self._study.now

        def work(stop: Event) -> tuple[Check, Study | None]:
            return check_health(run, table, stop), study if has_rows_of(study, run) else None

        def done(found: tuple[Check, Study | None]) -> None:
            self.check, self.earlier = found
            self.choose_target(max(range(len(self.check.targets)), key=self.check.concern))

        self._start(text("Checking the model…"), work, done)

    def read_with(self, options: ReadOptions) -> None:
        if self.sources:
            self.check_files(self.sources.with_options(options, self.question.place if self.question else 0))

    def choose_target(self, target: int) -> None:
        self.target = target
        self.changed.emit()

    def keep_earlier(self, kept: bool) -> None:
        self.keeps_earlier = kept

    def correct(self) -> None:
        if (check := self.check) and (kept := self._runs.current):
            sources = self.sources
            self._runs.add_successor(corrected(kept.run, check))
            self.sources = sources
            self._check(check.table)

    def retrain(self) -> None:
        check, sources, kept, target = self.check, self.sources, self._runs.current, self.target
        if check is None or kept is None:
            return
        old, self.problem = kept.run, None
        earlier = self.earlier if self.keeps_earlier else None

        def done(retrained: Retrained) -> None:
            self._runs.add_successor(retrained.run, retrained.table)
            self.sources, self.table, self.check, self.retrained = sources, check.table, check, retrained
            self.choose_target(target)

        self._start(text("Training…"), lambda stop: retrain(old, check.table, stop, earlier), done)

    def _start(self, label: Text, work: Callable[[Event], object], done: Callable[..., object]) -> None:
        def refused(problem: Text) -> None:
            self.problem = problem
            self.changed.emit()

        self._tasks.start(_LANE, label, work, done, on_problem=refused)
        self.changed.emit()

    def _forget(self) -> None:
        self._tasks.drop(_LANE)
        self.sources = self.table = self.check = self.retrained = self.problem = self.question = None
        self.earlier = None
        self.changed.emit()
