"""The charts of a comparison, in the current language."""

from dataclasses import replace

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import in_units, labelled
from psobp_desktop.evaluation.comparison.entrants import METHOD_LABELS, entrant_label
from psobp_desktop.evaluation.comparison.record import RMSE, Comparison
from psobp_desktop.views.charts import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, Chart, Series, Style

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, "#7E57C2", "#8C6D31", "#9AAE00", "#C2185B")
_BASELINE_COLOURS = {"bp": VERMILION, "linear": GREY}
_SPARE_COLOURS = ("#004D40", "#5D4037", "#1A237E")
_MEASURED = "#22272E"
_HALF_BOX = 0.28


def method_colour(comparison: Comparison, method: str) -> str:
    """An entrant's colour. A method keeps its own in every comparison; variants take those left over."""
    if method in METHOD_LABELS:
        return _own_colour(method)
    taken = {_own_colour(name) for name in comparison.methods if name in METHOD_LABELS}
    free = [colour for colour in (*_COLOURS, *_SPARE_COLOURS) if colour not in taken]
    variants = [name for name in comparison.methods if name not in METHOD_LABELS]
    return free[variants.index(method) % len(free)]


def _own_colour(method: str) -> str:
    others = [name for name in METHOD_LABELS if name not in _BASELINE_COLOURS]
    return _BASELINE_COLOURS.get(method) or _COLOURS[others.index(method) % len(_COLOURS)]


def target_charts(comparison: Comparison, target: int) -> list[Chart]:
    """All the charts of one target: its errors, its predictions, and its errors by split."""
    return [
        box_chart(comparison, target),
        *prediction_charts(comparison, target),
        *growth_charts(comparison, target),
    ]


def box_chart(comparison: Comparison, target: int) -> Chart:
    """A box plot of each method's errors. Boxes lie on their side, so that every name has room."""
    series, ticks = [], {}
    for place, result in enumerate(reversed(comparison.ranking(target)), 1):
        method, errors = comparison.methods[result], comparison.figures(result, target)
        ticks[float(place)] = str(entrant_label(method))
        if len(errors := errors[np.isfinite(errors)]):
            series += box(errors, place, method_colour(comparison, method))
    label = in_units(_("Test RMSE"), comparison.targets[target])
    return Chart(_("Error of every fit"), label, "", series, y_ticks=ticks)


def box(values: np.ndarray, place: float, colour: str) -> list[Series]:
    """One box: quartiles, the median, whiskers out to the extremes, and a dot for each value."""
    least, lower, median, upper, most = np.percentile(values, [0, 25, 50, 75, 100])
    # One unbroken line, which retraces itself where it must.
    path = [(least, 0), (lower, 0), (lower, 1), (median, 1), (median, -1), (median, 1), (upper, 1)]
    path += [(upper, 0), (most, 0), (upper, 0), (upper, -1), (lower, -1), (lower, 0)]
    x, side = np.array(path).T
    return [
        Series("", x, place + _HALF_BOX * side, Style.LINE, colour),
        Series("", values, np.full(len(values), float(place)), Style.DOTS, colour),
    ]


def prediction_charts(comparison: Comparison, target: int) -> list[Chart]:
    """A chart of every method's predictions for the first repeat's test rows, if they were kept."""
    if comparison.measured is None:
        return []
    measured, by_time = comparison.measured[:, target], comparison.split.by_time
    rows = np.flatnonzero(~np.isnan(measured))
    rows = rows if by_time else rows[np.argsort(measured[rows], kind="stable")]
    x, style = np.arange(len(rows)) + 1.0, Style.LINE if by_time else Style.DOTS
    series = [
        replace(_line(comparison, own.method, x, own.predicted[rows, target]), style=style)
        for own in comparison.results
        if own.predicted is not None
    ]
    series.append(Series(_("Measured"), x, measured[rows], style, _MEASURED))
    x_label = _("Test sample") if by_time else _("Sample, in order of measured value")
    title = _("Predictions in the first repeat")
    return [Chart(title, x_label, labelled(comparison.targets[target]), series, trend=True)]


def convergence_charts(comparison: Comparison) -> list[Chart]:
    swarms = [
        _line(comparison, e.method, np.arange(len(e.swarm_curve)) + 1.0, e.swarm_curve)
        for e in comparison.results
    ]
    descents = [
        _line(comparison, e.method, np.arange(float(len(e.bp_curve))), e.bp_curve) for e in comparison.results
    ]
    return [
        Chart(title, x_label, y_label, drawn, log_y=True)
        for title, x_label, y_label, lines in (
            (_("Best fitness, median of the fits"), _("Iteration"), _("Fitness"), swarms),
            (_("Training error, median of the fits"), _("Epoch"), _("Error (scaled)"), descents),
        )
        if (drawn := [line for line in lines if len(line.x)])
    ]


def growth_charts(comparison: Comparison, target: int) -> list[Chart]:
    """Charts of the error against the training size, or from one stretch of time to the next."""
    scheme, splits = comparison.plan.scheme, comparison.split_rows
    if scheme == "growing":
        title, x_label = _("Error by training size"), _("Rows to train and validate")
        x = np.array([known for known, _test in splits], dtype=float)
    elif comparison.split.by_time and len(splits) > 1:
        title, x_label, x = _("Error by window"), _("Window"), np.arange(len(splits)) + 1.0
    else:
        return []
    lines = [
        _line(comparison, e.method, x, e.figures[:, :, target, RMSE].mean(axis=0)) for e in comparison.results
    ]
    return [Chart(title, x_label, in_units(_("Test RMSE"), comparison.targets[target]), lines, trend=True)]


def _line(comparison: Comparison, method: str, x: np.ndarray, y: np.ndarray) -> Series:
    return Series(str(entrant_label(method)), x, y, Style.LINE, method_colour(comparison, method))
