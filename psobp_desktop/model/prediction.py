"""Putting a model to work on new rows: a prediction, an interval and a status for each."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.names import find_column, require_columns
from psobp_desktop.core.status import Cause, Flag, statuses_of
from psobp_desktop.core.table import Table, with_held
from psobp_desktop.engine.threads import ordered_map
from psobp_desktop.features.derivation import Derived
from psobp_desktop.features.forecast.origins import Origins
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.model.limits import Conformity, conformity
from psobp_desktop.model.model import Estimate, Model, row_blocks
from psobp_desktop.model.sensor import START, LabUse, SensorState, sense

_JUMP = 5  # half-widths of the 90% interval


@dataclass(frozen=True)
class Prediction:
    """A table with what a model says of each of its rows."""

    table: Table
    predicted: np.ndarray  # (rows, outputs), as in an `Estimate`; NaN where no number can be given
    low: np.ndarray
    high: np.ndarray
    statuses: list[Text]  # the distinct ones, OK first
    status_of_row: np.ndarray
    conformity: dict[str, Conformity] = field(default_factory=dict)  # of each target that has limits
    lab: LabUse | None = None  # of a soft sensor
    origins: Origins | None = None  # of a forecast
    classes: np.ndarray | None = None  # of a classifier: each row's class number, or -1 for none

    @property
    def flagged(self) -> np.ndarray:
        return self.status_of_row != 0

    @cached_property
    def standing(self) -> np.ndarray:
        """Each row's gravest `Standing` among the targets. There is at least one with limits."""
        return np.min([own.standing for own in self.conformity.values()], axis=0)

    @property
    def asked(self) -> np.ndarray:
        """A mask of the rows that a summary is of: a forecast's future, if it has one, and else all."""
        has_future = self.origins is not None and self.origins.future.any()
        return self.origins.future if self.origins and has_future else np.ones(len(self.table), dtype=bool)

    @property
    def summary(self) -> Text:
        if not (asked := self.asked).all():
            words = {"rows": asked.sum(), "flagged": self.flagged[asked].sum()}
            return text("Future rows: {rows}. Flagged: {flagged}.", **words)
        return text("Rows: {rows}. Flagged: {flagged}.", rows=len(self.table), flagged=self.flagged.sum())

    def first_unmeasured(self, target: str) -> int:
        """Where the rows without a measured value begin, if they end the table; else 0."""
        column = find_column(self.table, target)
        measured = np.flatnonzero(~column.gaps) if column else np.zeros(0)
        return (int(measured[-1]) + 1) % len(self.table) if len(measured) else 0

    def status(self, row: int) -> Text:
        return self.statuses[self.status_of_row[row]]


def predict(model: Model, table: Table, stop: Event | None = None) -> Prediction:
    """A prediction for every row of a table that was read with `known_specs`. A horizon adds rows."""
    if model.correctors:
        return advance(model, START, table, stop)[1]
    table, derived = derive(model, table)
    estimate = model.predict_rows(derived.inputs, np.arange(len(table)), stop)
    return _with_statuses(model, table, derived, estimate, model.derivation.broken_rules(table), [], stop)


def advance(
    model: Model, state: SensorState, table: Table, stop: Event | None = None
) -> tuple[SensorState, Prediction]:
    """A soft sensor's state after some further readings, one or many, and the predictions for them.

    A lab result in the table is taken once the lab's delay has passed, perhaps in a later call. However a
    log is cut into tables, the predictions are the same.
    """
    table = _completed(model, table)
    sensed = sense(model, state, table, stop)
    prediction = _with_statuses(
        model, table, sensed.derived, sensed.estimate, sensed.broken, sensed.causes, stop
    )
    return sensed.state, replace(prediction, lab=sensed.lab)


