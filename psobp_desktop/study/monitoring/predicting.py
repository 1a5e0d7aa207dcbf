"""Predicting logged rows, with the rows before them as their history."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.status import OK
from psobp_desktop.core.table import ColumnSpec, Table, value_codes
from psobp_desktop.features.derivation import Derived
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction, derive, predict
from psobp_desktop.study.monitoring.entries import Entry, entries_where
from psobp_desktop.study.monitoring.log import LogSeries, as_json
from psobp_desktop.study.monitoring.tables import table_of, target_names
from psobp_desktop.study.specifications.class_alarms import class_standings

_SPARE_ROWS = 20  # enough to tell the rows' step by
_MOST_SETTLING_ROWS = 2000
_MOST_GROUPS = 50  # whose rows take turns in one source


@dataclass(frozen=True)
class Window:
    """Some logged rows among those that they look back on, as a table for the model."""

    entries: list[Entry]
    table: Table
    rows: np.ndarray  # of the table, for each of `entries`


@dataclass(frozen=True)
class Predicted:
    """What a model made of a window's table."""

    window: Window
    prediction: Prediction
    derived: Derived


def predicted_rows(series: LogSeries, model: Model, entries: list[Entry]) -> Predicted:
    window = window_of(series, model, entries)
    return Predicted(window, predict(model, window.table), derive(model, window.table)[1])


def known_table(model: Model, entries: list[Entry]) -> Table:
    """Logged rows with those of the model's columns that they have."""
    targets = target_names(model)
    return table_of(entries, _specs_met(model.known_specs, entries, targets), targets)


def window_of(series: LogSeries, model: Model, entries: list[Entry]) -> Window:
    """The window of some rows, which are oldest first."""
    targets, derivation = target_names(model), model.derivation
    steady = [rule for rule in derivation.rules if rule.looks_back]
    worked_out = derivation.needs_history and all(names_inputs(model, list(e.cells)) for e in entries)
    if worked_out or not (derivation.needs_history or steady or derivation.soft_sensor):
        return Window(entries, known_table(model, entries), np.arange(len(entries)))
    first, last = ((entry.seconds, entry.id) for entry in (entries[0], entries[-1]))
    if reach := max([derivation.window + derivation.delay, *(rule.seconds for rule in steady)]):
        first = (first[0] - reach, 0)
    count = max([*(feed.shift for feed in derivation.feeds), *(rule.rows for rule in steady)]) + _SPARE_ROWS
    if sensor := derivation.soft_sensor:  # to explain its value; `sensing` predicts from a state
        count += max(
            int(feed.dynamics.settling_time / sensor.step) if feed.dynamics else 0
            for feed in derivation.feeds
        )
        count = min(count * (_MOST_GROUPS if sensor.by_group else 1), _MOST_SETTLING_ROWS)
    elif plan := derivation.forecast:
        count = plan.reach * _series_count(series, model)
    elif derivation.group:
        count *= _MOST_GROUPS
    earlier = entries_where(series, "(time, id) < (?, ?) ORDER BY time DESC, id DESC LIMIT ?", *first, count)
    between = entries_where(
        series, "(time, id) >= (?, ?) AND (time, id) <= (?, ?) ORDER BY time, id", *first, *last
    )
    around = earlier[::-1] + between
    derived = set(model.input_specs) - set(derivation.sources)
    specs = _specs_met([spec for spec in model.known_specs if spec not in derived], entries, targets)
    places = {entry.id: place for place, entry in enumerate(around)}
    return Window(entries, table_of(around, specs, targets), np.array([places[e.id] for e in entries]))


def _series_count(series: LogSeries, model: Model) -> int:
    if not model.derivation.by_series:
        return 1
    newest = entries_where(series, f"1 ORDER BY time DESC, id DESC LIMIT {_SPARE_ROWS * _MOST_GROUPS}")
    return max(1, len({entry.label for entry in newest}))


def _futures(model: Model, predicted: Predicted) -> Iterator[tuple[Entry, int, int]]:
    """Each appended row with its step, and the logged row that is the newest of its series."""
    window, table, spec = predicted.window, predicted.prediction.table, model.derivation.group
    if len(table) == len(window.table):
        return
    groups = value_codes(table[spec.name]) if spec and model.derivation.by_series else np.zeros(len(table))
    newest = dict(zip(groups[window.rows].tolist(), window.entries, strict=True))
    steps = Counter[float]()
    for row in range(len(window.table), len(table)):
        steps[group := groups[row]] += 1
        if group in newest:
            yield newest[group], steps[group], row


def names_inputs(model: Model, names: Sequence[str]) -> bool:
    """Whether columns are the model's very inputs, with any lags and averages worked out."""
    return {spec.name for spec in model.input_specs} <= set(names)


def _specs_met(specs: list[ColumnSpec], entries: list[Entry], targets: list[str]) -> list[ColumnSpec]:
    names = set(targets).union(*(entry.cells for entry in entries))
    return [spec for spec in specs if spec.name in names]


def log_predictions(series: LogSeries, model: Model, model_id: int, predicted: Predicted, now: float) -> None:
    """Log the prediction of each row of the window, and with the last row its forecast, if there is one."""
    window, prediction = predicted.window, predicted.prediction
    places = [(entry, 0, row) for entry, row in zip(window.entries, window.rows.tolist(), strict=True)]
    places += _futures(model, predicted)
    statuses = [(None, None) if status == OK else (status.en, status.zh) for status in prediction.statuses]
    words = [statuses[place] for place in prediction.status_of_row]
    for target, name in enumerate(target_names(model)):
        head = model.class_head
        by_row, chances = _class_cells(head, prediction) if head else _number_cells(prediction, target, name)
        records = [
            (entry.id, entry.revision, name, step, model_id, now, *by_row[row], *words[row], chances[row])
            for entry, step, row in places
        ]
        series.run_each(f"INSERT INTO predictions VALUES ({', '.join('?' * 16)})", records)


def _number_cells(
    prediction: Prediction, target: int, name: str
) -> tuple[list[list[object]], list[str | None]]:
    """Each row's cells from `predicted` to `probability`, and its `chances`. SQLite stores NaN as NULL."""
    figures = np.full((7, len(prediction.table)), np.nan)
    figures[:3] = [values[:, target] for values in (prediction.predicted, prediction.low, prediction.high)]
    if found := prediction.conformity.get(name):
        figures[3:] = found.lower, found.upper, found.standing, found.probability
    return figures.T.tolist(), [None] * len(prediction.table)


def _class_cells(head: ClassHead, prediction: Prediction) -> tuple[list[list[object]], list[str | None]]:
    """Like `_number_cells`, for a classifier."""
    assert prediction.classes is not None
    labels = [head.labels[number] if number >= 0 else None for number in prediction.classes]
    standings = class_standings(head, prediction.classes, prediction.flagged).tolist()
    return (
        [[label, *[None] * 4, standing, None] for label, standing in zip(labels, standings, strict=True)],
        [
            as_json(dict(zip(head.labels, own, strict=True))) if label else None
            for label, own in zip(labels, prediction.predicted.tolist(), strict=True)
        ],
    )
