"""What a model that forecasts has learnt of its series, before its members refine the forecast."""

from typing import Literal

import msgspec
import numpy as np

from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.features.encoding import Input, Quantity
from psobp_desktop.features.forecast.seasons import LONGEST_SEASON

MOST_STEPS = 1000
CYCLES = 6  # of each season that are looked back on
LIKE_CYCLES = 28  # of the shortest season, among which those with the same known inputs are sought

Cycle = Literal["day", "week", "year"]
ScaleBasis = Literal["none", "level", "spread"]
Prior = Literal["level", "last", "season"]


class Autoregression(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """One target's linear forecast, with weights of its own for each step (the direct strategy).

    It reads and gives departures from the recent level, in scales, so it follows the series anywhere.
    """

    target: Quantity
    scaling: ScaleBasis = "none"  # what the size of the departures is taken to follow
    least_scale: float = 0.0
    prior: Prior = "level"  # the naive forecast that it gives where all weights are 0
    reverts: bool = False  # whether the series keeps returning to the levels of its training range
    naive_season: int = 0  # of the seasonal naive forecast; 0 if there is none
    unused: tuple[str, ...] = ()  # the families of terms that did not help
    weights: np.ndarray = msgspec.field(default_factory=lambda: np.zeros((0, 0)))  # (steps, 1 + terms)


class Forecast(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """The steps, lags, seasons and columns of a forecast."""

    steps: int
    lags: int  # the newest values that are read one by one
    seasons: tuple[int, ...]  # rising
    cycles: tuple[Cycle, ...]  # of the calendar, that the training rows repeat
    past: tuple[Input, ...]  # read up to the origin
    known: tuple[Input, ...]  # read at the forecast's own time too
    switches: tuple[str, ...]  # those of the known inputs that have few values, such as a holiday
    targets: tuple[Autoregression, ...]

    def __post_init__(self) -> None:
        lengths = (self.lags, *self.seasons)
        if not (1 <= self.steps <= MOST_STEPS and all(1 <= own <= LONGEST_SEASON for own in lengths)):
            raise ValueError("these are no steps of a forecast")
        if any(len(own.weights) not in (0, self.steps) or own.weights.ndim != 2 for own in self.targets):
            raise ValueError("the weights do not fit the steps")

    @property
    def short_span(self) -> int:
        """The steps over which the recent level is taken."""
        return self.seasons[0] if self.seasons else self.lags

    @property
    def long_span(self) -> int:
        """The steps over which the scale is taken."""
        return max([*self.seasons, 2 * self.short_span])

    @property
    def reach(self) -> int:
        """How many steps before a forecast's own time its oldest value may lie."""
        return self.steps + max(CYCLES * self.long_span, LIKE_CYCLES * self.short_span) + self.long_span

    @property
    def sources(self) -> list[ColumnSpec]:
        return [item.spec for item in (*(own.target for own in self.targets), *self.past, *self.known)]

    @property
    def used_past(self) -> list[Input]:
        return [item for item in self.past if self.uses(f"input {item.spec.name}")]

    def uses(self, family: str) -> bool:
        """Whether a family of terms helps any target."""
        return any(family not in own.unused for own in self.targets)

    def rolling_steps(self, numbers: np.ndarray) -> np.ndarray:
        """The step at which rows with these step numbers are forecast, as origin follows origin.

        The origins slip by one now and then, so that no step keeps to one time of the day.
        """
        return (numbers + numbers // np.lcm(self.steps, self.short_span)) % self.steps + 1
