"""What is shown and printed of a monitor's log: the trend, the alarms, and a period's report."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from psobp_desktop.core.language import _, listing, text
from psobp_desktop.core.names import labelled
from psobp_desktop.core.results import Result
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.core.verdict import Tone
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.study.monitoring.alarms import Alarm, AlarmKind
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.study.monitoring.periods import Figures, Period, PeriodKind, figures_of
from psobp_desktop.study.monitoring.trend import Trend
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import limit_lines
from psobp_desktop.views.charts import BLUE, ORANGE, SKY, VERMILION, Chart, Series, Style
from psobp_desktop.views.classes.charts import chance_chart
from psobp_desktop.views.classes.report import class_counts_grid
from psobp_desktop.views.document import (
    Block,
    Cell,
    Document,
    Figure,
    Grid,
    Heading,
    Paragraph,
    Section,
    cell_text,
    paragraphs,
)
from psobp_desktop.views.report_parts import signature_blocks, verdict_paragraph

SPAN_TITLES = {
    PeriodKind.SHIFT: text("Shift report"),
    PeriodKind.DAY: text("Day report"),
    PeriodKind.MONTH: text("Month report"),
}

_MOST_POINTS, _MOST_DOTS, _MOST_MARKS = 1500, 500, 60
_MOST_PRINTED_ALARMS = 12
_BREAK_STEPS = 5  # a longer pause between rows breaks the line


def class_trend_chart(trend: Trend, head: ClassHead) -> Chart:
    """A classifier's chances, with the lab's events or its misses."""
    assert trend.classes is not None
    return chance_chart(
        head, head.classes.spec.name, *_axis(trend), trend.classes.chances, trend.classes.actual
    )


def _axis(trend: Trend) -> tuple[np.ndarray, str]:
    if 2 * len(np.unique(trend.times)) <= len(trend.times):  # rows without times of their own, saved together
        return np.arange(1.0, len(trend.times) + 1), _("Data row")
    return trend.times, _("Time")


def trend_chart(trend: Trend, target: int, spec: ColumnSpec) -> Chart:
    """A target's predictions with their interval, its limits and the lab's results."""
    times, x_label = _axis(trend)
    steps = np.diff(times)
    usual = np.quantile(steps, 0.9, method="lower") if len(steps) else 0
    pauses = np.flatnonzero(steps > _BREAK_STEPS * usual) + 1

    def line(name: str, values: np.ndarray, style: Style, colour: str) -> Series:
        x, y = np.insert(times, pauses, times[pauses]), np.insert(values[:, target], pauses, np.nan)
        return Series(name, x, y, style, colour).thinned(_MOST_POINTS)

    series = [
        line(_("90% interval"), trend.low, Style.LINE, SKY),
        line("", trend.high, Style.LINE, SKY),
        line(_("Predicted"), trend.predicted, Style.LINE if len(times) > 1 else Style.DOTS, BLUE),
    ]
    limits = [own[:, target] for own in (trend.lower_limit, trend.upper_limit)]
    for number, limit in enumerate(own for own in limits if not np.isnan(own).all()):
        changes = np.diff(np.nan_to_num(limit, nan=1e300), prepend=np.nan, append=np.nan) != 0
        corners = changes[:-1] | changes[1:]  # a dashed line of many points would look solid
        name = "" if number else _("Limits")
        series.append(
            Series(name, times[corners], limit[corners], Style.DASHED, VERMILION).thinned(_MOST_POINTS)
        )
    if (tested := ~np.isnan(trend.measured[:, target])).any():
        style = Style.MARK if tested.sum() <= _MOST_MARKS else Style.DOTS
        results = Series(_("Lab result"), times[tested], trend.measured[tested, target], style, ORANGE)
        series.append(results.thinned(_MOST_DOTS))
    return Chart(spec.name, x_label, labelled(spec), series, trend=True)


def alarms_grid(alarms: Sequence[Alarm]) -> Grid:
    rows: list[list[Cell]] = [
        [
            alarm.raised,
            alarm.cleared or _("Not yet"),
            str(alarm.words),
            f"{cell_text(alarm.acknowledged)} {alarm.acknowledged_by}".strip(),
        ]
        for alarm in alarms
    ]
    tones: dict[int, Tone] = {row: alarm.tone for row, alarm in enumerate(alarms) if alarm.tone is Tone.POOR}
    return Grid([_("Began"), _("Ended"), _("Alarm"), _("Acknowledged")], rows, tones=tones)


def period_report(monitor: Monitor, period: Period) -> Document:
    """The report of a shift, a day or a month, from the predictions as they were made."""
    run, specs = monitor.run, monitor.run.model.target_specs
    trend = monitor.trend_between(period.start, period.end)
    blocks: list[Block] = [
        Paragraph(_("From {start} to {end}.", start=cell_text(period.start), end=cell_text(period.end)))
    ]
    if len(trend.times):
        first, last = (cell_text(moment.item()) for moment in trend.times[[0, -1]])
        blocks.append(
            Paragraph(
                _("Rows: {rows:,}, from {first} to {last}.", rows=len(trend.times), first=first, last=last)
            )
        )
        blocks += paragraphs(limit_lines(run.model, most=6))
        if (head := run.model.class_head) and (classes := trend.classes):
            blocks += [
                class_counts_grid(head, classes.predicted, classes.actual),
                class_trend_chart(trend, head),
            ]
        else:
            figures = [figures_of(trend, at, run.tolerances.get(spec.name)) for at, spec in enumerate(specs)]
            blocks[:0] = _conclusion(specs, figures)
            blocks += [_figures_grid(run, figures), *(trend_chart(trend, *own) for own in enumerate(specs))]
    else:
        blocks.append(Paragraph(_("No row was logged in this period."), Tone.CAUTION))
    alarms = monitor.alarms_between(period.start, period.end)[::-1]
    models = Paragraph(_("Predicted by: {models}.", models=listing(trend.models or [run.title])))
    # The verdict is from the day of training, so it must not colour this period green.
    verdict = verdict_paragraph(run)
    trained = Paragraph(verdict.words, None if verdict.tone is Tone.GOOD else verdict.tone)
    closing: list[Block] = [Heading(_("The model, as it was trained")), models, trained, *signature_blocks()]
    whole, printed = (_alarm_blocks(alarms, most) for most in (len(alarms), _MOST_PRINTED_ALARMS))
    title = _(
        "{problem}: {names}", problem=SPAN_TITLES[period.span], names=listing((s.name for s in specs), most=3)
    )
    section = Section(
        str(SPAN_TITLES[period.span]), [*blocks, *whole, *closing], [*blocks, *printed, *closing]
    )
    return Document(title, [section], result=Result.PERIOD_REPORT)


def _conclusion(specs: Sequence[ColumnSpec], figures: list[Figures]) -> list[Block]:
    """How the period stood to the limits, if there were any. The lab's word comes first."""
    judged = {spec.name: own for spec, own in zip(specs, figures, strict=True) if own.pass_rate is not None}
    if failed := [
        f"{name} ({own.failed_results}/{own.results})" for name, own in judged.items() if own.failed_results
    ]:
        return [
            Paragraph(_("Lab results were outside the limits: {names}.", names=listing(failed)), Tone.POOR)
        ]
    if names := [name for name, own in judged.items() if own.failed]:
        return [
            Paragraph(_("Predictions were outside the limits: {names}.", names=listing(names)), Tone.POOR)
        ]
    if names := [name for name, own in judged.items() if own.doubtful]:
        return [
            Paragraph(
                _("Nothing surely failed, but rows were in doubt: {names}.", names=listing(names)),
                Tone.CAUTION,
            )
        ]
    return [Paragraph(_("No prediction or lab result was outside the limits."))] if judged else []


