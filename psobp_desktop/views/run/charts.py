"""The charts of a run, in the current language."""

from collections.abc import Sequence

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import in_units, labelled
from psobp_desktop.core.numerals import figure
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.evaluator import USED_PARTS
from psobp_desktop.features.splitting.split import PART_LABELS, Part
from psobp_desktop.learners.classic.labels import LOSS_LABELS
from psobp_desktop.learners.learner import BpStage
from psobp_desktop.learners.settings import Settings, in_effect
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.axes import serial_days
from psobp_desktop.views.charts import BLUE, GREEN, GREY, ORANGE, VERMILION, Chart, Series, Style

_LOG_LOSS = "log"
_LONG_PAUSE = 10  # usual steps between rows; after it, a line begins anew
_MOST_LINES = 12  # series of a table; more are a tangle, and are drawn as dots
PART_COLOURS = {Part.TRAINING: BLUE, Part.VALIDATION: GREEN, Part.TEST: VERMILION}


def part_label(part: Part | None, run: EvaluatedModel | None = None) -> str:
    if run and run.data.folds and part is Part.TEST:
        return _("Cross-validation")
    return _("All rows") if part is None else str(PART_LABELS[part])


def by_row_chart(run: Run, target: int, part: Part | None) -> Chart:
    """Measured and predicted values. Lines join only rows that follow from each other; others are dots."""
    points, (shown, predicted) = run.points, run.points.of(target, part, extremes=True)
    measured, sequential = points.measured[:, target], run.data.split.sequential
    rows = np.flatnonzero(shown if points.times is None else shown & ~np.isnat(points.times))
    rows = rows if sequential else rows[np.argsort(measured[rows], kind="stable")]
    if points.times is not None:
        x, x_label = points.times[rows], _("Time")
    else:
        x = np.arange(1.0, len(rows) + 1)
        x_label = _("Sample") if sequential else _("Sample, in order of measured value")
    owners = np.zeros(len(shown)) if points.series is None else points.series
    joined = sequential and len(np.unique(owners)) <= _MOST_LINES
    style, owners = (Style.LINE, owners) if joined else (Style.DOTS, np.zeros(len(shown)))
    series: list[Series] = []
    for owner in np.unique(owners[rows] if len(rows) else owners[:1]):
        at = owners[rows] == owner
        own, hidden = rows[at], ~shown & ~np.isnan(measured) & (owners == owner)
        pair = [
            Series("" if series else name, x[at], values[own], style, colour, points.rows[own])
            for name, values, colour in ((_("Measured"), measured, ORANGE), (_("Predicted"), predicted, BLUE))
        ]
        if joined and len(own) > 1:
            breaks = np.diff(np.cumsum(hidden)[own]) > 0  # another part lies between
            steps = np.diff(serial_days(x[at]))
            breaks |= steps > _LONG_PAUSE * np.median(steps[steps > 0]) if (steps > 0).any() else False
            pair = [line.broken(breaks) for line in pair]
        series += pair
    title = _("{part}: measured and predicted", part=part_label(part, run))
    return Chart(title, x_label, labelled(run.model.target_specs[target]), series, trend=True)


def agreement_chart(title: str, spec: ColumnSpec, dots: list[Series]) -> Chart:
    """A parity plot: predicted against measured, with the line on which they would be equal."""
    measured = np.concatenate([series.x for series in dots])
    ends = np.array([np.nanmin(measured), np.nanmax(measured)])
    ideal = Series(_("Ideal"), ends, ends, Style.DASHED, GREY)
    return Chart(
        title, in_units(_("Measured"), spec), in_units(_("Predicted"), spec), [*dots, ideal], square=True
    )