def _with_statuses(
    model: Model,
    table: Table,
    derived: Derived,
    estimate: Estimate,
    broken: list[tuple[Rule, np.ndarray]],
    more: list[Cause],
    stop: Event | None,
) -> Prediction:
    """The estimate with each row's status. `more` are causes that only matter where there is a number."""
    origins = derived.origins
    causes = [*origins.causes] if origins else [Cause(Flag.NO_HISTORY, derived.lacks_history)]
    causes += [Cause(Flag.RULE, rows, str(rule)) for rule, rows in broken]
    for item, column in () if origins else zip(model.inputs, derived.inputs, strict=True):
        check_stop(stop)
        raised = ((flag, rows & ~derived.lacks_history) for flag, rows in item.flags(column))
        causes += [Cause(flag, rows, item.spec.name) for flag, rows in raised if rows.any()]
    computed = model.derivation.computed_columns(derived.inputs)
    for item, column in zip(model.features.computed, computed, strict=True):
        # A gap that is not the formula's own fault has been flagged in its operand.
        causes += [
            Cause(flag, rows, item.spec.name) for flag, rows in item.flags(column) if flag is not Flag.GAP
        ]
    causes += [Cause(Flag.CHANGED, item.changed(table), item.spec.name) for item in model.constants]
    causes.append(Cause(Flag.UNUSUAL, _unusual(model, derived, causes, stop)))

    results = estimate.predicted, estimate.low, estimate.high
    unanswered = derived.lacks_history | derived.lacks_inputs | ~np.isfinite(results).all(axis=(0, 2))
    for values in results:
        values[unanswered] = np.nan
    head = model.class_head
    if head:
        causes.append(Cause(Flag.CLOSE_CALL, head.close_calls(estimate.predicted)))
    if origins:
        more = [*more, *_jumps(model, table, estimate, origins)]
    causes += [replace(cause, rows=cause.rows & ~unanswered) for cause in more]
    statuses = statuses_of([*causes, Cause(Flag.NO_PREDICTION, unanswered)])
    if head:
        return Prediction(table, *results, *statuses, classes=head.decide(estimate.predicted))
    return judged(model, Prediction(table, *results, *statuses, origins=origins))


def _jumps(model: Model, table: Table, estimate: Estimate, origins: Origins) -> Iterator[Cause]:
    """The forecasts that start from a reading far from its own forecast: a spike, or a change that lasts."""
    for target, column in enumerate(require_columns(table, [spec.name for spec in model.target_specs])):
        half_width = (estimate.high - estimate.low)[:, target] / 2
        wild = np.abs(column.values - estimate.predicted[:, target]) > _JUMP * half_width
        yield Cause(Flag.JUMP, np.append(wild, False)[origins.fresh].any(axis=0), column.name)


def judged(model: Model, prediction: Prediction) -> Prediction:
    """The prediction, judged by the model's present specification limits."""
    found, results = {}, (prediction.predicted, prediction.low, prediction.high)
    for target, head in enumerate(model.heads):
        spec = head.target.spec
        if limit := model.limits.get(spec.name):
            own = np.array([values[:, target] for values in results])
            found[spec.name] = conformity(limit, head, prediction.table, own, prediction.flagged)
    return replace(prediction, conformity=found)


def derive(model: Model, table: Table) -> tuple[Table, Derived]:
    """The table with its future rows, and the inputs. One that names the lagged inputs needs no history."""
    table = _completed(model, table)
    given = [column for spec in model.input_specs if (column := find_column(table, spec.name))]
    if len(given) == len(model.input_specs) and not (model.correctors or model.refinements):
        return table, Derived(given, np.zeros(len(table), dtype=bool))
    table = model.derivation.with_future(table)
    return table, model.derivation.apply(table)


def _completed(model: Model, table: Table) -> Table:
    """The table with its joined inputs held, and with the formula columns that are no inputs."""
    derivation, targets = model.derivation, [spec.name for spec in model.target_specs]
    measured = set(raw_names(targets, derivation.formulas)) - {feed.source.name for feed in derivation.feeds}
    used = (spec for spec in model.known_specs if spec.name not in {*targets, *measured})
    table = with_held(table, [column.name for spec in used if (column := find_column(table, spec.name))])
    return derivation.completed(table, targets)


def _unusual(model: Model, derived: Derived, causes: list[Cause], stop: Event | None) -> np.ndarray:
    """The rows outside the domain that have no other problem: a gap or a wild value says it already."""
    unusual = np.zeros(len(derived.lacks_history), dtype=bool)
    if (domain := model.domain) is None:
        return unusual
    tested = np.flatnonzero(~np.logical_or.reduce([cause.rows for cause in causes]))

    def work(block: slice) -> None:
        rows = tested[block]
        unusual[rows] = domain.unusual(model.features.unscaled(model.codes(derived.inputs, rows)))

    list(ordered_map(work, row_blocks(len(tested), stop)))
    return unusual
