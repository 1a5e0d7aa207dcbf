"""The charts and figures of a table's columns."""

from collections import Counter
from dataclasses import replace
from itertools import cycle

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import figure
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.columns.outliers import Outliers
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.views.charts import BLUE, GREY, ORANGE, PALETTE, Chart, Series, Style, histogram
from psobp_desktop.views.document import Cell, Figure, Grid
from psobp_desktop.views.run.charts import PART_COLOURS, part_label

_MOST_TREND_POINTS = 5000
_MOST_DOTS = 3000
_LONGEST_LANE_NAME = 22
_MOST_LEVELS_LISTED = 200


def statistics_grid(column: Column) -> Grid:
    """A column's summary figures, or the count of each of its labels."""
    values = column.values[~column.gaps]
    if column.values.dtype == object:
        counts = Counter(values.tolist()).most_common(_MOST_LEVELS_LISTED)
        return Grid([_("Value"), _("Rows")], [[level, count] for level, count in counts])
    figures: dict[str, Cell] = {_("Values"): len(values), _("Gaps"): len(column.values) - len(values)}
    if len(values) and column.kind is Kind.TIME:
        figures |= {_("From"): values.min().item(), _("To"): values.max().item()}
    elif len(values):
        with np.errstate(over="ignore", invalid="ignore"):
            spread = values.std(ddof=1) if len(values) > 1 else np.nan
            numbers = (values.mean(), spread, values.min(), np.median(values), values.max())
        names = (_("Mean"), _("Std. dev."), _("Minimum"), _("Median"), _("Maximum"))
        figures |= {name: Figure(float(number)) for name, number in zip(names, numbers, strict=True)}
    return Grid(list(figures), [list(figures.values())])


def trend_positions(count: int, time_column: Column | None) -> np.ndarray:
    """The x of each row in a trend: its time, or its number."""
    return time_column.values if time_column else np.arange(1.0, count + 1)


def trend_chart(column: Column, time_column: Column | None, parts: np.ndarray, outliers: Outliers) -> Chart:
    """One column over time, coloured by the part that each row plays."""
    line = _trend_line(column, time_column)
    assert line.rows is not None
    own = parts[line.rows]
    style = Style.DOTS if np.count_nonzero(np.diff(own)) > len(own) / 10 else Style.LINE
    series = [
        replace(
            line,
            name=part_label(part),
            y=np.where(own == part, line.y, np.nan),
            style=style,
            colour=PART_COLOURS.get(part, GREY),
            whole=line.whole if part == own.min() else None,  # once is enough
        )
        for part in Part
        if (own == part).any()
    ]
    if (rows := outliers.get(column.name)) is not None:
        x = trend_positions(len(parts), time_column)
        marks = Series(_("Outliers"), x[rows], column.values[rows], Style.MARK, ORANGE, rows)
        series.append(marks.thinned(_MOST_DOTS))
    return Chart(_("Trend"), _time_label(time_column), labelled(column.spec), series, trend=True)


def shared_trend_chart(columns: list[Column], time_column: Column | None) -> Chart:
    """Several columns over time: on one axis if they have one unit, or else each in a lane of its own."""
    lines = [
        replace(_trend_line(column, time_column), name=column.name, colour=colour)
        for column, colour in zip(columns, cycle(PALETTE))
    ]
    chart = Chart(_("Trend"), _time_label(time_column), columns[0].spec.unit, lines, trend=True)
    if chart.y_label and len({column.spec.unit for column in columns}) == 1:
        return chart
    lanes, ticks = [], {}
    for place, (line, column) in enumerate(zip(lines, columns, strict=True)):
        low, high = (line.y.min(), line.y.max()) if len(line.y) else (0.0, 0.0)
        middle = float(len(lines) - place)
        ticks[middle] = f"{labelled(column.spec)[:_LONGEST_LANE_NAME]}\n{figure(low, 3)} ~ {figure(high, 3)}"
        lanes.append(_in_lane(line, middle, low, high))
    return replace(chart, y_label="", series=lanes, y_ticks=ticks)


def _in_lane(line: Series, middle: float, low: float, high: float) -> Series:
    """The line, scaled so that its values from `low` to `high` fill most of the lane about `middle`."""
    heights = middle + 0.85 * (line.y - (low + high) / 2) / (high - low or 1)
    whole = line.whole and _in_lane(line.whole, middle, low, high)
    return replace(line, y=heights, unscaled=line.y, whole=whole)


def _trend_line(column: Column, time_column: Column | None) -> Series:
    x = trend_positions(len(column.values), time_column)
    rows = np.flatnonzero(~column.gaps & ~np.isnan(x))
    rows = rows[np.argsort(x[rows], kind="stable")]
    return Series("", x[rows], column.values[rows], Style.LINE, BLUE, rows).thinned(_MOST_TREND_POINTS)


def _time_label(time_column: Column | None) -> str:
    return time_column.name if time_column else _("Row")


def histogram_chart(column: Column, rows: np.ndarray) -> Chart:
    return Chart(_("Histogram"), labelled(column.spec), _("Rows"), [histogram(column.values[rows], BLUE)])


def scatter_chart(column: Column, target: Column, rows: np.ndarray) -> Chart:
    dots = Series("", column.values[rows], target.values[rows], Style.DOTS, BLUE, rows).thinned(_MOST_DOTS)
    return Chart(_("Against the target"), labelled(column.spec), labelled(target.spec), [dots])


def sparkline_counts(column: Column, bars: int) -> np.ndarray:
    """The heights of a tiny histogram, from a sample of the rows: of equal bins, or the commonest labels."""
    values = column.values[:: max(1, len(column.values) // _MOST_TREND_POINTS)]
    if column.kind is Kind.CATEGORY:
        return np.array([count for _level, count in Counter(filter(None, values)).most_common(bars)])
    if column.kind is not Kind.NUMBER or np.isnan(values).all():
        return np.zeros(0)
    values = values[~np.isnan(values)] / 2  # halved, so that the span of huge values is finite
    places = (values - values.min()) / (np.ptp(values) or 1) * bars
    return np.bincount(np.minimum(places.astype(int), bars - 1), minlength=bars)