def regression_charts(
    run: Run, target: int, parts: Sequence[Part | None] = (*USED_PARTS, None)
) -> list[Chart]:
    """A parity plot with its fitted line for each of these parts that has scores. None is all rows."""
    charts = []
    for part in parts:
        scores = run.scores[target].model.of(part)
        rows, predicted = run.points.of(target, part, extremes=True)
        if scores is None or not rows.any() or part not in run.scored_parts(target):
            continue
        colour = GREY if part is None else PART_COLOURS[part]
        dots = Series(
            "", run.points.measured[rows, target], predicted[rows], Style.DOTS, colour, run.points.rows[rows]
        )
        title = part_label(part, run) + ("" if scores.r is None else f"  R = {scores.r:.4f}")
        chart = agreement_chart(title, run.model.target_specs[target], [dots])
        if scores.slope is not None and scores.intercept is not None:
            ends, sign = chart.series[-1].x, "−" if scores.intercept < 0 else "+"
            name = f"y = {figure(scores.slope, 3)} x {sign} {figure(abs(scores.intercept), 3)}"
            chart.series.append(
                Series(name, ends, scores.slope * ends + scores.intercept, Style.LINE, ORANGE)
            )
        charts.append(chart)
    return charts


def loss_of(settings: Settings, of_classes: bool) -> str:
    """The key of the loss that the training curves show."""
    return _LOG_LOSS if of_classes else in_effect(settings).objective.loss


def loss_label(loss: str) -> str:
    return _("Log loss") if loss == _LOG_LOSS else _("{loss} (scaled)", loss=LOSS_LABELS[loss])


def fitness_chart(curves: np.ndarray, loss: str = "mse", validation: np.ndarray | None = None) -> Chart:
    iterations = np.arange(1.0, len(curves) + 1)
    series = [
        Series(_("Best"), iterations, curves[:, 0], Style.LINE, BLUE),
        Series(_("Mean"), iterations, curves[:, 1], Style.LINE, ORANGE),
    ]
    if validation is not None:
        series.append(Series(_("Best, on validation rows"), iterations, validation, Style.LINE, GREEN))
    return Chart(_("Swarm fitness"), _("Iteration"), loss_label(loss), series, log_y=True)


def diversity_chart(curves: np.ndarray) -> Chart:
    series = Series("", np.arange(1.0, len(curves) + 1), curves[:, 2], Style.LINE, GREEN)
    return Chart(_("Swarm diversity"), _("Iteration"), _("Diversity"), [series])


def bp_chart(
    stage: BpStage, curves: np.ndarray, best_epoch: int | None, loss: str, test: np.ndarray | None = None
) -> Chart:
    epochs = np.arange(float(len(curves)))
    series = [
        Series(part_label(part), epochs, curves[:, part], Style.LINE, PART_COLOURS[part])
        for part in (Part.TRAINING, Part.VALIDATION)
    ]
    if test is not None:
        series.append(Series(part_label(Part.TEST), epochs, test, Style.LINE, PART_COLOURS[Part.TEST]))
    if stage.keeps_best_step and best_epoch is not None:
        best = slice(best_epoch, best_epoch + 1)
        name = _("Best: epoch {epoch}", epoch=best_epoch)
        series.append(Series(name, epochs[best], curves[best, Part.VALIDATION], Style.MARK, ORANGE))
    return Chart(str(stage.title), str(stage.step_name), loss_label(loss), series, log_y=True)


def size_chart(run: Run) -> Chart:
    units = np.array([trial.hidden[0] for trial in run.sizes], dtype=float)
    errors = np.array([trial.validation_error for trial in run.sizes])
    best = int(errors.argmin())
    series = [
        Series(part_label(Part.VALIDATION), units, errors, Style.LINE, GREEN),
        Series(
            _("Chosen: {size}", size=run.sizes[best]), units[[best]], errors[[best]], Style.MARK, VERMILION
        ),
    ]
    loss = loss_label(loss_of(run.recipe.settings, bool(run.classes)))
    return Chart(_("Size search"), _("Hidden units"), loss, series, log_y=True)


def training_charts(run: Run) -> list[Chart]:
    loss = loss_of(run.recipe.settings, bool(run.classes))
    charts = [size_chart(run)] if run.sizes else []
    if run.swarm and len(run.swarm.curves):
        charts.append(fitness_chart(run.swarm.curves, loss, run.swarm.watched))
    if run.bp and len(run.bp.curves) and (stage := run.recipe.settings.learner.bp_stage(run.recipe.settings)):
        charts.append(bp_chart(stage, run.bp.curves, run.bp.best_step, loss, run.bp.watched))
    return charts
