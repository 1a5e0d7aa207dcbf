"""A forecast from all that the log holds now, with any rows of a plan."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text
from psobp_desktop.model.limits import Standing
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction, predict
from psobp_desktop.study.monitoring.entries import Answer, Entry, entries_where
from psobp_desktop.study.monitoring.log import LogSeries
from psobp_desktop.study.monitoring.predicting import window_of

_RECENT_ROWS = 2000  # among which the newest measured one is sought


@dataclass(frozen=True)
class Outlook:
    """The forecast of the series that was measured last."""

    origin: Entry  # its last measured row
    prediction: Prediction
    rows: np.ndarray  # of that series in the prediction, oldest first

    def gravest(self, target: int, name: str, model: Text) -> tuple[int, Answer]:
        """The first step that stands worst to the target's limits, so that no pass hides a breach."""
        prediction, found = self.prediction, self.prediction.conformity.get(name)
        assert prediction.origins is not None
        steps = prediction.origins.steps
        ahead = self.rows[prediction.origins.future[self.rows] & (steps[self.rows] > 0)]
        row = ahead[found.standing[ahead].argmin() if found else 0]
        figures = [own[row, target] for own in (prediction.predicted, prediction.low, prediction.high)]
        figures += (
            [own[row] for own in (found.lower, found.upper, found.probability)] if found else [np.nan] * 3
        )
        predicted, low, high, lower, upper, chance = (
            float(own) if np.isfinite(own) else None for own in figures
        )
        standing = Standing(found.standing[row]) if found else None
        answer = Answer(predicted, low, high, lower, upper, standing, chance, prediction.status(row), model)
        return int(steps[row]), answer


def outlook_of(series: LogSeries, model: Model) -> Outlook | None:
    """The outlook of a forecasting model; None where the log gives it nothing to forecast."""
    recent = entries_where(series, f"1 ORDER BY time DESC, id DESC LIMIT {_RECENT_ROWS}")
    if (origin := next((entry for entry in recent if entry.results), None)) is None:
        return None
    window = window_of(series, model, [origin, recent[0]])
    try:
        prediction = predict(model, window.table)
    except UserError:  # rows of an earlier model, which had other columns
        return None
    origins = prediction.origins
    assert origins is not None
    own = origins.series == origins.series[window.rows[0]]
    has_future = (own & origins.future & (origins.steps > 0)).any()
    return Outlook(origin, prediction, np.flatnonzero(own)) if has_future else None
