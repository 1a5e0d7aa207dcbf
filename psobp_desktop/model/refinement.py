"""How the members of a forecasting model refine one target's linear forecast, and how far that may be off."""

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.features.forecast.inputs import Anchors
from psobp_desktop.model.interval import Interval


class Refinement(msgspec.Struct, frozen=True, kw_only=True):
    """The members' correction of one target's linear forecast, with its intervals.

    Forecast = linear forecast + scale × trust × correction. Margins are in scales.
    """

    centre: float = 0.0  # with the spread, turns the members' output into their correction
    spread: float = 1.0
    trust: float = 0.0  # the share of it that held on unseen rows
    intervals: tuple[Interval, ...] = ()  # one for each step, over the forecast in scales
    blind_margin: float = 0.0  # the least, where some history or a known input had to be guessed

    def forecast(self, anchors: Anchors, target: int, outputs: np.ndarray) -> np.ndarray:
        """(pairs,), in the target's units."""
        correction = self.centre + self.spread * outputs
        return anchors.linear[:, target] + anchors.scales[:, target] * self.trust * correction

    def reach(self, anchors: Anchors, target: int, forecast: np.ndarray) -> np.ndarray:
        """(pairs,): how far the 90% interval reaches each way, in the target's units."""
        scales, margins = anchors.scales[:, target], np.zeros(len(forecast))
        for step, interval in enumerate(self.intervals, 1):
            own = anchors.steps == step
            margins[own] = interval.margin(forecast[own] / scales[own])
        return scales * np.maximum(margins, self.blind_margin * anchors.guessed)

    def describe(self, name: str) -> Text:
        return text(
            "Forecast of {name} = linear forecast + "
            "scale × {trust:.4g} × (output × {spread:.7g} + {centre:.7g}). "
            "The weights of the linear forecast are in the model file.",
            name=name,
            trust=self.trust,
            spread=self.spread,
            centre=self.centre,
        )
