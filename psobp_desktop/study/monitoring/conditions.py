"""The conditions that raise alarms: those of each new row, and the model's drift."""

import math
from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np

from psobp_desktop.analysis.health.check import reference_of
from psobp_desktop.analysis.health.classes import judge_classes
from psobp_desktop.analysis.health.judgement import FEWEST_FOR_GOOD, Health, judge
from psobp_desktop.core.language import Text, template, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.status import FLAG_WORDS, Flag
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.limits import Standing
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.class_alarms import class_standings
from psobp_desktop.study.monitoring.alarms import AlarmKind, Board
from psobp_desktop.study.monitoring.classes import class_numbers
from psobp_desktop.study.monitoring.log import Series
from psobp_desktop.study.monitoring.predicting import Predicted
from psobp_desktop.study.run import Run

_CALM_ROWS = 3  # that end an alarm, so that a value at its limit does not raise one at every other row
_CALM_SECONDS = 600.0
_STUCK_ROWS, _STUCK_RUNS = 15, 20  # an input is stuck after so many rows, and so many times its usual run
_FEWEST_CHANGES = 20  # from which an input's usual run is known
_RANGE_MARGIN = 0.1  # of the training range: a sound plant often brushes its ends, which only flags the row
_DRIFT_RESULTS = 200


class _Runs(msgspec.Struct):
    """How long an input has kept its value, and how long it usually does."""

    value: float | None = None
    length: int = 0
    rows: int = 0  # of the runs that have ended
    changes: int = 0


class _Memory(msgspec.Struct):
    """What the conditions remember from row to row."""

    newest: float = float(-(2**53))
    calm: dict[str, int] = {}
    runs: dict[str, _Runs] = {}


def check_rows(series: Series, run: Run, predicted: Predicted, now: float) -> None:
    """Raise and clear alarms by rows that have just been predicted. Late rows of the past raise none."""
    memory, board, model = series.recall("conditions", _Memory) or _Memory(), Board(series), run.model
    window, prediction, derived = predicted.window, predicted.prediction, predicted.derived
    times = np.minimum([entry.seconds for entry in window.entries], now)
    fresh = times >= memory.newest
    if not fresh.any():
        return
    # A row that is typed, corrected or long awaited ends an alarm by itself.
    telling = np.array([not entry.file or entry.revision > 0 for entry in window.entries])[fresh]
    rows, times = window.rows[fresh], times[fresh]
    weights = np.where(telling | (np.diff(times, prepend=memory.newest) >= _CALM_SECONDS), _CALM_ROWS, 1)
    marks = list(zip(rows.tolist(), times.tolist(), weights.tolist(), strict=True))
    memory.newest = float(times[-1])

    def follow(kind: AlarmKind, subject: str, raised: np.ndarray, words: Callable[[int], Text]) -> None:
        name = f"{kind} {subject}"
        if not raised.any() and (kind, subject) not in board.standing:
            return
        for (row, time, weight), is_raised in zip(marks, raised.tolist(), strict=True):
            memory.calm[name] = 0 if is_raised else memory.calm.get(name, 0) + weight
            if is_raised and (kind, subject) not in board.standing:
                board.set(kind, subject, words(row), time)
            elif memory.calm[name] >= _CALM_ROWS:
                board.set(kind, subject, None, time)

    if (head := model.class_head) and prediction.classes is not None:
        bad = class_standings(head, prediction.classes, prediction.flagged) <= Standing.PROBABLY_OUTSIDE
        for number in range(len(head.classes)):  # another fault is another alarm
            raised, subject = (bad & (prediction.classes == number))[rows], head.probability_names[number]
            follow(AlarmKind.SPECIFICATION, subject, raised, partial(_class_words, head, prediction, number))

    for target, spec in enumerate(model.target_specs):
        found = prediction.conformity.get(spec.name)
        outside = found.standing[rows] <= Standing.PROBABLY_OUTSIDE if found else np.zeros(len(rows), bool)
        follow(
            AlarmKind.SPECIFICATION, spec.name, outside, partial(_outside_words, model, prediction, target)
        )

    targets = [spec.name for spec in model.target_specs]
    for name, positions in input_groups(model.derivation).items():
        if model.refinements and name in targets:  # a forecast follows its target to any level
            continue
        position = min(positions, key=lambda own: model.derivation.feeds[own].shift)
        item, column = model.inputs[position], derived.inputs[position]
        flags = dict(item.flags(column))
        if isinstance(item, Quantity):
            margin = _RANGE_MARGIN * (item.high - item.low)
            flags[Flag.OUTSIDE] &= (column.values < item.low - margin) | (column.values > item.high + margin)
        for kind, causes, words in _INPUT_ALARMS:
            raised = np.any([flags[flag][rows] for flag in causes if flag in flags], axis=0)
            raised = raised & ~derived.lacks_history[rows]
            follow(kind, name, raised, partial(_same, words.format(name=name)))
        if name in window.table.names and window.table[name].kind is Kind.NUMBER:
            runs, values = memory.runs.setdefault(name, _Runs()), window.table[name].values[rows]
            # Training rows that are a lab's samples say nothing of how long a value stands between them.
            were_samples = model.derivation.soft_sensor or run.recipe.joins
            stuck = _stuck(runs, values, run.typical_inputs[: 0 if were_samples else None, position])
            words = text("{name} seems stuck: its value no longer changes. Check the instrument.", name=name)
            follow(AlarmKind.STUCK, name, stuck, partial(_same, words))
    series.keep("conditions", memory)


