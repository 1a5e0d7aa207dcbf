"""Fitting a forecasting model by any method, with an interval for each step from held-out errors."""

import dataclasses
from collections.abc import Generator
from dataclasses import dataclass
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.engine.network import Network
from psobp_desktop.evaluation.bounds import find_bounds
from psobp_desktop.evaluation.intervals import Residuals, fit_interval, interval_margin
from psobp_desktop.features.encoding import Quantity, fit_input
from psobp_desktop.features.forecast.inputs import Anchors
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.fitted import Fitted, OutOfFold, Progress
from psobp_desktop.learners.forecasting import Pairs, history_of, rolling_steps
from psobp_desktop.learners.methods import fit
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import NumberHead
from psobp_desktop.model.interval import Interval
from psobp_desktop.model.members import NetworkMember
from psobp_desktop.model.model import Model
from psobp_desktop.model.refinement import Refinement

_FEWEST_ERRORS = 40  # for a step's interval; its neighbours lend what it lacks
_BLOCKS = 8  # of time, over which the members' gain must hold
_EXACT = 1e-6  # residuals smaller than this, in scales, leave nothing to learn


@dataclass(frozen=True)
class Forecaster:
    """A fitted forecasting model beside the linear forecast alone."""

    fitted: Fitted
    line: Model
    pairs: Pairs  # of the known rows
    held_out: np.ndarray  # (pairs, targets): their forecasts by members that never saw them, else NaN


def fit_forecaster(
    selection: Selection, settings: Settings, stop: Event, tested: Model | None = None
) -> Generator[Progress, None, Forecaster]:
    """Fit the method to what a selection's linear forecast leaves.

    After a `tested` model it learns from the validation rows too, and may take that one's intervals.
    """
    pairs = Pairs.of(selection, selection.known_rows)
    stacked = pairs.as_selection(selection)
    fitted = line = _no_correction(stacked)
    outputs = np.zeros(pairs.measured.shape)
    line_model, line_held = _assembled(selection, pairs, line.model, outputs)
    model, held = line_model, line_held
    if not settings.learner.is_baseline and np.nanstd(pairs.residuals, axis=0).min() > _EXACT:
        fitted = yield from fit(stacked, settings, stop, every_row=tested is not None)
        outputs = fitted.held_out(stacked, stacked.sequence)
        model, held = _assembled(selection, pairs, fitted.model, outputs)
        if tested and not fitted.out_of_fold:  # no row is left that the members have not seen
            model = replace(model, refinements=tuple(map(_like, tested.refinements, fitted.model.heads)))
    out_of_fold = None
    if fitted.out_of_fold or not settings.learner.needs_validation_rows:
        rolling = pairs.anchors.steps == rolling_steps(selection)[pairs.rows]
        line_held = np.where(np.isnan(held), np.nan, line_held)  # both are scored on the same rows
        out_of_fold = OutOfFold(pairs.rows[rolling], held[rolling], line_held[rolling])
    return Forecaster(
        dataclasses.replace(fitted, model=model, out_of_fold=out_of_fold), line_model, pairs, held
    )


def _no_correction(stacked: Selection) -> Fitted:
    """The fit whose output is always 0."""
    rows = stacked.known_rows
    features = Features(
        stacked.derivation, tuple(fit_input(c, rows, "z-score", False) for c in stacked.inputs)
    )
    network = Network((features.width, len(stacked.targets)))
    units = (
        Quantity(spec=column.spec, low=0, high=0, fill=0, centre=0, spread=1) for column in stacked.targets
    )
    member = NetworkMember(network, np.zeros(network.weight_count))
    return Fitted(Model(features, (member,), tuple(map(NumberHead, units))))


