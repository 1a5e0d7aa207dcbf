"""The conditions of each new row that raise alarms."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, template, text
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.status import Flag
from psobp_desktop.core.table import Kind
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.limits import Standing
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.monitoring.alarms import AlarmKind, Board
from psobp_desktop.study.monitoring.log import LogSeries
from psobp_desktop.study.monitoring.predicting import Predicted
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.class_alarms import class_standings

_CALM_ROWS = 3  # that end an alarm, so that a value at its limit does not raise one at every other row
_CALM_SECONDS = 600.0
_STUCK_ROWS, _STUCK_RUNS = 15, 20  # an input is stuck after so many rows, and so many times its usual run
_FEWEST_CHANGES = 20  # from which an input's usual run is known
_RANGE_MARGIN = 0.1  # of the training range: a sound plant often brushes its ends, which only flags the row

# An alarm's kind and subject, a mask of the rows that raise it, and its words for one of them.
_Condition = tuple[AlarmKind, str, np.ndarray, Callable[[int], Text]]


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


def check_rows(series: LogSeries, run: Run, predicted: Predicted, now: float) -> None:
    """Raise and clear alarms by rows that have just been predicted. Late rows of the past raise none."""
    memory, board, window = series.recall("conditions", _Memory) or _Memory(), Board(series), predicted.window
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

    for condition in (
        *_on_results(run.model, predicted.prediction, rows),
        *_on_inputs(run, predicted, rows, memory),
    ):
        follow(*condition)
    series.keep("conditions", memory)


def _on_results(model: Model, prediction: Prediction, rows: np.ndarray) -> Iterator[_Condition]:
    if (head := model.class_head) and prediction.classes is not None:
        bad = class_standings(head, prediction.classes, prediction.flagged) <= Standing.PROBABLY_OUTSIDE
        for number in range(len(head.classes)):  # another fault is another alarm
            raised, subject = (bad & (prediction.classes == number))[rows], head.probability_names[number]
            yield AlarmKind.SPECIFICATION, subject, raised, partial(_class_words, head, prediction, number)

    for target, spec in enumerate(model.target_specs):
        found = prediction.conformity.get(spec.name)
        outside = found.standing[rows] <= Standing.PROBABLY_OUTSIDE if found else np.zeros(len(rows), bool)
        yield AlarmKind.SPECIFICATION, spec.name, outside, partial(_outside_words, model, prediction, target)


def _on_inputs(run: Run, predicted: Predicted, rows: np.ndarray, memory: _Memory) -> Iterator[_Condition]:
    model, window, derived = run.model, predicted.window, predicted.derived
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
            yield kind, name, raised, partial(_same, words.format(name=name))
        if name in window.table.names and window.table[name].kind is Kind.NUMBER:
            runs, values = memory.runs.setdefault(name, _Runs()), window.table[name].values[rows]
            # Training rows that are a lab's samples say nothing of how long a value stands between them.
            were_samples = model.derivation.soft_sensor or run.recipe.joins
            stuck = _stuck(runs, values, run.typical_inputs[: 0 if were_samples else None, position])
            words = text("{name} seems stuck: its value no longer changes. Check the instrument.", name=name)
            yield AlarmKind.STUCK, name, stuck, partial(_same, words)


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
    predicted = float(prediction.predicted[row, target])
    if round(predicted, places) in (limit.low, limit.high):  # "80.33, where the limit is 80.33" would puzzle
        return text("{name} has just crossed its limit ({limit}).", name=spec.name, limit=limit.words)
    value = f"{predicted:z.{places}f} {spec.unit}".rstrip()
    words = (
        template("{name} went out of specification: {value} predicted, where the limit is {limit}.")
        if found.standing[row] == Standing.OUTSIDE
        else template(
            "{name} probably went out of specification: {value} predicted, where the limit is {limit}."
        )
    )
    return words.format(name=spec.name, value=value, limit=limit.words)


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
