"""The row that What if moves about, and how the user has chosen to look at it."""

from enum import IntEnum

import numpy as np
from PySide6.QtCore import QObject, Signal

from psobp_desktop.analysis.what_if import mixtures_of, moved, ranked_inputs, row_of, typical_row
from psobp_desktop.core.language import Text
from psobp_desktop.core.table import Table
from psobp_desktop.features.columns.mixtures import Mixture
from psobp_desktop.reading import read_cells
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.state.predictions import PredictionState
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.tasks import TaskRunner

MOST_SHOWN_AT_FIRST = 20
MOST_TARGETS_TOGETHER = 4
_LANE, _MIXTURES_LANE = "what-if start", "mixtures"


class Start(IntEnum):
    TYPICAL = 0
    TABLE = 1
    TYPED = 2
    FILE = 3


class WhatIfState(QObject):
    arranged = Signal()  # another model, or other inputs or targets in view
    restarted = Signal()
    moved = Signal()

    def __init__(
        self, tasks: TaskRunner, data: DataState, runs: RunState, predictions: PredictionState
    ) -> None:
        super().__init__(tasks)
        self._tasks, self._data, self._runs, self._predictions = tasks, data, runs, predictions
        self.start, self.start_number = Start.TYPICAL, 0
        self.start_row = self.row = np.zeros(0)  # replaced, never changed in place: workers read them
        self.mixtures: list[Mixture] = []
        # A drag works from where it began, or a mixture's parts would lose their proportions at its end.
        self._dragged, self._before_drag = set[int](), self.row
        self.note: Text | None = None
        self.ranked: list[int] = []
        self.shown: list[int] = []
        self.target: int | None = None  # None: all together
        self.map_wanted, self.map_inputs = False, (0, 0)
        runs.current_changed.connect(self._adopt_model)

    def rows_in(self, start: Start) -> int:
        if start is Start.TYPED:
            return max(self._predictions.typed_rows, default=-1) + 1
        return len(self._table(start) or ())

    def start_from(self, start: Start, number: int = 0) -> None:
        """Take the inputs' values from a row. `number` counts rows from 0."""
        if self._runs.current is None:
            return
        self._tasks.drop(_LANE)
        model, table = self._runs.current.run.model, self._table(start)
        number = min(number, self.rows_in(start) - 1)
        self.start, self.start_number = (start, number) if number >= 0 else (Start.TYPICAL, 0)
        if start is Start.TYPED and number >= 0:
            specs, typed = self._predictions.typed_columns, self._predictions.typed_rows
            rows = sorted({*typed, number})  # raw rows are each other's history
            cells = [[typed.get(row, {}).get(spec.name, "") for spec in specs] for row in rows]
            table, number = read_cells([spec.name for spec in specs], cells, specs), rows.index(number)
        if table is None or number < 0:
            self._begin(typical_row(model, self.mixtures), None)
            return
        mixtures = self.mixtures
        self._tasks.start(
            _LANE,
            None,
            lambda _stop: row_of(model, table, number, mixtures),
            lambda found: self._begin(*found),
            on_problem=lambda problem: self._begin(self.start_row, problem),
        )

    def back_to_start(self) -> None:
        self._begin(self.start_row, self.note)

    def move(self, values: dict[int, float]) -> None:
        if self._runs.current is None:
            return
        if values.keys() != self._dragged:
            self._dragged, self._before_drag = set(values), self.row
        self.row = moved(self._runs.current.run.model, self._before_drag[None], values, self.mixtures)[0]
        self.moved.emit()

    def show_input(self, position: int, shown: bool) -> None:
        wanted = {*self.shown, position} if shown else set(self.shown) - {position}
        self.shown = [position for position in self.ranked if position in wanted]
        self.arranged.emit()

    def show_target(self, target: int | None) -> None:
        self.target = target
        self.arranged.emit()

    def map_input(self, axis: int, position: int) -> None:
        """Put an input on an axis of the map. Choosing the other axis's input swaps the two."""
        pair = list(self.map_inputs)
        if pair[1 - axis] == position:
            pair[1 - axis] = pair[axis]
        pair[axis] = position
        self.map_inputs = (pair[0], pair[1])
        self.moved.emit()

    def _table(self, start: Start) -> Table | None:
        predicted = self._predictions.from_file
        return {Start.TABLE: self._data.table, Start.FILE: predicted.table if predicted else None}.get(start)

    def _begin(self, row: np.ndarray, note: Text | None) -> None:
        self.start_row = self.row = row
        self.note, self._dragged = note, set()
        self.restarted.emit()

    def _take_mixtures(self, mixtures: list[Mixture]) -> None:
        if mixtures:
            self.mixtures = mixtures
            self.start_from(self.start, self.start_number)

    def _adopt_model(self) -> None:
        self._tasks.drop(_LANE)
        self._tasks.drop(_MIXTURES_LANE)
        if self._runs.current is None:
            return
        run = self._runs.current.run
        self._tasks.start(_MIXTURES_LANE, None, lambda _stop: mixtures_of(run), self._take_mixtures)
        self.start, self.start_number, self.note = Start.TYPICAL, 0, None
        self.mixtures, self._dragged = [], set()
        self.start_row = self.row = typical_row(run.model)
        self.ranked = ranked_inputs(run.model, run.importance)
        self.shown = self.ranked[:MOST_SHOWN_AT_FIRST]
        head, count = run.model.class_head, run.model.output_count
        self.target = None if count <= MOST_TARGETS_TOGETHER else 0
        if head and count == 2:  # the other class only mirrors it
            self.target = head.event
        elif head and self.target is not None:
            self.target = int(run.model.predict(self.row[None]).predicted.argmax())
        self.map_inputs = (self.ranked[0], self.ranked[:2][-1])
        self.arranged.emit()