def _figures_grid(run: Run, figures: list[Figures]) -> Grid:
    columns = [_figure_cells(run, target, own) for target, own in enumerate(figures)]
    rows: list[list[Cell]] = [[name, *(column[name] for column in columns)] for name in columns[0]]
    rows = [row for row in rows if any(cell is not None for cell in row[1:])]
    return Grid(["", *map(labelled, run.model.target_specs)], rows)


def _figure_cells(run: Run, target: int, own: Figures) -> dict[str, Cell]:
    spec, places = run.model.target_specs[target], run.model.heads[target].decimals
    tolerance, judged = run.tolerances.get(spec.name), own.pass_rate is not None
    return {
        _("Rows predicted"): own.predicted,
        _("Pass rate, predicted beyond doubt (%)"): _percent(own.pass_rate),
        _("Doubtful rows"): own.doubtful if judged else None,
        _("Rows predicted to fail beyond doubt"): own.failed if judged else None,
        _("Lab results"): own.results,
        _("Lab results outside the limits"): own.failed_results if judged else None,
        _("Pass rate, by the lab (%)"): _percent(own.lab_pass_rate),
        _("Tolerance"): str(tolerance.words(spec)) if tolerance else None,
        _("Hit rate: within the tolerance (%)"): _percent(own.hit_rate),
        _("Hit rate: within the 90% interval (%)"): _percent(own.coverage),
        "RMSE": Figure(own.scores.rmse, places) if own.scores else None,
        _("Bias"): Figure(own.scores.bias, places) if own.scores else None,
    }


def _percent(share: float | None) -> Cell:
    """A share in percent, rounded down so that one failed row in a month is never 100%."""
    return None if share is None else Figure(math.floor(1000 * share + 1e-9) / 10, 1)


def _alarm_blocks(alarms: list[Alarm], most: int) -> list[Block]:
    unseen = sum(not alarm.acknowledged for alarm in alarms)
    words = _("Alarms: {count}. Not acknowledged: {unseen}.", count=len(alarms), unseen=unseen)
    if len(alarms) > most:
        words += " " + _("The {most} gravest are listed; the report as an Excel file has all.", most=most)
        gravest = sorted(alarms, key=_gravity)[:most]
        alarms = [alarm for alarm in alarms if alarm in gravest]
    return [Heading(_("Alarms")), Paragraph(words), *([alarms_grid(alarms)] if alarms else [])]


def _gravity(alarm: Alarm) -> tuple[int, timedelta]:
    """The gravest kind first, and within it the longest."""
    return list(AlarmKind).index(alarm.kind), alarm.raised - (alarm.cleared or datetime.max)
