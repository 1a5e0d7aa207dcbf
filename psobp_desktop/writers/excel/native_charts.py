"""A `Chart` as a native Excel chart, with its numbers on a sheet of their own."""

import math
import re
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from xlsxwriter.chart import Chart as NativeChart
from xlsxwriter.worksheet import Worksheet

from psobp_desktop.core.language import _
from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.views.axes import MINUTE, AxisBounds, date_bounds, linear_bounds, log_bounds, serial_days
from psobp_desktop.views.charts import Chart, Series, Style
from psobp_desktop.views.colours import GRID, INK, MUTED, RULE
from psobp_desktop.views.document import text_width
from psobp_desktop.writers.excel.book import HEADER, Book, decimal_format
from psobp_desktop.writers.xml_text import printable

MOST_DRAWN = 2000  # for each series: more would slow Excel down and show nothing new

Options = dict[str, Any]  # of an XlsxWriter call

_SMALL_PRINT = {"size": 9, "color": f"#{MUTED}"}
_NO_LINE = {"none": True}


def is_thinned(chart: Chart) -> bool:
    return any(len(series.x) > MOST_DRAWN for series in chart.series)


class ChartMaker:
    """Makes the charts of one workbook, and stores their numbers."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._columns = 0

    def native(self, chart: Chart) -> NativeChart:
        # XlsxWriter refuses a chart with no series.
        gap = Series("", np.array([np.nan]), np.array([np.nan]), Style.DOTS, f"#{INK}")
        drawn = [_drawable(series, chart.log_y) for series in chart.series if len(series.x)] or [gap]
        bars = any(series.style is Style.BARS for series in drawn)
        native = self._bars(chart, drawn) if bars else self._scatter(chart, drawn)
        native.set_title({"name": _label(chart.title), "name_font": {"size": 11, "color": f"#{INK}"}})
        native.set_chartarea({"border": {"color": f"#{RULE}"}, "fill": {"color": "white"}})
        names = [series.name for series in drawn] + [""] * len(chart.y_ticks)
        unnamed = [index for index, name in enumerate(names) if not name]
        position = "bottom" if any(names) else "none"
        native.set_legend({"position": position, "font": _SMALL_PRINT, "delete_series": unnamed})
        return native

    def _scatter(self, chart: Chart, drawn: list[Series]) -> NativeChart:
        native = self._book.workbook.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
        for series in drawn:
            stored = self._store(chart, series, "yyyy-mm-dd hh:mm" if chart.dated else "General")
            native.add_series(stored | _paint(series))
        xs, ys = np.concatenate([s.x for s in drawn]), np.concatenate([s.y for s in drawn])
        x_axis = _dated_axis(xs) if chart.dated else _linear_axis(xs)
        y_axis = _log_axis(ys) if chart.log_y else _linear_axis(ys)
        if chart.y_ticks:
            y_axis = _bounded(AxisBounds(0.5, len(chart.y_ticks) + 0.5, 1), ";;;")
            x_axis |= self._name_ticks(native, chart, linear_bounds(xs))
            if any(series.style is Style.LEVEL_BARS for series in drawn):
                x_axis["num_format"] += ";"  # no numbers under the names
        native.set_x_axis(x_axis | _labelled_axis(chart.x_label) | {"crossing": "min"})
        native.set_y_axis(y_axis | _labelled_axis(chart.y_label) | {"crossing": "min"})
        return native

    def _name_ticks(self, native: NativeChart, chart: Chart, across: AxisBounds) -> Options:
        """Label an unseen point with each name, since a scatter chart's axis cannot show words.

        Returns the new start of the x axis, which leaves room for the names.
        """
        room = max(1 / 8, max(map(text_width, chart.y_ticks.values())) / 90)
        left = across.low - across.step * math.ceil((across.high - across.low) / across.step * room)
        for place, name in chart.y_ticks.items():
            point = Series(name, np.array([left]), np.array([place]), Style.DOTS, "")
            label = {"series_name": True, "position": "right", "font": _SMALL_PRINT}
            unseen = {"line": _NO_LINE, "marker": {"type": "none"}, "data_labels": label}
            native.add_series(self._store(chart, point, "General") | unseen)
        return {"min": left}

    def _bars(self, chart: Chart, drawn: list[Series]) -> NativeChart:
        native, centres = self._book.workbook.add_chart({"type": "column"}), drawn[0].x
        x_format = decimal_format(decimals_for(float(np.ptp(centres)) / len(centres), 2))
        for series in drawn:
            native.add_series(
                self._store(chart, series, x_format) | {"fill": {"color": series.colour}, "gap": 8}
            )
        x_axis = {"num_format": x_format, "interval_unit": len(centres) // 7 + 1}
        y_axis = _linear_axis(np.concatenate([[0], *(series.y for series in drawn)]))
        native.set_x_axis(x_axis | _labelled_axis(chart.x_label))
        native.set_y_axis(y_axis | _labelled_axis(chart.y_label))
        return native

    @cached_property
    def _sheet(self) -> Worksheet:
        sheet = self._book.add_sheet(_("Chart data"), landscape=True)
        sheet.freeze_panes(2, 0)
        for row in (0, 1):
            sheet.set_row(row, 46)
        return sheet

    def _store(self, chart: Chart, series: Series, x_format: str) -> Options:
        return {
            "name": _label(series.name) or " ",
            "categories": self._column(chart.title, chart.x_label, series.x, x_format),
            "values": self._column(series.name, chart.y_label, series.y, "General"),
        }

    def _column(self, name: str, label: str, values: np.ndarray, number_format: str) -> list[str | int]:
        """Store numbers in the next free column, and return their range."""
        book, sheet, column = self._book, self._sheet, self._columns
        self._columns += 1
        sheet.set_column(column, column, 20, book.workbook.add_format({"num_format": number_format}))
        book.put(sheet, 0, column, name, HEADER)
        book.put(sheet, 1, column, label, HEADER)
        for row in np.flatnonzero(np.isfinite(values)).tolist():
            sheet.write_number(row + 2, column, float(values[row]))
        return [sheet.get_name(), 2, column, len(values) + 1, column]


def _drawable(series: Series, log_y: bool) -> Series:
    if series.style is Style.LEVEL_BARS:
        # As thick lines, since Excel's own bars cannot share a scatter chart.
        ends = np.outer(series.x, [0, 1, 1]).ravel()
        return replace(series, x=ends, y=np.outer(series.y, [1, 1, np.nan]).ravel())
    # Excel greets a zero on a log axis with a warning.
    y = np.where(series.y > 0, series.y, np.nan) if log_y else series.y
    return replace(series, x=serial_days(series.x), y=y).thinned(MOST_DRAWN)


def _paint(series: Series) -> Options:
    paint, count = {"color": series.colour}, len(series.x)
    if series.style in (Style.DOTS, Style.MARK) or count == 1:
        size = 8 if series.style is Style.MARK or count == 1 else 4 if count <= 500 else 2
        return {"line": _NO_LINE, "marker": {"type": "circle", "size": size, "fill": paint, "border": paint}}
    width = 8 if series.style is Style.LEVEL_BARS else 1.5 if count <= 300 else 0.75
    dashes = "dash" if series.style is Style.DASHED else "solid"
    return {"line": {**paint, "width": width, "dash_type": dashes}, "marker": {"type": "none"}}


def _linear_axis(values: np.ndarray) -> Options:
    bounds = linear_bounds(values)
    places = max(0, -math.floor(math.log10(bounds.step) + 1e-9))
    return _bounded(bounds, decimal_format(places, max(-bounds.low, bounds.high)))


def _log_axis(values: np.ndarray) -> Options:
    bounds = log_bounds(values)
    code = "General" if bounds.low >= 1e-5 and bounds.high <= 1e6 else "0E+00"
    return _bounded(bounds, code) | {"log_base": 10}


def _dated_axis(days: np.ndarray) -> Options:
    bounds = date_bounds(days)
    code = "yyyy-mm-dd" if bounds.step >= 1 else "mm-dd hh:mm" if bounds.step >= MINUTE else "hh:mm:ss"
    return _bounded(bounds, code)


def _bounded(bounds: AxisBounds, number_format: str) -> Options:
    """An axis with its bounds stated. Left to itself, Excel starts most axes at 0."""
    return {
        "min": bounds.low,
        "max": bounds.high,
        "major_unit": bounds.step,
        "num_format": number_format,
        "major_gridlines": {"visible": True, "line": {"color": f"#{GRID}", "width": 0.5}},
    }


def _labelled_axis(label: str) -> Options:
    return {
        "name": _label(label),
        "name_font": {"size": 9, "bold": False, "color": f"#{INK}"},
        "num_font": _SMALL_PRINT,
        "label_position": "low",
        "line": {"color": f"#{MUTED}", "width": 0.75},
    }


def _label(words: str) -> str:
    """Text for a chart. XlsxWriter takes "Tank!A1" for a reference, unless an unseen character parts it."""
    return re.sub(r"!(?=\$?[A-Z]+\$?\d)", "!\N{WORD JOINER}", printable(words))[:255]
