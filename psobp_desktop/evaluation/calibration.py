"""What the heads learn after the fit, from the known rows: their bias, bounds and interval."""

import dataclasses
from functools import partial
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import autocorrelation_time
from psobp_desktop.evaluation.bounds import find_bounds
from psobp_desktop.evaluation.intervals import COVERAGE, Residuals, fit_by_category, fit_interval
from psobp_desktop.features.encoding import Category
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Fitted
from psobp_desktop.model.heads import Z_90, Head
from psobp_desktop.model.interval import Interval
from psobp_desktop.model.model import Model

_MOST_ROWS = 20_000  # for each target and part
_GAP_WORK = 400_000_000  # rows x inputs x weights that take a moment


def calibrated(selection: Selection, fitted: Fitted, stop: Event | None) -> Fitted:
    """The fit with its heads finished, and its out-of-fold predictions as those heads give them."""
    if selection.classes:  # each learner calibrates its own probabilities
        return fitted
    model, out_of_fold = fitted.model, fitted.out_of_fold
    if model.refinements:  # a forecast comes with its intervals
        return fitted
    gap_margins = _gap_margins(model, selection, stop)
    heads = tuple(
        replace(head, interval=replace(head.interval, gap_margins=tuple(margins), category_margins=()))
        for head, margins in zip(model.heads, gap_margins.T.tolist(), strict=True)
    )
    fitted = dataclasses.replace(fitted, model=replace(model, heads=heads))
    heads = tuple(_head(selection, fitted, target, stop) for target in range(len(heads)))
    if out_of_fold:
        columns = [head.predict(head.encode(at)) for head, at in zip(heads, out_of_fold.model.T, strict=True)]
        out_of_fold = dataclasses.replace(out_of_fold, model=np.column_stack(columns))
    return dataclasses.replace(fitted, model=replace(model, heads=heads), out_of_fold=out_of_fold)


def _head(selection: Selection, fitted: Fitted, target: int, stop: Event | None) -> Head:
    head, values = fitted.model.heads[target], selection.targets[target].values
    rows, known = selection.known_rows, ~np.isnan(values)
    if fitted.out_of_fold:
        out_of_fold = fitted.out_of_fold.on(np.arange(len(values)), len(values))[0, :, target]
        held_out = known = known & ~np.isnan(out_of_fold)
    else:
        held_out = selection.parts == Part.VALIDATION
    picked = [subsample(rows[(known & side)[rows]], _MOST_ROWS) for side in (held_out, ~held_out)]
    rows = rows[np.isin(rows, np.concatenate(picked))]
    outputs, std, gap_margin = fitted.model.ensemble_on(selection.inputs, rows, stop)[..., target]
    if fitted.out_of_fold:
        outputs = head.encode(out_of_fold[rows])
    measured, held = values[rows], held_out[rows]
    residuals, predicted = head.encode(measured) - outputs, head.decode(outputs)
    bounds = find_bounds(head, measured, predicted, (measured - predicted)[held])

    # A row that lacks an important input has a margin of its own, and should not widen the others'.
    whole = gap_margin <= np.median(np.abs(residuals[held]))
    kept = whole if whole[held].mean() >= 0.5 else slice(None)
    found = Residuals(outputs[kept], residuals[kept], std[kept], held[kept])
    interval = _interval(selection, fitted, found, rows[kept])
    bias = head.bias
    if head.logarithm and not bias:
        bias = head.logarithm.smearing(found.residuals)
    interval = replace(interval, gap_margins=head.interval.gap_margins)
    return replace(head, bias=min(bias, *interval.margins), interval=interval, bounds=bounds)


def _interval(selection: Selection, fitted: Fitted, found: Residuals, rows: np.ndarray) -> Interval:
    """The interval for the errors on these rows of the table, without its margins for gaps."""
    features = fitted.model.features
    fit = partial(fit_interval, choices=fitted.choices, sequential=selection.split.sequential)
    places = [
        np.where((codes := item.codes(column.values[rows])) < item.width, start + np.maximum(codes, 0), -1)
        for item, start, (_feed, column) in zip(
            features.encoded, features.starts, selection.encoded, strict=False
        )
        if isinstance(item, Category)
    ]
    if not places or selection.log:  # a soft sensor's interval follows its latest errors
        return fit(found)
    groups = np.zeros(len(selection.parts), dtype=int)
    groups[selection.sequence] = selection.groups
    by_group = found.among(np.argsort(groups[rows], kind="stable"))
    rows_per_unit = autocorrelation_time(by_group.residuals[by_group.held_out])
    interval, margins = fit_by_category(found, np.array(places, dtype=int), rows_per_unit, fit)
    each = tuple(margins.get(place, 0.0) for place in range(features.width))
    return replace(interval, category_margins=each if any(each) else ())


def _gap_margins(model: Model, selection: Selection, stop: Event | None) -> np.ndarray:
    """How far the outputs move, at the 90% level, when an input is filled in, (inputs, targets)."""
    most = int(np.clip(_GAP_WORK / (len(model.inputs) * model.weight_count), 8, 300))
    codes = model.codes(selection.inputs, subsample(selection.known_rows, most))
    outputs, margins = model.ensemble(codes)[0], np.zeros((len(model.inputs), len(model.heads)))
    for place, given in enumerate(~np.isnan(codes.T)):
        check_stop(stop)
        if given.any():
            blanked = codes[given]
            blanked[:, place] = np.nan
            moves = np.abs(model.ensemble(blanked)[0] - outputs[given])
            normal = Z_90 * np.sqrt(np.mean(moves**2, axis=0))
            margins[place] = np.maximum(np.quantile(moves, COVERAGE, axis=0), normal)
    return margins
