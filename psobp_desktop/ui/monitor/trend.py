"""One target's recent values, with their interval, the limits and the lab's results."""

from dataclasses import replace

from psobp_desktop.ui.widgets.band_chart import BandChart
from psobp_desktop.views.charts import Chart, Style

_MOST_RINGS = 60  # lab results; more are drawn as dots


class MonitorTrend(BandChart):
    def __init__(self) -> None:
        super().__init__()
        self.ignore_mouse()  # a stray wheel must not zoom the present out of sight

    def show_trend(self, chart: Chart) -> None:
        """Show a `trend_chart` or a `forecast_chart`."""
        series = [
            replace(own, style=Style.MARK) if own.style is Style.DOTS and len(own.x) <= _MOST_RINGS else own
            for own in chart.series
        ]
        self.show_banded(replace(chart, title=chart.y_label, y_label="", series=series))

    def show_chances(self, chart: Chart) -> None:
        """Show a `class_trend_chart`, which has no band."""
        self.set_band_visible(False)
        self.show_chart(replace(chart, title=chart.y_label, y_label=""))
