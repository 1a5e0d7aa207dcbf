"""The history of a series, with its forecast and the band around that."""

from functools import partial

from PySide6.QtWidgets import QFrame

from psobp_desktop.core.language import _
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.ui.widgets.band_chart import BandChart
from psobp_desktop.ui.widgets.basics import chooser, column, fill
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.run.forecast import forecast_chart, forecast_series


class ForecastView(QFrame):
    """The chart of a forecast, which hides for a prediction that has no future rows."""

    def __init__(self) -> None:
        super().__init__()
        self._charts: list[partial[Chart]] = []
        self.chart: BandChart | None = None  # made for the first forecast, since a plot takes a while
        self.choice = chooser(self._show_choice)
        self.choice.setMinimumWidth(140)
        self.choice.setAccessibleName(_("Series"))
        self.choice.setParent(self)
        self._layout = column()
        self.setLayout(self._layout)
        self.hide()

    def show_prediction(self, model: Model | None, prediction: Prediction | None) -> None:
        self._charts, names = [], []
        if model and prediction:
            for label, rows in forecast_series(model, prediction).items():
                for target, spec in enumerate(model.target_specs):
                    self._charts.append(partial(forecast_chart, model, prediction, target, label, rows))
                    names.append(" · ".join(filter(None, [label, spec.name * (len(model.heads) > 1)])))
        self.setVisible(bool(names))
        if names:
            fill(self.choice, names, 0)
            self._show_choice(0)
            self.choice.setVisible(len(names) > 1)

    def _show_choice(self, index: int) -> None:
        if self.chart is None:
            self.chart = BandChart()
            self.chart.add_control(self.choice)
            self._layout.addWidget(self.chart)
        self.chart.show_banded(self._charts[index]())
