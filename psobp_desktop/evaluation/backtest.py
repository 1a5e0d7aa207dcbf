"""Judging a forecast from rolling origins: every unseen row is forecast from every step before it."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from psobp_desktop.evaluation.baselines import LINEAR, MEAN
from psobp_desktop.evaluation.by_step import LAST_VALUE, SEASONAL, StepScores
from psobp_desktop.evaluation.evidence import PartScores, TargetScores
from psobp_desktop.evaluation.forecaster import Forecaster
from psobp_desktop.evaluation.metrics import Scores, score
from psobp_desktop.evaluation.skill import HeldOut
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.forecasting import Pairs, history_of

_MOST_PAIRS = 120_000


def naive_forecasts(selection: Selection, rows: np.ndarray, steps: np.ndarray) -> dict[str, np.ndarray]:
    """The naive forecasts (pairs, targets), as they would have been known at each pair's origin."""
    history = history_of(selection)
    places, last, seasonal = history.grid.places[rows], [], []
    for own in history.plan.targets:
        name, season = own.target.spec.name, own.naive_season
        last.append(history.latest(name, places - steps))
        seasonal.append(history.seasonal(name, places, steps, season) if season else last[-1])
    return {LAST_VALUE: np.column_stack(last), SEASONAL: np.column_stack(seasonal)}


def backtested(
    selection: Selection, forecaster: Forecaster, scores: tuple[TargetScores, ...]
) -> tuple[TargetScores, ...]:
    """The scores, with those of the judging rows taken over all their steps, and given for each step."""
    model, plan, tested = forecaster.fitted.model, selection.derivation.forecast, selection.rows(Part.TEST)
    assert plan is not None
    pairs = Pairs.of(selection, tested, _MOST_PAIRS) if len(tested) else forecaster.pairs
    estimate = model.predict_rows(pairs.inputs, np.arange(len(pairs.rows)))
    reach = np.maximum(estimate.high - estimate.predicted, estimate.predicted - estimate.low)
    predicted = estimate.predicted if len(tested) else forecaster.held_out
    if not len(tested) and not forecaster.fitted.out_of_fold:
        predicted = np.where((selection.parts[pairs.rows] == Part.VALIDATION)[:, None], predicted, np.nan)
    linear = forecaster.line.predict_rows(pairs.inputs, np.arange(len(pairs.rows))).predicted
    naive, found = naive_forecasts(selection, pairs.rows, pairs.anchors.steps), []
    for target, (own, stated) in enumerate(zip(plan.targets, scores, strict=True)):
        kept = np.flatnonzero(~np.isnan(predicted[:, target] - pairs.measured[:, target]))
        if not len(kept) or bool(len(tested)) != bool(stated.model.test):
            found.append(stated)
            continue
        measured, forecast, line = (a[kept, target] for a in (pairs.measured, predicted, linear))
        rivals = {
            name: a[kept, target] for name, a in naive.items() if own.naive_season or name == LAST_VALUE
        }
        rows, steps = pairs.rows[kept], pairs.anchors.steps[kept]
        mean = np.full(len(kept), np.nanmean(selection.targets[target].values[selection.rows(Part.TRAINING)]))
        baselines = {MEAN: mean, LINEAR: line, **rivals}
        errors = {name: float(np.sqrt(np.mean((a - measured) ** 2))) for name, a in baselines.items()}
        inside = np.abs(forecast - measured) <= reach[kept, target]
        per_step = partial(_by_step, steps=steps, count=plan.steps)
        best_rival = rivals[min(rivals, key=errors.__getitem__)]
        by_step = StepScores(
            rmse=np.sqrt(per_step((forecast - measured) ** 2)),
            naive={name: np.sqrt(per_step((a - measured) ** 2)) for name, a in rivals.items()},
            coverage=per_step(inside),
            half_width=per_step((estimate.high - estimate.low)[kept, target] / 2),
            p_value=HeldOut(measured, forecast, rows, serial=True).p_value(best_rival),
        )
        count = len(np.unique(rows))
        found.append(
            replace(
                stated,
                model=_with_judged(stated.model, score(measured, forecast), count),
                linear=_with_judged(stated.linear, score(measured, line), count),
                baselines=errors,
                coverage=float(inside.mean()) if len(tested) else None,
                by_step=by_step,
            )
        )
    return tuple(found)


def _by_step(values: np.ndarray, steps: np.ndarray, count: int) -> np.ndarray:
    """The mean of the values at each step, (steps,)."""
    sizes = np.bincount(steps - 1, minlength=count)
    return np.bincount(steps - 1, values, minlength=count) / np.where(sizes > 0, sizes, np.nan)


def _with_judged(parts: PartScores, scores: Scores | None, rows: int) -> PartScores:
    assert scores is not None
    scores = replace(scores, rows=rows)
    return replace(parts, test=scores) if parts.test else replace(parts, validation=scores)
