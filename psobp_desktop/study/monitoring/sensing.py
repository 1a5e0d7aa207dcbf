"""A soft sensor on a log. Its state is saved with the rows that moved it on, so neither gets ahead."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import msgspec
import numpy as np

from psobp_desktop.core.language import text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Kind
from psobp_desktop.model.corrector import LabResultFate
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import advance
from psobp_desktop.model.sensor import START, LabEvent, SensorState, sense, take_result
from psobp_desktop.study.monitoring.alarms import AlarmKind, Board
from psobp_desktop.study.monitoring.clock import datetime_of
from psobp_desktop.study.monitoring.entries import Entry, entries_by_id, entries_where
from psobp_desktop.study.monitoring.log import LogSeries, as_json
from psobp_desktop.study.monitoring.predicting import Predicted, Window, known_table
from psobp_desktop.study.monitoring.tables import target_names

# Without a state, the sensor first goes through the rows back to so many results, within these bounds.
_WARMING_RESULTS, _WARMING_ROWS = 50, (1000, 10_000)
_NEAR_THE_END = 100  # rows
_REMEMBERED_RESULTS = 1000  # an older one has no say in the state any more

Place = tuple[float, int]  # a row's time and number, by which the log is ordered


class _Progress(msgspec.Struct, frozen=True):
    """How far one model has got in the log."""

    state: bytes
    last_row: Place
    last_result: int  # the newest that it has seen
    waiting: list[int]  # results for rows that it has passed, which are not yet due
    withdrawn: int = 0  # as `_withdrawn_up_to` counted them then


@dataclass(frozen=True)
class _LateResult:
    id: int
    target: int
    value: float
    entry: Entry
    due: float


def sensed_rows(
    series: LogSeries, model: Model, model_id: int, entries: list[Entry], new: set[int]
) -> Iterator[Predicted]:
    """Predictions for some rows, which are oldest first. Those whose numbers are not `new` were corrected."""
    name = f"sensor {model_id}"
    progress = series.recall(name, _Progress)
    if progress and _withdrawn_up_to(series, progress.last_result) != progress.withdrawn:
        progress = None  # it has learnt from a result that was since corrected or struck out
    behind = [entry for entry in entries if progress and _place(entry) <= progress.last_row]
    if behind:
        # The state has passed them, so they get one of their own. It takes over where it has caught up.
        predicted, replayed = _Pass(series, model, None).through(behind)
        yield from predicted
        after = "SELECT 1 FROM readings WHERE series = $series AND (time, id) > (?, ?) LIMIT 1 OFFSET ?"
        if behind[-1].id in new and not series.run(after, *replayed.last_row, _NEAR_THE_END).fetchone():
            progress = replayed
    if ahead := entries[len(behind) :]:
        predicted, progress = _Pass(series, model, progress).through(ahead)
        yield from predicted
    series.keep(name, progress)


def _withdrawn_up_to(series: LogSeries, last_result: int) -> int:
    """How many of the results up to this one no longer stand."""
    counting = (
        "SELECT count(withdrawn) FROM results NOT INDEXED WHERE id BETWEEN ? AND ? AND series = $series"
    )
    return series.run(counting, last_result - _REMEMBERED_RESULTS, last_result).fetchone()[0]


def _place(entry: Entry) -> Place:
    return entry.seconds, entry.id


class _Pass:
    """One pass of the sensor over a stretch of the log."""

    def __init__(self, series: LogSeries, model: Model, progress: _Progress | None) -> None:
        self._series, self._model, self._progress = series, model, progress
        self._state = SensorState.from_bytes(progress.state) if progress else START
        self._time_column = model.derivation.time_column
        self._is_dated = self._time_column is not None and self._time_column.kind is Kind.TIME

    def through(self, entries: list[Entry]) -> tuple[list[Predicted], _Progress]:
        """Go on to the last of these rows. Others on the way, such as another model's, count as history."""
        start = self._progress.last_row if self._progress else self._warm_start(entries[0])
        between = "(time, id) > (?, ?) AND (time, id) <= (?, ?) ORDER BY time, id"
        rows = entries_where(self._series, between, *start, *_place(entries[-1]))
        late, wanted = self._late_results(), {entry.id for entry in entries}
        dues = np.searchsorted([row.seconds for row in rows], [result.due for result in late]).tolist()
        first = next(place for place, row in enumerate(rows) if row.id in wanted)
        predicted = []
        for begin, end in pairwise(sorted({0, first, *dues, len(rows)})):
            for result, due in zip(late, dues, strict=True):
                if due == begin:
                    self._take(result, start if begin == 0 else _place(rows[begin - 1]))
            predicted += self._advance(rows[begin:end], wanted)
        (last_result,) = self._series.run("SELECT coalesce(max(id), 0) FROM results").fetchone()
        waiting = [result.id for result, due in zip(late, dues, strict=True) if due == len(rows)]
        withdrawn = _withdrawn_up_to(self._series, last_result)
        return predicted, _Progress(self._state.to_bytes(), _place(rows[-1]), last_result, waiting, withdrawn)

    def _warm_start(self, first: Entry) -> Place:
        def back(table: str, count: int) -> float:
            earlier = f"SELECT time FROM {table} WHERE series = $series AND time < ? ORDER BY time DESC"
            found = self._series.run(f"{earlier} LIMIT 1 OFFSET ?", first.seconds, count).fetchone()
            return found[0] if found else -np.inf

        latest, earliest = (back("readings", count) for count in _WARMING_ROWS)
        return max(earliest, min(latest, back("results", _WARMING_RESULTS))), 0

    def _late_results(self) -> list[_LateResult]:
        """The results that have come for rows which the sensor has passed, in the order of their samples.

        Each is due when it was logged. After a pause in watching, the lab's usual delay tells when it came.
        """
        sensor, progress = self._model.derivation.soft_sensor, self._progress
        if progress is None or sensor is None:
            return []
        found = self._series.run(
            "SELECT id, target, value, reading, logged FROM results NOT INDEXED"
            " WHERE id IN (SELECT id FROM results WHERE id > ? UNION SELECT value FROM json_each(?))"
            " AND series = $series AND withdrawn IS NULL AND reading IS NOT NULL",
            *(progress.last_result, as_json(progress.waiting)),
        ).fetchall()
        rows = {entry.id: entry for entry in entries_by_id(self._series, [own[3] for own in found])}
        targets, late = target_names(self._model), []
        for number, target, value, reading, logged in found:
            if _place(entry := rows[reading]) <= progress.last_row:
                due = min(logged, entry.seconds + sensor.lab_delay) if self._is_dated else -np.inf
                late.append(_LateResult(number, targets.index(target), value, entry, due))
        return sorted(late, key=lambda result: _place(result.entry))

    def _take(self, result: _LateResult, reached: Place) -> None:
        log = self._model.derivation.process_log(known_table(self._model, [result.entry]))
        for label in log.series.keys() & self._state.newest_times.keys():
            time = float(log.times[0])
            if self._time_column is None:  # it counts rows
                (since,) = self._series.run(
                    "SELECT count(*) FROM readings WHERE series = $series AND (time, id) > (?, ?)"
                    " AND (time, id) <= (?, ?) AND ? IN ('', label)",
                    *(*_place(result.entry), *reached, label),
                ).fetchone()
                time = self._state.newest_times[label] - since
            self._state, outcome = take_result(
                self._model, self._state, result.target, time, result.value, label
            )
            self._report(LabEvent(label, result.target, time, outcome), reached[0])

    def _advance(self, rows: list[Entry], wanted: set[int]) -> list[Predicted]:
        table = known_table(self._model, rows)
        log, newest = self._model.derivation.process_log(table), self._state.newest_times
        if self._time_column and any(
            log.times[own[0]] < newest.get(name, -np.inf) for name, own in log.series.items()
        ):
            self._state = START  # a clock that counts seconds has started again
        before = self._state
        self._state, prediction = advance(self._model, before, table)
        places = [place for place, row in enumerate(rows) if row.id in wanted]
        if not places:
            return []
        for event in prediction.lab.events if prediction.lab else ():
            self._report(event, rows[-1].seconds)
        window = Window([rows[place] for place in places], table, np.array(places))
        return [Predicted(window, prediction, sense(self._model, before, table).derived)]

    def _report(self, event: LabEvent, now: float) -> None:
        """Show a result that was set aside, as an alarm that ends at once and waits to be acknowledged."""
        if event.outcome is not LabResultFate.SET_ASIDE:
            return
        name, board = self._model.target_specs[event.target].name, Board(self._series)
        sample = f"{datetime_of(event.time):%Y-%m-%d %H:%M}" if self._is_dated else plain(event.time)
        words = text(
            "The lab result of {name} for {sample} is far from what was expected, and was set aside.",
            name=name,
            sample=sample,
        )
        board.set(AlarmKind.RESULT, name, words, now)
        board.set(AlarmKind.RESULT, name, None, now)
