"""What every method learns of a forecast: how to correct the linear forecast, for all steps at once."""

import dataclasses
from dataclasses import dataclass
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column
from psobp_desktop.features.derivation import Derivation, Feed
from psobp_desktop.features.forecast.fitting import learn, outline
from psobp_desktop.features.forecast.inputs import Anchors, Term, forecast_terms, term_columns
from psobp_desktop.features.forecast.plan import Forecast
from psobp_desktop.features.forecast.terms import History
from psobp_desktop.features.selection.selection import FEWEST_ROWS, Selection
from psobp_desktop.features.splitting.split import Part

_MOST_PAIRS = 60_000
_WILD_RANGES = 10  # beyond the middle 98% of the values


def with_linear_forecast(selection: Selection, stop: Event, like: Forecast | None = None) -> Selection:
    """The selection with a linear forecast from its known rows, and each row's inputs from a rolling origin.

    It makes the same choices as a forecast that it is to be `like`. Rows without a history are left out.
    """
    selection = _without_wild_rows(selection)
    series, rows = selection.series, selection.known_rows
    assert series is not None
    if len(rows) < (fewest := 2 * series.steps + FEWEST_ROWS):
        raise UserError(
            text(
                "Too few rows to forecast {steps} steps: {count} to learn from, where {fewest} are needed.",
                steps=series.steps,
                count=len(rows),
                fewest=fewest,
            )
        )
    columns = selection.targets, series.past, series.known
    plan = like or outline(series.steps, series.timeline, series.dated, *columns, rows)
    history = History(plan, series.timeline, [column for own in columns for column in own], series.skipped)
    learnt = learn(history, rows, choose=like is None, stop=stop)
    history.plan = learnt.plan
    steps = np.zeros(len(selection.parts), dtype=int)
    steps[selection.sequence] = plan.rolling_steps(history.grid.numbers[selection.sequence])
    terms = forecast_terms(history, np.arange(len(steps)), steps, learnt)
    kept = _has_forecast(terms, len(plan.targets))
    if not (kept & (selection.parts == Part.TRAINING)).any() or kept[rows].sum() < FEWEST_ROWS:
        raise UserError(text("Too few rows have measured values before them to learn a forecast from."))
    anchors = Anchors.count(len(plan.targets))
    feeds = (Feed(term.source, term=term.label, direct=at >= anchors) for at, term in enumerate(terms))
    return dataclasses.replace(
        _only(selection, kept),
        derivation=replace(selection.derivation, feeds=tuple(feeds), forecast=learnt.plan),
        inputs=term_columns(terms),
        series=dataclasses.replace(series, history=history, learnt=learnt),
    )


def _without_wild_rows(selection: Selection) -> Selection:
    """The selection without the known rows whose target is absurd. Each would spoil weeks of terms."""
    assert selection.series is not None
    rows, wild = selection.known_rows, np.zeros(len(selection.parts), dtype=bool)
    for values in selection.measured(rows).T:
        low, high = np.nanquantile(values, [0.01, 0.99])
        wild[rows] |= (high > low) & (np.maximum(low - values, values - high) > _WILD_RANGES * (high - low))
    if not wild.any():
        return selection
    notice = finding("rows_left_out", reason=finding("wild_target"), count=int(wild.sum()))
    return dataclasses.replace(
        _only(selection, ~wild),
        series=dataclasses.replace(selection.series, skipped=selection.series.skipped | wild),
        notices=[*selection.notices, notice],
    )


def _only(selection: Selection, kept: np.ndarray) -> Selection:
    """The selection that leaves out every row outside a mask."""
    parts = np.where(kept, selection.parts, np.uint8(Part.LEFT_OUT))
    return selection.subset(kept[selection.sequence]).with_parts(parts)


def history_of(selection: Selection) -> History:
    """The series of a selection that has its linear forecast."""
    assert selection.series and selection.series.history
    return selection.series.history


def rolling_steps(selection: Selection) -> np.ndarray:
    """For each row of the table, how many steps ahead the selection's inputs forecast it."""
    return selection.inputs[2 * len(selection.targets)].values


@dataclass(frozen=True)
class Pairs:
    """Rows of a selection, each at one step or several, oldest first."""

    rows: np.ndarray  # (pairs,), in the table
    inputs: list[Column]
    anchors: Anchors
    measured: np.ndarray  # (pairs, targets)

    @classmethod
    def of(cls, selection: Selection, rows: np.ndarray, most: int = _MOST_PAIRS) -> "Pairs":
        """Each row at its rolling step and at others evenly around, at all if `most` pairs allow."""
        series = selection.series
        assert series and series.history
        history, count = series.history, int(np.clip(most // max(len(rows), 1), 1, series.steps))
        first = history.plan.rolling_steps(history.grid.numbers[rows])
        steps = ((first[:, None] - 1 + np.arange(count) * series.steps // count) % series.steps + 1).ravel()
        # An even sample of the pairs must not always meet a row's steps in the same order.
        steps = np.random.default_rng(0).permuted(steps.reshape(-1, count), axis=1).ravel()
        rows, targets = np.repeat(rows, count), len(selection.targets)
        terms = forecast_terms(history, rows, steps, series.learnt)
        kept = _has_forecast(terms, targets)
        inputs = [Column(column.spec, column.values[kept]) for column in term_columns(terms)]
        codes = np.column_stack([column.values for column in inputs[: Anchors.count(targets)]])
        return cls(rows[kept], inputs, Anchors.of(codes, targets), selection.measured(rows[kept]))

    @property
    def residuals(self) -> np.ndarray:
        """What the linear forecast leaves, in scales, (pairs, targets)."""
        return (self.measured - self.anchors.linear) / self.anchors.scales

    def as_selection(self, selection: Selection) -> Selection:
        """The pairs as an ordinary table, in which the residuals are to be predicted."""
        groups = np.zeros(len(selection.parts), dtype=selection.groups.dtype)
        groups[selection.sequence] = selection.groups
        inputs = self.inputs[Anchors.count(len(selection.targets)) :]
        targets = [
            Column(replace(column.spec, name=f"{column.name}[residual]", unit=""), values)
            for column, values in zip(selection.targets, self.residuals.T, strict=True)
        ]
        derivation = Derivation(feeds=tuple(Feed(column.spec) for column in inputs))
        order, parts = np.arange(len(self.rows)), selection.parts[self.rows]
        return Selection(
            derivation, inputs, targets, None, selection.split, order, groups[self.rows], parts, []
        )


def _has_forecast(terms: list[Term], targets: int) -> np.ndarray:
    return np.logical_and.reduce([np.isfinite(term.values) for term in terms[: 2 * targets]])
