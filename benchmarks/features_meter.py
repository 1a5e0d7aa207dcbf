"""Timing what is done in a window, while its event loop runs as it does for a user."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, process_time, thread_time

import numpy as np
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer

from benchmarks.features_cases import Timing, megabytes
from psobp_desktop.ui.widgets.deferred import none_deferred
from psobp_desktop.ui.workspace import Workspace

_BEAT_MS = 4
_QUIET_BEATS = 5


class Meter(QObject):
    """A timer beats on the GUI thread. The longest time between two beats is the longest stall."""

    def __init__(self, workspace: Workspace, wanted: str) -> None:
        super().__init__()
        self.timings: list[Timing] = []
        self._tasks, self._wanted = workspace.tasks, wanted
        self._problems: list[str] = []
        self._last, self._longest = _clocks(), np.zeros(2)
        self._pulse = QTimer(self, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._loop = QEventLoop()
        self._pulse.timeout.connect(self._loop.quit)
        self._pulse.start()
        workspace.problem.connect(lambda problem: self._problems.append(problem.en))

    @property
    def _idle(self) -> bool:
        return self._tasks.idle and none_deferred()

    def wants(self, *features: str) -> bool:
        return any(re.search(self._wanted, feature) for feature in features)

    def beat(self) -> None:
        self._loop.exec()
        now = _clocks()
        self._last, self._longest = now, np.maximum(self._longest, now - self._last)

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> None:
        end = perf_counter() + seconds
        while perf_counter() < end and not until():
            self.beat()

    def settle(self) -> None:
        """Until no task runs and all is painted."""
        quiet = 0
        while quiet < _QUIET_BEATS:
            self.beat()
            quiet = quiet + 1 if self._idle else 0

    @contextmanager
    def timing(self, feature: str) -> Iterator[Timing]:
        timing = Timing(feature, 0, 0, 0)
        Path("/proc/self/clear_refs").write_text("5")  # the peak starts afresh
        self._problems.clear()
        self._last, self._longest, started = _clocks(), np.zeros(2), perf_counter()
        cpu_started = process_time()
        yield timing
        self.settle()
        timing.cpu_seconds, timing.failed = process_time() - cpu_started, bool(self._problems)
        timing.seconds, timing.megabytes = perf_counter() - started, megabytes("VmHWM")
        timing.stall, timing.own_stall = (1000 * self._longest).tolist()
        timing.note = " ".join([timing.note, *self._problems]).strip()
        self.timings.append(timing)
        print(timing, flush=True)

    def time(self, feature: str, *actions: Callable[[], object], needed: bool = False) -> None:
        """What later features need is done even if it was not asked for."""
        if needed or self.wants(feature):
            with self.timing(feature):
                self.do(*actions)

    def do(self, *actions: Callable[[], object]) -> None:
        """Each action, and whatever it starts."""
        for action in actions:
            action()
            self.beat()
            if not self._idle:
                self.settle()


def _clocks() -> np.ndarray:
    return np.array([perf_counter(), thread_time()])