def _assembled(
    selection: Selection, pairs: Pairs, inner: Model, held: np.ndarray
) -> tuple[Model, np.ndarray]:
    """The forecasting model around the `inner` one of the residuals, and its `held`-out forecasts."""
    plan, anchors = selection.derivation.forecast, pairs.anchors
    assert plan is not None
    heads, refinements, forecasts = [], [], []
    for target, (own, inner_head) in enumerate(zip(plan.targets, inner.heads, strict=True)):
        residuals, measured = pairs.residuals[:, target], pairs.measured[:, target]
        scales = anchors.scales[:, target]
        known = np.flatnonzero(~np.isnan(held[:, target] - residuals))
        trust = _trust((held[:, target] * scales)[known], (residuals * scales)[known])
        forecast = anchors.linear[:, target] + scales * trust * held[:, target]
        errors = (measured - forecast)[known] / scales[known]
        intervals = _intervals(plan.steps, anchors, known, forecast[known] / scales[known], errors)
        refinement = Refinement(
            trust=trust, intervals=intervals, blind_margin=_blind_margin(selection, target)
        )
        refinements.append(_like(refinement, inner_head))
        head = NumberHead(own.target)
        bounds = find_bounds(head, measured[known], forecast[known], errors * scales[known])
        # The head's own margin only says how many digits are worth showing.
        least = min(intervals[0].margins) * float(scales.min()) / own.target.spread
        heads.append(replace(head, bounds=bounds, interval=Interval(margins=(least,))))
        forecasts.append(np.clip(forecast, *bounds.ends))
    rows = np.arange(len(pairs.rows))
    unread = (fit_input(c, rows, "z-score", False) for c in pairs.inputs[: Anchors.count(len(heads))])
    features = Features(selection.derivation, (*unread, *inner.inputs))
    model = replace(inner, features=features, heads=tuple(heads), refinements=tuple(refinements))
    return model, np.column_stack(forecasts)


def _like(refinement: Refinement, inner: NumberHead) -> Refinement:
    """The refinement for members that were trained for this head."""
    return replace(refinement, centre=inner.target.centre, spread=inner.target.spread)


def _trust(corrections: np.ndarray, residuals: np.ndarray) -> float:
    """The share of the members' correction to apply, from 0 to 1.

    It is the least-squares one on held-out pairs, shrunk by its own uncertainty over blocks of time.
    """
    if not (size := corrections @ corrections):
        return 0.0
    share, blocks = corrections @ residuals / size, np.arange(len(residuals)) * _BLOCKS // len(residuals)
    variance = np.square(np.bincount(blocks, corrections * (residuals - share * corrections))).sum() / size**2
    return float(np.clip(share - variance / share, 0, 1)) if share > 0 else 0.0


def _intervals(
    count: int, anchors: Anchors, known: np.ndarray, outputs: np.ndarray, errors: np.ndarray
) -> tuple[Interval, ...]:
    """The interval of each step, from the `outputs` and `errors` of the `known` pairs, both in scales."""
    whole = anchors.guessed[known] == 0
    kept = whole if whole.mean() >= 0.5 else slice(None)
    steps, outputs, errors = anchors.steps[known][kept], outputs[kept], errors[kept]
    intervals = []
    for step in range(1, count + 1):
        distances = np.abs(steps - step)
        enough = min(_FEWEST_ERRORS, len(steps), max(10, len(steps) // count)) - 1
        near = distances <= np.partition(distances, enough)[enough]
        found = Residuals(outputs[near], errors[near], np.zeros(near.sum()), np.ones(near.sum(), dtype=bool))
        intervals.append(replace(fit_interval(found, choices=1, sequential=True), widening=0.0))
    return tuple(intervals)


def _blind_margin(selection: Selection, target: int) -> float:
    """The margin, in scales, of a forecast that knows nothing but the last value."""
    history = history_of(selection)
    own, rows = history.plan.targets[target], selection.known_rows
    origins = history.grid.places[rows] - history.plan.rolling_steps(history.grid.numbers[rows])
    errors = selection.targets[target].values[rows] - history.latest(own.target.spec.name, origins)
    errors /= history.scale(own, origins)
    return interval_margin(errors[~np.isnan(errors)])
