"""The model in service: it is polled off the GUI thread, whichever tab is in view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from psobp_desktop.core.language import Text, text
from psobp_desktop.study.monitoring import clock
from psobp_desktop.study.monitoring.monitor import POLL_SECONDS, Monitor, with_setup
from psobp_desktop.study.monitoring.playing import STEP_SECONDS, Player
from psobp_desktop.study.monitoring.present import Present
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.monitoring.trend import Trend
from psobp_desktop.study.monitoring.watching import Poll
from psobp_desktop.study.study import KeptRun
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner

_POLL, _LOOK = "monitor poll", "monitor look"


@dataclass(frozen=True)
class Screen:
    """What the log said when it was last looked at."""

    present: Present
    trend: Trend


class MonitorState(QObject):
    """The model in service. One that watches files stays while other runs are made and looked at."""

    replaced = Signal()  # the monitor, or what the study says of its model
    taken_over = Signal()  # by the current run
    changed = Signal()

    def __init__(self, tasks: TaskRunner, study: StudyState, runs: RunState) -> None:
        super().__init__(tasks)
        self._tasks, self._study, self._runs = tasks, study, runs
        self.kept: KeptRun | None = None
        self.monitor: Monitor | None = None
        self.player: Player | None = None
        self.screen: Screen | None = None
        self.poll = Poll()  # the last one
        self.catching_up = False  # a poll outlasts its interval, so the screen shows the past
        self.problems: dict[str, Text] = {}  # with the log itself, by lane
        self._in_view, self._writes = False, 0
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._tick)
        runs.changed.connect(self._follow)
        runs.current_changed.connect(self._follow)

    @property
    def watching(self) -> bool:
        return bool(self.monitor and self.monitor.setup.source)

    @property
    def listed(self) -> KeptRun | None:
        """The model in service as the study now has it; None if it has left the study."""
        found = self._study.now.kept_run(self.kept.number) if self.kept else None
        return found if found and self.kept and found.run.created == self.kept.run.created else None

    def now(self) -> float:
        return self.player.now() if self.player else clock.now()

    def set_in_view(self, in_view: bool) -> None:
        self._in_view = in_view
        if not in_view:
            self.screen = None  # it would be out of date when next shown
        self.look()

    # Which model is in service

    def set_up(self, setup: Setup | None) -> None:
        """Store a set-up in the model in service. With None, it watches nothing."""
        if kept := self.listed:
            self._store(kept, setup)
        elif self.kept:  # a model that has left the study can only be stopped, or moved to other files
            run = with_setup(self.kept.run, setup)
            self._serve(KeptRun(number=self.kept.number, run=run, path=self.kept.path))
            self._follow()

    def use_current(self) -> None:
        """Put the current run in service. Without a set-up of its own, it takes over the present one."""
        if kept := self._runs.current:
            self._store(kept, kept.run.monitoring or (self.kept.run.monitoring if self.kept else None))
            self.taken_over.emit()

    def _store(self, kept: KeptRun, setup: Setup | None) -> None:
        study = self._study.now
        if (run := with_setup(kept.run, setup)) is not kept.run:
            study = study.with_run_changed(kept.number, run=run, edited=True)
        self._serve(study.kept_run(kept.number))
        self._study.change(study)
        self._follow()

    def play(self, path: Path, lab_delay: float) -> None:
        """Play a file's rows as if they came from the plant, into a log that is thrown away."""
        if self.kept and not self.watching:
            self.player = Player(self.kept.run, path, lab_delay)
            self._begin(self.player.monitor, STEP_SECONDS)

    def stop_playing(self) -> None:
        self._serve(self._runs.current)

    def _follow(self) -> None:
        kept = (self.listed or self.kept) if self.watching else self._runs.current
        if kept and self.kept and kept.run is self.kept.run and (self.player or kept.path == self.kept.path):
            self.kept = kept
            self.replaced.emit()
        elif kept is not self.kept:
            self._serve(kept)

    def _serve(self, kept: KeptRun | None) -> None:
        self.kept, self.player = kept, None
        file = kept.path.name if kept and kept.path else ""
        self._begin(Monitor(kept.run, kept.run.monitoring or Setup(), file) if kept else None, POLL_SECONDS)

    def _begin(self, monitor: Monitor | None, seconds: float) -> None:
        for lane in (_POLL, _LOOK):
            self._tasks.drop(lane)
        self.monitor, self.screen, self.poll, self.problems = monitor, None, Poll(), {}
        self.timer.start(round(1000 * seconds))
        self.replaced.emit()
        self._tick()

    # Following the log

    def _tick(self) -> None:
        def polled(poll: Poll | None) -> None:
            self.poll, self.catching_up = poll or Poll(), False
            if poll is None or poll.changed:
                self.look()

        if not self._tasks.running(_LOOK):
            self.look()  # also during a long poll, and for what another program has logged
        self.catching_up = self._tasks.running(_POLL)
        if self.catching_up:
            return
        if self.player:
            self._start(_POLL, self.player.step, polled)
        elif self.monitor and self.watching:
            self._start(_POLL, self.monitor.poll, polled)

    def look(self) -> None:
        """Read the present state from the log, if the screen is in view."""

        def seen(screen: Screen) -> None:
            self.screen = screen

        if (monitor := self.monitor) and self._in_view:
            self._start(_LOOK, lambda _stop: Screen(monitor.present(), monitor.trend()), seen)

    def _start(self, lane: str, work: Callable[[Event], object], take: Callable[..., object]) -> None:
        def done(found: object) -> None:
            self.problems.pop(lane, None)
            take(found)
            self.changed.emit()

        def failed(problem: Text) -> None:
            self.problems[lane] = problem
            self.changed.emit()

        self._tasks.start(lane, None, work, done, on_problem=failed)

    # What the operator does

    def write(
        self,
        work: Callable[[Monitor], object],
        then: Callable[[], object] | None = None,
        refused: Callable[[Text], object] | None = None,
        owner: QObject | None = None,
    ) -> None:
        """Add something to the log. Each write has a lane of its own, so that none replaces another."""

        def done(_found: object) -> None:
            self.look()
            if then:
                then()

        if monitor := self.monitor:
            self._writes += 1
            lane, label = f"monitor write {self._writes}", text("Writing to the log…")
            self._tasks.start(lane, label, lambda _stop: work(monitor), done, on_problem=refused, owner=owner)

    def acknowledge(self, alarms: Sequence[int]) -> None:
        self.write(lambda monitor: monitor.acknowledge(alarms))
