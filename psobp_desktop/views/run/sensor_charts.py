"""A soft sensor's charts: how its inputs act, and how it would have run."""

from itertools import cycle
from threading import Event

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.table import Kind, Table, taken
from psobp_desktop.core.times import time_values
from psobp_desktop.features.sensor.dynamics import SETTLED_LAGS, first_knowing
from psobp_desktop.features.sensor.steps import is_dated
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.charts import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, Chart, Series, Style
from psobp_desktop.views.run.charts import part_label

Paths = list[tuple[float, float]]  # an input's dead times, each with its lag

RESPONSE_COLOURS = (BLUE, ORANGE, GREEN, VERMILION, SKY, GREY)

_CURVE_POINTS, _MOST_POINTS = 300, 2000


def response_chart(inputs: dict[str, Paths], unit: str) -> Chart:
    """Each input's step response, in percent of its whole effect. The table beside it is the legend."""
    ends = [dead + (SETTLED_LAGS + 1) * lag for paths in inputs.values() for dead, lag in paths]
    since = np.linspace(0, 1.05 * max(ends, default=0) or 1, _CURVE_POINTS)
    series = [
        Series("", since, -100 * np.expm1(-np.maximum(since - dead, 0) / max(lag, 1e-9)), Style.LINE, colour)
        for paths, colour in zip(inputs.values(), cycle(RESPONSE_COLOURS))
        for dead, lag in paths
    ]
    return Chart(
        _("Response to a step in each input"), _("Time since the step ({unit})", unit=unit), "%", series
    )


def replay_chart(run: Run, table: Table, target: int, stop: Event | None = None) -> Chart:
    """The judged rows as they would have run, beside the network alone and the last lab result.

    `table` is the one that the run was trained on. Of series that run side by side, the longest is shown.
    """
    model, part, spec = run.model, run.judged_on(target), run.model.target_specs[target]
    prediction, sensor = predict(model, table, stop), model.derivation.soft_sensor
    assert prediction.lab is not None and sensor is not None
    log = model.derivation.process_log(table)
    rows = max(log.series.values(), key=len)
    times, results = log.times[rows], table[spec.name].values[rows]
    sampled = ~np.isnan(results)
    due = first_knowing(times, times[sampled], sensor.lab_delay)
    last = taken(results[sampled], np.searchsorted(due, np.arange(len(rows)), side="right") - 1)
    shown = times >= np.nanmin(log.times[run.points.rows[run.points.of(target, part)[0]]])
    dated, outliers = is_dated(model.derivation.time_column), prediction.lab.set_aside[rows, target]
    x = time_values(times, Kind.TIME) if dated else rows + 1.0

    def series(name: str, values: np.ndarray, at: np.ndarray, style: Style, colour: str) -> Series:
        return Series(name, x[at], values[at], style, colour).thinned(_MOST_POINTS)

    drawn = [
        series(_("Static model"), prediction.lab.static[rows, target], shown, Style.LINE, GREY),
        series(_("Last lab value"), last, shown, Style.LINE, GREEN),
        series(_("Soft sensor"), prediction.predicted[rows, target], shown, Style.LINE, BLUE),
        series(_("Lab result"), results, shown & sampled & ~outliers, Style.DOTS, ORANGE),
    ]
    if (aside := shown & outliers).any():
        drawn.append(
            series(_("Set aside: {count}", count=aside.sum()), results, aside, Style.MARK, VERMILION)
        )
    title = _("{part}: as it would have run", part=part_label(part, run))
    return Chart(title, _("Time") if dated else _("Data row"), labelled(spec), drawn, trend=True)
