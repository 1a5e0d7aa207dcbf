"""A soft sensor in service: its state, and how readings and lab results move that on.

`prediction.advance` takes new readings, and `take_result` a lab result for an earlier time. Neither changes
the state that it is given, and neither costs more as the log grows.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.calendar import Calendar
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import find_column, require_columns
from psobp_desktop.core.numerals import LARGEST_VALUE
from psobp_desktop.core.status import Cause, Flag
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.features.derivation import Derivation, Derived
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.sensor.dynamics import SHORTEST_BREAK, Memory
from psobp_desktop.features.sensor.process_log import ONLY_SERIES, ProcessLog
from psobp_desktop.features.time_order.timeline import Timeline
from psobp_desktop.model.corrector import LabResultFate
from psobp_desktop.model.model import Estimate, Model, row_blocks
from psobp_desktop.model.tracking import Track, as_outputs, follow, with_interval, with_result

STALE_AGES = 3  # a result that is so many times as old as is usual no longer counts as recent


class SensorState(msgspec.Struct, frozen=True, eq=False):
    """All that a soft sensor remembers, for each series. It belongs to the one model that made it."""

    memories: dict[str, Memory] = {}
    tracks: dict[str, tuple[Track, ...]] = {}  # one for each target
    watched: dict[str, np.ndarray] = {}  # for rules that look back: recent times, over each rule's column

    @property
    def newest_times(self) -> dict[str, float]:
        """The time of each series' last reading."""
        return {label: float(memory.times[-1]) for label, memory in self.memories.items()}

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self, enc_hook=_array_bytes)

    @staticmethod
    def from_bytes(stored: bytes) -> "SensorState":
        """The inverse of `to_bytes`. ValueError if they are damaged."""
        return msgspec.msgpack.decode(stored, type=SensorState, dec_hook=_array_of)


START = SensorState()


@dataclass(frozen=True)
class LabEvent:
    """What became of one lab result."""

    series: str
    target: int
    time: float  # of its sample
    outcome: LabResultFate


@dataclass(frozen=True)
class LabUse:
    """How lab results entered the predictions for some rows. Arrays are (rows, targets)."""

    static: np.ndarray  # the predictions without them
    ages: np.ndarray  # of the newest sample that was used, in the time column's unit; NaN before the first
    set_aside: np.ndarray  # a mask of the rows whose own result was found wild
    events: list[LabEvent]  # on the results that fell due, also on those beside earlier rows


@dataclass(frozen=True)
class Corrected:
    """Predictions after the lab results, with the tracks that those leave."""

    estimate: Estimate
    lab: LabUse
    tracks: dict[str, tuple[Track, ...]]


@dataclass(frozen=True)
class Sensed:
    """What a soft sensor makes of a table."""

    state: SensorState  # after its rows
    derived: Derived
    estimate: Estimate
    lab: LabUse
    broken: list[tuple[Rule, np.ndarray]]  # as `Derivation.broken_rules` gives them
    causes: list[Cause]


def sense(model: Model, state: SensorState, table: Table, stop: Event | None = None) -> Sensed:
    """Go through a table's readings, and take each lab result in it once that is due."""
    derivation, rows = model.derivation, np.arange(len(table))
    log = _as_sequel(derivation.process_log(table), state, counted=derivation.time_column is None)
    derived, memories = derivation.sensed(log, state.memories)
    ensemble = model.ensemble_on(derived.inputs, rows, stop)
    broken, watched = _broken_rules(derivation, table, log, state.watched)
    # A sample must not move the model if the plant was not running as in training, or if its history is only
    # assumed: the error of that assumption would be learnt as a bias.
    assumed = [] if derived.steady is None else [derived.steady]
    trusted = ~np.logical_or.reduce([derived.lacks_inputs, *assumed, *(own for _rule, own in broken)])
    results = np.column_stack(
        [_results(find_column(table, spec.name), len(table)) for spec in model.target_specs]
    )
    found = corrected(
        model, state, log.series, log.times, derived.inputs, rows, ensemble, results, trusted, stop
    )
    causes = [Cause(Flag.STEADY, own) for own in assumed]
    for feed, raw, column in zip(derivation.feeds, log.readings, derived.inputs, strict=True):
        if not feed.path:  # a gap that the last reading has bridged is still a gap
            causes.append(Cause(Flag.GAP, raw.gaps & ~column.gaps, column.name))
    for target, spec in enumerate(model.target_specs):
        name = spec.name if len(model.heads) > 1 else ""
        recent = found.lab.ages[:, target] <= STALE_AGES * model.correctors[target].usual_age
        causes.append(Cause(Flag.NO_RESULT, ~recent, name))
        causes.append(Cause(Flag.SET_ASIDE, found.lab.set_aside[:, target], name))
    return Sensed(
        SensorState(memories, found.tracks, watched), derived, found.estimate, found.lab, broken, causes
    )


