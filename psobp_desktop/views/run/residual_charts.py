"""Charts of a run's residuals: against predictions, order or an input, and as a distribution."""

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import in_units, labelled
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.evaluation.evaluator import USED_PARTS
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.charts import GREY, Chart, Series, Style, histogram
from psobp_desktop.views.run.charts import PART_COLOURS, part_label


def residual_charts(run: Run, target: int) -> list[Chart]:
    """The residuals against the predictions, and the histogram of those on the judged rows."""
    part, label = run.judged_on(target), in_units(_("Predicted"), run.model.target_specs[target])
    rows, judged = run.points.of(target, part)
    bars = histogram((judged - run.points.measured[:, target])[rows], PART_COLOURS[part])
    title = _("{part}: histogram of residuals", part=part_label(part, run))
    return [
        _against(run, target, None, _("Residuals"), label),
        Chart(title, _residual_label(run, target), _("Rows"), [bars]),
    ]


def number_inputs(run: Run, table: Table | None) -> list[Column]:
    """The columns of the run's `table` that its model takes as numbers. A model file does not hold them."""
    if table is None:
        return []
    names = dict.fromkeys(feed.source.name for feed in run.model.derivation.feeds)
    return [table[name] for name in names if name in table.names and table[name].kind is Kind.NUMBER]


def order_chart(run: Run, target: int) -> Chart:
    points = run.points
    if points.times is not None:
        return _against(run, target, points.times, _("Residuals in order"), _("Time"))
    return _against(run, target, points.rows + 1.0, _("Residuals in order"), _("Data row"))


def input_chart(run: Run, target: int, column: Column) -> Chart:
    title = _("Residuals against {name}", name=column.name)
    return _against(run, target, column.values[run.points.rows], title, labelled(column.spec))


def _against(run: Run, target: int, x: np.ndarray | None, title: str, x_label: str) -> Chart:
    """A chart of each part's residuals against x (points,), or against the predictions if that is None."""
    points, series = run.points, []
    for part in USED_PARTS:
        rows, predicted = points.parts == part, points.predicted[:, target]
        if part is Part.TEST and run.data.folds:
            rows, predicted = points.of(target, part)
        own = predicted if x is None else x
        if (rows := rows & ~np.isnan(own)).any():
            residuals = (predicted - points.measured[:, target])[rows]
            name, colour = part_label(part, run), PART_COLOURS[part]
            series.append(Series(name, own[rows], residuals, Style.DOTS, colour, points.rows[rows]))
    if series:
        known = np.concatenate([dots.x for dots in series])
        series.append(Series("", np.array([known.min(), known.max()]), np.zeros(2), Style.DASHED, GREY))
    return Chart(title, x_label, _residual_label(run, target), series)


def normal_chart(run: Run, target: int) -> Chart:
    """A normal quantile plot of the judged rows' residuals, at Blom's positions.

    The line goes through the quartiles, so that outliers stand off it.
    """
    from scipy.special import ndtri

    part = run.judged_on(target)
    rows, predicted = run.points.of(target, part)
    residuals = predicted - run.points.measured[:, target]
    rows = np.flatnonzero(rows & ~np.isnan(residuals))
    rows = rows[np.argsort(residuals[rows], kind="stable")]
    quantiles = ndtri((np.arange(1, len(rows) + 1) - 0.375) / (len(rows) + 0.25))
    series = [Series("", quantiles, residuals[rows], Style.DOTS, PART_COLOURS[part], run.points.rows[rows])]
    if len(rows) > 1:
        (lower, upper), ends = np.percentile(residuals[rows], [25, 75]), quantiles[[0, -1]]
        line = (lower + upper) / 2 + (upper - lower) / (2 * ndtri(0.75)) * ends
        series.append(Series("", ends, line, Style.DASHED, GREY))
    title = _("{part}: normal plot", part=part_label(part, run))
    return Chart(title, _("Normal quantile"), _residual_label(run, target), series)


def _residual_label(run: Run, target: int) -> str:
    return in_units(_("Predicted − measured"), run.model.target_specs[target])