_INPUT_ALARMS = (
    (
        AlarmKind.RANGE,
        (Flag.OUTSIDE, Flag.UNKNOWN),
        template("{name} is outside what the model was trained on, so the prediction may be far off."),
    ),
    (
        AlarmKind.MISSING,
        (Flag.GAP, Flag.NOT_A_NUMBER),
        template("{name} has no value, so a typical one is assumed."),
    ),
)


def _same(words: Text, _row: int) -> Text:
    return words


def _class_words(head: ClassHead, prediction: Prediction, number: int, row: int) -> Text:
    return text(
        "{name} is predicted as “{label}”, with a chance of {chance:.0%}.",
        name=head.classes.spec.name,
        label=head.labels[number],
        chance=prediction.predicted[row, number],
    )


def _outside_words(model: Model, prediction: Prediction, target: int, row: int) -> Text:
    spec, places = model.target_specs[target], model.heads[target].decimals
    found = prediction.conformity[spec.name]
    limit = Range(*(None if np.isnan(ends[row]) else float(ends[row]) for ends in (found.lower, found.upper)))
    value = float(prediction.predicted[row, target])
    # "80.33, where the limit is 80.33" would read as a false alarm.
    telling = (own for own in range(places, places + 4) if round(value, own) not in (limit.low, limit.high))
    places = next(telling, places)
    return text(
        "{name} went out of specification: {value} predicted, where the limit is {limit}.",
        name=spec.name,
        value=f"{value:z.{places}f} {spec.unit}".rstrip(),
        limit=limit.words,
    )


def _stuck(runs: _Runs, values: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """A mask of the values that have stood far longer than this input's do. A set point stands for long."""
    distinct = len(np.unique(typical))
    # Until the log has shown it, the training rows tell how finely the input moves.
    assumed = len(typical) / distinct if distinct >= _FEWEST_CHANGES else np.inf
    stuck = np.zeros(len(values), dtype=bool)
    for row, value in enumerate(values.tolist()):
        if value == runs.value:
            runs.length += 1
            usual = runs.rows / runs.changes if runs.changes >= _FEWEST_CHANGES else assumed
            stuck[row] = runs.length >= max(_STUCK_ROWS, _STUCK_RUNS * usual)
        elif not math.isnan(value):
            runs.rows, runs.changes = runs.rows + runs.length, runs.changes + bool(runs.length)
            runs.value, runs.length = value, 1
    return stuck


def check_drift(series: Series, run: Run, model_id: int, now: float) -> None:
    """Judge this model's newest errors against the lab as the health check does, and alarm as it would.

    A soft sensor is not blamed for rows on which it lacked history or a recent result.
    """
    board, specs = Board(series), run.model.target_specs
    for target, spec in enumerate(specs):
        newest = series.run(
            "SELECT p.model, p.predicted - s.value, s.value, p.chances"
            " FROM results s INDEXED BY results_by_time"
            " JOIN readings r ON r.id = s.reading JOIN predictions p"
            " ON (p.reading, p.revision, p.target, p.step) = (r.id, r.revision, s.target, 0)"
            " WHERE s.series = $series AND s.target = ? AND s.withdrawn IS NULL AND p.predicted IS NOT NULL"
            " AND NOT instr(coalesce(p.status, ''), ?) AND NOT instr(coalesce(p.status, ''), ?)"
            f" ORDER BY s.time DESC, s.id DESC LIMIT {_DRIFT_RESULTS}",
            spec.name,
            *(FLAG_WORDS[flag].en for flag in (Flag.STEADY, Flag.NO_RESULT)),
        )
        own, words = [cells for model, *cells in newest if model == model_id][::-1], None
        if len(own) >= FEWEST_FOR_GOOD // 2:
            errors, results, chances = zip(*own, strict=True)
            if head := run.model.class_head:
                by_class = np.array([list(msgspec.json.decode(cell).values()) for cell in chances])
                health, offset = judge_classes(run, class_numbers(head, results), by_class).health, 0.0
            else:
                judgement = judge(np.array(errors), reference_of(run, target), len(specs))
                health, offset = judgement.health, judgement.offset
            if health is Health.UNSURE:
                continue  # neither a reason to raise the alarm, nor one to end it
            words = _drift_words(spec, health, offset)
        board.set(AlarmKind.DRIFT, spec.name, words, now)


def _drift_words(spec: ColumnSpec, health: Health, offset: float) -> Text | None:
    size = with_unit(abs(offset), spec.unit)
    if health is Health.GOOD:
        return None
    if health is Health.RETRAIN:
        return text("The model is drifting: {name} is further from the lab than it was.", name=spec.name)
    if offset > 0:
        return text("The model is drifting: {name} is {size} above the lab.", name=spec.name, size=size)
    return text("The model is drifting: {name} is {size} below the lab.", name=spec.name, size=size)
