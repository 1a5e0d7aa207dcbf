"""A forecast in tables and charts: its error by step, and the history with the forecast and its band."""

import math

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import find_column, in_units, labelled
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.evaluation.by_step import LAST_VALUE, NAIVE_LABELS, StepScores
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.views.charts import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, Chart, Series, Style
from psobp_desktop.views.document import Cell, Grid, error_decimals, figure_cell

_MOST_CHARTED = 12
_FEWEST_SHOWN = 30  # rows of history
_HISTORY_LENGTHS = 4  # of the forecast's own


def step_figures(found: StepScores | None) -> list[dict[str, float | None]]:
    """The figures of each step, for scripts."""
    if found is None:
        return []
    columns = {"rmse": found.rmse, **found.naive, "coverage": found.coverage, "half_width": found.half_width}
    return [
        {"step": at + 1}
        | {name: None if math.isnan(own[at]) else float(own[at]) for name, own in columns.items()}
        for at in range(len(found.rmse))
    ]


def steps_grid(found: StepScores) -> Grid:
    """A table with a row for each step: its RMSE beside the naive forecasts', and its interval."""
    places = error_decimals(np.nanmin(found.rmse))
    columns = [(own, places) for own in (found.rmse, *found.naive.values(), found.half_width)]
    columns.append((100 * found.coverage, 0))
    rows: list[list[Cell]] = [
        [at + 1, *(figure_cell(own[at], digits) for own, digits in columns)] for at in range(len(found.rmse))
    ]
    naive = [str(NAIVE_LABELS[name]) for name in found.naive]
    return Grid([_("Step"), "RMSE", *naive, _("Mean interval ±"), _("Held %")], rows)


def steps_note() -> str:
    return _(
        "Each unseen row is forecast from every origin up to the last step. The naive forecasts repeat the "
        "last value, or the one a season before, as it was known at that origin."
    )


def steps_chart(found: StepScores, spec: ColumnSpec) -> Chart:
    steps = np.arange(1.0, len(found.rmse) + 1)
    solid, dashed = (Style.LINE, Style.DASHED) if len(steps) > 1 else (Style.MARK, Style.MARK)
    series = [
        Series(str(NAIVE_LABELS[name]), steps, errors, dashed, GREY if name == LAST_VALUE else GREEN)
        for name, errors in found.naive.items()
    ]
    series.append(Series(_("Forecast"), steps, found.rmse, solid, BLUE))
    return Chart(_("Error by step"), _("Steps ahead"), in_units("RMSE", spec), series)


def forecast_series(model: Model, prediction: Prediction) -> dict[str, np.ndarray]:
    """The rows of each series that has a forecast, oldest first, under its label; one alone has none."""
    origins, derivation, found = prediction.origins, model.derivation, {}
    if origins is None:
        return {}
    time_column, group = (
        find_column(prediction.table, spec.name) if spec else None
        for spec in (derivation.time_column, derivation.group)
    )
    for number in np.unique(origins.series[origins.future & (origins.steps > 0)]):
        rows = np.flatnonzero(origins.series == number)
        label = group.values[rows[0]] if group else ""
        label = f"{label:g}" if isinstance(label, float) else str(label or "")
        found[label] = rows[np.argsort(time_column.values[rows], kind="stable")] if time_column else rows
    return found


def forecast_chart(model: Model, prediction: Prediction, target: int, label: str, rows: np.ndarray) -> Chart:
    """The newest history of one of the `forecast_series`, then its forecast. The band's ends come first."""
    origins, plan, spec = prediction.origins, model.derivation.forecast, model.target_specs[target]
    measured, timed = find_column(prediction.table, spec.name), model.derivation.time_column
    assert origins and plan and measured
    time_column = find_column(prediction.table, timed.name) if timed else None
    shown = max(_FEWEST_SHOWN, _HISTORY_LENGTHS * plan.steps, 2 * plan.short_span)
    past = rows[~origins.future[rows]][-shown:]
    future = rows[origins.future[rows] & (origins.steps[rows] > 0)]
    x = (
        time_column.values
        if time_column
        else np.cumsum(origins.series == origins.series[rows[0]]).astype(float)
    )

    def ahead(name: str, values: np.ndarray, style: Style, colour: str) -> Series:
        # It sets out from the last measured value, so that a single step shows as a line too.
        y = np.append(measured.values[past[-1]], values[future, target])
        return Series(name, x[np.append(past[-1], future)], y, style, colour)

    series = [
        ahead(_("90% interval"), prediction.low, Style.DASHED, SKY),
        ahead("", prediction.high, Style.DASHED, SKY),
        ahead(_("Forecast"), prediction.predicted, Style.LINE, BLUE),
        Series(_("Measured"), x[past], measured.values[past], Style.LINE, ORANGE),
    ]
    limit, ends = prediction.conformity.get(spec.name), x[[past[0], future[-1]]]
    levels = [own[future[0]] for own in (limit.lower, limit.upper)] if limit else []
    for number, level in enumerate(filter(np.isfinite, levels)):
        series.append(Series("" if number else _("Limits"), ends, np.full(2, level), Style.DASHED, VERMILION))
    title = _("Forecast of {target}", target=spec.name) + f" · {label}" * bool(label)
    return Chart(
        title, time_column.name if time_column else _("Data row"), labelled(spec), series, trend=True
    )


def forecast_charts(model: Model, prediction: Prediction, target: int) -> list[Chart]:
    """The charts of the first few series."""
    found = list(forecast_series(model, prediction).items())[:_MOST_CHARTED]
    return [forecast_chart(model, prediction, target, label, rows) for label, rows in found]