def take_result(
    model: Model, state: SensorState, target: int, time: float, result: float, series: str = ONLY_SERIES
) -> tuple[SensorState, LabResultFate]:
    """The state after a lab result that is reported now, for a sample of an earlier `time`.

    That is in the unit of `core.times.moments`; for a model without a time column, it counts rows from 0.
    """
    sensor, tracks = model.derivation.soft_sensor, list(state.tracks.get(series, ()))
    if not abs(result) <= LARGEST_VALUE:
        raise UserError(text("A lab result must be a number."))
    if sensor is None or not tracks:
        return state, LabResultFate.NO_READING
    output = float(as_outputs(model.heads[target], np.array([result]))[0])
    tracks[target], outcome = with_result(
        model.correctors[target], tracks[target], time, output, reach=SHORTEST_BREAK * sensor.step
    )
    return replace(state, tracks=state.tracks | {series: tuple(tracks)}), outcome


@np.errstate(over="ignore", invalid="ignore")
def corrected(
    model: Model,
    state: SensorState,
    series: Mapping[str, np.ndarray],
    times: np.ndarray,
    inputs: Sequence[Column],
    rows: np.ndarray,
    ensemble: np.ndarray,
    results: np.ndarray,
    trusted: np.ndarray,
    stop: Event | None,
) -> Corrected:
    """The model's `ensemble` for some `rows` of its inputs, corrected by their `results`, (rows, targets).

    `times` are those rows' own, and each of `series` holds places among them. Others stay uncorrected.
    Only the results of the `trusted` ones, a mask, are learnt from.
    """
    assert model.derivation.soft_sensor is not None
    static, lab_delay = model.estimate(ensemble), model.derivation.soft_sensor.lab_delay
    found = np.array([static.predicted, static.low, static.high])
    lab = LabUse(static.predicted, np.full(results.shape, np.nan), np.zeros(results.shape, dtype=bool), [])
    tracks = dict(state.tracks)
    for label, places in series.items():
        own = list(tracks.get(label) or map(Track.start, model.correctors))
        for block in row_blocks(len(places), stop):
            at = places[block]
            features = model.features.apply(model.codes(inputs, rows[at]))
            for target, (head, corrector) in enumerate(zip(model.heads, model.correctors, strict=True)):
                regressors = corrector.regressors(features, ensemble[0, at, target])
                outputs = as_outputs(head, results[at, target])
                tracked = follow(
                    corrector, own[target], times[at], regressors, outputs, trusted[at], lab_delay
                )
                own[target], lab.ages[at, target] = tracked.track, tracked.ages
                found[:, at, target] = with_interval(head, corrector, tracked, ensemble[:, at, target])
                lab.events.extend(LabEvent(label, target, *outcome) for outcome in tracked.outcomes)
        tracks[label] = tuple(own)
    wild = [event for event in lab.events if event.outcome is LabResultFate.SET_ASIDE]
    for label, target in {(event.series, event.target) for event in wild}:
        sampled = [event.time for event in wild if (event.series, event.target) == (label, target)]
        places = series[label]
        lab.set_aside[places, target] = np.isin(times[places], sampled) & ~np.isnan(results[places, target])
    return Corrected(Estimate(*found), lab, tracks)


def _as_sequel(log: ProcessLog, state: SensorState, counted: bool) -> ProcessLog:
    newest = state.newest_times
    if counted:
        return log.counted_on(newest)
    if any(log.times[rows[0]] < newest.get(label, -np.inf) for label, rows in log.series.items()):
        raise UserError(text("These readings are older than the last one that the soft sensor has taken."))
    return log


def _broken_rules(
    derivation: Derivation, table: Table, log: ProcessLog, watched: dict[str, np.ndarray]
) -> tuple[list[tuple[Rule, np.ndarray]], dict[str, np.ndarray]]:
    """The rules that the table's rows break, after the readings `watched`; and those to keep watching."""
    broken, watched = dict(derivation.broken_rules(table)), dict(watched)
    rules = [rule for rule in derivation.rules if rule.looks_back]
    if not rules or not broken.keys() >= set(rules):
        return list(broken.items()), watched
    columns, timed = require_columns(table, [rule.column for rule in rules]), bool(derivation.time_column)
    calendar = derivation.calendar if timed else Calendar(step=1.0)
    for label, rows in log.series.items():
        new = np.array([log.times[rows], *(column.values[rows] for column in columns)])
        times, *values = both = np.hstack([watched.get(label, new[:, :0]), new])
        timeline = Timeline(
            len(times), np.arange(len(times)), times, np.zeros(len(times), dtype=int), calendar
        )
        for rule, column, own in zip(rules, columns, values, strict=True):
            broken[rule][rows] = rule.unsteady(Column(column.spec, own), timeline, timed)[-len(rows) :]
        within_span = np.count_nonzero(times >= times[-1] - max(rule.seconds for rule in rules))
        watched[label] = both[:, -(within_span + max(rule.rows for rule in rules) + 1) :].copy()
    return list(broken.items()), watched


def _results(column: Column | None, count: int) -> np.ndarray:
    if column is None or column.kind is not Kind.NUMBER:
        return np.full(count, np.nan)
    return np.where(np.abs(column.values) <= LARGEST_VALUE, column.values, np.nan)


def _array_bytes(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _array_of(_kind: Any, stored: bytes) -> np.ndarray:
    return np.load(io.BytesIO(stored), allow_pickle=False)
