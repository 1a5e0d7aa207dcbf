"""Playing a file's rows into a monitor, faster than they came, as if a plant were sending them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Table
from psobp_desktop.core.times import main_time_column
from psobp_desktop.reading import read_table
from psobp_desktop.study.monitoring import clock
from psobp_desktop.study.monitoring.following import rows_of
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.study.monitoring.setup import LOG_SUFFIX, Setup
from psobp_desktop.study.monitoring.tables import target_names
from psobp_desktop.study.monitoring.watching import Poll
from psobp_desktop.study.runs.run import Run

STEP_SECONDS = 0.5

_FIRST_ROWS, _ROWS_PER_STEP = 120, 3


class Player:
    """A monitor with a clock of its own and a log that is thrown away. The file's rows are in time order."""

    def __init__(self, run: Run, path: Path, lab_delay: float) -> None:
        self._folder = TemporaryDirectory(prefix="psobp-play-", ignore_cleanup_errors=True)
        setup = Setup(log=str(Path(self._folder.name) / f"log{LOG_SUFFIX}"))
        self.monitor = Monitor(run, setup, now=self.now)
        self._path, self._lab_delay, self._table = path, lab_delay, Table([])
        self._times, self._played, self._now = np.zeros(0), 0, clock.now()

    def now(self) -> float:
        return self._now

    def step(self, stop: Event | None = None) -> Poll:
        """Send the next rows, then the lab results that are due. After the last row, only time passes."""
        model = self.monitor.run.model
        if not self._played:
            self._table = read_table(self._path, known=model.known_specs, stop=stop)
            time_column = main_time_column(self._table)
            assert time_column is not None
            self._times = clock.wall_times(time_column)
        table, times, first, targets = self._table, self._times, self._played, target_names(model)
        if first == len(table):
            self._now += times[-1] - times[-2]
            return Poll()
        end = min(first + _ROWS_PER_STEP if first else _FIRST_ROWS, len(table))
        before, self._now, self._played = self._now if first else -np.inf, float(times[end - 1]), end
        readings = Table([column for column in table.columns if column.name not in targets])
        self.monitor.enter_table(rows_of(readings, first, end))
        due = (before < times + self._lab_delay) & (times + self._lab_delay <= self._now)
        for name in targets:
            for row in np.flatnonzero(due & ~table[name].gaps):
                self.monitor.enter_result(
                    name, plain(table[name].values[row]), time=clock.datetime_of(times[row])
                )
        return Poll(new=end - first)
