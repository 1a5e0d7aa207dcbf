"""The axes of a drawn chart. Unlike those in workbooks, they can end between ticks."""

import math
from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.views.axes import (
    DAY_ZERO,
    MINUTE,
    date_bounds,
    linear_bounds,
    log_ticks,
    serial_days,
    snug_ends,
    snug_log_ends,
    tick_text,
)
from psobp_desktop.views.charts import Chart, Series, Style


@dataclass(frozen=True)
class DrawnAxis:
    """The ends of a drawn axis, and the label at each tick."""

    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def shares(self, values: np.ndarray) -> np.ndarray:
        """Places along the axis, from 0 at its low end to 1 at its high end; NaN for what it cannot show."""
        values, low, high = serial_days(values), self.low, self.high
        if self.log:
            values, low, high = np.log(np.where(values > 0, values, np.nan)), math.log(low), math.log(high)
        return np.where(np.isfinite(values), (values - low) / (high - low), np.nan)


def axes_of(chart: Chart) -> tuple[DrawnAxis, DrawnAxis]:
    """A chart's horizontal and vertical axes."""
    if backdrop := chart.backdrop:
        return DrawnAxis(*backdrop.x_ends, backdrop.x_ticks), DrawnAxis(*backdrop.y_ends, backdrop.y_ticks)
    if chart.square:
        return (both := _linear(chart.coordinates)), both
    return x_axis(chart), y_axis(chart)


def x_axis(chart: Chart) -> DrawnAxis:
    values = np.concatenate([[], *map(_x_extent, chart.series)])
    if chart.dated:
        return _dated(values)
    axis = _linear(values)
    rows = {place: words for place, words in axis.ticks.items() if "." not in words}
    return replace(axis, ticks=rows) if chart.trend and rows else axis


def y_axis(chart: Chart) -> DrawnAxis:
    if chart.y_ticks:
        return DrawnAxis(0.5, len(chart.y_ticks) + 0.5, chart.y_ticks)
    floor = [0.0 for series in chart.series if series.style is Style.BARS]
    values = np.concatenate([floor, *(series.y for series in chart.series)])
    if not chart.log_y:
        return _linear(values)
    low, high = snug_log_ends(values)
    return DrawnAxis(low, high, {place: f"{place:g}" for place in log_ticks(low, high, 10)}, log=True)


def bar_width(series: Series) -> float:
    return float(series.x[1] - series.x[0]) if len(series.x) > 1 else 1.0


def _x_extent(series: Series) -> np.ndarray:
    if series.style is Style.BARS:
        return np.add.outer(series.x, np.array([-0.5, 0.5]) * bar_width(series)).ravel()
    return np.append(series.x, 0) if series.style is Style.LEVEL_BARS else serial_days(series.x)


def _dated(days: np.ndarray) -> DrawnAxis:
    """An axis from the first time to the last, or between round times if that would leave too few ticks."""
    bounds = date_bounds(days)
    form = "%Y-%m-%d" if bounds.step >= 1 else "%m-%d %H:%M" if bounds.step >= MINUTE else "%H:%M:%S"
    low, high = np.fmin.reduce(days, initial=np.inf), np.fmax.reduce(days, initial=-np.inf)
    if len(ticks := [day for day in bounds.ticks if low <= day <= high]) < 3:
        low, high, ticks = bounds.low, bounds.high, bounds.ticks
    return DrawnAxis(low, high, {day: format((DAY_ZERO + round(day * 86400)).item(), form) for day in ticks})


def _linear(values: np.ndarray) -> DrawnAxis:
    bounds, (low, high) = linear_bounds(values), snug_ends(values)
    inside = bounds.ticks[low > bounds.low : -1 if high < bounds.high else None]
    return DrawnAxis(low, high, {tick: tick_text(round(tick / bounds.step) * bounds.step) for tick in inside})
